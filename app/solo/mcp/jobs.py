"""Runs the engine for an MCP request. Each opens the skill anew, as a command does, so it sees all edits."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import anyio
from mcp.server.mcpserver.exceptions import ToolError

from solo.engine.options import Options
from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.history.records import Run

T = TypeVar("T")
CAUSE = "mcp"
OUTPUT_BYTES = 30_000
FIELDS = ("skill", "revision", "status", "summary", "problem", "confined", "diagnostics")
STEP_FIELDS = (
    *("id", "title", "command", "line", "readiness", "reason", "inputs", "status", "stale"),
    *("exit_code", "duration_ms", "preview", "error_line", "hint", "notes", "change_counts"),
)
CHANGES = 30


async def with_runner(root: Path, options: Options, job: Callable[[Runner], T], run: Run | None = None) -> T:
    """If the request is cancelled or the client leaves, the running step is stopped."""
    opened: list[Runner] = []

    def work() -> T:
        try:
            with Runner(root, options, run=run) as runner:
                opened.append(runner)
                return job(runner)
        except (SoloError, OSError) as error:
            raise ToolError(str(error)) from None

    future = asyncio.get_running_loop().run_in_executor(None, work)
    try:
        return await asyncio.shield(future)
    finally:
        with anyio.CancelScope(shield=True):
            # Asked again and again, since a job that has only just begun clears an earlier request to stop.
            while not future.done():
                for runner in opened:
                    runner.stop()
                await asyncio.wait([future], timeout=0.01)


def summary(runner: Runner) -> dict[str, Any]:
    """The state document without what only the panel needs: an agent pays for every word."""
    document = runner.document()
    steps = [
        {name: step[name] for name in STEP_FIELDS} | {"changes": step["changes"][:CHANGES]}
        for step in document["steps"]
    ]
    return {name: document[name] for name in FIELDS} | {"steps": steps}
