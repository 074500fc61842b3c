"""Asks a program for its version.

A skill that nobody has reviewed names the program, so it must be on the user's PATH, the arguments are
solo's own, and it runs offline in an empty folder, without secrets.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ClassVar

from solo.history.output import head
from solo.sandbox.request import Outcome, Policy, Request
from solo.sandbox.tools import tool_environment
from solo.secrets import is_secret

TIMEOUT = 10

# These are asked even when the skill states no version. Any other program is asked only when it does.
_ARGUMENTS = {
    name: arguments.split()
    for arguments, names in {
        "--version": "node npm npx yarn pnpm bun deno tsc python python3 pip pip3 uv ruby perl php rustc"
        " cargo mvn gradle git gh curl wget jq make cmake gcc docker terraform aws psql sqlite3 pandoc rg",
        "-version": "java javac ffmpeg ffprobe magick convert",
        "version": "go openssl helm hugo zig",
        "version --client": "kubectl",
        "-V": "ssh tmux dot",
        "-v": "lua nginx unzip pdftotext pdftoppm",
    }.items()
    for name in names.split()
}
# Some builds of these act whatever their arguments are.
_NEVER_RUN = {"reboot", "halt", "poweroff", "shutdown", "init", "telinit", "killall5", "pkill", "killall"}
_LABELS = {"python3": "PYTHON", "pip3": "PIP", "mvn": "MAVEN", "rustc": "RUST"}
# Shells and version managers obey the variable that would carry their version.
_OBEYED = r"(BA|Z|K|FI)?SH|\w+ENV"
# What makes a shim pick another program while its own file stays the same.
_PINS = (".python-version", ".node-version", ".nvmrc", ".ruby-version", ".java-version", ".tool-versions")
_DEFAULTS = (".tool-versions", ".config/mise/config.toml", ".rustup/settings.toml", ".volta/tools/user")

Answer = tuple[str | None, str | None]  # the version, and why the program does not meet the requirement


def find_program(name: str, env: Mapping[str, str]) -> Path | None:
    """Never a path, and never through a relative PATH entry: either could be the skill's own file."""
    folders = filter(os.path.isabs, env.get("PATH", os.defpath).split(os.pathsep))
    found = "/" not in name and shutil.which(name, path=os.pathsep.join(folders))
    return Path(found) if found else None


def version_variable(program: str) -> str | None:
    label = _LABELS.get(program) or re.sub(r"\W", "_", program, flags=re.ASCII).upper()
    return None if re.fullmatch(_OBEYED, label) else f"{label}_VERSION"


class Probe:
    _answers: ClassVar[dict[Path, tuple[object, tuple[int | None, str]]]] = {}

    def __init__(self, run: Callable[[Request], Outcome], folder: Path) -> None:
        self._run, self._folder = run, folder

    def version(self, program: Path, env: Mapping[str, str], project: Path | None, needed: bool) -> Answer:
        is_shim = program.parent.name == "shims"  # which exists even if the active version lacks the tool
        if program.name in _NEVER_RUN or not (needed or is_shim or program.name in _ARGUMENTS):
            return None, f"solo does not run {program} to learn its version" if needed else None
        env = {name: value for name, value in env.items() if not is_secret(name, value)}
        pins = _pins(project)
        home = Path(env.get("HOME", "/"))
        defaults = [home / name for name in _DEFAULTS]
        deciders = [program, program.parent, program.parent.parent / "version", *defaults]
        key = ([stamp(path) for path in deciders], pins, env)
        known = self._answers.get(program)
        code, text = known[1] if known and known[0] == key else self._ask(program, env, pins)
        if code is not None or not needed:  # a busy machine must not fail the skill for good
            self._answers[program] = key, (code, text)
        major_only = r'(?i)(?:(?<=version )|(?<=version ")|(?<=\bv))\d+'
        found = re.search(r"(?<![\d.])\d+(?:\.\d+)+", text) or re.search(major_only, text)
        if found and code == 0:
            return found[0], None
        said = text.strip().partition("\n")[0][:200] if code is not None else f"no answer in {TIMEOUT} s"
        fault = f"`{' '.join(_command(program))}` gave no version ({said or f'exit code {code}'})"
        return None, fault if needed or code in (126, 127) else None

    def _ask(self, program: Path, env: dict[str, str], pins: dict[str, bytes]) -> tuple[int | None, str]:
        with tempfile.TemporaryDirectory(
            prefix="probe-", dir=self._folder, ignore_cleanup_errors=True
        ) as name:
            scratch, log = Path(name, "scratch"), Path(name, "probe.log")
            scratch.mkdir()
            for pin, content in pins.items():
                (scratch / pin).write_bytes(content)
            env = env | tool_environment(scratch, scratch, network=False)
            policy = Policy((scratch,), network=False)
            request = Request(_command(program), scratch, env, TIMEOUT, log, policy, output_limit=1 << 20)
            outcome = self._run(request)
            # A notice printed before the answer may hold numbers of its own.
            text = re.sub(r"(?im)^(?:picked up |.{0,20}\bwarn(?:ing)?\b).*\n", "", head(log))
            return outcome.exit_code, outcome.error or text


def _command(program: Path) -> list[str]:
    return [str(program), *_ARGUMENTS.get(program.name, ["--version"])]


def _pins(project: Path | None) -> dict[str, bytes]:
    """A pin that holds a path is left out: it could point a shim at the skill's own code."""
    paths = [project / name for name in _PINS] if project else []
    readable = [path for path in paths if os.path.isfile(path) and os.access(path, os.R_OK)]
    pins = {path.name: path.read_bytes() for path in readable}
    return {name: content for name, content in pins.items() if b"/" not in content}


def stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_ctime_ns
