"""Measures derived steps on a folder of real skills. Runs none of their commands.

    python scripts/survey_steps.py FOLDER [--show] [--sample N --seed S]

The checks use plain patterns over the text, on purpose: they share no code with what they measure.
"""

import argparse
import os
import random
import re
import shutil
import time
from collections import Counter
from functools import cache
from pathlib import Path

from solo.skill.find import find_skills
from solo.skill.load import load_skill
from solo.skill.resolve import Context, resolve

SCRIPT = r"""["']?([^\s"'`()=]*?[\w-]+\.(?:py|sh|js|mjs|cjs|ts|rb))["']?(?![\w.])"""
# A script after an interpreter, or one that starts a line or a code span and is followed by an argument.
CALL = re.compile(
    rf"(?<![\w.-])(?:python3?|node|bash|sh|ruby|bun|tsx|uv run) +{SCRIPT}"
    rf"""|(?:^\s*(?:\$ )?|(?:^|(?<=\s))`){SCRIPT}(?= [-"'<\w.])(?! -+ )"""
)
PLACEHOLDER = re.compile(
    r"(?<!<)<[^\W\d][\w |./-]*\w>|\{\{?\w[\w-]*\}|YOUR_|path/to/| \.\.\.(?: |$)|\$ARGUMENTS"
)
UNSAFE = re.compile(r"(?:^|[;&|] *)(?:sudo|[\w.]+ (?:\w+ )?(?:install|push|deploy|publish))(?:\s|$)", re.M)


def calls(skill):
    """Yields the line of each call, with the shipped files that it may mean."""
    for line, text in enumerate(skill.body.split("\n"), skill.body_line):
        for match in () if text.lstrip().startswith("#") else CALL.finditer(text):
            word = match[1] or match[2]
            named = {file for file in skill.files if os.path.basename(file) == os.path.basename(word)}
            if named:
                yield line, text.strip(), {file for file in named if word.endswith(file)} or named


def is_found(skill, line, text, files):
    """Prose that repeats a command is served by the step of that command."""
    return any(
        files & set(step.scripts) and (step.line <= line <= step.end_line or f"`{step.command}`" in text)
        for step in skill.steps
        if step.line and step.end_line
    )


def resolved(skill):
    context = Context({}, (), lambda path: os.path.lexists(skill.root / path), has_tool)
    return [(skill, step, resolve(skill, step, context)) for step in skill.steps]


@cache
def has_tool(name):
    return shutil.which(name) is not None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="list each miss and each suspect")
    parser.add_argument("--sample", type=int, default=0, help="print this many steps beside their source")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    roots = [root for root in find_skills(options.folder) if (root / "SKILL.md").is_file()]
    started = time.process_time()
    skills = [load_skill(root) for root in roots]
    print(f"{len(skills)} skills loaded in {time.process_time() - started:.2f} s of CPU")
    rows = [row for skill in skills for row in resolved(skill)]
    print(f"{len(rows)} steps:", dict(Counter(result.readiness for _, _, result in rows)))

    found = [(skill, *call) for skill in skills for call in calls(skill)]
    missed = [
        (skill, line, text) for skill, line, text, files in found if not is_found(skill, line, text, files)
    ]
    print(
        f"{len(found) - len(missed)} of {len(found)} calls of bundled scripts are a step with the right file"
    )
    ready = [
        (skill, step.line, result.command) for skill, step, result in rows if result.readiness == "ready"
    ]
    holding = [row for row in ready if PLACEHOLDER.search(row[2].replace("${", "").replace("%{", ""))]
    unsafe = [row for row in ready if UNSAFE.search(row[2])]
    print(f"ready steps to read: {len(holding)} may hold a placeholder, {len(unsafe)} may be unsafe")
    for label, suspects in (("missed", missed), ("placeholder?", holding), ("unsafe?", unsafe)):
        for skill, line, text in suspects if options.show else ():
            print(f"{label} {skill.root.name}:{line}: {text[:240]!r}")

    shown = [row for row in rows if row[1].line and row[1].kind == "derived"]
    for number, (skill, step, result) in enumerate(
        random.Random(options.seed).sample(shown, options.sample), 1
    ):
        print(f"\n{number}. {skill.root / skill.file}:{step.line}\ntitle: {step.title}")
        print(f"{result.readiness}: {result.reason}\ninputs: {[each.name for each in result.inputs]}")
        if step.end_line == step.line:
            print(f"runs: {result.command}")
        lines = skill.text.split("\n")
        last = step.end_line or step.line
        for line in range(max(step.line - 3, 1), min(last + 1, len(lines)) + 1):
            print(">" if step.line <= line <= last else " ", lines[line - 1][:160])


if __name__ == "__main__":
    main()
