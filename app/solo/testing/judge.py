"""Holds a run against what its case expects."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from stat import S_IMODE

from solo.engine.plan import Plan
from solo.engine.runner import Runner
from solo.history import output
from solo.history.records import Attempt
from solo.skill.model import Step
from solo.testing import evidence
from solo.testing.match import ANYTHING, compare, ending, like
from solo.testing.model import Case, CaseStep, Expectation, Failure, Fix
from solo.testing.trial import Trial


def judge(trial: Trial, case: Case) -> list[Failure]:
    runner, state = trial.runner, trial.runner.state
    if state.ending.problem:
        return [Failure(state.ending.problem)]
    failures: list[Failure] = []
    derailed = False
    for plan in state.revision.plans:
        attempt, wanted = state.results.get(plan.step.key), trial.named.get(plan.step.key)
        if attempt and wanted:
            failures += _judge_step(plan.step, attempt, wanted)
            derailed |= attempt.status != "passed" and not _ended_right(plan.step, attempt, wanted)
        elif attempt and attempt.status != "passed" and plan.step.on_failure != "skip":
            failures.append(step_failure(plan.step, attempt))
            derailed = True
        elif wanted and not derailed:
            failures.append(Failure(f"{label(plan.step)} did not run: {why_not(plan)}", line=wanted.line))
    # The files of a run that went wrong say nothing new, and must not become what is expected.
    if not derailed:
        for name, expectations in case.expect_files.items():
            failures += _judge_file(runner, name, expectations)
    return failures


def judge_transcript(step: Step, attempt: Attempt) -> list[Failure]:
    """A transcript shows no exit code, so a failure is right only if its last line is shown too."""
    expected = step.expected_output or ""
    text = evidence.printed(attempt)
    views = (text, evidence.printed(attempt, stdout_only=True)) if attempt.status == "passed" else (text,)
    # The command's /tmp was mapped to the step's own folder.
    matches = any(like(expected, view.replace(evidence.FOLDERS["tmp"], "/tmp")) for view in views)
    shows_ending = not f"{ANYTHING}{expected}".rstrip().endswith(ANYTHING)
    documented = matches and attempt.status == "failed" and shows_ending
    if attempt.status != "passed" and not documented:
        return [step_failure(step, attempt)]
    if matches:
        return []
    failure = compare(Expectation("like", expected), text, f"the output of {label(step)}")
    return [failure] if failure else []


def label(step: Step) -> str:
    return f"step {step.id} ({step.title})"


def why_not(plan: Plan) -> str:
    return plan.resolved.reason or "the run stopped before it"


def step_failure(
    step: Step, attempt: Attempt, expected: int | None = None, line: int | None = None
) -> Failure:
    how = f"exited with {attempt.exit_code}, not {step.expected_exit_code if expected is None else expected}"
    if attempt.status == "timed_out":
        how = f"timed out after {attempt.timeout} s"
    elif attempt.exit_code is None:
        how = f"did not finish: {attempt.error_line or attempt.status}"
    text = ending(evidence.portable(output.as_authored(output.tail(attempt.log), attempt.places), attempt))
    return Failure(f"{label(step)} {how}", text + (f"\nhint: {attempt.hint}" if attempt.hint else ""), line)


def _ended_right(step: Step, attempt: Attempt, wanted: CaseStep) -> bool:
    code = wanted.exit_code.value if wanted.exit_code else step.expected_exit_code
    return attempt.status in ("passed", "failed") and attempt.exit_code == code


def _judge_step(step: Step, attempt: Attempt, wanted: CaseStep) -> Iterator[Failure]:
    code = wanted.exit_code
    if not _ended_right(step, attempt, wanted):
        expected, line = (code.value, code.line) if code else (None, wanted.line)
        failure = step_failure(step, attempt, expected, line)
        # --update never makes a crash the expected result of a step that used to pass.
        if not (code and code.at and code.value != step.expected_exit_code and attempt.status != "timed_out"):
            yield failure
            return
        yield replace(failure, fixes=(Fix(code.at, attempt.exit_code),))
    for expectation in wanted.output:
        text = evidence.printed(attempt, stdout_only=expectation.kind == "json")
        if mismatch := compare(expectation, text, f"the output of {label(step)}"):
            yield mismatch


def _judge_file(runner: Runner, name: str, expectations: Iterable[Expectation]) -> Iterator[Failure]:
    entry, _ = evidence.left(runner, name)
    for each in expectations:
        if each.kind == "exists" and not each.value:
            yield from [Failure(f"{name} exists", line=each.line)] if entry else []
        elif entry is None:
            yield Failure(f"{name} does not exist", line=each.line)
            return
        elif each.kind == "mode" and S_IMODE(entry.mode) != each.value:
            yield Failure(f"{name} has mode {S_IMODE(entry.mode):o}, not {each.value:o}", line=each.line)
        elif each.kind not in ("exists", "mode") and (failure := _judge_content(runner, name, each)):
            yield failure


def _judge_content(runner: Runner, name: str, each: Expectation) -> Failure | None:
    found = evidence.content(runner, name)
    if isinstance(found, str):
        return compare(each, found, name)
    if found is None:
        return Failure(f"{name} is a folder or a link, not a file", line=each.line)
    if each.kind != "same_as":
        return Failure(f"{name} is not UTF-8 text, so only `same_as` can check it", line=each.line)
    if found != each.value.read_bytes():
        return Failure(f"{name} differs from {each.value.name}", "", each.line, (Fix(each.value, found),))
    return None
