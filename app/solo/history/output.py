"""A step's log as plain text: what a terminal would be left showing, without the colours."""

import re
import struct
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

PREVIEW_CHARACTERS = 200
CHUNK = 1 << 20
ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]?|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])?")
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def plain(data: bytes) -> str:
    text = CONTROLS.sub("", ESCAPES.sub("", data.decode(errors="replace")))
    if "\r" not in text:
        return text
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))


def head(log: Path, size: int = 16_384) -> str:
    return plain(read(log, 0, size))


def tail(log: Path, size: int = 16_384) -> str:
    return plain(read(log, max(0, length(log) - size), size))


def read(log: Path, start: int, size: int) -> bytes:
    """A log that is not yet written, or has been pruned, reads as empty."""
    try:
        with log.open("rb") as file:
            file.seek(start)
            return file.read(size)
    except FileNotFoundError:
        return b""


def stdout(log: Path) -> Iterator[bytes]:
    """The log without what went to stderr. A file beside it holds those byte ranges."""
    ranges = log.with_suffix(".err")
    position, size = 0, length(log)
    for start, end in chain(struct.iter_unpack("<QQ", read(ranges, 0, length(ranges))), [(size, size)]):
        yield from (read(log, at, min(CHUNK, start - at)) for at in range(position, start, CHUNK))
        position = end


def length(log: Path) -> int:
    try:
        return log.stat().st_size
    except FileNotFoundError:
        return 0


def as_authored(text: str, places: Mapping[str, str]) -> str:
    """Points a traceback's `file:line` places at the author's own files instead of solo's copies."""
    for copy, original in places.items():
        if copy in text:
            place = re.escape(copy) + r"""(?=/[^"\n:]{1,1000}(?:", line \d|:\d|: line \d|: \d+:))"""
            text = re.sub(place, original.replace("\\", r"\\"), text)
    return text
