"""Finds and signals everything that a supervisor's commands have started."""

import os
import sys

# Linux hands orphans to the supervisor. Elsewhere they are known by this variable.
MARKER = "SOLO_SUPERVISOR"


def started_by(supervisor: int) -> dict[int, str]:
    """The live processes, each with its command line. This also works once the supervisor is dead."""
    return _from_proc(supervisor) if sys.platform == "linux" else from_ps(supervisor)


def signal_all(supervisor: int, number: int) -> dict[int, str]:
    found = started_by(supervisor)
    for pid in found:
        try:
            os.kill(pid, number)
        except OSError:
            continue  # it has just ended, or belongs to another user
    return found


def _from_proc(supervisor: int) -> dict[int, str]:
    children: dict[int, list[int]] = {}
    family, zombies = [supervisor], set()
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        fields = _read(pid, "stat").rpartition(")")[2].split()
        if not fields or pid == supervisor:
            continue
        # A process whose first thread has ended looks like a zombie while its other threads run.
        if fields[0] == "Z" and fields[17] == "1":
            zombies.add(pid)
        if int(fields[3]) == supervisor:  # its session
            family.append(pid)
        else:
            children.setdefault(int(fields[1]), []).append(pid)
    for pid in family:
        family.extend(children.pop(pid, ()))
    return {pid: _read(pid, "cmdline").replace("\0", " ").strip() for pid in family[1:] if pid not in zombies}


def from_ps(supervisor: int) -> dict[int, str]:
    import subprocess

    def table(flags: str) -> dict[int, str]:
        # Its own session keeps `ps` out of the answer.
        text = subprocess.check_output(
            ["/bin/ps", flags, "-o", "pid=,stat=,command="], errors="replace", start_new_session=True
        )
        rows = (line.split(None, 2) for line in text.split("\n"))
        return {int(row[0]): row[2] for row in rows if len(row) == 3 and not row[1].startswith("Z")}

    marked = {pid for pid, line in table("axeww").items() if f"{MARKER}={supervisor}" in line.split()}
    return {
        pid: line
        for pid, line in table("axww").items()
        if pid != supervisor and (pid in marked or _session(pid) == supervisor)
    }


def _session(pid: int) -> int | None:
    try:
        return os.getsid(pid)
    except OSError:
        return None


def _read(pid: int, name: str) -> str:
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""
