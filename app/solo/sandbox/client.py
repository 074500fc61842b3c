"""solo's side of the supervisor: a request gives a handle, and the handle an outcome."""

import os
import select
import signal
import subprocess
import sys
import threading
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
    def __init__(self, supervisor: _Supervisor) -> None:
        self._supervisor = supervisor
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
            deadline = monotonic() + 1
            while (
                processes.signal_all(self._supervisor.process.pid, signal.SIGKILL) and monotonic() < deadline
            ):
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
    """Runs one command at a time. `folder` is on the disk where commands will write."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._supervisor = _Supervisor(folder)
        self._handle: Handle | None = None

    @property
    def why_not(self) -> str | None:
        return self._supervisor.why_not()

    @property
    def confined(self) -> bool:
        return self.why_not is None

    def start(self, request: Request) -> Handle:
        """Stops the previous command first, if that is still running."""
        self._finish()
        if self._supervisor.process.poll() is not None:
            self._supervisor.close()
            self._supervisor = _Supervisor(self._folder)
        self._supervisor.why_not()
        self._supervisor.send(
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
        self._handle = Handle(self._supervisor)
        return self._handle

    def run(self, request: Request) -> Outcome:
        outcome = self.start(request).wait()
        assert outcome
        return outcome

    def close(self) -> None:
        try:
            self._finish()
        finally:
            self._supervisor.close()

    def _finish(self) -> None:
        if self._handle:
            self._handle.stop()
            self._handle.wait()
