"""What to run, within which bounds, and how it ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

OUTPUT_LIMIT = 1 << 30

Ending = Literal["exited", "timed_out", "stopped", "output_limit", "error"]


@dataclass(frozen=True)
class Policy:
    writable: tuple[Path, ...]  # folders or files; one that does not exist grants nothing
    network: bool
    port: int | None = None  # the one TCP port that an offline command may reach
    hidden: tuple[Path, ...] = ()  # unreadable, apart from the writable folders inside them


@dataclass(frozen=True)
class Request:
    argv: Sequence[str]  # the program is looked up on the PATH of `env`
    cwd: Path
    env: Mapping[str, str]
    timeout: float
    log: Path
    policy: Policy
    stdin: Path | None = None
    secrets: tuple[str, ...] = ()
    output_limit: int = OUTPUT_LIMIT


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    exit_code: int | None  # None unless it exited; 128 + N after signal N, as in a shell
    duration_ms: float
    leftovers: tuple[str, ...] = ()  # the command lines of the background processes that were ended
    error: str | None = None
