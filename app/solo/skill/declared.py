"""The steps and checks that a contract skill declares under Execution and Validation."""

import difflib
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from solo.skill.contract import Faults, leaves_workspace
from solo.skill.model import Step, StepKind
from solo.skill.yamltree import YamlError, YamlLimit, YamlList, YamlMap, read_yaml

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_RETRIES = 100

_STEP_FIELDS = ("command", "working_dir", "timeout", "name", "on_failure")
_CHECK_FIELDS = ("command", "expected_exit_code", "name", "timeout")
_FIELD_LINE = r"\s*(?:-\s+)?(?:command|working_dir|timeout|on_failure|expected_exit_code)\s*:"


@dataclass(frozen=True)
class Section:
    line: int  # of its heading
    lines: list[str]  # below its heading


def find_sections(tokens: Sequence["Token"], lines: list[str]) -> dict[str, Section]:
    """The first section under each `##` heading, by its lower-case title."""
    # A YAML comment in the first column is an H1 to Markdown, so only an H2 ends a section.
    starts = [
        (title.content.strip().lower(), token.map[0])
        for token, title in pairwise(tokens)
        if token.type == "heading_open" and token.markup == "##" and token.level == 0 and token.map
    ]
    bounds = pairwise([*starts, ("", len(lines))])
    return dict(reversed([(title, Section(at + 1, lines[at + 1 : end])) for (title, at), (_, end) in bounds]))


def declares_steps(sections: dict[str, Section]) -> bool:
    text = "\n".join(sections["execution"].lines) if "execution" in sections else ""
    steps = re.search(r"^[ \t]*steps[ \t]*:", text, re.M)
    command = r"""(?:^[ \t-]*|[{,] *)["']?command["']?[ \t]*:"""
    return bool(steps and re.search(command, text[steps.end() :], re.M))


def read_steps(sections: dict[str, Section], faults: Faults) -> list[Step]:
    """Pre-checks, steps and post-checks. Raises YamlLimit."""
    execution, validation = sections.get("execution"), sections.get("validation")
    line = execution.line if execution else 1
    steps: list[Step] = []
    if execution:
        (rows,) = _read_lists(execution, ("steps",), faults)
        steps = _each(rows, "declared", faults)
    if not steps and not faults.refused:
        hint = "under `## Execution`, write `steps:` and a list of `command`, `working_dir` and `timeout`"
        faults.refuse("missing-steps", line, "the skill declares no steps", hint)
    if not validation:
        hint = "after the steps, add `## Validation` with `pre_check:` and `post_check:`"
        faults.report("missing-validation", line, "Validation is missing", hint)
        return steps
    if execution and validation.line < execution.line:
        faults.report("section-order", validation.line, "Validation stands before Execution", "move it below")
    pre, post = _read_lists(validation, ("pre_check", "post_check"), faults)
    for key, rows in (("pre_check", pre), ("post_check", post)):
        if rows is not None and not rows:
            hint = f"add `{key}:` with a list of `command` and `expected_exit_code`"
            faults.report("missing-check", validation.line, f"Validation has no `{key}`", hint)
    return [*_each(pre, "pre", faults), *steps, *_each(post, "post", faults)]


def _read_lists(section: Section, keys: tuple[str, ...], faults: Faults) -> list[YamlList | None]:
    """The list under each key, bare or in a fence: empty if it is absent, None if it is unreadable."""
    spans = [_span(section.lines, key) for key in keys]
    lists = [_read_list(section, key, span, faults) for key, span in zip(keys, spans, strict=True)]
    for index, line in enumerate(section.lines):
        if re.match(_FIELD_LINE, line) and not any(index in span for span in spans) and None not in lists:
            names = " or ".join(f"`{key}:`" for key in keys)
            hint = f"indent it under {names}, with no prose in between"
            faults.refuse("stray-step", section.line + 1 + index, f"this line is not part of {names}", hint)
            break
    return lists


def _span(lines: list[str], key: str) -> range:
    start = next((n for n, line in enumerate(lines) if re.match(rf"\s*{key}\s*:", line)), None)
    if start is None:
        return range(0)
    indent = len(lines[start]) - len(lines[start].lstrip())
    # A bullet of prose may follow the list, so an item at the key's own indent must look like one.
    inside = re.compile(rf"\s*(?:#|$)|\s{{{indent + 1}}}|\s*-(?:\s*$|\s+(?:[{{&*]\S|[{{&]|[a-z_]+:))|\s*\]")
    end = next((n for n in range(start + 1, len(lines)) if not inside.match(lines[n])), len(lines))
    return range(start, end)


