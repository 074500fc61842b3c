"""One command in the supervisor, from its start until nothing of it is left."""

import os
import select
import signal
import sys
from collections.abc import Callable
from time import monotonic
from types import SimpleNamespace

from solo.sandbox import processes, wire
from solo.sandbox.output import Output
from solo.sandbox.spawn import Spawner, exit_code
from solo.secrets import mask

SOLO = 0  # the pipe from solo, which closes when solo dies
_GRACE = 1.0  # between SIGTERM and SIGKILL
_SETTLE = 0.05  # lets a helper such as `> >(tee log)` finish before it counts as left over


class Job:
    def __init__(self, request: SimpleNamespace, signals: int) -> None:
        self._request, self._signals = request, signals
        self._output = Output(request.log, request.output_limit, request.secrets)
        self._poller = select.poll()
        self._pid = 0
        self._exit_code: int | None = None
        self._stopped = self._abandoned = False
        self._children = True

    def run(self, spawner: Spawner) -> tuple[str, int | None, float, tuple[str, ...], str | None]:
        """Returns the fields of an Outcome."""
        started, output = monotonic(), self._output
        try:
            self._start(spawner)
            self._wait(self._request.timeout, self._is_over)
            duration, code = (monotonic() - started) * 1000, self._exit_code
            ending = "exited" if code is not None else "stopped" if self._stopped else "timed_out"
            leftovers = self._end_the_rest()
        finally:
            output.close()
        if output.error or output.overflowed:
            return "error" if output.error else "output_limit", None, duration, (), output.error
        return ending, code, duration, leftovers if code is not None else (), None

    def _start(self, spawner: Spawner) -> None:
        request = self._request
        if sys.platform != "linux":
            request.env[processes.MARKER] = str(os.getpid())
        for fd in (SOLO, self._signals, *self._output.readers):
            self._poller.register(fd, select.POLLIN)
        stdin = os.open(request.stdin or os.devnull, os.O_RDONLY)
        try:
            os.chdir(request.cwd)
            stdio = [stdin, *self._output.writers]
            self._pid = spawner.spawn(request.argv, request.env, request.rules, stdio)
        finally:
            os.chdir("/")
            os.close(stdin)

    def _is_over(self) -> bool:
        output = self._output
        return self._exit_code is not None or self._stopped or output.overflowed or bool(output.error)

    def _end_the_rest(self) -> tuple[str, ...]:
        if self._exit_code is not None:
            self._wait(_SETTLE, lambda: not self._children)
        if not self._children and sys.platform == "linux":
            return ()
        me = os.getpid()
        found = processes.signal_all(me, signal.SIGTERM)
        # With solo gone there is no grace: the next solo may already be taking over the workspace.
        self._wait(_GRACE, lambda: self._abandoned or not self._any_left())
        deadline = monotonic() + _GRACE
        while self._any_left() and monotonic() < deadline:
            processes.signal_all(me, signal.SIGKILL)
            self._wait(0.02, lambda: not self._any_left())
        return tuple(mask(line, self._request.secrets)[:200] for line in found.values())

    def _any_left(self) -> bool:
        return self._children if sys.platform == "linux" else bool(processes.started_by(os.getpid()))

    def _wait(self, seconds: float, done: Callable[[], bool]) -> None:
        """Keeps the output flowing meanwhile: a process that is blocked on a full pipe cannot clean up."""
        deadline = monotonic() + seconds
        while not done() and (left := deadline - monotonic()) > 0:
            for fd, _ in self._poller.poll(min(left, 3600) * 1000):
                if fd == self._signals:
                    self._reap()
                elif fd == SOLO:
                    self._hear_stop()
                else:
                    self._output.drain()

    def _hear_stop(self) -> None:
        self._stopped = True
        try:
            wire.receive(SOLO)
        except EOFError:
            self._abandoned = True
            self._poller.unregister(SOLO)

    def _reap(self) -> None:
        os.read(self._signals, 4096)
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._pid:
                    self._exit_code = exit_code(ended[1])
        except ChildProcessError:
            self._children = False
