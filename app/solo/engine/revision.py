"""One reading of the user's files: the skill, its starting checkpoint and the plan of each step."""

import fnmatch
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from stat import S_ISLNK
from typing import TYPE_CHECKING

from solo.engine.environment import Layer, folder_layer, values_of, with_python
from solo.engine.options import Options
from solo.engine.plan import Plan, digest
from solo.home import salt
from solo.secrets import mask
from solo.skill.model import Skill, Step
from solo.skill.resolve import Context, Resolved, resolve
from solo.workspace.tree import Checkpoint

if TYPE_CHECKING:
    from solo.lint.check import Report


@dataclass(frozen=True, eq=False)
class Revision:
    number: int
    at: float
    skill: Skill  # the last reading that was not broken, if there has been one
    latest: Skill  # as it is on disk
    problem: str | None  # why nothing may run
    options: Options
    allowed: Layer  # from the user's shell
    passed: Layer
    secrets: tuple[str, ...]
    source: Checkpoint
    watched: tuple[Checkpoint, ...]
    files: str  # digest of the files that results depend on
    changed: tuple[str, ...] = ()  # since the revision before
    edited: tuple[str, ...] = ()  # those of them that results depend on
    added: tuple[Step, ...] = ()
    notices: tuple[str, ...] = ()
    dependencies: tuple[str, ...] = ()
    python: Path | None = None  # the virtualenv built for the dependencies

    @property
    def project(self) -> Path:
        return self.options.project or self.skill.root

    @cached_property
    def report(self) -> "Report":
        from solo.lint.check import check

        return check(self.latest)

    @cached_property
    def shell(self) -> Layer:
        return with_python(self.allowed, self.python) if self.python else self.allowed

    @cached_property
    def plans(self) -> tuple[Plan, ...]:
        return tuple(self._plan(step) for step in (*self.skill.steps, *self.added))

    @property
    def input_names(self) -> set[str]:
        return {each.name for plan in self.plans for each in plan.resolved.inputs}

    def resolve(self, step: Step, exists: Callable[[str], bool]) -> Resolved:
        return resolve(self.skill, step, Context(self.options.values, self._names, exists, self._has_tool))

    def resolve_in(self, step: Step, checkpoint: Checkpoint) -> Resolved:
        return self.resolve(step, lambda path: holds(checkpoint, path))

    def _plan(self, step: Step) -> Plan:
        resolved = self.resolve_in(step, self.source)
        stdin = self.options.step_stdin.get(step.key, self.options.stdin)
        # The skill's own text counts as a file only for a command that names it.
        prose = self.skill.text if self.skill.file in step.command or step.kind == "prompt" else None
        written = digest(
            step.command, step.working_dir, step.timeout, step.expected_exit_code, step.on_failure
        )
        written = digest(written, step.retries, prose)
        salted = salt() if mask(resolved.command, self.secrets) != resolved.command else None
        definition = digest(written, resolved.command, salted, stdin and stdin.name, self._setting)
        return Plan(step, resolved, stdin, written, definition)

    @cached_property
    def _setting(self) -> str:
        return digest(sorted(values_of(self.passed).items()), self.passed and salt(), self.python)

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset([*self.shell, *self.passed, *folder_layer(Path(), Path(), Path()), "TMPDIR"])

    @cached_property
    def _has_tool(self) -> Callable[[str], bool]:
        path = (self.shell | self.passed)["PATH"].value
        return cache(lambda name: shutil.which(name, path=path) is not None)


def holds(checkpoint: Checkpoint, path: str) -> bool:
    """Whether a step that starts from this checkpoint finds the path. Behind a link, it is taken on trust."""
    if os.path.isabs(path):
        return os.path.exists(path)
    place = os.path.normpath(f"work/{path}")
    if "*" in place:
        return bool(fnmatch.filter(checkpoint.entries, place))
    found = place
    while found and found not in checkpoint.entries:
        found = os.path.dirname(found)
    return bool(found) and (found == place or S_ISLNK(checkpoint.entries[found].mode))
