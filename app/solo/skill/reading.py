"""Reads a skill's files, and remembers what was found in them until they change."""

import functools
import io
import os
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

MAX_BYTES = 2_000_000
# Some file systems stamp in steps this coarse, so a younger file could change again and look the same.
SETTLED_NS = 2_000_000_000


def read(path: str | Path) -> bytes:
    """Nothing for a file that is missing, too big, or not a regular file: a pipe would never end."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
            return b""
        with open(path, "rb") as file:
            return file.read()
    except (OSError, ValueError):
        return b""


def read_text(path: str | Path) -> str:
    return io.TextIOWrapper(io.BytesIO(read(path)), "utf-8-sig", "replace").read()


def source_line(path: Path, number: int) -> str:
    return "".join(_lines(path.parent, path.name)[number - 1 : number])


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def until_changed(analyse: Callable[[Path, str], T], size: int = 4096) -> Callable[[Path, str], T]:
    """Caches `analyse(root, file)` on the file's stat, and while it is young on its content too."""
    cached = functools.lru_cache(maxsize=size)(lambda root, file, stamp: analyse(root, file))

    def get(root: Path, file: str) -> T:
        try:
            status = os.stat(f"{root}/{file}")
        except (OSError, ValueError):
            return analyse(root, file)
        is_young = time.time_ns() - status.st_ctime_ns < SETTLED_NS
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return cached(root, file, (*stamp, is_young and hash(read(f"{root}/{file}"))))

    return get


_lines = until_changed(lambda folder, name: read_text(folder / name).split("\n"), size=4)
