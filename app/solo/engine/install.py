"""A private Python environment for a skill's requirements.txt and inline script metadata (PEP 723)."""

import fcntl
import functools
import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from solo.engine.failure import error_line
from solo.engine.probe import stamp
from solo.errors import SoloError
from solo.history.output import tail
from solo.home import skill_folder, state_folder
from solo.sandbox.client import Handle, Sandbox
from solo.sandbox.request import Policy, Request
from solo.sandbox.tools import tool_environment
from solo.secrets import is_secret, mask
from solo.skill.model import Skill

TIMEOUT = 900
KEPT = 3  # environments per skill, so that undoing an edit costs no second install
_COMPLETE = ".solo-complete-1"  # written last; the number is the layout's version
# What these folders hold describes some other project, or the skill's own tests.
_OTHER_PROJECTS = {"tests", "test", "evals", "examples", "assets", "templates", "fixtures", "node_modules"}
_METADATA = re.compile(r"^# /// script *\n((?:#(?! /// )(?: .*)?\n)+?)# /// *$", re.MULTILINE)
_INCLUDE = re.compile(r"(?:-[rc]|--requirement|--constraint)[\s=]*(\S+)")
_PIP_FILES = ("/etc/pip.conf", "~/.config/pip/pip.conf", "~/.pip/pip.conf")
_UV_FILES = ("/etc/uv/uv.toml", "~/.config/uv/uv.toml")


def dependencies(skill: Skill) -> tuple[str, ...]:
    """As the author wrote them. Metadata that cannot be read shows as a line that says so."""
    lines = [line for name in _requirement_files(skill) for line in _lines(skill.root / name, set())]
    for name in _scripts(skill):
        try:
            lines += _inline(skill, name)
        except SoloError as error:
            lines.append(str(error))
    return tuple(dict.fromkeys(lines))


def environment(skill: Skill) -> Path | None:
    venv = _place(skill)
    # Its python is a link, which dangles once the user removes that version.
    return venv if venv and (venv / _COMPLETE).exists() and (venv / "bin/python").exists() else None


