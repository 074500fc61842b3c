"""Compares a text with an expectation, and says how they differ."""

import difflib
import json
from collections.abc import Iterator
from typing import Any

from solo.testing.model import Expectation, Failure, Fix, Location

ANYTHING = "..."
SHOWN_LINES = 60
COMPARED_LINES = 500  # difflib is quadratic, so it sees only this far past the first difference


def compare(expectation: Expectation, text: str, subject: str) -> Failure | None:
    kind, value, at = expectation.kind, expectation.value, expectation.at
    if kind == "json":
        return _compare_json(expectation, text, subject)
    if kind in ("contains", "excludes", "pattern"):
        found = bool(value.search(text)) if kind == "pattern" else value in text
        if found != (kind == "excludes"):
            return None
        verb = {"contains": "does not contain", "excludes": "contains", "pattern": "does not match"}[kind]
        shown = f"/{value.pattern}/" if kind == "pattern" else repr(value)
        return Failure(f"{subject} {verb} {shown}", ending(text), expectation.line)

    where = value if kind == "same_as" else at
    expected = value.read_text("utf-8-sig", "replace") if kind == "same_as" else value
    if kind == "like":
        if like(expected, text):
            return None
        text = _keep_wildcards(expected, text)
    elif _lines(expected) == _lines(text):
        return None
    fixes = () if where is None else (Fix(where, tidy(text)),)
    return Failure(f"{subject} differs", diff(expected, text), expectation.line, fixes)


def like(expected: str, text: str) -> bool:
    """`...` matches anything, and on a line of its own any number of whole lines. Never backtracks."""
    lines = [ANYTHING if line.strip() == ANYTHING else line for line in _lines(expected)]
    first, *rest = "\n".join(["", *lines, ""]).split(ANYTHING)
    text = "\n".join(["", *_lines(text), ""])
    if not rest or not text.startswith(first):
        return text == first
    end, previous = len(first), first
    for number, piece in enumerate(rest, 1):
        # The two line breaks around a lone `...` may be one and the same.
        start = end - (previous.endswith("\n") and piece.startswith("\n"))
        if number == len(rest):
            return text.endswith(piece) and len(text) - len(piece) >= start
        if (found := text.find(piece, start)) < 0:
            break
        end, previous = found + len(piece), piece
    return False


def tidy(text: str) -> str:
    """The text as it is compared and stored."""
    lines = _lines(text)
    return "\n".join(lines) + "\n" * (len(lines) > 1)


def diff(expected: str, actual: str) -> str:
    old, new = _lines(expected), _lines(actual)
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    first = next(differing, min(len(old), len(new)))
    window = slice(max(first - 3, 0), first + COMPARED_LINES)
    lines = list(difflib.unified_diff(old[window], new[window], lineterm=""))[3:]
    lines = ["@@" if line.startswith("@@") else _clip(line) for line in lines]
    more = [f"({len(lines) - SHOWN_LINES} more lines of the diff)"] * (len(lines) > SHOWN_LINES)
    head = ["--- expected", "+++ actual", f"@@ line {first + 1} @@"]
    return "\n".join(head + lines[:SHOWN_LINES] + more)


def ending(text: str) -> str:
    return "\n".join(map(_clip, _lines(text[-8000:])[-15:])) or "(no output)"


def _clip(line: str) -> str:
    return line if len(line) <= 1000 else f"{line[:1000]} ({len(line) - 1000} more characters)"


def _lines(text: str) -> list[str]:
    """Space at the end of a line and blank lines around the text do not count: editors drop them."""
    text = "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
    return text.split("\n") if text else []


def _keep_wildcards(expected: str, text: str) -> str:
    """`text`, with each part that a `...` already matches written as that `...`."""
    old, new = _lines(expected), _lines(text)
    wild = [line for line in dict.fromkeys(old) if ANYTHING in line and line.strip() != ANYTHING]
    if max(len(old), len(new)) > COMPARED_LINES:
        return text
    new = [next((pattern for pattern in wild if like(pattern, line)), line) for line in new]
    kept: list[str] = []
    for _, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        gaps = [n for n in range(a, b) if old[n].strip() == ANYTHING]
        if gaps:
            above = min(c + gaps[0] - a, d)
            kept += [*new[c:above], ANYTHING, *new[max(d - (b - gaps[-1] - 1), above) : d]]
        else:
            kept += new[c:d]
    return "\n".join(kept)


def _compare_json(expectation: Expectation, text: str, subject: str) -> Failure | None:
    try:
        actual = json.loads(text)
    except (ValueError, RecursionError) as error:
        return Failure(f"{subject} is not JSON: {error}", ending(text), expectation.line)
    differences = list(_differences(expectation.value, actual, ()))
    if not differences:
        return None
    lines = ["--- expected", "+++ actual"]
    for path, *values in differences[: SHOWN_LINES // 2]:
        name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path) or "."
        for sign, value in zip("-+", values, strict=True):
            lines.append(_clip(f"{sign}{name}: {json.dumps(value, ensure_ascii=False)}"))
    at = expectation.at or ()
    fixes = tuple(Fix((*at, *path), value) for path, _, value in differences)
    if expectation.as_text:
        patched = _patched(expectation.value, {path: value for path, _, value in differences}, ())
        fixes = (Fix(at, tidy(json.dumps(patched, ensure_ascii=False, indent=2))),)
    return Failure(f"{subject} differs as JSON", "\n".join(lines), expectation.line, fixes)


def _patched(value: Any, changes: dict[Location, Any], path: Location) -> Any:
    if path in changes:
        return changes[path]
    if isinstance(value, dict):
        return {key: _patched(item, changes, (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_patched(item, changes, (*path, index)) for index, item in enumerate(value)]
    return value


def _differences(expected: Any, actual: Any, path: Location) -> Iterator[tuple[Location, Any, Any]]:
    """An object may have more keys than are expected. A list must have as many items."""
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() <= actual.keys():
        for key, value in expected.items():
            yield from _differences(value, actual[key], (*path, key))
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
            yield from _differences(*pair, (*path, index))
    elif expected != ANYTHING and (
        expected != actual or isinstance(expected, bool) != isinstance(actual, bool)
    ):
        yield path, expected, actual
