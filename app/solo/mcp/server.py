"""`solo mcp`: the debug loop as MCP tools. The agent reads their docstrings."""

import asyncio
import glob
import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool, ToolAnnotations
from pydantic import Field

from solo import __version__
from solo.engine.options import Options, layered
from solo.engine.resume import last_run
from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.history import output
from solo.lint.survey import Result, compared, survey
from solo.mcp import toolskills
from solo.mcp.jobs import CAUSE, OUTPUT_BYTES, summary, with_runner
from solo.skill.find import find_skills
from solo.skill.load import load_skill
from solo.skill.model import Skill

INSTRUCTIONS = (
    "Debugs Agent Skills. Steps run on a private copy of the files. When one fails, read its output, "
    "edit the skill's own files and replay it: it starts from the files it first saw, with your edits."
)

Name = Annotated[
    str, Field(description="The skill's folder name or path. May be left out when there is one skill.")
]
Values = Annotated[dict[str, Any] | None, Field(description="Values for the steps' inputs, by name.")]
StepId = Annotated[str | int, Field(description="A step's id, such as 3 or pre-1.")]


class SkillServer(MCPServer[None]):
    def __init__(self, paths: Sequence[Path], options: Options) -> None:
        super().__init__("solo", instructions=INSTRUCTIONS, version=__version__, log_level="ERROR")
        self._paths, self._options = paths, options
        readers: dict[str, Callable[..., object]] = {
            "validate": self._validate,
            "list_steps": self._list_steps,
            "read_output": self._read_output,
        }
        self._own: dict[str, Callable[..., object]] = {**readers, "run": self._run, "replay": self._replay}
        for name, function in self._own.items():
            self.add_tool(function, name, annotations=ToolAnnotations(read_only_hint=name in readers))

    def _validate(self, skill: Name = "") -> dict[str, Any]:
        """Check a skill, or with no name list and check all of them. Runs nothing."""
        roots = [self._root(skill)] if skill else self._roots()
        # One at a time: for many, `survey` would fork, which is unsafe beside this server's threads.
        results = compared([result for root in roots for result in survey([root])])
        return {"skills": list(map(Result.as_json, results))}

    async def _list_steps(self, skill: Name = "", values: Values = None) -> dict[str, Any]:
        """List a skill's steps, and what each needs before it can run. Runs nothing."""
        return await with_runner(self._root(skill), self._given(values), summary)

    async def _run(
        self, skill: Name = "", steps: list[StepId] | None = None, values: Values = None
    ) -> dict[str, Any]:
        """Run a skill afresh: its checks and every ready step, or only the given steps."""

        def job(runner: Runner) -> dict[str, Any]:
            runner.refuse_unknown(values or ())
            if steps:
                runner.run_steps([str(id) for id in steps], CAUSE)
            else:
                runner.run(CAUSE)
            return summary(runner)

        return await with_runner(self._root(skill), self._given(values), job)

    async def _replay(self, step: StepId, skill: Name = "", values: Values = None) -> dict[str, Any]:
        """Run one step alone again, on the files it first saw plus the edits saved since."""

        def job(runner: Runner) -> dict[str, Any]:
            runner.refuse_unknown(values or ())
            runner.replay(str(step), CAUSE)
            return summary(runner)

        root = self._root(skill)
        return await with_runner(root, self._given(values), job, last_run(root, str(step)))

    async def _read_output(
        self,
        step: StepId,
        skill: Name = "",
        start: Annotated[int | None, Field(ge=0, description="A byte offset. Default: read the end.")] = None,
    ) -> dict[str, Any]:
        """Read up to 30,000 bytes of the output of a step's latest attempt."""

        def job(runner: Runner) -> dict[str, Any]:
            attempt = next(runner.history.attempts(root, runner.plan(str(step)).step.key), None)
            if attempt is None:
                raise SoloError(f"Step {step} has not run.")
            size = output.length(attempt.log)
            first = max(0, size - OUTPUT_BYTES) if start is None else min(start, size)
            data = output.read(attempt.log, first, OUTPUT_BYTES)
            text = output.as_authored(output.plain(data), attempt.places)
            return {
                "status": attempt.status,
                "text": text,
                "start": first,
                "end": first + len(data),
                "size": size,
            }

        root = self._root(skill)
        return await with_runner(root, self._options, job, last_run(root, str(step)))

    async def list_tools(self) -> list[Tool]:
        skills = await self._tool_skills()
        return await super().list_tools() + [toolskills.describe(*each) for each in skills.items()]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Any = None
    ) -> CallToolResult | InputRequiredResult:
        skill = None if name in self._own else (await self._tool_skills()).get(name)
        if skill is None:
            return await super().call_tool(name, arguments, context)
        return await with_runner(skill.root, self._given(arguments), partial(toolskills.call, arguments))

    def _roots(self) -> list[Path]:
        return list(dict.fromkeys(root for path in self._paths for root in find_skills(path)))

    def _root(self, name: str) -> Path:
        """Only skills under the served paths: a caller cannot point solo at any other folder."""
        roots = self._roots()
        path = Path(name.removesuffix("SKILL.md"))
        found = [root for root in roots if not path.parts or root.match(glob.escape(str(path)))]
        found = found or [root for root in roots if load_skill(root).name == name]
        if len(found) != 1:
            listed = ", ".join(map(str, (found or roots)[:50]))
            raise ToolError(f"Name one of these skills: {listed or 'none found'}")
        return found[0]

    def _given(self, values: Mapping[str, Any] | None) -> Options:
        texts = {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in (values or {}).items()
            if value is not None
        }
        return layered(self._options, Options(values=texts))

    async def _tool_skills(self) -> dict[str, Skill]:
        return await asyncio.to_thread(lambda: toolskills.by_tool_name(self._roots(), self._own))
