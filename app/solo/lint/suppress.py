"""Comments that silence findings: `solo-ignore: CODE` for a line, `solo-ignore-skill: CODE` for a skill."""

import functools
import re
from collections.abc import Callable
from pathlib import Path

from solo.skill.model import Diagnostic
from solo.skill.reading import read_text

COMMENT = re.compile(r"solo-ignore(-skill)?: *([a-z0-9]+(?:-[a-z0-9]+|, *[a-z0-9]+)*)")


def ignores(root: Path, skill_file: str) -> Callable[[Diagnostic], bool]:
    text = read_text(root / skill_file)
    everywhere = {code for whole, codes in COMMENT.findall(text) if whole for code in _codes(codes)}
    in_file = functools.cache(lambda file: _ignored(read_text(root / file)))
    return lambda d: d.code in everywhere or (d.code, d.line) in in_file(d.file)


def _ignored(text: str) -> set[tuple[str, int | None]]:
    """A comment covers its line. Alone on a line, it covers the next one too, or a fence that opens there."""
    found: set[tuple[str, int | None]] = set()
    lines = text.split("\n") if "solo-ignore" in text else []
    for index, line in enumerate(lines):
        if match := COMMENT.search(line):
            last = index if line[: match.start()].strip(" \t<!-#/") else _end_of_next(lines, index)
            found |= {(code, number + 1) for code in _codes(match[2]) for number in range(index, last + 1)}
    return found


def _end_of_next(lines: list[str], index: int) -> int:
    start = next((n for n in range(index + 1, len(lines)) if lines[n].strip()), index)
    if fence := re.match(r"\s*(`{3,}|~{3,})", lines[start]):
        return next((n for n in range(start + 1, len(lines)) if lines[n].strip() == fence[1]), start)
    while lines[start].rstrip().endswith("\\") and start + 1 < len(lines):
        start += 1
    return start


def _codes(text: str) -> list[str]:
    return text.replace(",", " ").split()
