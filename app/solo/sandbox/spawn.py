"""Starts confined processes."""

import _thread
import errno
import os
import signal
import sys
from _queue import SimpleQueue  # `queue` would bring in `threading`
from collections.abc import Mapping, Sequence

# A policy as plain data: writable, network, port, hidden.
Rules = tuple[tuple[str, ...], bool, int | None, tuple[str, ...]]
Launch = tuple[list[str], Mapping[str, str], Sequence[int]]


class Spawner:
    """A restriction cannot be lifted, so it is put on a thread that does nothing but spawn.

    The thread serves for as long as the rules stay the same, which saves a third of a millisecond a step.
    """

    def __init__(self, confined: bool) -> None:
        self._confined = confined
        self._bound_to: object = None
        self._launches: SimpleQueue[Launch | None] = SimpleQueue()
        self._results: SimpleQueue[int | Exception] = SimpleQueue()

    def spawn(
        self, argv: Sequence[str], env: Mapping[str, str], rules: Rules, stdio: Sequence[int] = ()
    ) -> int:
        """Runs in the current folder: in its own process group, or without `stdio` on solo's terminal."""
        argv = [_find(argv[0], env), *argv[1:]]
        if self._confined and sys.platform != "linux":
            from solo.sandbox.macos import wrap

            argv = wrap(argv, *rules)
        # Rules hold on to folders, not to their names. Hiding one takes rules for all its neighbours.
        writable, _, _, hidden = rules
        binding = rules, [_identity(path) for path in writable]
        if hidden or binding != self._bound_to:
            self.close()
            _thread.start_new_thread(self._serve, (rules, self._launches))
            self._result()
            self._bound_to = binding
        self._launches.put((argv, env, stdio))
        return self._result()

    def close(self) -> None:
        self._launches.put(None)
        self._launches, self._bound_to = SimpleQueue(), None

    def _result(self) -> int:
        if isinstance(result := self._results.get(), Exception):
            raise result
        return result

    def _serve(self, rules: Rules, launches: "SimpleQueue[Launch | None]") -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGCHLD,))  # it should wake the main thread
        try:
            if sys.platform == "linux":
                _restrict(rules, self._confined)
        except Exception as error:
            self._results.put(error)
            return
        self._results.put(0)
        while launch := launches.get():
            try:
                self._results.put(_launch(*launch))
            except Exception as error:
                self._results.put(error)


def _launch(argv: list[str], env: Mapping[str, str], stdio: Sequence[int]) -> int:
    return os.posix_spawn(
        argv[0],
        argv,
        env,
        file_actions=[(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate(stdio)],
        setpgroup=0 if stdio else os.getpgrp(),
        setsigmask=(),
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGQUIT),
    )


def _identity(path: str) -> tuple[int, int] | None:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_dev, stat.st_ino


def exit_code(status: int) -> int:
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def _restrict(rules: Rules, confined: bool) -> None:
    from solo.sandbox import linux

    writable, network, port, hidden = rules
    if confined:
        linux.restrict_files(writable, hidden, None if network else port)
    if not network:
        try:
            linux.restrict_network(allow_tcp=bool(port))
        except OSError:
            # Most systems without Landlock still have seccomp, so it is tried there too, but not promised.
            if confined:
                raise


def _find(program: str, env: Mapping[str, str]) -> str:
    if "/" in program:
        return program
    for folder in env.get("PATH", os.defpath).split(":"):
        path = f"{folder or '.'}/{program}"
        if os.access(path, os.X_OK) and not os.path.isdir(path):
            return path
    raise FileNotFoundError(errno.ENOENT, "not found on PATH", program)
