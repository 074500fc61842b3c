"""Puts back in order what a command wrote to two pipes before either was read. Linux only.

A pipe can queue a signal for each write. That gives the order of the writes, but not their lengths, so
each pipe's lines are shared out evenly among its writes: exact for `echo`, `print` and `console.log`.
Pipes in packet mode would give the lengths too, but they fill early, and Node then drops output on exit.
"""

import fcntl
import os
import signal
from collections import Counter
from itertools import groupby
from time import monotonic

_WRITES = 20_000  # past this many, speed matters more
_PAUSE, _BURST = 0.0003, 0.05  # the silence that ends a burst, and the longest wait for it


def block_signals() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, (signal.SIGRTMIN, signal.SIGIO))  # SIGIO tells of a full queue


class Order:
    def __init__(self, pipes: list[int]) -> None:
        self.active = True
        self._pipes, self._seen = pipes, 0
        self._early: set[int] = set()  # pipes whose last write was read before its signal came
        for pipe in pipes:
            fcntl.fcntl(pipe, fcntl.F_SETOWN, os.getpid())
            fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGRTMIN)
            fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_NONBLOCK | os.O_ASYNC)

    def read(self, size: int) -> list[tuple[int, bytes]]:
        data = dict.fromkeys(self._pipes, b"")
        writes, deadline = self._writes(0), monotonic() + _BURST
        while True:  # until the bytes and the signals describe the same moment
            for pipe in data:
                data[pipe] += read_pipe(pipe, size)
            writes += (late := self._writes(_PAUSE if all(data.values()) else 0))
            if not late or max(map(len, data.values())) >= size or monotonic() > deadline:
                break
        self._early |= {pipe for pipe in data if data[pipe] and pipe not in writes}
        if self._seen > _WRITES or max(map(len, data.values())) >= size:
            self.stop()
        return interleave(data, writes)

    def stop(self) -> None:
        self.active = False
        for pipe in self._pipes:
            fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_NONBLOCK)
        while signal.sigtimedwait((signal.SIGRTMIN,), 0):
            pass

    def _writes(self, patience: float) -> list[int]:
        pipes = []
        while self._seen <= _WRITES and (info := signal.sigtimedwait((signal.SIGRTMIN,), patience)):
            self._seen, patience = self._seen + 1, 0
            pipe = info.si_status  # shares its place with si_fd, which Python does not name
            if pipe in self._early:
                self._early.remove(pipe)
            elif pipe in self._pipes:
                pipes.append(pipe)
        return pipes


def interleave(data: dict[int, bytes], writes: list[int]) -> list[tuple[int, bytes]]:
    """`writes` names the pipe of each write, in order. Whatever it says, every byte is kept."""
    if not all(data.values()):
        return list(data.items())
    lines = {pipe: chunk.splitlines(keepends=True) for pipe, chunk in data.items()}
    total, done, pieces = Counter(writes), Counter[int](), []
    for pipe, run in groupby(writes):
        share = len(lines[pipe]) / total[pipe]
        start = round(done[pipe] * share)
        done[pipe] += len(list(run))
        pieces.append((pipe, b"".join(lines[pipe][start : round(done[pipe] * share)])))
    return pieces + [(pipe, chunk) for pipe, chunk in data.items() if pipe not in total]


def read_pipe(pipe: int, size: int) -> bytes:
    try:
        return os.read(pipe, size)
    except BlockingIOError:
        return b""
