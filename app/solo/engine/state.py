"""The state of one open skill: a pure reducer over events. Output goes to log files, never through here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from solo.engine.plan import ADDED, Plan
from solo.engine.requirements import Finding
from solo.engine.revision import Revision
from solo.history.records import Attempt


@dataclass(frozen=True)
class Reloaded:
    """A save, if the number has risen; otherwise the user changed an input."""

    revision: Revision


@dataclass(frozen=True)
class Probed:
    revision: int
    findings: tuple[Finding, ...]
    confined: bool


@dataclass(frozen=True)
class JobStarted:
    activity: str


@dataclass(frozen=True)
class RunStarted:
    """The skill's own steps start over."""


@dataclass(frozen=True)
class Attempted:
    """An attempt began, printed more, or ended."""

    attempt: Attempt


@dataclass(frozen=True)
class Skipped:
    revision: int
    plan: Plan


@dataclass(frozen=True)
class JobFinished:
    cancelled: bool = False
    problem: str | None = None  # why the job could not go on, if no step's failure says so
    offer: Literal["run"] | None = None


Event = Reloaded | Probed | JobStarted | RunStarted | Attempted | Skipped | JobFinished


@dataclass(frozen=True)
class State:
    revision: Revision
    results: Mapping[str, Attempt] = field(default_factory=dict)  # each step's last finished attempt, by key
    active: Mapping[str, Attempt] = field(default_factory=dict)
    skipped: frozenset[str] = frozenset()
    findings: tuple[Finding, ...] = ()
    confined: bool | None = None  # unknown until the sandbox has been proved
    activity: str | None = None  # what the running job does
    ending: JobFinished = JobFinished()

    @cached_property
    def plans(self) -> Mapping[str, Plan]:
        return {plan.step.id: plan for plan in self.revision.plans}


def reduce(state: State, event: Event) -> State:
    match event:
        case Reloaded(revision):
            saved = revision.number != state.revision.number
            ending = JobFinished(state.ending.cancelled) if saved else state.ending
            return replace(state, revision=revision, ending=ending)
        case Probed(revision) | Skipped(revision) if revision != state.revision.number:
            return state
        case Probed(_, findings, confined):
            return replace(state, findings=findings, confined=confined)
        case Skipped(_, plan):
            return replace(state, skipped=state.skipped | {plan.step.key})
        case JobStarted(activity):
            return replace(state, activity=activity, ending=JobFinished())
        case RunStarted():
            results = {key: attempt for key, attempt in state.results.items() if attempt.kind in ADDED}
            return replace(state, results=results, skipped=frozenset())
        case Attempted(attempt) if attempt.status == "running":
            return replace(state, active={**state.active, attempt.step_key: attempt})
        case Attempted(attempt):
            # One from before a reload is stale by its context, so it cannot pass for the new skill's.
            active = {key: other for key, other in state.active.items() if other.id != attempt.id}
            return replace(state, active=active, results={**state.results, attempt.step_key: attempt})
        case JobFinished():
            return replace(state, activity=None, ending=event)
    return state
