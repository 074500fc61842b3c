"""A sandbox with one writable folder, and ways to watch real processes."""

import os
import sys
import time
import zipfile
from contextlib import suppress

import psutil
import pytest

from solo.sandbox.client import Sandbox
from solo.sandbox.request import Policy, Request

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
# Runs a command on a kernel that seems to lack Landlock.
WITHOUT_LANDLOCK = [
    sys.executable,
    "-c",
    "import os, sys; from solo.sandbox.linux import filter_calls;"
    "filter_calls([(0x20, 0, 0, 0), (0x15, 0, 1, 444), (6, 0, 0, 0x50000 | 38), (6, 0, 0, 0x7FFF0000)]);"
    "os.execv(sys.argv[1], sys.argv[1:])",
]


class Bench:
    def __init__(self, folder):
        self.folder, self.work, self.log = folder, folder / "work", folder / "step.log"
        self.work.mkdir()
        self.sandbox = Sandbox(folder)

    def start(
        self, command, *, timeout=60, env=None, writable=(), network=True, port=None, hidden=(), **more
    ):
        argv = ["sh", "-c", command] if isinstance(command, str) else command
        policy = Policy((self.work, *writable), network, port, hidden)
        env = {"PATH": os.environ["PATH"]} | (env or {})
        return self.sandbox.start(Request(argv, self.work, env, timeout, self.log, policy, **more))

    def run(self, command, **options):
        return self.start(command, **options).wait()

    def python(self, code, **options):
        return self.run([sys.executable, "-I", "-S", "-c", code], **options)

    @property
    def output(self):
        return self.log.read_text(errors="replace")


def skip_unless_confined(folder):
    sandbox = Sandbox(folder)
    why_not = sandbox.why_not
    sandbox.close()
    if why_not:
        pytest.skip(f"not confined: {why_not}")


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


def running_in(folder):
    """The live processes whose current folder is below `folder`."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd().startswith(str(folder)):
                found.append(process.cmdline())
    return found


def make_wheel(folder, name="tinylib", answer=42):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        info = f"{name}-1.0.dist-info"
        wheel.writestr(f"{name}.py", f"ANSWER = {answer}\n")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return path
