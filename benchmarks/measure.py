"""Taking turns, timing, and one row of the table."""

import math
import os
import random
import statistics
import time
from dataclasses import dataclass


@dataclass
class Row:
    measure: str
    cells: dict[str, str]  # by tool, with "floor" and "solo"
    target: str = ""
    met: bool | None = None

    def __str__(self):
        peers = "; ".join(
            f"{name} {text}" for name, text in self.cells.items() if name not in ("floor", "solo")
        )
        verdict = {True: "yes", False: "no", None: ""}[self.met]
        cells = [self.measure, self.cells.get("floor", ""), self.cells["solo"], peers, self.target, verdict]
        return f"| {' | '.join(cells)} |"


def in_turns(trials, rounds):
    """Runs each trial once a round, in a shuffled order, so that a drifting machine treats all alike."""
    samples = {name: [] for name in trials}
    order = random.Random(0)
    for _ in range(rounds):
        for name in order.sample(list(trials), len(trials)):
            samples[name].append(trials[name]())
    return samples


def medians(samples):
    """A round without an answer has no finite time. It is left out here, and counted by `unanswered`."""
    return {
        name: statistics.median([*filter(math.isfinite, row)] or [math.inf]) for name, row in samples.items()
    }


def unanswered(cells, samples, word):
    for name in cells.keys() & samples.keys():
        if count := sum(not math.isfinite(value) for value in samples[name]):
            cells[name] += f", {count} of {len(samples[name])} {word}"
    return cells


def timed(action, *args, **options):
    started = time.perf_counter()
    action(*args, **options)
    return time.perf_counter() - started


def duration(seconds):
    if seconds == math.inf:
        return "no answer"
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"


def durations(times, base=None):
    """Cells for a row, with solo's time also as a multiple of `base`'s."""
    cells = {name: duration(seconds) for name, seconds in times.items()}
    if base:
        cells["solo"] += f" ({times['solo'] / times[base]:.2f}× {base})"
    return cells


def stat_scan(folder):
    """The floor of any checkpoint: one stat call for each file."""
    for item in os.scandir(folder):
        item.stat(follow_symlinks=False)
        if item.is_dir(follow_symlinks=False):
            stat_scan(item)
