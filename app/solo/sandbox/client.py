"""solo's side of the supervisor: a request gives a handle, and the handle an outcome."""

import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic

from solo.errors import SoloError
from solo.sandbox import processes, wire
from solo.sandbox.confine import rules
from solo.sandbox.request import Outcome, Request

_BOOT = "import sys; sys.path.append(sys.argv[1]); import solo.sandbox.supervisor as s; s.main(sys.argv[2])"


class _Supervisor:
    def __init__(self, folder: Path) -> None:
        probe = folder.absolute() / ".write-probe"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            probe.touch()
        except OSError as error:
            raise SoloError(f"cannot write to {folder}: {error.strerror}") from error
        # Its own session keeps the terminal, and so Ctrl-C, away from it and from every command.
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-X", "utf8", "-c", _BOOT, Path(__file__).parents[2], probe],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd="/",
            env={name: value for name, value in os.environ.items() if name.endswith("LD_LIBRARY_PATH")},
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout
        self.lock = threading.RLock()
        self._verdict: list[str | None] = []

    def why_not(self) -> str | None:
        """Its first message. Nothing waits for it before it is needed."""
        with self.lock:
            if not self._verdict:
                try:
                    self._verdict.append(wire.receive(self.replies.fileno()))
                except EOFError:
                    raise SoloError(f"solo's supervisor did not start under {sys.executable}") from None
            return self._verdict[0]

    def send(self, message: object) -> None:
        with self.lock, suppress(BrokenPipeError):  # the reader of the reply finds that it died
            wire.send(self.requests.fileno(), message)

    def close(self) -> None:
        with self.lock, self.process:
            self.requests.close()


class Handle:
    def __init__(self, supervisor: _Supervisor, release: Callable[[_Supervisor], None]) -> None:
        self._supervisor, self._release = supervisor, release
        self._started = monotonic()
        self._outcome: Outcome | None = None
        self._stopping = False
        self._reading = threading.Lock()

    def wait(self, timeout: float | None = None) -> Outcome | None:
        """None if the command is still running after `timeout` seconds."""
        if not self._reading.acquire(timeout=-1 if timeout is None else timeout):
            return self._outcome
        try:
            if self._outcome is None:
                poller = select.poll()
                poller.register(self._supervisor.replies, select.POLLIN)
                if poller.poll(None if timeout is None else timeout * 1000):
                    with self._supervisor.lock:
                        self._outcome = self._receive()
                    self._release(self._supervisor)
            return self._outcome
        finally:
            self._reading.release()

    def stop(self) -> None:
        with self._supervisor.lock:
            if self._outcome is None and not self._stopping:
                self._stopping = True
                self._supervisor.send(wire.STOP)

    def _receive(self) -> Outcome:
        try:
            return Outcome(*wire.receive(self._supervisor.replies.fileno()))
        except EOFError:
            pid, deadline = self._supervisor.process.pid, monotonic() + 1
            while processes.signal_all(pid, signal.SIGKILL) and monotonic() < deadline:
                pass
            self._supervisor.process.wait()
            error = "solo's supervisor process was killed while this command ran"
            return Outcome("error", None, (monotonic() - self._started) * 1000, error=error)
        except KeyboardInterrupt:
            # Half a message may be gone, so this supervisor can no longer be understood.
            self._outcome = Outcome("stopped", None, (monotonic() - self._started) * 1000)
            self._supervisor.close()
            raise


class Sandbox:
    """`folder` is on the disk where commands will write.

    A supervisor owns every process below it, so commands that overlap need one each. Only one is kept idle.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._first = _Supervisor(folder)
        self._idle = [self._first]
        self._busy: dict[_Supervisor, Handle] = {}
        self._lock = threading.Lock()

    @property
    def why_not(self) -> str | None:
        return self._first.why_not()

    @property
    def confined(self) -> bool:
        return self.why_not is None

    def start(self, request: Request) -> Handle:
        with self._lock:
            if self._idle and self._idle[0].process.poll() is not None:
                self._idle.pop().close()
            supervisor = self._idle.pop() if self._idle else _Supervisor(self._folder)
            self._busy[supervisor] = handle = Handle(supervisor, self._release)
        supervisor.why_not()
        supervisor.send(
            {
                "argv": [str(word) for word in request.argv],
                "cwd": str(request.cwd.absolute()),
                "env": dict(request.env),
                "timeout": request.timeout,
                "log": str(request.log.absolute()),
                "rules": rules(request.policy),
                "stdin": request.stdin and str(request.stdin.absolute()),
                "secrets": tuple(request.secrets),
                "output_limit": request.output_limit,
            }
        )
        return handle

    def run(self, request: Request) -> Outcome:
        outcome = self.start(request).wait()
        assert outcome
        return outcome

    def close(self) -> None:
        try:
            for handle in list(self._busy.values()):
                handle.stop()
                handle.wait()
        finally:
            for supervisor in (*self._idle, *self._busy):
                supervisor.close()

    def _release(self, supervisor: _Supervisor) -> None:
        with self._lock:
            del self._busy[supervisor]
            if self._idle:
                supervisor.close()
            else:
                self._idle.append(supervisor)
