"""Test cases, and what comes of running them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

CASE_FILE = "tests/solo.yaml"
FORMAT = 1

Location = tuple[str | int, ...]  # the keys and indices that lead to a value in the case file
Content = Path | str  # a file of the skill, or text given in place
CaseStatus = Literal["passed", "failed", "skipped", "updated"]


@dataclass(frozen=True)
class Expectation:
    kind: str
    value: Any
    line: int | None = None
    at: Location | None = None  # None unless it is written in the case file
    as_text: bool = False  # JSON that is written as one string


@dataclass(frozen=True)
class CaseStep:
    title: str | None = None
    command: str | None = None
    literal: str | None = None  # a command of the case's own, in place of one of the skill's steps
    stdin: Content | None = None
    recording: Path | None = None
    exit_code: Expectation | None = None
    output: tuple[Expectation, ...] = ()
    line: int | None = None


@dataclass(frozen=True)
class Case:
    name: str
    whole: bool = True  # runs all that `solo run` would, and not just `steps`
    steps: tuple[CaseStep, ...] = ()
    project: Path | None = None
    files: Mapping[str, Content] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    needs: tuple[str, ...] = ()  # variables and inputs that only the user can pass
    stdin: Content | None = None
    expect_files: Mapping[str, tuple[Expectation, ...]] = field(default_factory=dict)
    line: int | None = None


class Fix(NamedTuple):
    """What --update writes: a value in the case file, or the text of a `same_as` file."""

    at: Location | Path
    value: Any


@dataclass(frozen=True)
class Failure:
    message: str
    detail: str = ""  # a diff, or the end of the output
    line: int | None = None
    fixes: tuple[Fix, ...] = ()


@dataclass(frozen=True)
class CaseResult:
    name: str
    status: CaseStatus
    file: str = CASE_FILE
    line: int | None = None
    seconds: float = 0.0
    failures: tuple[Failure, ...] = ()
    reason: str = ""  # why it was skipped
    notes: tuple[str, ...] = ()


class Untested(NamedTuple):
    id: str
    title: str
    line: int | None
    reason: str


@dataclass(frozen=True)
class SkillResult:
    name: str
    root: Path
    cases: tuple[CaseResult, ...] = ()
    untested: tuple[Untested, ...] = ()
    confined: bool = True

    @property
    def status(self) -> Literal["passed", "partial", "failed", "untested"]:
        statuses = {case.status for case in self.cases}
        if "failed" in statuses:
            return "failed"
        if statuses <= {"skipped"}:
            return "untested"
        return "partial" if self.untested or "skipped" in statuses else "passed"
