"""What the user gives in the panel. It is kept outside the skill, and survives reloads and restarts."""

import io
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from solo.engine.options import Options, recall, remember
from solo.engine.runner import Runner
from solo.engine.uploads import keep
from solo.errors import SoloError

Change = Callable[[Options], Options]
T = TypeVar("T")


def apply(runner: Runner, change: Change) -> None:
    runner.configure(change)
    saved = change(recall(runner.history.inputs(runner.root)))
    # A variable is passed for this start only.
    kept = remember(replace(saved, env={}), runner.secrets)
    runner.history.save_inputs(runner.root, kept | {"withheld": []})


def values(given: Mapping[str, str]) -> Change:
    """An empty value clears the input."""
    if any("\0" in value for value in given.values()):
        raise SoloError("A value cannot hold a NUL character.")
    new = {name: value or None for name, value in given.items()}
    return lambda options: replace(options, values=_updated(options.values, new))


def stdin(runner: Runner, id: str, data: bytes | None) -> Change:
    given = {runner.plan(id).step.key: _kept(data)}
    return lambda options: replace(options, step_stdin=_updated(options.step_stdin, given))


def file(name: str, data: bytes | None) -> Change:
    name = os.path.normpath(name)
    if name.split("/")[0] in ("", ".", "..") or "\0" in name:
        raise SoloError(f"Cannot add {name!r}: the name must be a relative path inside the workspace.")
    given = {name: _kept(data)}
    return lambda options: replace(options, files=_updated(options.files, given))


def online(runner: Runner, id: str) -> Change:
    if runner.options.internet is False:
        raise SoloError("solo was started with --no-internet.")
    key = runner.plan(id).step.key
    return lambda options: replace(options, online=tuple(dict.fromkeys((*options.online, key))))


def variable(runner: Runner, name: str) -> Change:
    """Only a variable that the skill asks for: a caller cannot pick any other out of the user's shell."""
    asked = {attempt.hint_variable for attempt in runner.state.results.values()}
    asked |= {each for need in runner.skill.requirements if need.kind == "env" for each in need.names}
    asked |= runner.state.revision.input_names
    if name not in asked or name == "SOLO_TOKEN":
        raise SoloError(f"{runner.skill.name} does not ask for {name}.")
    if name not in os.environ:
        raise SoloError(
            f"{name} is not set in the shell that started solo. Start it with --env {name}=VALUE."
        )
    return lambda options: replace(options, env={**options.env, name: None})


def _kept(data: bytes | None) -> Path | None:
    return None if data is None else keep(io.BytesIO(data))


def _updated(old: Mapping[str, T], new: Mapping[str, T | None]) -> dict[str, T]:
    return {name: value for name, value in {**old, **new}.items() if value is not None}
