"""Times commands, routes and panel views on one input and on one ten times larger. It needs no peers."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

import httpx

from benchmarks.measure import duration, timed
from benchmarks.validate import write_skills
from solo.history.database import History

SOLO = Path(sys.executable).with_name("solo")
PROSE = "Check the result against the report, and say what differs before going on to the next part. " * 6


def solo(*args):
    return timed(subprocess.run, [SOLO, *map(str, args)], stdout=subprocess.DEVNULL, check=True)


def write_skill(root, commands):
    parts = (f"## Part {n}\n\n{PROSE}\n\n```bash\n{command}\n```\n" for n, command in enumerate(commands))
    root.mkdir(exist_ok=True)
    head = f"---\nname: {root.name}\ndescription: Checks a report. Use when asked to.\n---\n\n"
    (root / "SKILL.md").write_text(head + "\n".join(parts))
    return root


@contextmanager
def serving(root, *flags):
    command = [SOLO, "--skill-path", root, "--no-open", "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+(?=/debug)", server.stdout.readline())[0]
            threading.Thread(target=server.stdout.read, daemon=True).start()
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                client.get("/panel/view").raise_for_status()
                yield client
        finally:
            server.terminate()
            server.wait()


def gets(client, paths, **values):
    for path in paths:
        yield f"GET {path}", timed(lambda: client.get(path.format(**values)).raise_for_status())  # noqa: B023


def act(client, path):
    """Until the job has ended."""
    started = time.perf_counter()
    status = client.post(path).raise_for_status().json()["status"]
    while status == "running":
        time.sleep((time.perf_counter() - started) / 10)  # asking often would slow a long run
        status = client.get("/api/state").json()["status"]
    return time.perf_counter() - started


def listen(client):
    try:
        with client.stream("GET", "/panel/stream") as stream:
            for _ in stream.iter_raw():
                pass
    except httpx.HTTPError:  # the server has been stopped
        pass


def steps(folder, size):
    """50 and 500 steps, in a SKILL.md of 30 and 300 KB"""
    root = write_skill(folder / "steps", [f"echo part {n}" for n in range(50 * size)])
    for args in (["steps"], ["validate"], ["run"], ["replay", "50"], ["test"]):
        yield f"solo {args[0]}", solo(args[0], root, *args[1:])
    yield (
        "solo pack",
        timed(subprocess.run, [SOLO, "pack", root], cwd=folder, capture_output=True, check=True),
    )
    with serving(root) as client:
        yield "POST /api/steps/50/replay", act(client, "/api/steps/50/replay")
        yield from gets(
            client, ["/api/state", "/debug/skill", "/panel/view?tab=skill", "/panel/view?tab=problems"]
        )
        for _ in range(2 * size):
            threading.Thread(target=listen, args=[client], daemon=True).start()
        yield "POST /api/run, with 2 and 20 clients", act(client, "/api/run")


def files(folder, size):
    """A project of 3,000 and 30,000 files"""
    project = folder / "project"
    for number in range(3000 * size):
        (project / str(number // 100)).mkdir(parents=True, exist_ok=True)
        (project / str(number // 100) / f"{number}.txt").write_text(f"page {number}\n" * 20)
    root = write_skill(folder / "files", ["mv 0 moved", "ls moved"])
    yield "solo run, the first time", solo("run", root, "--project", project)
    yield "solo run", solo("run", root, "--project", project)
    yield "solo replay", solo("replay", root, "1")
    with serving(root, "--project", project) as client:
        yield "POST /api/steps/1/replay", act(client, "/api/steps/1/replay")
        views = ["/panel/view?step={key}&pane=files", "/panel/view?step={key}&pane=files&side=after"]
        yield from gets(client, views, key=client.get("/api/state").json()["steps"][0]["key"])


def log(folder, size):
    """A log of 20 and 200 MB"""
    root = write_skill(folder / "log", [f"yes 'one line of a long log' | head -c {20_000_000 * size}"])
    yield "solo run", solo("run", root)
    with serving(root) as client:
        paths = ["/api/attempts/{id}/log", "/api/attempts/{id}/search?q=absent", "/api/attempts/{id}/output"]
        yield from gets(
            client, [*paths, "/panel/report/{id}"], id=client.get("/api/state").json()["steps"][0]["attempt"]
        )


def attempts(folder, size):
    """1,000 and 10,000 recorded attempts"""
    root = write_skill(folder / "attempts", ["echo one", "echo two"])
    solo("run", root)
    with closing(History()) as history:
        for attempt in list(islice(history.attempts(root), 2)) * 500 * size:
            history.add(replace(attempt, started_at=time.time()))
    yield "solo replay", solo("replay", root, "1")
    yield "solo history", solo("history", root)
    yield "solo history --json", solo("history", root, "--json")
    with serving(root) as client:
        paths = [
            "/api/history",
            "/metrics",
            "/panel/view?tab=history",
            "/panel/view?step={key}&pane=attempts",
        ]
        yield from gets(client, paths, key=client.get("/api/state").json()["steps"][0]["key"])


def skills(folder, size):
    """300 and 3,000 skills"""
    write_skills(folder / "skills", 300 * size)
    yield "solo validate", solo("validate", folder / "skills")
    yield "solo list", solo("list", folder / "skills")


def measure(kind, size):
    folder = Path(tempfile.mkdtemp(prefix="solo-scale-"))
    os.environ["SOLO_HOME"] = str(folder / "home")
    try:
        return dict(kind(folder, size))
    finally:
        shutil.rmtree(folder)


def main():
    print("| Input | Measure | Usual | Ten times larger |\n|---|---|---|---|")
    for kind in (steps, files, log, attempts, skills):
        if kind.__name__ in (sys.argv[1:] or [kind.__name__]):
            usual, large, label = measure(kind, 1), measure(kind, 10), kind.__doc__
            for name in usual:
                print(f"| {label} | {name} | {duration(usual[name])} | {duration(large[name])} |", flush=True)
                label = ""


if __name__ == "__main__":
    main()
