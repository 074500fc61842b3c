"""Line diffs whose cost and size are bounded, whatever the input."""

import time
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from itertools import islice
from typing import NamedTuple

MAX_ROWS = 2000
MAX_COLUMNS = 2000
SECONDS = 0.5


class Line(NamedTuple):
    kind: str  # "same", "created", "deleted", or "gap" for lines left out
    old: int | None
    new: int | None
    text: str


class _HastyMatcher(SequenceMatcher[str]):
    """difflib is quadratic at worst. Once time is up, what is still unmatched shows as replaced."""

    deadline = 0.0

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        late = time.thread_time() > self.deadline
        return Match(alo, blo, 0) if late else super().find_longest_match(alo, ahi, blo, bhi)


def listing(text: str) -> list[Line]:
    return _bounded(Line("same", None, number, line) for number, line in enumerate(_lines(text), 1))


def compare(old: str, new: str) -> list[Line]:
    return _bounded(_hunks(_lines(old), _lines(new)))


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _hunks(old: list[str], new: list[str]) -> Iterator[Line]:
    matcher = _HastyMatcher(None, old, new)
    matcher.deadline = time.thread_time() + SECONDS
    shown = 0
    for group in matcher.get_grouped_opcodes():
        if skipped := group[0][1] - shown:
            yield Line("gap", None, None, f"{skipped:,} unchanged")
        for tag, start, shown, new_start, new_end in group:
            if tag == "equal":
                shift = new_start - start
                yield from (Line("same", n + 1, n + shift + 1, old[n]) for n in range(start, shown))
            else:
                yield from (Line("deleted", n + 1, None, old[n]) for n in range(start, shown))
                yield from (Line("created", None, n + 1, new[n]) for n in range(new_start, new_end))


def _bounded(lines: Iterator[Line]) -> list[Line]:
    kept = [
        line._replace(text=line.text[:MAX_COLUMNS] + "…" * (len(line.text) > MAX_COLUMNS))
        for line in islice(lines, MAX_ROWS)
    ]
    if next(lines, None):
        notice = f"Only the first {MAX_ROWS:,} lines are shown. Download the rest."
        kept.append(Line("gap", None, None, notice))
    return kept
