"""Never a false green: how the steps' results add up."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from solo.engine.plan import ADDED, CHECKS, Plan, Trail, context, walk
from solo.engine.state import State
from solo.history.records import Attempt

RunStatus = Literal["idle", "running", "passed", "partial", "failed", "cancelled"]

PHRASES = {
    "failed": "failed",
    "cancelled": "stopped",
    "passed": "passed",
    "forgiven": "failed but allowed to",
    "reused": "reused from before your edit",
    "alone": "passed without the steps before",
    "not_run": "not run",
}


class Row(NamedTuple):
    plan: Plan
    trail: Trail
    result: Attempt | None
    stale: bool


class Verdict(NamedTuple):
    status: RunStatus
    counts: dict[str, int]  # of steps; checks are not counted
    summary: str


def rows(state: State) -> list[Row]:
    found = []
    for plan, trail in walk(state.revision.plans, state.results.get):
        result = state.results.get(plan.step.key)
        stale = result is not None and result.context != context(plan, trail, state.revision.files)
        found.append(Row(plan, trail, result, stale))
    return found


def standing(row: Row) -> str:
    if row.result is None:
        return "not_run"
    if row.result.status == "cancelled":
        return "cancelled"
    if row.result.failed and row.plan.step.on_failure != "skip":
        return "failed"
    if row.result.missing:
        return "alone"
    if row.stale:
        return "reused"
    return "forgiven" if row.result.failed else "passed"


def verdict(state: State, table: Sequence[Row]) -> Verdict:
    own = [row for row in table if row.plan.step.kind not in ADDED]
    if not any(row.result for row in own):
        own = [row for row in table if row.plan.step.kind in ADDED] or own
    steps = Counter(standing(row) for row in own if row.plan.step.kind not in CHECKS)
    checks = Counter(standing(row) for row in own if row.plan.step.kind in CHECKS)
    started = any(row.result for row in own if row.plan.step.kind != "pre")
    unmet = [each.requirement.text for each in state.findings if not each.met]
    unmet = unmet if state.revision.skill.contract else []

    status: RunStatus
    if state.activity:
        status = "running"
    elif state.ending.cancelled:
        status = "cancelled"
    elif steps["failed"] or checks["failed"] or state.ending.problem:
        status = "failed"
    elif not started:
        status = "idle"
    elif set(steps + checks) <= {"passed", "forgiven"} and not state.revision.problem and not unmet:
        status = "passed"
    else:
        status = "partial"

    parts = [f"{steps[name]} {phrase}" for name, phrase in PHRASES.items() if steps[name]]
    if checks["failed"]:
        parts.insert(0, f"{_checks(checks['failed'])} failed")
    elif status == "partial" and (open_checks := checks.total() - checks["passed"]):
        parts.append(f"{_checks(open_checks)} to run")
    if unmet:
        parts.append(f"requires {unmet[0]}")
    return Verdict(status, {name: steps[name] for name in PHRASES}, ", ".join(parts) or "no steps")


def _checks(count: int) -> str:
    return "1 check" if count == 1 else f"{count} checks"
