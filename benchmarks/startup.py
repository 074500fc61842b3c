"""The cost of having solo open at all."""

import time
from functools import partial

from benchmarks.measure import Row, durations, in_turns, medians, timed
from benchmarks.sample import CHECKS, handbook

IDLE_SECONDS = 15


def start(bench):
    def trial(tool):
        seconds = timed(lambda: tool.start().wait_for_page())
        if tool.name == "solo":
            with_state.append(seconds + timed(lambda: tool.get("/api/state").read()))
        tool.stop()
        return seconds

    with_state = []
    tools = [bench.tool(name) for name in ("FastAPI", "solo", "Tilt")]
    trials = {tool.name: partial(trial, tool.prepare(handbook(tool.bell), CHECKS)) for tool in tools}
    times = medians(in_turns(trials, bench.rounds(9)))
    times["floor"] = times.pop("FastAPI")
    met = times["solo"] <= 1.3 * times["floor"]
    yield Row("Start → page served (floor: bare FastAPI)", durations(times, "floor"), "≤ 1.3× floor", met)
    times = medians({"solo": with_state}) | {"floor": times["floor"]}
    yield Row("Start → first state served, which fills the page", durations(times, "floor"))


def idle(bench):
    tools = {name: bench.tool(name) for name in ("solo", "Tilt", "Task", "watchexec", "nodemon")}
    for tool in tools.values():
        tool.prepare(handbook(tool.bell, "true", "true"), CHECKS).start().expect("failed")
    tools["floor"] = bench.tool("FastAPI").prepare([]).start()
    for name in ("floor", "solo", "Tilt"):
        tools[name].wait_for_page()
    time.sleep(2)
    before = {name: _cpu_seconds(tool) for name, tool in tools.items()}
    time.sleep(IDLE_SECONDS)
    cpu = {name: (_cpu_seconds(tool) - before[name]) / IDLE_SECONDS for name, tool in tools.items()}
    memory = {
        name: sum(each.memory_info().rss for each in tool.family()) / 2**20 for name, tool in tools.items()
    }
    cells = {name: f"{memory[name]:.0f} MiB, {cpu[name]:.1%} CPU" for name in tools}
    met = memory["solo"] <= 80 and cpu["solo"] <= 0.01
    yield Row("Idle after a run (floor: bare FastAPI)", cells, "≤ 80 MiB with the supervisor, ≤ 1% CPU", met)


def _cpu_seconds(tool):
    return sum(sum(process.cpu_times()[:2]) for process in tool.family())
