"""What history keeps. No secret's value is in any of it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from solo.skill.model import Step, StepKind

Status = Literal["running", "passed", "failed", "timed_out", "cancelled"]
# `solo run --step` and tests leave the last main run as the one to replay.
Purpose = Literal["main", "steps", "test"]


class Variable(NamedTuple):
    name: str
    value: str
    origin: str


class FileChange(NamedTuple):
    path: str  # as a step would name it: "dist/app.js", "$TRAESKILL_OUTPUT/site.tar"
    kind: str


@dataclass(frozen=True)
class Attempt:
    """One execution of one step."""

    id: int
    run: int
    number: int  # counts this step's attempts within the run
    skill: str  # its folder
    skill_name: str
    skill_version: str | None
    revision: int
    step_id: str
    step_key: str
    kind: StepKind
    title: str
    cause: str
    user: str
    pid: int
    started_at: float

    command: str  # as it ran, with inputs filled in
    rewrites: tuple[tuple[str, str], ...]
    inputs: Mapping[str, str]
    shell: str
    working_dir: str
    timeout: int
    environment: tuple[Variable, ...]
    network: bool
    confined: bool
    folder: str  # holds the log and the checkpoints
    places: Mapping[str, str]  # workspace folder -> the author's folder that it is a copy of

    source: str  # the checkpoint of the user's files that `before` derives from
    before: str
    lineage: str  # digest of this step's definition and those before it
    context: str  # digest of all that the result depends on; it is stale once this differs
    missing: tuple[str, ...] = ()  # earlier declared steps that had not passed
    outdated: bool = False  # it started from files that steps made before they were edited or moved

    status: Status = "running"
    exit_code: int | None = None
    duration_ms: float | None = None
    output_bytes: int = 0
    preview: str = ""
    error_line: str | None = None
    hint: str | None = None
    hint_code: str | None = None
    hint_variable: str | None = None
    notes: tuple[str, ...] = ()
    after: str | None = None
    effect: str = ""  # digest of the changes; empty if there were none
    changes: tuple[FileChange, ...] = ()  # the first thousand: the checkpoints hold them all
    change_counts: Mapping[str, int] = field(default_factory=dict)
    usage: tuple[Mapping[str, Any], ...] = ()  # one per model call

    @property
    def log(self) -> Path:
        return _log(self.folder, self.id)

    @property
    def recording(self) -> Path:
        return self.log.with_suffix(".calls")

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "timed_out")

    def but(self, **changes: object) -> "Attempt":
        """`dataclasses.replace`, at a tenth of its cost for so many fields: each step needs several."""
        changed = object.__new__(Attempt)
        vars(changed).update(vars(self), **changes)
        return changed

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "environment": [variable._asdict() for variable in self.environment],
            "changes": [change._asdict() for change in self.changes],
        }


@lru_cache(maxsize=4)  # a running step's log is named many times, and a path is slow to make
def _log(folder: str, id: int) -> Path:
    return Path(folder, "logs", f"{id}.log")


def read_attempt(id: int, text: str) -> Attempt:
    data = json.loads(text)
    data["environment"] = [Variable(*row) for row in data["environment"]]
    data["changes"] = [FileChange(*row) for row in data["changes"]]
    data["rewrites"] = [tuple(row) for row in data["rewrites"]]
    data |= {name: tuple(value) for name, value in data.items() if isinstance(value, list)}
    return Attempt(**data | {"id": id})


@dataclass(frozen=True)
class Run:
    """Attempts that build on each other: a run and the replays that follow it."""

    id: int
    purpose: Purpose
    slot: int
    options: Mapping[str, Any]
    added: tuple[Step, ...]  # commands that a model chose, and calls of MCP tools


@dataclass(frozen=True)
class Note:
    """In the audit log beside the attempts: a control change, a refusal, solo's own model call."""

    at: float
    user: str
    skill_name: str
    kind: str
    text: str
    usage: tuple[Mapping[str, Any], ...] = ()
