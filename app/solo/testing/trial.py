"""Sets a case up and runs it, in a workspace that is removed afterwards."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from solo.engine.environment import passed_layer
from solo.engine.options import Options, layered
from solo.engine.runner import Runner
from solo.skill.identity import find_step
from solo.skill.model import Skill, Step
from solo.testing.fields import CaseError
from solo.testing.model import Case, CaseStep, Content


class Trial(NamedTuple):
    runner: Runner
    named: dict[str, CaseStep]  # by the key of the step that each one means

    @property
    def guesses(self) -> tuple[str, ...]:
        """An edited step cannot be told from a deleted one with a close neighbour, so the user is shown."""
        return tuple(
            f"step {step.id} is now `{step.command}`; the case has `{wanted.command.strip()}`"
            for step in self.runner.skill.steps
            if (wanted := self.named.get(step.key)) and wanted.command
            if wanted.command.strip() != step.command.strip()
        )


def lacking(case: Case, options: Options) -> list[str]:
    """What the case needs and the user has not passed. A case never takes it from the shell by itself."""
    passed = passed_layer(options)
    return [name for name in case.needs if name not in passed and name not in options.values]


@contextmanager
def perform(
    root: Path, case: Case, options: Options, edit: Callable[[Skill], Skill] | None = None
) -> Iterator[Trial]:
    with (
        tempfile.TemporaryDirectory(prefix="solo-case-") as scratch,
        Runner(root, _set_up(case, options, Path(scratch)), edit=edit) as runner,
    ):
        skill, cause = runner.skill, f"test: {case.name}"
        named = _find(skill.steps, [each for each in case.steps if each.literal is None])
        stdin = {key: _file(each.stdin, scratch) for key, each in named.items() if each.stdin is not None}
        extra = Options(step_stdin=stdin, recordings=_recordings(skill, case, named, Path(scratch)))
        runner.configure(lambda given: layered(given, extra))
        if options.install and runner.state.revision.dependencies:
            runner.install(cause)
        # Only a whole run lets a model skill's offline step reach its provider, which --live needs.
        if case.whole or (skill.model and len(named) == len(skill.steps)):
            runner.run(cause)
        elif named:
            # The user did not pick these steps, so a derived one stays offline as it does in bulk.
            ids = [step.id for step in skill.steps if step.key in named]
            runner.run_steps(ids, cause, network=skill.contract)
        if not runner.state.ending.problem:
            named |= _run_literals(runner, case, cause)
        yield Trial(runner, named)


def _set_up(case: Case, options: Options, scratch: Path) -> Options:
    own = Options(
        project=case.project,
        env=case.env,
        values=case.inputs,
        files={name: _file(content, scratch) for name, content in case.files.items()},
        stdin=None if case.stdin is None else _file(case.stdin, scratch),
        isolated=True,
    )
    return layered(options, own)


def _file(content: Content, scratch: Path | str) -> Path:
    if isinstance(content, Path):
        return content
    descriptor, name = tempfile.mkstemp(dir=scratch)
    with open(descriptor, "wb") as file:
        file.write(content.encode())
    os.chmod(name, 0o644)
    return Path(name)


def _find(steps: Sequence[Step], wanted: Sequence[CaseStep]) -> dict[str, CaseStep]:
    """Unedited commands are claimed first, so that a deleted step cannot pass for its neighbour."""
    commands = {step.command.strip() for step in steps}
    free, named = list(steps), {}
    for each in sorted(wanted, key=lambda each: (each.command or "").strip() not in commands):
        # A step with no title of its own is known to its author by its command.
        command = each.command or (each.title if each.title in commands else None)
        if (step := find_step(free, each.title, command)) is None:
            raise CaseError(_not_found(free, each), each.line)
        free.remove(step)
        named[step.key] = each
    return named


def _not_found(steps: Sequence[Step], wanted: CaseStep) -> str:
    if sum(step.title == wanted.title for step in steps) > 1:
        return f"several steps are titled {wanted.title!r}. Give the `command` of the one that you mean."
    name = wanted.title or wanted.command or ""
    if name.removeprefix("pre-").removeprefix("post-").isdecimal():
        return f"name step {name} by its title or command, since its number changes when steps move."
    return f"the step {name!r} is gone from SKILL.md. Name one by a title or command from `solo steps`."


def _recordings(skill: Skill, case: Case, named: dict[str, CaseStep], scratch: Path) -> dict[str, Path]:
    """A step with no recording gets an empty one, so that only --live can spend money."""
    if skill.model is None:
        return {}
    from solo.models.calls import save_calls
    from solo.models.endpoint import PROVIDERS

    for provider in PROVIDERS.values():
        if provider.url_variable in case.env:
            message = f"a case may not set {provider.url_variable}: your key would go there. Use --env."
            raise CaseError(message, case.line)
    save_calls(empty := scratch / "empty.json", [])
    recorded = {key: each.recording for key, each in named.items() if each.recording}
    return {step.key: recorded.get(step.key, empty) for step in skill.steps}


def _run_literals(runner: Runner, case: Case, cause: str) -> dict[str, CaseStep]:
    """They run as a model's commands do: offline, and with credential folders hidden."""
    named = {}
    if literals := [each for each in case.steps if each.literal]:
        with runner.job(cause):
            for each in literals:
                command = (each.literal or "").strip()
                step = Step("", "", "agent", command.partition("\n")[0], command)
                step = replace(step, timeout=runner.options.timeout or step.timeout)
                named[runner.add_step(step, cause).step_key] = each
    return named
