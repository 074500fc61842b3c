"""The process that runs solo's commands, and outlives solo just long enough to end them.

It starts without site-packages and stays idle beside solo all day, so whatever it imports must be small.
"""

import os
import signal
import sys
from types import SimpleNamespace

from solo.sandbox import order, wire
from solo.sandbox.job import SOLO, Job
from solo.sandbox.spawn import Spawner
from solo.secrets import mask

_REPLIES = 1


def main(probe: str) -> None:
    os.umask(0o022)
    signals = _catch_signals()
    if sys.platform == "linux":
        from solo.sandbox.linux import adopt_orphans

        adopt_orphans()
        order.block_signals()
    why_not = _why_not_confined(probe)
    spawner = Spawner(confined=why_not is None)
    try:
        wire.send(_REPLIES, why_not)
        while True:
            message = wire.receive(SOLO)
            if message != wire.STOP:  # a stop may cross with the outcome
                wire.send(_REPLIES, _run(SimpleNamespace(**message), signals, spawner))
    except (EOFError, BrokenPipeError):
        os._exit(0)


def _run(request: SimpleNamespace, signals: int, spawner: Spawner) -> tuple[object, ...]:
    try:
        return Job(request, signals).run(spawner)
    except OSError as error:
        cause = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    except ValueError as error:  # a NUL character, or "=" in a variable's name
        cause = str(error)
    return "error", None, 0.0, (), mask(f"cannot start the command: {cause}", request.secrets)


def _catch_signals() -> int:
    """Returns a pipe that wakes on a child's end. Polite signals do nothing: solo's end is the only cue."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    return reader


def _why_not_confined(probe: str) -> str | None:
    """Opens a real file for writing twice. It adds no bytes, so a full disk cannot switch the sandbox off."""
    folder = os.path.dirname(probe)
    null, spawner = os.open(os.devnull, os.O_RDWR), Spawner(confined=True)

    def can_write(*writable: str) -> bool:
        argv = ["/bin/sh", "-c", 'true >> "$0"', probe]
        return os.waitpid(spawner.spawn(argv, {}, (writable, False, None, ()), [null] * 3), 0)[1] == 0

    try:
        if can_write():
            return "a write that the sandbox should deny went through"
        if not can_write(folder):
            return f"the sandbox's rules do not work in {folder}; set SOLO_HOME to a folder on a local disk"
    except OSError as error:
        return str(error)
    finally:
        spawner.close()
        os.close(null)
    return None
