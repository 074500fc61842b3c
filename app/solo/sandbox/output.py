"""Drains a command's stdout and stderr into one log, masked."""

import fcntl
import os
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress

from solo.sandbox.order import Order, read_pipe
from solo.sandbox.wire import write_all
from solo.secrets import Masker

_PIPE_SIZE = 1 << 20
_CHUNK = 1 << 18
_KEPT = 1 << 20


class Output:
    """Beside the log, a file ending in .err lists stderr's byte ranges as pairs of little-endian uint64."""

    def __init__(self, path: str, limit: int, secrets: Sequence[str]) -> None:
        self.overflowed = False
        self.error: str | None = None
        self._limit, self._size = limit, 0
        self._ranges_path = f"{os.path.splitext(path)[0]}.err"
        self._ranges: int | None = None
        self._range = (0, -1)
        if os.access(self._ranges_path, os.F_OK):
            os.unlink(self._ranges_path)
        self._log = _create(path)
        # The ends to write to stay open here too: a command is over when it exits, not when its pipes close.
        self.readers, self.writers = map(list, zip(_pipe(), _pipe(), strict=True))
        self._maskers = {pipe: Masker(secrets) for pipe in self.readers}  # one stream may interrupt the other
        self._order = Order(self.readers) if sys.platform == "linux" else None

    def drain(self) -> int:
        """Moves what is waiting, up to a chunk from each pipe, and returns how much that was."""
        if self._order and self._order.active:
            pieces = self._order.read(_CHUNK)
        else:
            pieces = [(pipe, read_pipe(pipe, _CHUNK)) for pipe in self.readers]
        for pipe, chunk in pieces:
            if chunk:
                self._append(pipe, self._maskers[pipe].feed(chunk))
        return sum(len(chunk) for _, chunk in pieces)

    def close(self) -> None:
        # Bounded, since a process that could not be killed may still be writing.
        for _ in range(_PIPE_SIZE // _CHUNK + 1):
            if not self.drain():
                break
        for pipe, masker in self._maskers.items():
            self._append(pipe, masker.flush())
        if self._order:
            self._order.stop()
        for fd in (*self.readers, *self.writers, self._log, self._ranges):
            if fd is not None:
                os.close(fd)

    def _append(self, pipe: int, data: bytes) -> None:
        if len(data) > self._limit - self._size:
            data, self.overflowed = data[: self._limit - self._size], True
        if not data or self.error:
            return
        try:
            if pipe == self.readers[1]:
                self._note_stderr(self._size, self._size + len(data))
            write_all(self._log, data)
        except OSError as error:
            self.error = f"cannot save the output: {error.strerror}"
            if self._size > _KEPT:
                # This log may be what filled the disk, and solo needs room to record the failure.
                with suppress(OSError):
                    os.ftruncate(self._log, _KEPT)
                self.error += "; only its first MiB is kept"
        self._size += len(data)

    def _note_stderr(self, start: int, end: int) -> None:
        if self._ranges is None:
            self._ranges = _create(self._ranges_path)
        if start == self._range[1]:
            start = self._range[0]
            os.lseek(self._ranges, -16, os.SEEK_CUR)
        self._range = (start, end)
        write_all(self._ranges, struct.pack("<QQ", start, end))


def _create(path: str) -> int:
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600)


def _pipe() -> tuple[int, int]:
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    if sys.platform == "linux":
        with suppress(OSError):  # past the user's quota, the usual size is only slower
            fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
    return reader, writer