def _read_list(section: Section, key: str, span: range, faults: Faults) -> YamlList | None:
    line = section.line + 1 + span.start
    try:
        data = read_yaml("\n".join(section.lines[span.start : span.stop]) + "\n", line)
    except YamlLimit:
        raise
    except YamlError as error:
        hint = "check the indent, and put a command that holds `: `, ` #` or quotes under `command: |`"
        faults.refuse("invalid-steps", error.line, f"`{key}` is not valid YAML: {error.message}", hint)
        return None
    rows = data.get(key) if isinstance(data, YamlMap) else data
    if rows is not None and not isinstance(rows, YamlList):
        faults.refuse("invalid-steps", line, f"`{key}` must be a list", "start each entry with `- command:`")
        return None
    return rows or YamlList()


def _each(rows: YamlList | None, kind: StepKind, faults: Faults) -> list[Step]:
    steps = []
    for number, (row, line) in enumerate(zip(rows or (), rows.lines if rows else (), strict=True), 1):
        id = str(number) if kind == "declared" else f"{kind}-{number}"
        command = row.get("command") if isinstance(row, YamlMap) else None
        if isinstance(command, str) and command.strip() and "\0" not in command:
            steps.append(_step(row, id, kind, faults))
        else:
            problem = "has a `command` that is not text" if command else "has no `command`"
            hint = 'write `- command: "..."`, in quotes'
            faults.refuse("missing-command", line, f"step {id} {problem}", hint)
    return steps


def _step(row: YamlMap, id: str, kind: StepKind, faults: Faults) -> Step:
    _check_keys(row, id, kind, faults)
    command, name = row["command"].strip(), row.get("name")
    line = row.lines["command"] + ("command" in row.blocks)
    step = Step(
        id=id,
        key="",
        kind=kind,
        title=name if isinstance(name, str) and name else command.partition("\n")[0],
        command=command,
        line=line,
        end_line=max(*row.lines.values(), line + command.count("\n")),
        timeout=_number(row, "timeout", Step.timeout, range(1, 10**7), "whole seconds, such as 30", faults),
        on_failure="abort",
    )
    if kind == "declared":
        return _with_on_failure(replace(step, working_dir=_working_dir(row, faults)), row, faults)
    code = _number(row, "expected_exit_code", 0, range(256), "a number from 0 to 255", faults)
    return replace(step, expected_exit_code=code, on_failure="abort" if kind == "pre" else "continue")


def _check_keys(row: YamlMap, id: str, kind: StepKind, faults: Faults) -> None:
    defaults: dict[str, Any] = {"expected_exit_code": 0}
    allowed: tuple[str, ...] = _CHECK_FIELDS
    if kind == "declared":
        defaults, allowed = {"working_dir": '"."', "timeout": Step.timeout}, _STEP_FIELDS
    for key, default in defaults.items():
        if row.get(key) is None:
            hint = f"add `{key}: {default}`, which is what solo uses meanwhile"
            faults.report("missing-field", row.line, f"step {id} has no `{key}`", hint)
    for key in row:
        if key not in allowed:
            close = difflib.get_close_matches(key, allowed, 1)
            hint = f"did you mean `{close[0]}`?" if close else f"the fields are {', '.join(allowed)}"
            faults.report("unknown-field", row.lines[key], f"step {id} has an unknown field `{key}`", hint)
    for key, line in row.duplicates:
        faults.refuse("duplicate-key", line, f"step {id} sets `{key}` twice", "start a new step with `- `")


def _number(row: YamlMap, key: str, default: int, allowed: range, expected: str, faults: Faults) -> int:
    value = row.get(key)
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}", value) and int(value) in allowed:
        return int(value)
    if value is not None:
        faults.refuse("invalid-field", row.lines[key], f"`{key}: {value}` is not valid", f"write {expected}")
    return default


def _working_dir(row: YamlMap, faults: Faults) -> str:
    folder = row.get("working_dir") or "."
    if isinstance(folder, str) and not leaves_workspace(folder):
        return posixpath.normpath(folder)
    message = f"`working_dir: {folder}` is not a folder inside the workspace"
    faults.refuse("invalid-working-dir", row.lines["working_dir"], message, 'write a relative path, or "."')
    return "."


def _with_on_failure(step: Step, row: YamlMap, faults: Faults) -> Step:
    value = row.get("on_failure") or "abort"
    retry = re.fullmatch(r"retry: ?([0-9]{1,9})", str(value))
    if retry and int(retry[1]) <= MAX_RETRIES:
        return replace(step, retries=int(retry[1]))
    if value == "skip":
        return replace(step, on_failure="skip")
    if value != "abort":
        hint = f"write `abort`, `skip` or `retry:N`, with N up to {MAX_RETRIES}"
        message = f"`on_failure: {value}` is unknown"
        faults.refuse("invalid-on-failure", row.lines["on_failure"], message, hint)
    return step
