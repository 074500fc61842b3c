"""Asks a skill's MCP servers for their tools, and checks the skill against the answers."""

import difflib
import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.history import output
from solo.mcp.schema import disagreements
from solo.skill.model import Diagnostic, Skill, Step
from solo.skill.servers import FILE, declared_server, named_tools, own_tool, split_name

Listing = Mapping[str, Any]  # what `solo.mcp.call --list` says of one server


def step(title: str, words: Sequence[str], timeout: int | None) -> Step:
    command = f'"$SOLO_PYTHON" -I -m solo.mcp.call {shlex.join(words)}'
    return Step("", "", "mcp", title, command, timeout=timeout or Step.timeout)


def survey(runner: Runner, cause: str) -> list[Listing]:
    attempt = runner.add_step(step("List MCP tools", ["--list"], runner.options.timeout), cause)
    try:
        listings: list[Listing] = json.loads(b"".join(output.stdout(attempt.log)))
    except ValueError:
        raise SoloError(f"The tools could not be listed: {attempt.error_line or attempt.status}") from None
    return listings


def check(skill: Skill, listings: Sequence[Listing]) -> Iterator[Diagnostic]:
    servers = {listing["name"]: listing for listing in listings}
    wanted = named_tools(skill)
    declared = declared_server(skill.frontmatter)
    if declared and not any(split_name(name, [declared])[0] == declared for name in wanted):
        wanted[f"mcp__{declared}"] = skill.key_lines.get("metadata", 1)
    for name, line in sorted(wanted.items(), key=lambda item: item[1]):
        for code, message, hint in _faults(skill, name, servers):
            yield Diagnostic(code, "error", skill.file, line, message, hint, mark=name)


def _faults(skill: Skill, name: str, servers: Mapping[str, Listing]) -> Iterator[tuple[str, str, str | None]]:
    server, tool = split_name(name, servers)
    if server not in servers:
        advice = f"add it, or pass --project with the folder of {FILE}"
        hint = _instead(server, list(servers)) if servers else advice
        yield "mcp-unknown-server", f"no {FILE} has a server {server}", hint
    elif tool and not servers[server]["error"]:
        schemas = {each["name"]: each["schema"] for each in servers[server]["tools"]}
        if tool not in schemas:
            yield "mcp-unknown-tool", f"server {server} has no tool {tool}", _instead(tool, list(schemas))
        elif skill.parameters and name == own_tool(skill):
            yield from (("mcp-schema", text, None) for text in disagreements(skill.parameters, schemas[tool]))


def _instead(name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name, known, 1)
    return f"did you mean {close[0]}?" if close else f"it has {', '.join(known) or 'none'}"


def full_name(name: str, servers: Sequence[str]) -> str:
    """Takes `mcp__server__tool`, `server/tool`, or `tool` when there is one server."""
    if name.startswith("mcp__"):
        return name
    server, _, tool = name.rpartition("/")
    if not server and len(servers) != 1:
        raise SoloError(f"Name the server too, as SERVER/{tool}. {FILE} has: {', '.join(servers) or 'none'}.")
    return f"mcp__{server or servers[0]}__{tool}"
