"""The loop that matters: from a save to the first command, and from a fix to a green run."""

import itertools
import math
import random
import subprocess
import time
from functools import partial

from benchmarks.measure import Row, duration, durations, in_turns, medians, stat_scan, timed, unanswered
from benchmarks.sample import BROKEN, CHECKS, FIXED, handbook

WATCHERS = ["solo", "Tilt", "Task", "watchexec", "nodemon"]


def save(bench):
    tools = {name: bench.tool(name) for name in WATCHERS}
    for tool in tools.values():
        tool.prepare([_echo_page(tool)]).start().expect("0")
    floor = bench.tool("floor").prepare([])
    time.sleep(2)
    values = map(str, itertools.count(1))
    doubled = dict.fromkeys(tools, 0)

    def trial(tool):
        # A random pause, so that saves do not fall in step with a tool's timer.
        time.sleep(random.uniform(0.05, 0.06))
        value, started = next(values), time.perf_counter()
        (tool.root / "pages/0.txt").write_text(f"{value}\n")
        if tool is floor:
            subprocess.run(["sh", "-c", _echo_page(tool)], cwd=tool.root)
        while (heard := tool.listen(1.5)) not in (value, None):
            doubled[tool.name] += 1
        return tool.rang - started if heard else math.inf

    rounds = bench.rounds(30)
    samples = in_turns({tool.name: partial(trial, tool) for tool in (floor, *tools.values())}, rounds)
    times = medians(samples)
    cells = unanswered(durations(times, "watchexec"), samples, "missed")
    for name, tool in tools.items():
        doubled[name] += len(list(iter(partial(tool.listen, 0.3), None)))
        cells[name] += f", {doubled[name]} doubled" if doubled[name] else ""
    met = times["solo"] <= times["watchexec"] / 2 and not doubled["solo"] and math.inf not in samples["solo"]
    yield Row("Save → first command", cells, "≤ 0.5× watchexec; none missed or doubled", met)


def fix(bench):
    tools = {name: bench.tool(name) for name in WATCHERS}
    for tool in tools.values():
        tool.prepare(handbook(tool.bell), CHECKS, ["pages", "pages", "scripts", "scripts", "scripts"]).start()
    samples = {name: [] for name in ("floor", *tools)}
    logs = {name: tool.log for name, tool in tools.items()}
    for _ in range(bench.rounds(3)):
        for tool in tools.values():
            tool.expect("failed")
        time.sleep(1)
        for name, tool in tools.items():
            samples[name].append(_mend(tool))
        samples["floor"].append(_last_three_steps(bench))
        # A tool that failed again has nothing to time.
        tools = {name: tool for name, tool in tools.items() if samples[name][-1] < math.inf}
        time.sleep(0.5)
        for tool in tools.values():
            (tool.root / "scripts/stamp.py").write_text(BROKEN)
    times = medians(samples)
    gain = min(times["watchexec"], times["nodemon"]) / times["solo"]
    cells = durations(times)
    for name, log in logs.items():
        if times[name] == math.inf and "FileNotFoundError" in log.read_text():
            cells[name] = "fails on the moved file"
    cells["solo"] += f" ({gain:.0f}× faster)"
    yield Row("Fix → green", cells, "≥ 25× faster than a full rerun", gain >= 25)


def fix_big(bench):
    solo = bench.tool("solo")
    solo.prepare(
        handbook(solo.bell, "python3 scripts/theme.py 30000", "true"), CHECKS
    ).start().wait_for_page()
    answers = []
    while solo.listen(0.05) != "failed":
        answers.append(timed(lambda: solo.get("/api/state").read()))

    def trial():
        solo.rest()
        seconds = _mend(solo)
        solo.rest()
        (solo.root / "scripts/stamp.py").write_text(BROKEN)
        solo.expect("failed")
        solo.rest()
        return seconds

    made = next(solo.root.parent.glob("state/**/work/theme"))
    times = medians(in_turns({"floor": partial(timed, stat_scan, made), "solo": trial}, bench.rounds(3)))
    met = times["solo"] <= 15 * times["floor"]
    yield Row(
        "Fix → green, after a step made 30,000 files", durations(times, "floor"), "≤ 15 stat scans", met
    )
    yield Row("Slowest API answer while those files are checkpointed", {"solo": duration(max(answers))})


def _echo_page(tool):
    return f"read value < pages/0.txt; echo $value > {tool.bell}"


def _mend(tool):
    started = time.perf_counter()
    (tool.root / "scripts/stamp.py").write_text(FIXED)
    return tool.rang - started if tool.listen(15) == "green" else math.inf


def _last_three_steps(bench):
    floor = bench.tool("floor")
    commands = handbook(floor.bell, "true", "true")
    floor.prepare([*commands[:2], f"echo built > {floor.bell}", *commands[2:]])
    (floor.root / "scripts/stamp.py").write_text(FIXED)
    built = floor.start().expect("built")
    return floor.expect("green") - built
