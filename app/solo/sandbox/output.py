"""Drains a command's pipes into its log, masked."""

import fcntl
import os
import struct
import sys
from collections.abc import Sequence

from solo.sandbox.wire import write_all
from solo.secrets import Masker

_PIPE_SIZE = 1 << 20
_CHUNK = 1 << 16


class Output:
    """Beside the log, a file ending in .err lists stderr's byte ranges as pairs of little-endian uint64."""

    def __init__(self, path: str, limit: int) -> None:
        self.pipes: dict[int, tuple[Masker, bool]] = {}
        self.overflowed = False
        self.error: str | None = None
        self._limit, self._size = limit, 0
        self._ranges_path = f"{os.path.splitext(path)[0]}.err"
        self._ranges: int | None = None
        self._range = (0, -1)
        if os.access(self._ranges_path, os.F_OK):
            os.unlink(self._ranges_path)
        self._log = _create(path)

    def open_pipe(self, secrets: Sequence[str], is_stderr: bool) -> int:
        """Returns the end to write to. Each pipe has its own masker, as the other may interrupt a secret."""
        reader, writer = os.pipe()
        os.set_blocking(reader, False)
        self.pipes[reader] = (Masker(secrets), is_stderr)
        return writer

    def drain(self, pipe: int) -> int | None:
        """Moves one chunk, and returns its size: 0 at the end of the stream, None if nothing is waiting."""
        try:
            chunk = os.read(pipe, _CHUNK)
        except BlockingIOError:
            return None
        if len(chunk) == _CHUNK and self._size < _PIPE_SIZE:
            _widen(pipe)
        if chunk:
            masker, is_stderr = self.pipes[pipe]
            self._append(masker.feed(chunk), is_stderr)
        return len(chunk)

    def close(self) -> None:
        for pipe, (masker, is_stderr) in self.pipes.items():
            # Bounded, since a process that could not be killed may still be writing.
            for _ in range(_PIPE_SIZE // _CHUNK + 1):
                if not self.drain(pipe):
                    break
            self._append(masker.flush(), is_stderr)
            os.close(pipe)
        os.close(self._log)
        if self._ranges is not None:
            os.close(self._ranges)

    def _append(self, data: bytes, is_stderr: bool) -> None:
        if len(data) > self._limit - self._size:
            data, self.overflowed = data[: self._limit - self._size], True
        if not data or self.error:
            return
        try:
            if is_stderr:
                self._note_stderr(self._size, self._size + len(data))
            write_all(self._log, data)
        except OSError as error:
            self.error = f"cannot save the output: {error.strerror}"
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


def _widen(pipe: int) -> None:
    if sys.platform == "linux":
        try:
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
        except OSError:
            return  # past the user's quota, the usual size is only slower
