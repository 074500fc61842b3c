"""Where a run picks up again. solo does not track reads, so it goes by the files that commands name."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from solo.engine.plan import ADDED, Plan, lineage
from solo.engine.state import State
from solo.engine.verdict import Row, rows, standing
from solo.history.database import History
from solo.history.records import Run
from solo.skill.model import StepKind

SCRIPT = re.compile(r"\.(?:py|sh|bash|[cm]?[jt]s|rb|pl|php|R|ps1)$")
WORD = re.compile(r"[^\s'\"`=<>|&;(){}:,]+")
OWN: tuple[StepKind, ...] = ("declared", "derived", "prompt", "tool", "post")


def runnable(state: State) -> list[Row]:
    """The steps and post-checks that running everything would take."""
    return [row for row in rows(state) if row.plan.step.kind in OWN and _ready(row)]


def _ready(row: Row) -> bool:
    """A file that a step needs may have come from an earlier step's script."""
    readiness = row.plan.resolved.readiness
    return readiness == "ready" or (readiness == "needs_file" and bool(row.result and row.trail.last))


def after_save(state: State, edited: Iterable[str]) -> Plan | None:
    """The earliest step that has changed, names an edited file, has failed or has not run."""
    table = runnable(state)
    starts = [
        index
        for index, row in enumerate(table)
        if standing(row) in ("not_run", "cancelled", "failed", "alone")
        or (row.result and row.result.lineage != lineage(row.plan, row.trail))
    ]
    first_to_name: dict[str, int] = {}
    for index, row in enumerate(table if edited else ()):
        for path in _named(row.plan):
            first_to_name.setdefault(path, index)
    first_script = next((index for index, row in enumerate(table) if row.plan.step.scripts), 0)
    commanded = {path for step in state.revision.skill.steps for path in step.scripts}
    script_folders = {"scripts", *map(os.path.dirname, commanded)}
    for path in edited:
        folders = [str(folder) for folder in PurePosixPath(path).parents[:-1]]
        starts += [first_to_name[name] for name in (path, *folders) if name in first_to_name]
        if path not in first_to_name and path not in commanded:
            is_script = SCRIPT.search(path) and script_folders.intersection(folders or [""])
            starts.append(first_script if is_script else 0)
    return table[min(starts)].plan if table and starts else None


def before(state: State, target: Plan) -> Plan:
    """The first step up to `target` that lacks a fresh pass."""
    order = {plan.step.key: index for index, plan in enumerate(state.revision.plans)}
    for row in runnable(state):
        if order[row.plan.step.key] < order[target.step.key] and standing(row) not in ("passed", "forgiven"):
            return row.plan
    return target


def last_run(root: Path, step_id: str | None = None) -> Run | None:
    """The run that a new process goes on with, for a step or for the whole skill."""
    history = History()
    try:
        if step_id is None:
            return history.last_run(root, "main", (*OWN, *ADDED))
        if step_id.startswith(("ask-", "mcp-")):
            return history.last_run(root, "main", ("agent",) if step_id.startswith("ask-") else ("mcp",))
        main, named = (history.last_run(root, purpose, OWN) for purpose in ("main", "steps"))
        # A derived step that needs an input has often run only by name.
        if named and not (main and (main.id > named.id or _ran(history, root, main, step_id))):
            kind = _ran(history, root, named, step_id)
            return named if kind and (kind != "declared" or not main) else main
        return main
    finally:
        history.close()


def _ran(history: History, root: Path, run: Run, step_id: str) -> StepKind | None:
    attempts = history.latest(root, run.id).values()
    return next((each.kind for each in attempts if each.step_id == step_id), None)


def _named(plan: Plan) -> Sequence[str]:
    words = [os.path.normpath(word) for word in WORD.findall(plan.resolved.command)]
    inside = [os.path.normpath(os.path.join(plan.step.working_dir, word)) for word in words]
    # `"$SKILL_DIR"/assets/x` names assets/x.
    in_skill = [word.partition("/")[2] for word in words if word.startswith(("/", "$"))]
    return [*plan.step.scripts, *inside, *in_skill]
