"""Finds skills by path or by name."""

import os
from pathlib import Path

from solo.errors import SoloError
from solo.skill.files import skill_file, skill_file_in, walk

# Where each host looks for skills: below the project, and below the user's home.
FOLDERS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "claude-code": ((".claude/skills",), (".claude/skills",)),
    "codex": ((".agents/skills", ".codex/skills"), (".agents/skills", ".codex/skills")),
    "gemini": ((".gemini/skills", ".agents/skills"), (".gemini/skills", ".agents/skills")),
    "openclaw": (("skills", ".agents/skills"), (".openclaw/skills", ".agents/skills")),
    "trae": ((".trae/skills",), (".trae/skills",)),
}
_PROJECT = tuple(dict.fromkeys(["skills", *(folder for local, _ in FOLDERS.values() for folder in local)]))
_USER = tuple(dict.fromkeys(folder for _, user in FOLDERS.values() for folder in user))


def find_skill(name_or_path: str) -> Path:
    """The absolute folder of a skill. A link keeps its own name, which is the one that hosts see."""
    path = Path(os.path.abspath(os.path.expanduser(name_or_path)))
    if path.name.lower() == "skill.md" and os.path.lexists(path) and not os.path.isdir(path):
        return path.parent
    if skill_file_in(path):
        return path
    is_name = os.sep not in name_or_path and name_or_path not in ("", ".", "..")
    if is_name and (found := _named(name_or_path)):
        return found
    if os.path.isdir(path):
        raise SoloError(f"{path} has no SKILL.md. {_suggestion(path)}")
    if os.path.exists(path):
        raise SoloError(f"{path} is not a skill. Name a SKILL.md or the folder that holds one.")
    if is_name:
        folders = ", ".join(_PROJECT)
        raise SoloError(f"No skill or folder is named {name_or_path}. Looked here and in {folders}.")
    raise SoloError(f"{path} does not exist.")


def find_skills(path: Path) -> list[Path]:
    """Every skill at or below a path. One that is linked from several places is listed once."""
    path = Path(os.path.abspath(path))
    if not os.path.isdir(path):
        return [find_skill(str(path))]
    found: dict[str, Path] = {}
    for prefix, names in walk(path):
        if skill_file(names):
            found.setdefault(os.path.realpath(path / prefix), path / prefix)
    return sorted(found.values())


def _named(name: str) -> Path | None:
    project = [Path.cwd() / folder for folder in _PROJECT]
    user = [Path.home() / folder for folder in _USER]
    return next((folder / name for folder in project + user if skill_file_in(folder / name)), None)


def _suggestion(folder: Path) -> str:
    patterns = ("*", *(f"{host}/*" for host in _PROJECT))
    files = (file for each in patterns for file in folder.glob(f"{each}/SKILL.md"))
    near = sorted(os.path.relpath(file.parent) for file in files)
    if not near:
        return "Name a skill's folder, or start one with `solo init NAME`."
    return f"Name one of the skills below it: {', '.join(near[:8])}{', ...' * (len(near) > 8)}"
