"""Fills in an attempt's record from what its process did."""

from collections import Counter
from pathlib import Path

from solo.engine.plan import digest
from solo.engine.revision import Revision
from solo.history import output
from solo.history.records import Attempt, FileChange, Status
from solo.sandbox.request import Outcome, Request
from solo.secrets import mask
from solo.skill.model import Step
from solo.workspace.tree import Checkpoint, diff

LISTED_CHANGES = 1000
PART_NAMES = {"work": "", "tmp": "$TRAESKILL_TMP/", "out": "$TRAESKILL_OUTPUT/", "skill": "$SKILL_DIR/"}
ENDINGS: dict[str, Status] = {"timed_out": "timed_out", "stopped": "cancelled"}


def shown_path(path: str) -> str:
    """A checkpoint's path as a step would name it."""
    part, _, rest = path.partition("/")
    return PART_NAMES[part] + rest or "."


def with_output(attempt: Attempt) -> Attempt:
    """Returns the same object if the log has not grown."""
    size = output.length(attempt.log)
    if size == attempt.output_bytes:
        return attempt
    preview = output.as_authored(output.head(attempt.log), attempt.places)[: output.PREVIEW_CHARACTERS]
    return attempt.but(output_bytes=size, preview=preview)


def with_outcome(attempt: Attempt, step: Step, outcome: Outcome) -> Attempt:
    passed = outcome.ending == "exited" and outcome.exit_code == step.expected_exit_code
    notes = list(attempt.notes)
    if outcome.leftovers and outcome.ending == "exited":
        notes.append(f"stopped the background process it left: {', '.join(outcome.leftovers)}")
    if outcome.ending == "exited" and not passed and step.expected_exit_code:
        notes.append(f"expected exit code {step.expected_exit_code}")
    return attempt.but(
        status="passed" if passed else ENDINGS.get(outcome.ending, "failed"),
        exit_code=outcome.exit_code,
        duration_ms=round(outcome.duration_ms, 1),
        error_line=outcome.error,
        notes=tuple(notes),
    )


def with_hint(
    attempt: Attempt, revision: Revision, step: Step, request: Request, outcome: Outcome, workspace: Path
) -> Attempt:
    from solo.engine import hints

    text = output.tail(attempt.log)
    hint = hints.explain(
        hints.Failure(
            step=step,
            command=attempt.command,
            skill=revision.skill,
            project=revision.project,
            workspace=workspace,
            cwd=request.cwd,
            exit_code=outcome.exit_code,
            ending=outcome.ending,
            output=text,
            env=request.env,
            network=attempt.network,
            confined=attempt.confined,
            writable=request.policy.writable,
        )
    )
    line = attempt.error_line or hints.error_line(output.as_authored(text, attempt.places))
    attempt = attempt.but(error_line=line)
    if hint is None:
        return attempt
    masked = mask(hint.text, revision.secrets)
    return attempt.but(hint=masked, hint_code=hint.code, hint_variable=hint.variable)


def with_changes(
    attempt: Attempt, before: Checkpoint, after: Checkpoint, secrets: tuple[str, ...]
) -> Attempt:
    changes = diff(before, after)
    if not changes:
        return attempt.but(after=after.id)
    return attempt.but(
        after=after.id,
        effect=digest([(path, (entry := after.entries.get(path)) and entry[:2]) for path, _ in changes]),
        changes=tuple(
            FileChange(mask(shown_path(path), secrets), kind) for path, kind in changes[:LISTED_CHANGES]
        ),
        change_counts=dict(Counter(change.kind for change in changes)),
    )
