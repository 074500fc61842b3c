"""Validating skills, each time in a new process."""

import subprocess
import sys
from functools import partial

from benchmarks import peers
from benchmarks.measure import Row, durations, in_turns, medians, timed

BODY = """\
---
name: {name}
description: Counts the words of report {name}. Use when asked how long a report is.
---

# Word counts

{prose}
```bash
python3 scripts/count.py <report> --top 10
```
"""
PROSE = "## Notes\n\nCount the words, then compare the result with the length that was asked for.\n\n" * 30
SCRIPT = """\
import argparse
import collections

parser = argparse.ArgumentParser()
parser.add_argument("report", type=open)
parser.add_argument("--top", type=int, default={number})
args = parser.parse_args()
print(collections.Counter(args.report.read().split()).most_common(args.top))
"""


def write_skills(folder, count):
    for number in range(count):
        root = folder / f"report-{number}"
        (root / "scripts").mkdir(parents=True)
        (root / "SKILL.md").write_text(BODY.format(name=root.name, prose=PROSE))
        (root / "scripts/count.py").write_text(SCRIPT.format(number=number))


def validate(bench):
    tool = bench.tool("solo")
    write_skills(skills := tool.root / "skills", 300)

    def run(program, path):
        done = subprocess.run([program, "validate", path], cwd=tool.root, env=tool.env, capture_output=True)
        if done.returncode:
            sys.exit(
                f"{program.name} refused the sample skills:\n{(done.stdout + done.stderr).decode()[-2000:]}"
            )

    programs = {"solo": peers.SOLO, "agnix": peers.AGNIX}
    for label, path, extra, base, most in (
        ("one skill", skills / "report-0", {"skills-ref": peers.SKILLS_REF}, "skills-ref", 1.5),
        ("300 skills", skills, {}, "agnix", 15),
    ):
        trials = {name: partial(timed, run, program, path) for name, program in (programs | extra).items()}
        times = medians(in_turns(trials, bench.rounds(7)))
        yield Row(
            f"Validate {label}",
            durations(times, base),
            f"≤ {most}× {base}",
            times["solo"] <= most * times[base],
        )
