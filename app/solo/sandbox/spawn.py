"""Starts one confined process."""

import _thread
import errno
import os
import signal
import sys
from collections.abc import Mapping, Sequence

# A policy as plain data: writable, network, port, hidden.
Rules = tuple[tuple[str, ...], bool, int | None, tuple[str, ...]]


def spawn(
    argv: Sequence[str], env: Mapping[str, str], rules: Rules, confined: bool, stdio: Sequence[int] = ()
) -> int:
    """Runs in the current folder: in a process group of its own, or without `stdio` on solo's terminal."""
    argv = [_find(argv[0], env), *argv[1:]]
    if confined and sys.platform != "linux":
        from solo.sandbox.macos import wrap

        argv = wrap(argv, *rules)
    results: list[int | Exception] = []
    done = _thread.allocate_lock()

    def launch() -> None:
        try:
            if sys.platform == "linux":
                _restrict(rules, confined)
            results.append(
                os.posix_spawn(
                    argv[0],
                    argv,
                    env,
                    file_actions=[(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate(stdio)],
                    setpgroup=0 if stdio else os.getpgrp(),
                    setsigmask=(),
                    setsigdef=(signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGQUIT),
                )
            )
        except Exception as error:
            results.append(error)
        finally:
            done.release()

    # A restriction cannot be lifted, so it is put on a thread that ends straight away.
    done.acquire()
    _thread.start_new_thread(launch, ())
    done.acquire()
    if isinstance(results[0], Exception):
        raise results[0]
    return results[0]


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
