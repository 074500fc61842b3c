"""Offers each skill that has a parameter table as a typed MCP tool."""

import re
from collections.abc import Container, Iterable, Mapping
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from mcp.types import CallToolResult, TextContent, Tool

from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.history import output
from solo.mcp import schema
from solo.mcp.jobs import CAUSE, OUTPUT_BYTES
from solo.skill.load import load_skill
from solo.skill.model import Skill
from solo.skill.servers import own_tool


def by_tool_name(roots: Iterable[Path], taken: Container[str]) -> dict[str, Skill]:
    tools: dict[str, Skill] = {}
    for skill in map(load_skill, roots):
        if skill.parameters and not skill.broken and (skill.entry or own_tool(skill)):
            # Hosts take only ASCII names, so a Chinese one gives way to its folder's.
            base = _ascii(skill.name if skill.name.isascii() else skill.root.name) or "skill"
            names = chain([base], (f"{base}_{number}" for number in count(2)))
            tools[next(name for name in names if name not in tools and name not in taken)] = skill
    return tools


def _ascii(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:60]


def describe(name: str, skill: Skill) -> Tool:
    parameters = dict(skill.parameters or {})
    return Tool(name=name, title=skill.name, description=skill.description, input_schema=parameters)


def call(arguments: Mapping[str, Any], runner: Runner) -> CallToolResult:
    schema.check(arguments, runner.skill.parameters or {})
    step = runner.skill.steps[0]
    runner.run_steps([step.id], CAUSE)
    attempt = runner.state.results.get(step.key)
    if attempt is None:
        raise SoloError(runner.state.ending.problem or "The step did not run.")
    failed = attempt.status != "passed"
    if failed:
        ending = attempt.status if attempt.exit_code is None else f"exit {attempt.exit_code}"
        text = f"{output.tail(attempt.log, OUTPUT_BYTES)}\n[{ending}] {attempt.hint or ''}".strip()
    else:
        data = bytes(islice(chain.from_iterable(output.stdout(attempt.log)), OUTPUT_BYTES + 1))
        text = output.plain(data[:OUTPUT_BYTES])
        if len(data) > OUTPUT_BYTES:
            text += f"\n[Cut short. read_output gives the rest of step {step.id}.]"
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=failed)
