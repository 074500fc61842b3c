"""A log in numbered pages, so that any part costs the same to show, however long it or its lines are."""

import bisect
import re
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path

from solo.history.output import as_authored, length, plain, read
from solo.web.ansi import Span, erase_line, spans, style_after

PAGE = 16_384
RANGE = struct.Struct("<QQ")
REDRAWN = re.compile(rb"\r+[^\r\n]")
# What the end of the bytes may have cut short: an escape sequence, or a character.
UNFINISHED = re.compile(
    rb"(?:\x1b(?:\[[ -?]*|\][^\x07\x1b]*\x1b?|[ -/]*)"
    rb"|[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z"
)


class Pages:
    """The log as it is now. While it grows, only its last page changes."""

    def __init__(self, log: Path, growing: bool = False, places: Mapping[str, str] | None = None) -> None:
        self._log, self._growing, self._places = log, growing, places or {}
        self.size = length(log)
        self.count = max(1, -(-self.size // PAGE))

    def spans(self, page: int) -> list[Span]:
        start, end = self._start(page), self._start(page + 1)
        earlier = read(self._log, max(0, start - PAGE), min(start, PAGE))
        runs = ((as_authored(text, self._places), stderr) for text, stderr in self._runs(start, end))
        result = spans(runs, style_after(earlier.decode(errors="replace")))
        if self._is_redrawn(end):
            erase_line(result)
        return result

    def matches(self, query: str, pages: range) -> Iterator[tuple[int, int]]:
        """Each page on which the query starts, and how often. Case is ignored."""
        query = query.lower()
        texts = (text.lower() for text in self.texts(pages.start))
        text = next(texts, "")
        for page in pages:
            following = next(texts, "")
            if count := (text + following[: len(query) - 1]).count(query):
                yield page, count
            text = following

    def texts(self, first: int = 0) -> Iterator[str]:
        start = self._start(first)
        for page in range(first, self.count):
            end = self._start(page + 1)
            text = as_authored(plain(read(self._log, start, end - start)), self._places)
            if not text.endswith("\n") and self._is_redrawn(end):
                text = text[: text.rfind("\n") + 1]
            yield text
            start = end

    def _start(self, page: int) -> int:
        """The best cut at or before the page's nominal offset. What is written later cannot move it."""
        if page == 0 or (page >= self.count and not self._growing):
            return min(page * PAGE, self.size)
        offset = min(page * PAGE, self.size)
        first = max(0, offset - PAGE + 1)
        data = read(self._log, first, offset - first)
        if page < self.count and (found := data.rfind(b"\n") + 1 or data.rfind(b"\r")) > 0:
            return first + found
        unfinished = UNFINISHED.search(data, max(0, len(data) - 2048))
        return first + unfinished.start() if unfinished else offset

    def _is_redrawn(self, end: int) -> bool:
        return bool(REDRAWN.match(read(self._log, end, 8)))

    def _runs(self, start: int, end: int) -> Iterator[tuple[str, bool]]:
        data = read(self._log, start, max(0, end - start))
        done = 0
        for first, last in self._stderr(start, end):
            yield data[done : first - start].decode(errors="replace"), False
            yield data[first - start : last - start].decode(errors="replace"), True
            done = last - start
        yield data[done:].decode(errors="replace"), False

    def _stderr(self, start: int, end: int) -> list[tuple[int, int]]:
        """The stderr ranges between two offsets. Neighbours are joined: a character may span two writes."""
        index = self._log.with_suffix(".err")
        rows = range(0, length(index) - RANGE.size + 1, RANGE.size)
        low = bisect.bisect_right(rows, start, key=lambda at: RANGE.unpack(read(index, at, RANGE.size))[1])
        high = bisect.bisect_left(rows, end, key=lambda at: RANGE.unpack(read(index, at, RANGE.size))[0])
        joined: list[tuple[int, int]] = []
        for first, last in RANGE.iter_unpack(read(index, low * RANGE.size, max(0, high - low) * RANGE.size)):
            if joined and joined[-1][1] == first:
                first = joined.pop()[0]
            joined.append((max(first, start), min(last, end)))
        return joined
