"""Applies a policy to a program on the user's own terminal."""

import contextlib
import os
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path

from solo.errors import SoloError
from solo.sandbox.request import Policy
from solo.sandbox.spawn import Rules, Spawner, exit_code


def rules(policy: Policy) -> Rules:
    writable, hidden = (
        tuple(str(path.absolute()) for path in paths) for paths in (policy.writable, policy.hidden)
    )
    return writable, policy.network, policy.port, hidden


def interactive(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], policy: Policy, confined: bool = True
) -> int:
    """`confined` is what a Sandbox has proved. Call this from the main thread."""
    bounds = rules(policy)
    interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the program
    umask = os.umask(0o022)
    try:
        with contextlib.chdir(cwd), contextlib.closing(Spawner(confined)) as spawner:
            pid = spawner.spawn(argv, env, bounds)
        return exit_code(os.waitpid(pid, 0)[1])
    except OSError as error:
        raise SoloError(f"cannot start {argv[0]} in {cwd}: {error.strerror or error}") from error
    finally:
        os.umask(umask)
        signal.signal(signal.SIGINT, interrupt)
