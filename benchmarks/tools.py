"""Starts solo or a peer on a list of commands. A command reports by a line to the tool's bell, a fifo."""

import itertools
import json
import math
import os
import select
import shlex
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from urllib.request import Request, urlopen

import psutil

from benchmarks import peers
from benchmarks.sample import write_skill

TOKEN = "benchmark-token-0123456789"
WATCHED = ["pages", "scripts"]
BARE_FASTAPI = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()
app.get("/")(lambda: "page")
uvicorn.run(app, port=int(sys.argv[1]), log_level="error")
"""


class Bench(ExitStack):
    """One row's scratch folder and running tools."""

    def __init__(self, folder, repeats):
        super().__init__()
        self.folder, self._repeats = folder, repeats
        self._numbers = itertools.count(1)

    def rounds(self, usual):
        return self._repeats or usual

    def tool(self, name):
        number = next(self._numbers)
        tool = Tool(name, self.folder / str(number), 20_000 + number)
        self.callback(tool.close)
        return tool


class Tool:
    def __init__(self, name, folder, port):
        self.name, self.port = name, port
        self.root, self.bell, self.log = folder / "handbook", folder / "bell/fifo", folder / "log"
        self.process = None
        self.bell.parent.mkdir(parents=True)
        os.mkfifo(self.bell)
        self._bell = os.open(self.bell, os.O_RDWR)
        self._heard = []
        self.env = {
            # Every tool's `python3` is the same program, and not a version manager's shim.
            "PATH": f"{sys.base_prefix}/bin:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "HOME": str(folder),
            "SOLO_HOME": str(folder / "state"),
            "SOLO_TOKEN": TOKEN,
            "DOCKER_HOST": f"unix://{folder}/no-docker",
            "KUBECONFIG": str(folder / "no-kubernetes"),
            **dict.fromkeys(["DO_NOT_TRACK", "TILT_DISABLE_ANALYTICS", "NO_UPDATE_NOTIFIER"], "1"),
        }

    def prepare(self, commands, checks=None, inputs=None):
        """`inputs` names the folder that each command depends on, for the peers that rerun only some."""
        write_skill(self.root, commands, checks)
        inputs = inputs or ["pages"] * len(commands)
        self._argv = [str(word) for word in self._configure(commands, inputs)]
        return self

    def start(self):
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                self._argv,
                cwd=self.root,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )
        return self

    def _configure(self, commands, inputs):
        script = " && ".join(f"{{ {command}; }}" for command in commands)
        solo = ["--allow-write", self.bell.parent]
        match self.name:
            case "solo":
                return [peers.SOLO, "--auto-run", "--no-open", "--port", self.port, *solo]
            case "solo run":
                return [peers.SOLO, "run", *solo]
            case "floor":
                return ["sh", "-c", "; ".join(f"/bin/sh -c {shlex.quote(command)}" for command in commands)]
            case "FastAPI":
                return [sys.executable, "-c", BARE_FASTAPI, self.port]
            case "watchexec":
                return [
                    peers.WATCHEXEC,
                    "--restart",
                    "--shell=sh",
                    *(f"--watch={path}" for path in WATCHED),
                    script,
                ]
            case "nodemon":
                watch = [word for path in WATCHED for word in ("--watch", path)]
                return [peers.NODEMON, "--no-update-notifier", "--ext", "txt,py", *watch, "--exec", script]
            case "Task":
                (self.root / "Taskfile.yml").write_text(_taskfile(commands, inputs))
                return [peers.TASK, *(["--watch"] if any(inputs) else [])]
            case "Tilt":
                (self.root / "Tiltfile").write_text(_tiltfile(commands, inputs))
                return [peers.TILT, "up", "--stream", "--port", self.port]

    def listen(self, seconds):
        """The next line on the bell, or None. `rang` is when it came."""
        if not self._heard and select.select([self._bell], [], [], seconds)[0]:
            self.rang = time.perf_counter()
            self._heard = os.read(self._bell, 4096).decode().split()
        return self._heard.pop(0) if self._heard else None

    def expect(self, line, patience=15):
        """Waits for this line, and returns when it came: at infinity for a peer that has stalled."""
        is_solo = self.name.startswith("solo")
        while (heard := self.listen(90 if is_solo else patience)) != line:
            if heard is None and is_solo:
                sys.exit(f"solo never reported {line!r}. Its output ends:\n{self.log.read_text()[-2000:]}")
            if heard is None:
                return math.inf
        return self.rang

    def get(self, path):
        request = Request(f"http://127.0.0.1:{self.port}{path}", headers={"Authorization": f"Bearer {TOKEN}"})
        return urlopen(request, timeout=60)

    def wait_for_page(self):
        while self.process.poll() is None:
            with suppress(OSError), self.get("/") as response:
                return response.read()
            time.sleep(0.004)
        sys.exit(f"{self.name} ended:\n{self.log.read_text()[-2000:]}")

    def rest(self):
        """Waits until solo has finished its run, and returns its state document."""
        self.wait_for_page()
        while (state := json.load(self.get("/api/state")))["status"] == "running":
            time.sleep(0.05)
        return state

    def family(self):
        """The tool's own processes, without the commands that it runs."""
        parent = psutil.Process(self.process.pid)
        own = [parent]
        for child in parent.children(recursive=True):
            with suppress(psutil.Error):
                own += [child] * (child.exe() == parent.exe())
        return own

    def stop(self):
        if self.process:
            for how in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(self.process.pid, how)
                    self.process.wait(3)
            self.process = None

    def close(self):
        self.stop()
        os.close(self._bell)


def _taskfile(commands, inputs):
    tasks = {
        f"step{number}": {"cmds": [command]} | ({"sources": [f"{folder}/*"]} if folder else {})
        for number, (command, folder) in enumerate(zip(commands, inputs, strict=True))
    }
    tasks["default"] = {"cmds": [{"task": name} for name in tasks]}
    # "group" makes Task capture each command's output, as solo and Tilt do.
    return json.dumps({"version": "3", "output": "group", "tasks": tasks})


def _tiltfile(commands, inputs):
    return "".join(
        f"local_resource('step{number}', {json.dumps(command)}, deps={[folder] * bool(folder)}, "
        f"resource_deps={[f'step{number - 1}'] * bool(number)})\n"
        for number, (command, folder) in enumerate(zip(commands, inputs, strict=True))
    )