def install(
    skill: Skill, sandbox: Sandbox, env: Mapping[str, str], log: Path, started: Callable[[Handle], None]
) -> Path:
    """Builds on the python3 that `env` finds. An environment that is already built is returned at once."""
    venv = _place(skill)
    if venv is None:
        raise SoloError(f"{skill.name} has no requirements.txt and no inline script metadata.")
    venv.parent.mkdir(parents=True, exist_ok=True)
    with (venv.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if environment(skill) != venv:
            shutil.rmtree(venv, ignore_errors=True)
            venv.mkdir()
            try:
                _build(skill, venv, sandbox, env, log, started)
            except BaseException:
                shutil.rmtree(venv, ignore_errors=True)
                raise
            (venv / _COMPLETE).touch()
            others = sorted((path for path in venv.parent.iterdir() if path.is_dir()), key=os.path.getmtime)
            for old in others[:-KEPT]:
                shutil.rmtree(old, ignore_errors=True)
    return venv


def _build(
    skill: Skill,
    venv: Path,
    sandbox: Sandbox,
    env: Mapping[str, str],
    log: Path,
    started: Callable[[Handle], None],
) -> None:
    wanted = [word for name in _requirement_files(skill) for word in ("-r", f"./{name}")]
    wanted += ["--", *dict.fromkeys(line for name in _scripts(skill) for line in _inline(skill, name))]
    if _prefers_uv(env):
        script = 'python3 -m venv --without-pip "$0" && uv pip install --python "$0/bin/python" "$@"'
    else:
        script = 'python3 -m venv "$0" && "$0/bin/python" -m pip install --no-input "$@"'
    # `uv run` ignores the virtualenv for a script with metadata. This lets it find its packages offline.
    for name in {name for step in skill.steps if "uv run" in step.command for name in step.scripts}:
        if name.endswith(".py") and _inline(skill, name):
            script += f" && (uv sync --script {shlex.quote(f'./{name}')} || true)"
    cache = state_folder() / "cache"
    cache.mkdir(exist_ok=True)
    secrets = tuple(value for name, value in env.items() if is_secret(name, value))
    # Building a local package writes beside its source, and an editable one goes on using it.
    copy, tmp = venv / "skill", venv / "tmp"
    _copy(skill, copy)
    tmp.mkdir()
    env = tool_environment(cache, tmp, network=True) | dict(env)
    argv, policy = ["/bin/sh", "-c", script, str(venv), *wanted], Policy((venv, cache), network=True)
    handle = sandbox.start(Request(argv, copy, env, TIMEOUT, log, policy, secrets=secrets))
    try:
        started(handle)
        handle.wait()
    finally:
        handle.stop()
        outcome = handle.wait()
    for folder in (tmp,) if _builds_own_source(dependencies(skill)) else (tmp, copy):
        shutil.rmtree(folder, ignore_errors=True)
    assert outcome
    if outcome.exit_code != 0:
        endings = {"stopped": "it was stopped", "timed_out": f"it took over {TIMEOUT} s"}
        cause = outcome.error or endings.get(outcome.ending) or error_line(tail(log))
        message = f"Installing {skill.name}'s packages failed: {cause}\nThe output is in {log}"
        raise SoloError(mask(message, secrets))


def _copy(skill: Skill, copy: Path) -> None:
    for name in skill.files:
        if (skill.root / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(skill.root / name, copy / name)


def _prefers_uv(env: Mapping[str, str]) -> bool:
    """uv is faster, but ignores pip's settings: it would look for private packages in the public index."""

    def is_set_up(prefix: str, files: tuple[str, ...]) -> bool:
        texts = [name for name in env if name.startswith(prefix)]
        texts += [_text(Path(name.replace("~", env.get("HOME", "/")))) for name in files]
        return bool(re.search(r"(?i)index|find.links", " ".join(texts)))

    has_uv = shutil.which("uv", path=env.get("PATH")) is not None
    return has_uv and (is_set_up("UV_", _UV_FILES) or not is_set_up("PIP_", _PIP_FILES))


def _place(skill: Skill) -> Path | None:
    if not (lines := dependencies(skill)):
        return None
    kinds = (".whl", ".py", ".toml") if _builds_own_source(lines) else (".whl",)
    local = sorted((name, stamp(skill.root / name)) for name in skill.files if name.endswith(kinds))
    digest = hashlib.sha256(repr((sorted(lines), local)).encode()).hexdigest()[:12]
    return skill_folder(skill.root) / "python" / digest


def _builds_own_source(lines: tuple[str, ...]) -> bool:
    return any(re.match(r"(?:(?:-e|--editable)[ =]*)?\.", line) and ".whl" not in line for line in lines)


def _own(skill: Skill, suffix: str) -> list[str]:
    names = (name for name in skill.files if name.endswith(suffix))
    return sorted(name for name in names if _OTHER_PROJECTS.isdisjoint(name.split("/")))


def _scripts(skill: Skill) -> list[str]:
    return _own(skill, ".py")


def _requirement_files(skill: Skill) -> list[str]:
    return [name for name in _own(skill, "requirements.txt") if os.path.basename(name) == "requirements.txt"]


def _lines(path: Path, seen: set[str]) -> list[str]:
    seen.add(os.path.realpath(path))
    lines = []
    for raw in _text(path).replace("\\\n", " ").split("\n"):
        line = " ".join(re.split(r"(?:^|\s)#", raw)[0].split())
        if not (include := _INCLUDE.fullmatch(line)) or not os.path.isfile(path.parent / include[1]):
            lines += [line] if line else []
        elif os.path.realpath(path.parent / include[1]) not in seen:
            lines += _lines(path.parent / include[1], seen)
    return lines


def _inline(skill: Skill, name: str) -> tuple[str, ...]:
    return _read_inline(skill.root, name, stamp(skill.root / name))


@functools.lru_cache(maxsize=4096)
def _read_inline(root: Path, name: str, version: object) -> tuple[str, ...]:
    text = _text(root / name)
    if not (block := _METADATA.search(text)):
        return ()
    import tomllib

    line = text.count("\n", 0, block.start()) + 1
    try:
        # The blank lines make the parser's line numbers the file's own.
        listed = tomllib.loads("\n" * line + re.sub(r"(?m)^# ?", "", block[1])).get("dependencies", [])
    except tomllib.TOMLDecodeError as error:
        raise SoloError(f"{name}:{line}: the script metadata is not valid TOML: {error}") from error
    if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
        raise SoloError(f"{name}:{line}: `dependencies` in the script metadata must be a list of strings")
    return tuple(listed)


def _text(path: Path) -> str:
    """The installer reads these files itself, and reports one that it cannot."""
    readable = os.path.isfile(path) and os.access(path, os.R_OK)
    return path.read_text(encoding="utf-8-sig", errors="replace") if readable else ""
