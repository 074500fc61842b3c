"""Reads tests/solo.yaml. A mistyped key is an error, since ignoring it would drop an expectation."""

import json
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from solo.skill.yamltree import MAX_SIZE, YamlError, YamlMap, read_yaml
from solo.testing.fields import CaseError, Field, leaves
from solo.testing.model import CASE_FILE, FORMAT, Case, CaseStep, Content, Expectation

CASE_KEYS = ("name", "project", "files", "inputs", "env", "needs", "stdin", "run", "steps", "expect_files")
STEP_KEYS = ("step", "command", "shell", "stdin", "recording", "exit_code", "output")
TEXT_KEYS = ("exact", "like", "contains", "excludes", "pattern", "json", "same_as")
FILE_KEYS = (*TEXT_KEYS, "exists", "mode")

T = TypeVar("T")


def read_cases(root: Path) -> list[Case]:
    return parse_cases(root, case_text(root))


def case_text(root: Path) -> str:
    """The case file without a BOM and with \\n line ends, or "" if the skill has none."""
    path = root / CASE_FILE
    if not path.exists():
        if path.with_suffix(".yml").exists():
            raise CaseError("rename tests/solo.yml to this name", None)
        return ""
    if leaves(root, path) or not path.is_file():
        raise CaseError("must be a file inside the skill's folder", None)
    if path.stat().st_size > MAX_SIZE:
        raise CaseError(f"is over the limit of {MAX_SIZE:,} bytes. Move long texts to `same_as` files.", None)
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise CaseError(f"cannot be read: {error.strerror}", None) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CaseError("is not UTF-8. Save the file as UTF-8.", line) from None


def parse_cases(root: Path, text: str) -> list[Case]:
    try:
        top = Field(root, read_yaml(text))
    except YamlError as error:
        raise CaseError(error.message, error.line) from None
    if top.value is None:
        return []
    # The version comes first: a later format's new keys are not typos.
    if version := top.mapping().get("version"):
        version.matching(str(FORMAT), f"{FORMAT}, the format that this solo reads")
    fields = top.mapping(("version", "cases"))
    cases: dict[str, Case] = {}
    for item in fields["cases"].items() if top.value.get("cases") is not None else []:
        case = _case(item)
        if (first := cases.setdefault(case.name, case)) is not case:
            raise CaseError(f"the case on line {first.line} is also named {case.name!r}", case.line)
    return list(cases.values())


def _case(item: Field) -> Case:
    fields = item.mapping(CASE_KEYS)
    if "name" not in fields:
        raise item.error("needs a `name`")
    steps = tuple(map(_step, _get(fields, "steps", Field.items) or ()))
    run = _get(fields, "run", lambda field: field.matching("all", "`all`, or left out to run only `steps`"))
    if "steps" in fields and not steps:
        raise fields["steps"].error("is empty. Leave it out to run every step.")
    env = _get(fields, "env", Field.mapping) or {}
    for name, field in env.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise field.error("is not a variable's name")
    expected = _get(fields, "expect_files", Field.mapping) or {}
    inputs = _get(fields, "inputs", Field.mapping) or {}
    return Case(
        name=fields["name"].text(),
        whole=bool(run or not steps),
        steps=steps,
        project=_get(fields, "project", lambda field: field.path(folder=True)),
        files=_get(fields, "files", _files) or {},
        inputs={name: field.setting() for name, field in inputs.items()},
        env={name: field.setting() for name, field in env.items()},
        needs=tuple(field.text() for field in _get(fields, "needs", Field.one_or_more) or ()),
        stdin=_get(fields, "stdin", lambda field: _content(field, "text")),
        expect_files={_inside(field): _expectations(field, FILE_KEYS) for field in expected.values()},
        line=item.line,
    )


def _step(item: Field) -> CaseStep:
    if isinstance(item.value, str):
        return CaseStep(title=item.value, line=item.line)
    fields = item.mapping(STEP_KEYS)
    if ("shell" in fields) == ("step" in fields or "command" in fields):
        raise item.error(
            "must name a step by `step` (its title) or `command`, or else give a `shell` command"
        )
    if "shell" in fields and (extra := fields.get("stdin") or fields.get("recording")):
        raise extra.error("does not go with `shell`")
    return CaseStep(
        title=_get(fields, "step", Field.text),
        command=_get(fields, "command", Field.text),
        literal=_get(fields, "shell", lambda field: field.matching(r"\s*[^\s\0][^\0]*", "a command")),
        stdin=_get(fields, "stdin", lambda field: _content(field, "text")),
        recording=_get(fields, "recording", Field.test_file),
        exit_code=_get(fields, "exit_code", lambda field: _expectation("exit_code", field)),
        output=_get(fields, "output", lambda field: _expectations(field, TEXT_KEYS)) or (),
        line=item.line,
    )


def _get(fields: dict[str, Field], key: str, read: Callable[[Field], T]) -> T | None:
    return read(fields[key]) if key in fields else None


def _files(field: Field) -> dict[str, Content]:
    if isinstance(field.value, YamlMap):
        return {_inside(each): _content(each, "file", folder=None) for each in field.mapping().values()}
    paths = [each.path(folder=None) for each in field.one_or_more()]
    if len({path.name for path in paths}) < len(paths):
        raise field.error("adds two files of one name. Write it as `name: path` lines.")
    return {path.name: path for path in paths}


def _inside(field: Field) -> str:
    name = PurePosixPath(str(field.key))
    if name.is_absolute() or ".." in name.parts or not name.parts:
        raise field.error("must be a relative path inside the workspace")
    return str(name)


def _content(field: Field, default: str, folder: bool | None = False) -> Content:
    given = field.mapping(("text", "file")) if isinstance(field.value, YamlMap) else {default: field}
    if len(given) != 1:
        raise field.error("takes either `text` or `file`")
    return given["text"].text() if "text" in given else given["file"].path(folder)


def _expectations(field: Field, kinds: tuple[str, ...]) -> tuple[Expectation, ...]:
    given = field.mapping(kinds) if isinstance(field.value, YamlMap) else {"exact": field}
    if not given or (len(given) > 1 and "exists" in given and given["exists"].value == "false"):
        raise field.error(f"needs one or more of {', '.join(kinds)}, and nothing beside `exists: false`")
    return tuple(
        _expectation(kind, each)
        for kind, value in given.items()
        for each in (value.one_or_more() if kind in ("contains", "excludes", "pattern") else [value])
    )


def _expectation(kind: str, field: Field) -> Expectation:
    try:
        return Expectation(kind, _value(kind, field), field.line, field.at, isinstance(field.value, str))
    except (re.error, OverflowError) as error:
        raise field.error(f"is not a regular expression: {error}") from None
    except (ValueError, RecursionError) as error:
        raise field.error(f"is not JSON: {error}") from None


def _value(kind: str, field: Field) -> Any:
    match kind:
        case "exit_code":
            return int(field.matching(r"-?[0-9]{1,3}", "a whole number"))
        case "exists":
            return field.matching("true|false", "true or false") == "true"
        case "mode":
            return int(field.matching("0?[0-7]{3}", "octal, such as 644"), 8)
        case "pattern":
            return re.compile(field.text(), re.MULTILINE)
        case "same_as":
            return field.test_file()
        case "json":
            return field.data() if isinstance(field.value, dict | list) else json.loads(field.text())
    return field.text()
