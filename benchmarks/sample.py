"""The skills that are measured."""

import yaml

HEAD = {
    "description": "Builds and packs the handbook. Use when asked to release the handbook.",
    "author": "Benchmarks",
    "version": "1.0.0",
    "trigger": ["release the handbook", "pack the handbook", "ship the handbook"],
    "scope": ["pages/**", "settings.json"],
    "requires": ["python >= 3.9"],
}

# It moves its input before it fails, so a second try on the files as they are fails for another reason.
SCRIPT = """\
import json
import zlib
from pathlib import Path

page = Path("book/index.html")
stamped = page.rename(f"book/index-{zlib.crc32(page.read_bytes()):08x}.html")
host = json.loads(Path("settings.json").read_text())["%s"]
Path("book/links.txt").write_text(f"{host}/{stamped.name}")
"""
BROKEN, FIXED = SCRIPT % "hostname", SCRIPT % "host"
MAKE_FILES = """\
import os
import sys

for number in range(int(sys.argv[1])):
    os.makedirs(f"theme/{number // 100}", exist_ok=True)
    with open(f"theme/{number // 100}/{number}.css", "w") as file:
        file.write(f"/* {number} */")
"""
CHECKS = {
    "pre_check": ["ls pages/0.txt"],
    "post_check": ["test -s book/links.txt", "test ! -e book/index.html"],
}


def handbook(bell, install="sleep 2", build="sleep 3"):
    """Five steps: a slow install, a slow build, the script, a check and a pack."""
    return [
        f"{install} && mkdir -p theme",
        f"{build} && rm -rf book && mkdir book && cp pages/0.txt book/index.html",
        f"python3 scripts/stamp.py || {{ echo failed > {bell}; exit 1; }}",
        "grep index- book/links.txt",
        f"tar -cf book.tar book && echo green > {bell}",
    ]


def write_skill(root, commands, checks=None):
    """A contract skill whose project is 50 files."""
    files = {f"pages/{number}.txt": "0\n" for number in range(49)} | {
        "settings.json": '{"host": "intranet"}',
        "scripts/stamp.py": BROKEN,
        "scripts/theme.py": MAKE_FILES,
        "SKILL.md": skill_text(root.name, commands, checks),
    }
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def skill_text(name, commands, checks):
    steps = [{"command": command, "working_dir": ".", "timeout": 120} for command in commands]
    text = f"---\n{_dump({'name': name} | HEAD)}---\n\n# Handbook\n\n## Execution\n{_dump({'steps': steps})}"
    if checks:
        rows = {
            kind: [{"command": line, "expected_exit_code": 0} for line in checks[kind]] for kind in checks
        }
        text += f"\n## Validation\n{_dump(rows)}"
    return text


def _dump(data):
    return yaml.safe_dump(data, sort_keys=False, width=1000)
