"""Where each step starts, and what its result depends on. Pure: nothing here touches the disk."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from solo.history.records import Attempt
from solo.skill.model import Step, StepKind
from solo.skill.resolve import Resolved

CHECKS = ("pre", "post")
CONTRACT = ("declared", *CHECKS)
ADDED: tuple[StepKind, ...] = ("agent", "mcp")


@dataclass(frozen=True)
class Plan:
    """A step with the user's inputs applied."""

    step: Step
    resolved: Resolved
    stdin: Path | None
    written: str  # digest of the step as the author wrote it
    definition: str  # digest of that, its inputs and the environment that the user passed


class Intent(NamedTuple):
    """Why steps run, and what that entitles them to."""

    cause: str
    network: bool = True  # False if the user did not choose the steps, not even the declared or named ones
    paid: bool = True  # whether a model skill's calls may go to its provider
    live: bool = False  # call the model even where a recording could answer


class Trail(NamedTuple):
    """What the earlier steps left for a step."""

    last: Attempt | None = None  # the latest to change a file: the step starts from its result
    lineage: str = ""  # digest of their definitions
    results: str = ""  # digest of their results
    missing: tuple[str, ...] = ()  # ids of the declared ones that have not passed
    failed: bool = False  # whether one of those did run
    outdated: bool = False  # whether `last` ran before it, or a step before it, was edited or moved


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def lineage(plan: Plan, trail: Trail) -> str:
    return digest(trail.lineage, plan.definition)


def context(plan: Plan, trail: Trail, files: str) -> str:
    """A result is fresh for exactly as long as this stays the same."""
    return digest(trail.lineage, plan.definition, trail.results, files)


def walk(plans: Iterable[Plan], result: Callable[[str], Attempt | None]) -> Iterator[tuple[Plan, Trail]]:
    """Yields each step with its trail.

    A step's result is looked up only after it is yielded, so the caller may run it in between.
    """
    trail = start = Trail()
    track = None
    for plan in plans:
        step = plan.step
        # A pre-check's writes are dropped, and added steps do not build on the skill's own.
        previous, track = track, step.kind if step.kind in ("pre", *ADDED) else "steps"
        if track != previous or track == "pre":
            trail = start = Trail()
        if not step.variant:
            start = trail
        yield plan, start
        trail = _advance(trail, start, plan, result(step.key))


def _advance(trail: Trail, start: Trail, plan: Plan, attempt: Attempt | None) -> Trail:
    step = plan.step
    last, _, results, missing, failed, outdated = trail
    if attempt and (attempt.status == "cancelled" or attempt.after is None):
        attempt = None
    # One that ran alone lacks the files of the steps that have run since.
    wanting = (
        not attempt or (attempt.failed and step.on_failure != "skip") or (attempt.missing and not missing)
    )
    if step.kind == "declared" and wanting:
        missing, failed = (*missing, step.id), failed or attempt is not None
    # A derived step that changed no file is one of the author's alternatives: nothing builds on it.
    if attempt and (attempt.effect or step.kind == "declared"):
        results = digest(results, plan.definition, attempt.context, attempt.status, attempt.effect)
    # Of several variants, the one that ran last is the one to go on from. Changed times alone count too, for
    # `make`, but never hide a later result.
    newest = attempt and (last is None or last.id < attempt.id)
    if attempt and attempt.after != attempt.before and (newest or (attempt.effect and last is start.last)):
        last, outdated = attempt, attempt.lineage != lineage(plan, start)
    return Trail(last, digest(trail.lineage, plan.written), results, missing, failed, outdated)


def missing_note(trail: Trail) -> str:
    """Such as "steps 1–2 have not run"."""
    spans: list[list[str]] = []
    for id in trail.missing:
        if spans and int(id) == int(spans[-1][-1]) + 1:
            spans[-1][1:] = [id]
        else:
            spans.append([id])
    ids = ", ".join("–".join(span) for span in spans)
    verb = "passed" if trail.failed else "run"
    return f"step {ids} has not {verb}" if len(trail.missing) == 1 else f"steps {ids} have not {verb}"
