"""Saves and replays many times with a browser attached, then looks for missed reloads and leaks."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.sample import write_skill
from benchmarks.screen import PLAY
from tests.serving import Server

# The step leaves a process behind on purpose, in a session of its own.
STEP = "setsid sleep 600 & cp pages/0.txt moved && rm pages/0.txt && cat moved"
MARKER = "SOAK_MARKER"
ALLOWED_GROWTH = {"MiB": 8, "descriptors": 4, "threads": 4, "processes": 0}


def usage(server):
    solo = psutil.Process(server.process.pid)
    family = [solo, *solo.children(recursive=True)]
    return {
        "MiB": round(sum(process.memory_info().rss for process in family) / 2**20, 1),
        "descriptors": sum(process.num_fds() for process in family),
        "threads": sum(process.num_threads() for process in family),
        "processes": len(family),
    }


def save_and_replay(server, page, file, number):
    text, revision = f"round-{number}-end", server.state()["revision"]
    started = time.monotonic()
    if number % 2:
        file.write_text(text)
    else:
        file.with_suffix(".new").write_text(text)
        file.with_suffix(".new").rename(file)
    seconds = time.monotonic() - started
    # Before the click, which would reread the files itself and so hide a missed save.
    server.wait(lambda state: state["revision"] > revision)
    page.locator(PLAY).first.click()
    page.get_by_text(text).first.wait_for(state="attached")
    state = server.wait(lambda state: all(step["status"] == "passed" for step in state["steps"]))
    if state["revision"] > revision + 1:
        print(f"Save {number} took {seconds:.3f} s, and its last reload was for {state['reload']['changed']}")


def soak(folder, rounds):
    """Returns the faults found."""
    root = folder / "soak"
    write_skill(root, [STEP], {"pre_check": ["ls pages/0.txt"]})
    args = ["--no-open", "--port", 0, "--env", f"{MARKER}={folder}"]
    server = Server(args, {"SOLO_HOME": str(folder / "state"), MARKER: str(folder)}, root)
    readings = []
    try:
        server.connect()
        first = server.state()["revision"]
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(server.link)
            for number in range(1, rounds + 1):
                save_and_replay(server, page, root / "pages/0.txt", number)
                if number % max(1, rounds // 10) == 0:
                    readings.append(usage(server))
                    print(
                        f"{number:>6}",
                        *(f"{value} {name}" for name, value in readings[-1].items()),
                        sep="   ",
                    )
        reloads = server.state()["revision"] - first
    finally:
        server.close()
    marked = [
        each
        for each in psutil.process_iter(["environ"])
        if (each.info["environ"] or {}).get(MARKER) == str(folder)
    ]
    left = psutil.wait_procs(marked, timeout=2)[1]
    print(f"{rounds} saves, {reloads} reloads, {len(left)} processes left")
    # Caches fill during the first fifth.
    warm, last = readings[len(readings) // 5], readings[-1]
    return [
        *([f"{reloads} reloads for {rounds} saves"] if reloads != rounds else []),
        *(f"process {process.pid} was left behind" for process in left),
        *(
            f"{name} grew from {warm[name]} to {last[name]}"
            for name, most in ALLOWED_GROWTH.items()
            if last[name] > warm[name] + most
        ),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rounds", type=int, nargs="?", default=1000)
    with tempfile.TemporaryDirectory(prefix="solo-soak-") as scratch:
        faults = soak(Path(os.path.realpath(scratch)), parser.parse_args().rounds)
    sys.exit("\n".join(faults) or None)
