"""Writes a new skill, or a CI pipeline. It never replaces a file."""

import json
import re
import shlex
import string
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from solo.errors import SoloError

HERE = Path(__file__).parent
PIPELINES = {"github": ".github/workflows/skill.yml", "gitlab": ".gitlab-ci.yml"}
# solo is on no package index, so installing it by name could fetch a stranger's package.
INSTALL = 'pip install "${SOLO_SOURCE:?set this variable to a git URL or a wheel of solo}"'


class Template(string.Template):
    delimiter = "%"  # pipelines are full of dollars and braces


def new_skill(root: Path) -> None:
    name = root.name
    if not (re.fullmatch(r"[^\W_]+(-[^\W_]+)*", name) and name == name.lower() and len(name) <= 64):
        raise SoloError(
            f"{name!r} cannot name a skill. Use up to 64 lower-case letters, digits and single hyphens, "
            "as in pdf-forms."
        )
    if root.exists() and (root.is_file() or any(path.name != ".git" for path in root.iterdir())):
        raise SoloError(f"{root} exists and is not empty. Choose another name.")
    values = {"name": json.dumps(name, ensure_ascii=False), "title": name.replace("-", " ").capitalize()}
    for template in (HERE / "starter").rglob("*.in"):
        path = root / template.relative_to(HERE / "starter").with_suffix("")
        _write(path, template, values)
        if path.suffix == ".py":
            path.chmod(0o755)


def new_pipeline(folder: Path, system: str, skills: Sequence[Path], source: str) -> Path:
    path = folder / PIPELINES[system]
    if path.exists():
        raise SoloError(f"{path} exists. Move it away to get a new one.")
    names = [skill.relative_to(folder).as_posix() for skill in skills] or ["."]
    for text in (source, folder.name, *names):
        if "${{" in text or not text.isprintable():
            raise SoloError(f"{text!r} cannot be written into a pipeline as plain text.")
    commands = [
        f'solo publish --skill-path {shlex.quote(name)} --registry "$SOLO_REGISTRY" --skip-existing'
        for name in names
    ]
    expression = source.replace("'", "''")
    values = {
        "source": json.dumps(source),
        "github_source": json.dumps(f"${{{{ vars.SOLO_SOURCE || '{expression}' }}}}"),
        # A skill at the top of a repository must be checked out under its own name.
        "checkout": json.dumps(folder.name, ensure_ascii=False),
        "install": INSTALL,
        "publish": ("\n" + " " * (10 if system == "github" else 6)).join(commands),
    }
    _write(path, HERE / "pipelines" / f"{system}.yml", values)
    return path


def installed_source() -> str:
    """Where this copy of solo came from, or "" unless a CI machine could fetch it from there too."""
    try:
        origin = json.loads(metadata.distribution("solo-skills").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return ""
    url: str = origin.get("url", "")
    if not url.startswith(("https://", "ssh://")):
        return ""
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"{url}#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else url


def _write(path: Path, template: Path, values: dict[str, str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(Template(template.read_text("utf-8")).substitute(values))
