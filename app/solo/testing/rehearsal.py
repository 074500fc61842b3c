"""Runs all of a skill's tests, and keeps what the release checklist asks about afterwards."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from solo.engine.options import Options
from solo.engine.requirements import Finding
from solo.engine.runner import Runner
from solo.history import output
from solo.history.records import Attempt
from solo.skill.model import Skill
from solo.testing import evidence
from solo.testing.model import Case, SkillResult
from solo.testing.suite import READY, Suite
from solo.workspace.tree import Entry


class Seen(NamedTuple):
    attempt: Attempt
    text: str  # the end of its output


@dataclass
class Rehearsal:
    skill: Skill
    options: Options
    result: SkillResult = field(init=False)
    seen: list[Seen] = field(default_factory=list)
    # Of the first whole run that passed or, failing that, the last one:
    case: Case = field(default_factory=lambda: Case(READY))
    passed: bool = False
    outputs: Mapping[str, Entry] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()

    def __post_init__(self) -> None:
        self.result = Suite(self.skill, self.options, observe=self._observe, thorough=True).run()

    def remember(self, runner: Runner) -> None:
        self.seen += [Seen(attempt, output.tail(attempt.log)) for attempt in evidence.attempts(runner)]

    def _observe(self, case: Case, runner: Runner) -> None:
        self.remember(runner)
        if case.whole and not self.passed:
            self.case, self.findings = case, runner.state.findings
            self.passed = runner.document()["status"] == "passed"
            last = next((each.after for each in reversed(evidence.attempts(runner)) if each.after), None)
            entries = runner.store.load(last).entries if last else {}
            self.outputs = {path[4:]: entry for path, entry in entries.items() if path.startswith("out/")}

    @property
    def shortfalls(self) -> list[str]:
        """Why this was not a full pass. A script that SKILL.md never runs need not be tested."""
        found = [
            f"{case.name}: {failure.message}" + (f"\n{failure.detail}" if failure.detail else "")
            for case in self.result.cases
            for failure in case.failures[:1]
        ]
        missed = [step for step in self.result.untested if step.line or not self._only_offered(step.id)]
        if not found:
            found = [f"partial run: nothing ran step {s.id} ({s.title}): {s.reason}" for s in missed]
        if not found and self.skill.contract and not self.passed:
            found.append("partial run: no case takes every step and check to a pass")
        return found

    def _only_offered(self, id: str) -> bool:
        return any(step.id == id and step.manual for step in self.skill.steps)
