"""The arguments and options that commands share."""

import functools
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import click

from solo.skill.find import find_skill

Command = Callable[..., Any]
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
skill_path_option = click.option("--skill-path", metavar="DIR", help="The skill, in place of the argument.")


def print_json(data: object) -> None:
    """Indented for a person. A program gets one line, which is several times quicker to write."""
    click.echo(json.dumps(data, ensure_ascii=False, indent=2 if os.isatty(1) else None))


def _root(skill: str | None, skill_path: str | None) -> Path:
    if skill and skill_path:
        raise click.UsageError("Name the skill once: as the argument or with --skill-path.")
    return find_skill(skill or skill_path or ".")


def skill_argument(command: Command) -> Command:
    """Passes `root`."""

    @click.argument("skill", required=False)
    @skill_path_option
    @functools.wraps(command)
    def wrapper(skill: str | None, skill_path: str | None, **rest: Any) -> Any:
        return command(root=_root(skill, skill_path), **rest)

    return wrapper


def step_arguments(command: Command) -> Command:
    """Passes `root` and `id`."""

    @click.argument("words", nargs=-1, metavar="[SKILL] ID")
    @skill_path_option
    @functools.wraps(command)
    def wrapper(words: tuple[str, ...], skill_path: str | None, **rest: Any) -> Any:
        if len(words) not in (1, 2) or (len(words) == 1 and not re.fullmatch(r"(\w+-)?\d+", words[0])):
            raise click.UsageError("Name one step by its id, which `solo steps` lists.")
        return command(root=_root(words[0] if words[1:] else None, skill_path), id=words[-1], **rest)

    return wrapper


def paths_argument(command: Command) -> Command:
    """Passes `paths`. Each is a skill, or a folder with skills below it."""

    @click.argument("paths", nargs=-1, metavar="[PATH]...")
    @skill_path_option
    @functools.wraps(command)
    def wrapper(paths: tuple[str, ...], skill_path: str | None, **rest: Any) -> Any:
        names = [*paths, *([skill_path] if skill_path else [])] or ["."]
        found = [Path(name) if os.path.exists(name) else find_skill(name) for name in names]
        return command(paths=found, **rest)

    return wrapper


RUN_OPTIONS = [
    click.option("--project", type=FOLDER, help="The folder to copy as the workspace. Default: the skill."),
    click.option("--set", "values", multiple=True, metavar="NAME=VALUE", help="Fill an input."),
    click.option(
        "--file", "files", multiple=True, metavar="[NAME=]PATH", help="Add a file to the workspace."
    ),
    click.option(
        "--stdin", type=click.File("rb"), help="Give the steps this file as stdin; - for solo's own."
    ),
    click.option("--env", multiple=True, metavar="KEY[=VALUE]", help="Set a variable, or pass one through."),
    click.option("--env-file", "env_files", multiple=True, type=FILE, help="Read variables from a file."),
    click.option(
        "--allow-write",
        multiple=True,
        type=click.Path(exists=True, resolve_path=True, path_type=Path),
        help="Let steps write here too. It is not checkpointed.",
    ),
    click.option("--internet/--no-internet", default=None, help="Give every step the network, or none."),
    click.option(
        "--timeout",
        type=click.IntRange(1, 86_400),
        metavar="SECONDS",
        help="For derived steps. Default: 120.",
    ),
    click.option(
        "--install", is_flag=True, help="Build a private environment with the skill's Python packages."
    ),
    click.option("--live", is_flag=True, help="Call the model even where a recording could answer."),
]


def run_options(command: Command) -> Command:
    """Passes `options`."""

    @functools.wraps(command)
    def wrapper(
        values: tuple[str, ...],
        files: tuple[str, ...],
        env: tuple[str, ...],
        stdin: IO[bytes] | None,
        **rest: Any,
    ) -> Any:
        from solo.engine.options import Options
        from solo.engine.uploads import keep

        plain = ("project", "env_files", "allow_write", "internet", "timeout", "install", "live")
        options = Options(
            values=dict(map(_value, values)),
            files=dict(map(_file, files)),
            env=dict(map(_variable, env)),
            stdin=keep(stdin) if stdin else None,
            **{name: rest.pop(name) for name in plain},
        )
        return command(options=options, **rest)

    return functools.reduce(lambda function, option: option(function), reversed(RUN_OPTIONS), wrapper)


def _value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise click.BadParameter(f"{text!r} is not NAME=VALUE.", param_hint="--set")
    return name, value


def _file(text: str) -> tuple[str, Path]:
    name, _, place = ("", "", text) if os.path.exists(text) else text.rpartition("=")
    path = Path(os.path.abspath(os.path.expanduser(place)))
    if not path.exists():
        raise click.BadParameter(f"{place} does not exist.", param_hint="--file")
    return name or path.name, path


def _variable(text: str) -> tuple[str, str | None]:
    name, equals, value = text.partition("=")
    if not re.fullmatch(r"[^\W\d][\w.-]*", name):
        raise click.BadParameter("write KEY=VALUE, or KEY to pass a variable through.", param_hint="--env")
    if not equals and name not in os.environ:
        raise click.BadParameter(f"{name} is not set in your shell. Write {name}=VALUE.", param_hint="--env")
    return name, value if equals else None
