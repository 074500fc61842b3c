"""The MCP servers that `.mcp.json` configures, and the tools that a skill names. Nothing is started here."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from solo.skill.jsonfile import JsonError, read_json
from solo.skill.model import Diagnostic, Skill

FILE = ".mcp.json"
MAX_BYTES = 1_000_000
TOOL = re.compile(r"(?<![A-Za-z0-9_])mcp__[A-Za-z0-9][A-Za-z0-9_-]*(?<!-)")


@dataclass(frozen=True)
class Server:
    name: str
    type: str  # "stdio", "http" or "sse"
    folder: Path  # where its .mcp.json is
    command: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)


def read_servers(folder: Path) -> tuple[dict[str, Server], list[Diagnostic]]:
    def problem(line: int, message: str) -> Diagnostic:
        return Diagnostic("mcp-config", "error", FILE, line, message)

    path = folder / FILE
    if not path.is_file():
        return {}, []
    try:
        file = read_json(path, MAX_BYTES)
    except JsonError as error:
        return {}, [problem(error.line, str(error))]
    # A plugin's file may list its servers at the top level.
    entries = file.data.get("mcpServers", file.data) if isinstance(file.data, dict) else None
    if not isinstance(entries, dict):
        return {}, [problem(1, 'expected {"mcpServers": {"NAME": {...}}}')]
    servers, problems = {}, []
    for name, entry in entries.items():
        try:
            servers[name] = _server(name, entry, folder)
        except ValueError as error:
            problems.append(problem(file.line(name), f"server {name}: {error}"))
    return servers, problems


def find_servers(skill: Path, project: Path) -> tuple[dict[str, Server], list[tuple[Path, Diagnostic]]]:
    """The skill's servers and the project's, which win. Each fault comes with its folder."""
    servers: dict[str, Server] = {}
    faults = []
    for folder in dict.fromkeys((skill, project)):
        found, problems = read_servers(folder)
        servers |= found
        faults += [(folder, problem) for problem in problems]
    return servers, faults


def _server(name: str, entry: Any, folder: Path) -> Server:
    if not isinstance(entry, dict):
        raise ValueError("expected an object with `command`, or with `type` and `url`")
    if "url" in entry and "type" not in entry:
        raise ValueError('it has `url` but no `type`; add "type": "http" (or "sse")')
    kind = entry.get("type", "stdio")
    if kind not in ("stdio", "http", "sse"):
        raise ValueError(f"`type` is {kind!r}; it must be stdio, http or sse")
    target = "command" if kind == "stdio" else "url"
    if not entry.get(target) or not isinstance(entry[target], str):
        raise ValueError(f"`{target}` must be a string")
    args, env, headers = entry.get("args", []), entry.get("env", {}), entry.get("headers", {})
    if not isinstance(args, list) or not _all_text(args):
        raise ValueError("`args` must be a list of strings")
    for key, pairs in (("env", env), ("headers", headers)):
        if not isinstance(pairs, dict) or not _all_text(pairs.values()):
            raise ValueError(f"`{key}` must map names to strings")
    return Server(name, kind, folder, args=tuple(args), env=env, headers=headers, **{target: entry[target]})


def _all_text(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def declared_server(frontmatter: Mapping[str, Any]) -> str | None:
    metadata = frontmatter.get("metadata")
    name = metadata.get("mcp-server") if isinstance(metadata, Mapping) else None
    return name if isinstance(name, str) and name else None


def named_tools(skill: Skill) -> dict[str, int]:
    """Each `mcp__server__tool` in the skill or its steps, with the line that first names it."""
    lines = [*enumerate(skill.text.split("\n"), 1), *((step.line or 1, step.command) for step in skill.steps)]
    return dict(reversed([(name, number) for number, line in lines for name in TOOL.findall(line)]))


def own_tool(skill: Skill) -> str | None:
    """The tool that a tool skill runs, which its parameter table describes."""
    found = skill.parameters and skill.steps and TOOL.search(skill.steps[0].command)
    return found[0] if found else None


def split_name(name: str, servers: Iterable[str]) -> tuple[str, str]:
    """The server and the tool in `mcp__server__tool`. In `mcp__server__*` the tool is empty."""
    rest = name.removeprefix("mcp__")
    for server in sorted(servers, key=len, reverse=True):
        for spelling in (server, re.sub(r"[^A-Za-z0-9_-]", "_", server)):
            if f"{rest}__".startswith(f"{spelling}__"):
                return server, rest[len(spelling) + 2 :]
    server, _, tool = rest.partition("__")
    return server, tool
