"""Links a skill into the hosts' folders, so that they see each edit. Nothing is ever overwritten."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from solo.errors import SoloError
from solo.skill.find import FOLDERS

SHARED = ".agents/skills"


@dataclass(frozen=True)
class Link:
    path: Path
    hosts: list[str]
    action: str  # "linked", "already there", "removed" or "left alone"


def link(root: Path, hosts: Iterable[str], project: Path | None) -> list[Link]:
    """Links into the project's folders, or with no project into the user's. Makes every link or none."""
    target = root.resolve()
    places: dict[Path, list[str]] = {}
    for host in hosts:
        choices = _places(host, root.name, project)
        there = [path for path in choices if _leads_to(path, target)]
        # Three hosts read the shared folder; a second link would list the skill twice.
        shared = [path for path in choices if path.parent.match(SHARED)]
        places.setdefault((there or shared or choices)[0], []).append(host)
    for path in places:
        if os.path.lexists(path) and not _leads_to(path, target):
            raise SoloError(
                f"{path} exists and is not this skill. Nothing was linked; move it, or choose --host."
            )
    made = []
    try:
        for path in places:
            if not os.path.lexists(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.symlink_to(target, target_is_directory=True)
                made.append(path)
    except OSError:
        for path in made:
            path.unlink()
        raise
    return [
        Link(path, names, "linked" if path in made else "already there") for path, names in places.items()
    ]


def unlink(root: Path, hosts: Iterable[str], project: Path | None) -> list[Link]:
    """Removes only links that lead to this skill."""
    target = root.resolve()
    places: dict[Path, list[str]] = {}
    for host in hosts:
        for path in filter(os.path.lexists, _places(host, root.name, project)):
            places.setdefault(path, []).append(host)
    ours = {path for path in places if path.is_symlink() and _leads_to(path, target)}
    for path in ours:
        path.unlink(missing_ok=True)  # one host's folder may be a link to another's
    return [Link(path, names, "removed" if path in ours else "left alone") for path, names in places.items()]


def _places(host: str, name: str, project: Path | None) -> list[Path]:
    local, user = FOLDERS[host]
    return [(project or Path.home()) / folder / name for folder in (local if project else user)]


def _leads_to(path: Path, target: Path) -> bool:
    return os.path.realpath(path) == str(target)
