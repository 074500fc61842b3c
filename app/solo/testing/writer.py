"""Changes tests/solo.yaml by splicing text, so that comments and every other byte stay as they are."""

import codecs
import json
import os
import re
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from solo.errors import SoloError
from solo.testing.cases import case_text, parse_cases
from solo.testing.model import CASE_FILE, FORMAT, Fix, Location


class Dumper(yaml.SafeDumper):
    """Writes as people do: lists are indented, and text of several lines is a block."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = "|" if "\n" in text else None
        # A `|+` block would take in the blank lines that follow it, and YAML folds the rarer line breaks.
        if re.search(r"(\A|\n)\n\Z|[\x85\u2028\u2029]", text):
            style = '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


Dumper.add_representer(str, Dumper.represent_text)


def add_case(root: Path, case: Mapping[str, Any]) -> Path:
    text = case_text(root)
    text += "\n" * (text[-1:] not in ("", "\n"))
    top = _compose(text)
    if not isinstance(top, yaml.MappingNode):
        text += f"version: {FORMAT}\ncases:\n"
    elif _child(top, "cases") is None:
        text += "cases:\n"
    cases = _child(_compose(text), "cases")
    if cases and not cases.value:  # `cases:` or `cases: []`
        line_end = text.index("\n", cases.end_mark.index) + 1
        above = text[: cases.start_mark.index].rstrip(" ") + text[cases.end_mark.index : line_end]
        return _write(root, above + _indent(_dump([case]), 2) + text[line_end:])
    if not isinstance(cases, yaml.SequenceNode) or cases.flow_style:
        raise SoloError(
            f"{root / CASE_FILE}: write `cases` as a list of `- ` lines, so that one can be added."
        )
    lines, below = text[: cases.end_mark.index].splitlines(keepends=True), text[cases.end_mark.index :]
    while below and lines[-1].startswith(("#", "\n")):  # these belong to the key that follows
        below = lines.pop() + below
    return _write(root, "".join([*lines, "\n", _indent(_dump([case]), cases.start_mark.column), below]))


def apply_fixes(root: Path, fixes: Iterable[Fix]) -> set[Location | Path]:
    """Returns the places that it has written."""
    text = case_text(root)
    top = _compose(text)
    splices, written = [], set()
    for at, value in fixes:
        if isinstance(at, Path):
            at.write_bytes(value if isinstance(value, bytes) else value.rstrip("\n").encode() + b"\n")
        elif found := _locate(text, top, at):
            splices.append(_replacement(text, *found, value))
        else:
            continue
        written.add(at)
    parts, done = [], 0
    for start, end, new in sorted(splices):
        parts += [text[done:start], new]
        done = end
    if parts:
        _write(root, "".join(parts) + text[done:])
    return written


def _compose(text: str) -> Any:
    try:
        return yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise SoloError(f"{CASE_FILE} cannot be changed safely, so it was left as it is: {error}") from None


def _locate(text: str, node: yaml.Node, at: Location) -> tuple[yaml.Node, yaml.Node] | None:
    """The node and its parent, unless an anchor shares it: another case may still need the old value."""
    parent = node
    for key in at:
        parent, child = node, _child(node, key)
        if child is None or text.startswith("&", child.start_mark.index):
            return None
        node = child
    return (parent, node) if _end(text, node) >= node.start_mark.index else None


def _replacement(text: str, parent: Any, node: yaml.Node, value: Any) -> tuple[int, int, str]:
    start, end, column = node.start_mark.index, _end(text, node), parent.start_mark.column
    if isinstance(node, yaml.ScalarNode) and node.style in ("|", ">"):
        comment = _rest_of_line(text, start).lstrip("|>+-123456789")
    else:
        comment = "" if parent.flow_style else _rest_of_line(text, end)
        end += len(comment)
    if isinstance(value, str) and "\n" in value and not parent.flow_style:
        first, _, body = _dump({"k": value}).removeprefix("k: ").partition("\n")
        return start, end, f"{first}{comment}\n{_indent(body, column)}".rstrip("\n")
    # A list that starts in its key's column needs an indent once it is written in brackets.
    return start, end, "  " * (node.start_mark.column == column) + _inline(value) + comment


def _rest_of_line(text: str, start: int) -> str:
    end = text.find("\n", start)
    return text[start : end if end >= 0 else None]


def _inline(value: Any) -> str:
    """JSON is YAML too, once the characters that YAML forbids or folds are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda char: f"\\u{ord(char[0]):04x}", text)


def _child(node: yaml.Node, key: str | int) -> yaml.Node | None:
    child: yaml.Node | None
    child = node.value[key] if isinstance(key, int) else {k.value: v for k, v in node.value}.get(key)
    return child


def _end(text: str, node: Any) -> int:
    """Where a node's own text ends. A block's end mark lies beyond the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end(text, node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    start: int = node.start_mark.index
    return start + len(text[start : node.end_mark.index].rstrip("\n "))


def _dump(data: Any) -> str:
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=float("inf"))


def _indent(text: str, columns: int) -> str:
    return textwrap.indent(text, " " * columns, lambda line: line != "\n")


def _write(root: Path, text: str) -> Path:
    path = Path(os.path.realpath(root / CASE_FILE))
    try:
        parse_cases(root, text)
    except SoloError as error:
        raise SoloError(f"{path} was left as it is, since the change would have broken it: {error}") from None
    old = path.read_bytes() if path.exists() else b""
    draft = path.with_name(f"{path.name}.tmp.{os.getpid()}.solo")
    path.parent.mkdir(exist_ok=True)
    encoding = "utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8"
    draft.write_text(text, encoding, newline="\r\n" if b"\r\n" in old else "\n")
    if old:
        draft.chmod(path.stat().st_mode)
    draft.replace(path)
    return root / CASE_FILE
