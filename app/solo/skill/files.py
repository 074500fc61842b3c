"""What a skill folder holds."""

import os
from collections.abc import Iterator
from pathlib import Path

# Never part of a skill, and often huge.
SKIPPED = frozenset(
    {".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache"}
)


def walk(root: Path) -> Iterator[tuple[str, list[str]]]:
    """Yields each folder (as a prefix such as "" or "scripts/") and its files, nearest first.

    Links are followed, except back into a folder that is being walked or above one.
    """
    queue = [("", os.path.realpath(root))]
    linked = {queue[0][1]}
    for prefix, real in queue:
        try:
            entries = sorted(os.scandir(real), key=lambda entry: entry.name)
        except OSError:
            continue
        if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        files = []
        for entry in entries:
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):
                files.append(entry.name)
            elif entry.name in SKIPPED:
                continue
            elif not entry.is_symlink():
                queue.append((f"{prefix}{entry.name}/", entry.path))
            elif (target := os.path.realpath(entry)) not in linked and not Path(real).is_relative_to(target):
                linked.add(target)
                queue.append((f"{prefix}{entry.name}/", target))
        yield prefix, files


def list_files(root: Path) -> frozenset[str]:
    return frozenset(prefix + name for prefix, names in walk(root) for name in names)


def skill_file(names: list[str]) -> str | None:
    """The name of the skill file among a folder's names, in whatever case."""
    return min((name for name in names if name.lower() == "skill.md"), default=None)


def skill_file_in(folder: Path) -> str | None:
    try:
        return skill_file(os.listdir(folder))
    except OSError:
        return None
