"""What solo adds to a step: the sandbox, the checkpoint, the history and the capture of its output."""

import os
import re
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.measure import Row, durations, in_turns, medians, stat_scan, timed, unanswered
from benchmarks.sample import MAKE_FILES
from solo.workspace.slot import Workspace
from solo.workspace.store import Store

OUTPUT_BYTES = 200_000_000
MIB = 1 << 20


def step(bench):
    def trial(name):
        tool, count = bench.tool(name), 5 if name == "Tilt" else 100
        commands = [f"echo first > {tool.bell}", *["/bin/true"] * (count - 1), f"echo last > {tool.bell}"]
        first = tool.prepare(commands, inputs=[None] * len(commands)).start().expect("first")
        if name == "solo":  # its first run shares the interpreter with the server's start-up
            tool.expect("last")
            tool.rest()
            (tool.root / "pages/0.txt").write_text("saved")
            first = tool.expect("first")
        last = tool.expect("last", patience=5)
        tool.stop()
        return (last - first) / count

    names = ["floor", "solo run", "solo", "Task", "Tilt"]
    samples = in_turns({name: partial(trial, name) for name in names}, bench.rounds(5))
    times = medians(samples)
    served, times["solo"] = times["solo"], times.pop("solo run")
    for label, row in (("`solo run`", times), ("the server", {"floor": times["floor"], "solo": served})):
        cells = unanswered(durations(row, "floor"), samples, "stalled")
        yield Row(f"One step, in {label}", cells, "≤ 4× floor", row["solo"] <= 4 * row["floor"])


def output(bench):
    growth, kept = {}, []

    def trial(name):
        tool = bench.tool(name)
        printing = f"yes {'x' * 79} | head -c {OUTPUT_BYTES}"
        ring = f"> {tool.bell}"
        commands = [
            f"sleep 1; echo ready {ring}; sleep 0.2",
            f"echo start {ring}; {printing}",
            f"echo end {ring}; sleep 9",
        ]
        tool.prepare(commands, inputs=[None] * 3).start().expect("ready")
        before, started = _peak_memory(tool), tool.expect("start")
        seconds = tool.expect("end") - started
        growth[name] = max(growth.get(name, 0), _peak_memory(tool) - before)
        if name == "solo":
            with tool.get("/api/steps/2/output") as response:
                kept.append(sum(map(len, iter(partial(response.read, MIB), b""))))
        tool.stop()
        tool.log.unlink()
        return seconds

    names = ["floor", "solo", "Task", "Tilt"]
    samples = in_turns({name: partial(trial, name) for name in names}, bench.rounds(3))
    times = medians(samples)
    cells = unanswered(durations(times, "floor"), samples, "stalled")
    for name in names[1:]:
        cells[name] += f", +{growth[name] / MIB:.0f} MiB"
    cells["solo"] += f", keeps {min(kept):,} bytes"
    met = times["solo"] <= 2 * times["floor"] and growth["solo"] < 30 * MIB and set(kept) == {OUTPUT_BYTES}
    yield Row("A step prints 200 MB", cells, "≤ 2× floor, < 30 MiB of growth, every byte kept", met)


def checkpoint(bench):
    for count in (3_000, 30_000):
        with closing(Workspace(Store(bench.folder / "store"), bench.folder / str(count))) as workspace:
            yield from _checkpoint_rows(workspace, count, bench.rounds(9))


def _checkpoint_rows(workspace, count, rounds):
    workspace.checkpoint()
    making = timed(
        subprocess.run, [sys.executable, "-c", MAKE_FILES, str(count)], cwd=workspace.work, check=True
    )
    first = {"floor": making, "solo": timed(workspace.checkpoint)}
    start = workspace.checkpoint()

    def after_a_change(action, *args):
        (workspace.work / "theme/0/0.css").write_text(str(time.time()))
        return timed(action, *args)

    os.sync()
    trials = {
        "floor": partial(timed, stat_scan, workspace.root),
        "Checkpoint": partial(after_a_change, workspace.checkpoint),
        "Restore": partial(after_a_change, workspace.restore, start),
    }
    times = medians(in_turns(trials, rounds))
    for action in ("Checkpoint", "Restore"):
        cells = durations({"floor": times["floor"], "solo": times[action]}, "floor")
        yield Row(f"{action}, {count:,} files, one changed", cells, "≤ 300 ms", times[action] <= 0.3)
    yield Row(f"First checkpoint of {count:,} new files (floor: making them)", durations(first, "floor"))


def _peak_memory(tool):
    reports = (Path(f"/proc/{process.pid}/status").read_text() for process in tool.family())
    return sum(int(re.search(r"VmHWM:\s*(\d+)", report)[1]) for report in reports) * 1024
