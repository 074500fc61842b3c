"""The program that an MCP step runs, so that servers start inside the sandbox and only on request.

python -m solo.mcp.call mcp__SERVER__TOOL [--name=value]...    calls a tool
python -m solo.mcp.call --list                                 writes every server's tools as one line of JSON
"""

import asyncio
import json
import logging
import os
import sys
import tempfile
from pathlib import Path
from typing import Any, TextIO

from mcp.types import CallToolResult, TextContent

from solo.errors import SoloError
from solo.mcp import schema
from solo.mcp.connect import connect, expand, explain_unset, list_tools
from solo.skill.load import load_skill
from solo.skill.servers import FILE, Server, find_servers, own_tool, split_name

STDERR_CHARACTERS = 8000


async def listing(server: Server) -> dict[str, Any]:
    server, unset = expand(server)
    warnings = [explain_unset(server, name) for name in unset]
    entry: dict[str, Any] = {
        "name": server.name,
        "type": server.type,
        "warnings": warnings,
        "tools": [],
        "error": None,
    }
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:
        try:
            async with connect(server, errors) as client:
                entry["tools"] = [
                    {"name": tool.name, "description": tool.description or "", "schema": tool.input_schema}
                    for tool in await list_tools(client)
                ]
        except SoloError as error:
            entry["error"] = str(error)
        return entry | {"stderr": _ending(errors)}


async def call(server: Server, name: str, flags: list[str], table: schema.Schema | None) -> int:
    server, unset = expand(server)
    for variable in unset:
        sys.stderr.write(f"warning: {explain_unset(server, variable)}\n")
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:
        try:
            async with connect(server, errors) as client:
                tools = {tool.name: tool.input_schema for tool in await list_tools(client)}
                if name not in tools:
                    raise SoloError(f"server {server.name} has no tool {name}. It has: {', '.join(tools)}.")
                for difference in schema.disagreements(table, tools[name]) if table else ():
                    sys.stderr.write(f"warning[mcp-schema] {difference}\n")
                values = schema.arguments(flags, tools[name])
                schema.check(values, tools[name])
                return _show(await client.call_tool(name, values))
        finally:
            sys.stderr.write(_ending(errors))


def _show(result: CallToolResult) -> int:
    parts = [
        part.text if isinstance(part, TextContent) else part.model_dump_json(by_alias=True, exclude_none=True)
        for part in result.content
    ]
    if not parts and result.structured_content is not None:
        parts = [json.dumps(result.structured_content, ensure_ascii=False, indent=2)]
    stream = sys.stderr if result.is_error else sys.stdout
    stream.writelines(part.removesuffix("\n") + "\n" for part in parts)
    stream.flush()
    return int(bool(result.is_error))


def _ending(errors: TextIO) -> str:
    errors.seek(max(0, errors.seek(0, os.SEEK_END) - STDERR_CHARACTERS))
    return errors.read()


async def main(name: str, *flags: str) -> int:
    root = Path(os.environ["SKILL_DIR"])
    servers, faults = find_servers(root, Path.cwd())
    if name == "--list":
        entries = await asyncio.gather(*map(listing, servers.values()))
        sys.stdout.write(f"{json.dumps(entries, ensure_ascii=False)}\n")
        return int(any(entry["error"] for entry in entries))
    server, tool = split_name(name, servers)
    if server not in servers:
        causes = [f"{each.file}:{each.line}: {each.message}" for _, each in faults]
        missing = f"no {FILE} in the skill or the project has a server {server}. Add it, or pass --project."
        raise SoloError(causes[0] if causes else missing)
    skill = load_skill(root)
    table = skill.parameters if name == own_tool(skill) else None
    return await call(servers[server], tool, list(flags), table)


if __name__ == "__main__":
    # The SDK logs tracebacks for failures that are explained here in a sentence.
    logging.disable()
    try:
        sys.exit(asyncio.run(main(*sys.argv[1:])))
    except SoloError as error:
        sys.exit(f"error: {error}")
