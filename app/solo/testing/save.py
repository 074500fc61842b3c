"""Turns the run in hand into a case that passes on another machine."""

import itertools
import re
from pathlib import Path
from typing import Any

from solo.engine.plan import CHECKS
from solo.engine.runner import Runner
from solo.engine.verdict import Row, rows
from solo.errors import SoloError
from solo.history.records import Attempt
from solo.testing import evidence
from solo.testing.cases import read_cases
from solo.testing.fixtures import Fixtures, is_private
from solo.testing.match import ANYTHING, tidy
from solo.testing.writer import add_case

MOST_FILES = 20
INLINE = 2000  # characters; longer texts go to files of their own


def save_case(runner: Runner, name: str | None = None) -> Path:
    """Adds the case to the skill's tests/solo.yaml, and returns that file."""
    name = _name(runner.root, " ".join((name or "").split()))
    ran = _worth_saving(runner)
    whole = any(row.plan.step.kind in CHECKS for row in ran)
    fixtures = Fixtures(runner, name)
    case = {
        "name": name,
        **fixtures.set_up({each.name for row in ran for each in row.plan.resolved.inputs}),
        "run": "all" if whole else None,
        "steps": [_step(row, fixtures) for row in ran],
        "expect_files": _files(runner, [row.result for row in ran if row.result and not row.stale], fixtures),
    }
    with fixtures.written():
        return add_case(runner.root, {key: value for key, value in case.items() if value})


def _name(root: Path, name: str) -> str:
    taken = {case.name for case in read_cases(root)}
    if name in taken:
        raise SoloError(f"A case is already named {name!r}. Choose another name.")
    return name or next(each for n in itertools.count(1) if (each := f"saved run {n}") not in taken)


def _worth_saving(runner: Runner) -> list[Row]:
    """Fresh results, and the stale ones whose files they built on. Checks count only in a whole run."""
    table = [row for row in rows(runner.state) if row.plan.step.kind != "mcp"]
    ran = [
        row
        for row in table
        if (result := row.result)
        and result.status != "cancelled"
        and (not row.stale or result.effect or result.kind in ("declared", *CHECKS))
    ]
    checked = any(row.plan.step.kind == "post" for row in ran)
    complete = all(row.result for row in table if row.plan.step.kind == "declared")
    if not (checked and complete):
        ran = [row for row in ran if row.plan.step.kind not in CHECKS]
    if not any(not row.stale for row in ran if row.plan.step.kind not in CHECKS):
        raise SoloError("There is no result to save: run a step, or run it again if you have edited since.")
    for row in ran:
        unfinished = row.result and (row.result.status == "timed_out" or row.result.exit_code is None)
        if unfinished and not row.stale:
            raise SoloError(f"Step {row.plan.step.id} did not finish, so there is nothing to expect of it.")
    return ran


def _step(row: Row, fixtures: Fixtures) -> dict[str, Any]:
    step, attempt = row.plan.step, row.result
    assert attempt is not None
    saved: dict[str, Any] = {"step": fixtures.scrub(step.title), "command": fixtures.scrub(step.command)}
    if step.kind == "agent":
        saved = {"shell": fixtures.command(evidence.portable(step.command, attempt))}
    elif step.title == step.command:
        del saved["step"]
    if step.kind != "agent" and row.plan.stdin:
        saved["stdin"] = fixtures.stdin(row.plan.stdin, f"stdin-{step.id}")
    if attempt.recording.exists():
        saved["recording"] = fixtures.keep(f"recording-{step.id}.json", evidence.recorded(attempt))
    if not row.stale:
        saved["exit_code"] = attempt.exit_code
        if step.kind not in CHECKS and attempt.output_bytes <= evidence.LARGEST:
            saved["output"] = _expect(evidence.printed(attempt), f"output-{step.id}.txt", fixtures)
    return saved


def _files(runner: Runner, fresh: list[Attempt], fixtures: Fixtures) -> dict[str, Any]:
    changed = {change.path for attempt in fresh for change in attempt.changes}
    names = [
        name
        for name in sorted(changed, key=lambda name: (not name.startswith("$"), name.count("/"), name))
        if evidence.tree_path(name).startswith(("work/", "out/"))
        and not is_private(name)
        and fixtures.steady(name) == name
        and not re.search(r"\*\*\*|^\.$", name)
    ]
    expected: dict[str, Any] = {}
    for name in names[:MOST_FILES]:
        entry, maker = evidence.left(runner, name)
        if maker not in fresh:
            continue
        found = evidence.content(runner, name) if entry and entry.size <= evidence.LARGEST else None
        # Archives and images hold timestamps, so their bytes would differ on the next run.
        expected[name] = {"exists": entry is not None}
        if isinstance(found, str):
            expected[name] = _expect(found, f"expected-{len(expected)}.txt", fixtures)
    return expected


def _expect(text: str, file_name: str, fixtures: Fixtures) -> Any:
    text = tidy(fixtures.moved(text))
    steady = fixtures.steady(text)
    if steady != text:
        return {"like": steady if len(steady) <= INLINE else steady[:INLINE] + ANYTHING}
    return text if len(text) <= INLINE else {"same_as": fixtures.keep(file_name, text.encode())}
