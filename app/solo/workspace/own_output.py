"""Where solo's own output lands. In a watched folder, each reload's message would cause the next."""

import os
from contextlib import suppress
from functools import cache
from glob import glob
from stat import S_IWUSR


@cache
def own_output_files() -> frozenset[str]:
    """The real paths behind `> file`, and behind `| tee file` or any longer pipeline."""
    if not os.path.isdir("/proc/self/fd"):
        return _without_proc()
    waiting = ["/proc/self/fd/1", "/proc/self/fd/2"]
    seen: set[str] = set()
    while waiting:
        with suppress(OSError):
            descriptor = waiting.pop()
            # The link's own mode tells how the file was opened.
            if os.lstat(descriptor).st_mode & S_IWUSR and (target := os.readlink(descriptor)) not in seen:
                seen.add(target)
                waiting += _descriptors_of_readers(target) if target.startswith("pipe:") else []
    return frozenset(target for target in seen if os.path.isfile(target))


def _descriptors_of_readers(pipe: str) -> list[str]:
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if os.readlink(f"/proc/{pid}/fd/0") == pipe:
                found += glob(f"/proc/{pid}/fd/*")
    return found


def _without_proc() -> frozenset[str]:
    """Pipes cannot be followed here, but a shell gives each pipeline one process group."""
    import psutil

    found = {file.path for file in psutil.Process().open_files() if file.fd in (1, 2)}
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == os.getpgrp() and (process := psutil.Process(pid)).name() == "tee":
                found.update(file.path for file in process.open_files())
    return frozenset(found)
