"""Tests one skill: its cases, its transcripts, and its ready steps if it has no cases."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from solo.engine.options import Options
from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.skill.load import load_skill
from solo.skill.model import Skill, Step
from solo.testing import evidence
from solo.testing.cases import read_cases
from solo.testing.fields import CaseError
from solo.testing.judge import judge, judge_transcript, step_failure, why_not
from solo.testing.model import Case, CaseResult, CaseStatus, Failure, SkillResult, Untested
from solo.testing.trial import Trial, lacking, perform
from solo.testing.writer import apply_fixes

READY = "ready steps"


def run_suite(root: Path, options: Options, update: bool = False, only: Sequence[str] = ()) -> SkillResult:
    return Suite(load_skill(root), options, update, only).run()


@dataclass
class Suite:
    skill: Skill
    options: Options
    update: bool = False
    only: Sequence[str] = ()  # parts of the names of the cases to run
    observe: Callable[[Case, Runner], None] | None = None  # sees each run before its files are removed
    thorough: bool = False  # runs the ready steps even if there are cases, should those leave any out
    tested: set[str] = field(default_factory=set)  # step ids
    reasons: dict[str, str] = field(default_factory=dict)  # why a step did not run
    confined: bool = True

    def run(self) -> SkillResult:
        skill = self.skill
        results = list(self._results())
        untested = [
            Untested(step.id, step.title, step.line, self.reasons.get(step.id, "no case ran it"))
            for step in skill.steps
            if step.id not in self.tested and not skill.broken
        ]
        return SkillResult(skill.name, skill.root, tuple(results), tuple(untested), self.confined)

    def _results(self) -> Iterator[CaseResult]:
        skill = self.skill
        if skill.broken:
            fault = next(each for each in skill.diagnostics if each.severity == "error")
            yield CaseResult("loads", "failed", fault.file, fault.line, failures=(Failure(fault.message),))
            return
        try:
            cases = read_cases(skill.root)
        except CaseError as error:
            yield CaseResult("case file", "failed", line=error.line, failures=(Failure(error.message),))
            return
        results = [self._case(case) for case in cases if self._chosen(case.name)]
        yield from self._updated(results) if self.update else results
        transcripts = [step for step in skill.steps if step.expected_output and self._chosen(_name(step))]
        left_out = any(step.id not in self.tested and not step.expected_output for step in skill.steps)
        ready = left_out and (self.thorough or not cases) and self._chosen(READY)
        if transcripts or ready:
            yield from self._documented(transcripts, ready)

    def _chosen(self, name: str) -> bool:
        return not self.only or any(part.casefold() in name.casefold() for part in self.only)

    def _case(self, case: Case) -> CaseResult:
        started, result = time.perf_counter(), CaseResult(case.name, "skipped", line=case.line)
        if names := lacking(case, self.options):
            return replace(result, reason=f"needs {', '.join(names)}, which you pass with --env or --set")
        try:
            with perform(self.skill.root, case, self.options) as trial:
                self._note(case, trial.runner)
                self.tested.update(attempt.step_id for attempt in evidence.attempts(trial.runner))
                result, failures = replace(result, notes=trial.guesses), judge(trial, case)
                if self.update and self.options.live and all(failure.fixes for failure in failures):
                    _record_again(trial)
        except CaseError as error:
            failures = [Failure(error.message, line=error.line)]
        except (SoloError, OSError) as error:
            failures = [Failure(str(error))]
        return _judged(result, failures, time.perf_counter() - started)

    def _documented(self, transcripts: Sequence[Step], ready: bool) -> list[CaseResult]:
        """One run serves them all, since a transcript may need the files that earlier steps make."""
        skill, started = self.skill, time.perf_counter()
        count = None if ready else skill.steps.index(transcripts[-1]) + 1
        case = Case(READY if ready else "transcripts")

        def shortened(read: Skill) -> Skill:
            return replace(read, steps=read.steps[:count])

        try:
            with perform(skill.root, case, self.options, shortened) as trial:
                self._note(case, trial.runner)
                results = [self._transcript(trial.runner, step) for step in transcripts]
                failures = self._others(trial.runner) if ready else None
        except (SoloError, OSError) as error:
            results, failures = [], [Failure(str(error))]
        if failures is not None:
            seconds = max(time.perf_counter() - started - sum(each.seconds for each in results), 0)
            results.append(_judged(CaseResult(case.name, "skipped", skill.file), failures, seconds))
        return results

    def _transcript(self, runner: Runner, step: Step) -> CaseResult:
        attempt = runner.state.results.get(runner.plan(step.id).step.key)
        result = CaseResult(_name(step), "skipped", self.skill.file, step.line)
        if attempt is None:
            return replace(result, reason=self.reasons.get(step.id, "it did not run"))
        self.tested.add(step.id)
        return _judged(result, judge_transcript(step, attempt), (attempt.duration_ms or 0) / 1000)

    def _others(self, runner: Runner) -> list[Failure] | None:
        """How the ready steps that nothing else tests failed, or None if there were none."""
        if self.skill.contract and runner.state.ending.problem:
            return [Failure(runner.state.ending.problem)]
        ran = [(runner.plan(attempt.step_id).step, attempt) for attempt in evidence.attempts(runner)]
        if not self.skill.contract:  # a step that a case covers may need that case's set-up
            ran = [
                (step, each) for step, each in ran if not step.expected_output and step.id not in self.tested
            ]
        self.tested.update(step.id for step, _ in ran)
        wrong = [(step, each) for step, each in ran if each.status != "passed" and step.on_failure != "skip"]
        return [step_failure(step, attempt, line=step.line) for step, attempt in wrong] if ran else None

    def _note(self, case: Case, runner: Runner) -> None:
        self.confined &= all(attempt.confined for attempt in evidence.attempts(runner))
        plans = runner.state.revision.plans
        self.reasons |= {plan.step.id: why_not(plan) for plan in plans if case.whole or plan.resolved.reason}
        if self.observe:
            self.observe(case, runner)

    def _updated(self, results: Sequence[CaseResult]) -> Iterator[CaseResult]:
        fixes = [fix for result in results for failure in result.failures for fix in failure.fixes]
        written = apply_fixes(self.skill.root, fixes) if fixes else set()
        for result in results:
            mended = [each.fixes and all(fix.at in written for fix in each.fixes) for each in result.failures]
            yield replace(result, status="updated") if mended and all(mended) else result


def _record_again(trial: Trial) -> None:
    for key, wanted in trial.named.items():
        attempt = trial.runner.state.results.get(key)
        if wanted.recording and attempt and attempt.recording.exists():
            wanted.recording.write_bytes(evidence.recorded(attempt))


def _name(step: Step) -> str:
    return f"transcript {step.id}: {step.title}"


def _judged(result: CaseResult, failures: Sequence[Failure], seconds: float) -> CaseResult:
    status: CaseStatus = "failed" if failures else "passed"
    return replace(result, status=status, failures=tuple(failures), seconds=seconds)
