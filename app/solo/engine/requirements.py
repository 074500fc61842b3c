"""Checks a skill's `requires` and `constraints` against this machine."""

import operator
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from solo.engine.probe import Probe, find_program, version_variable
from solo.sandbox.request import Outcome, Request
from solo.skill.model import Requirement

_COMPARE = {">=": operator.ge, ">": operator.gt, "==": operator.eq, "<=": operator.le, "<": operator.lt}
_SYSTEMS = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}


@dataclass(frozen=True)
class Finding:
    requirement: Requirement
    met: bool
    found: str | None  # a tool's version
    variable: str | None  # the name under which steps get that version
    message: str


class Prober:
    def __init__(self, run: Callable[[Request], Outcome], folder: Path) -> None:
        self._probe = Probe(run, folder)

    def check(
        self, requirements: Sequence[Requirement], env: Mapping[str, str], project: Path | None = None
    ) -> tuple[Finding, ...]:
        """A version manager picks a tool by the files in `project`, as it will for the steps."""
        return tuple(
            self._tool(each, env, project)
            if each.kind == "tool"
            else _plain(each, *_CHECKS[each.kind](each, env))
            for each in requirements
        )

    def _tool(self, wanted: Requirement, env: Mapping[str, str], project: Path | None) -> Finding:
        findings = [
            self._judge(wanted, program, env, project)
            for name in wanted.names
            if (program := find_program(name, env))
        ]
        missing = _plain(wanted, False, f"{' or '.join(wanted.names)} is not on PATH; install it")
        return max(findings, key=lambda finding: finding.met, default=missing)

    def _judge(
        self, wanted: Requirement, program: Path, env: Mapping[str, str], project: Path | None
    ) -> Finding:
        name, variable = program.name, version_variable(program.name)
        version, fault = self._probe.version(program, env, project, needed=wanted.value is not None)
        if fault:
            met, message = False, fault
        elif not satisfies(name, version, wanted):
            met, message = False, f"{program} is version {version}; put one that fits first on PATH"
        elif variable and variable in env and not satisfies(name, env[variable], wanted):
            met, message = False, f"{variable} is set to {env[variable]!r}, which does not fit"
        else:
            met, message = True, f"{program} is version {version}" if version else f"found {program}"
        return Finding(wanted, met, version, variable if version else None, f"{wanted.text}: {message}")


def satisfies(program: str, version: str | None, wanted: Requirement) -> bool:
    if wanted.operator is None or wanted.value is None:
        return True
    have, need = _numbers(program, version or ""), _numbers(program, wanted.value)
    if not have:
        return False
    size = len(need) if wanted.operator in ("==", "<=") else max(len(have), len(need))  # 18.2 is an 18
    return bool(_COMPARE[wanted.operator]((have + [0] * size)[:size], (need + [0] * size)[:size]))


def _numbers(program: str, version: str) -> list[int]:
    match = re.match(r"v?(\d{1,20}(?:\.\d{1,20})*)", version.strip())
    numbers = [int(part) for part in match[1].split(".")] if match else []
    # Java 8 calls itself 1.8.
    return numbers[1:] if program in ("java", "javac") and numbers[:1] == [1] and numbers[1:] else numbers


def _plain(wanted: Requirement, met: bool, message: str) -> Finding:
    return Finding(wanted, met, None, None, f"{wanted.text}: {message}")


def _variable(wanted: Requirement, env: Mapping[str, str]) -> tuple[bool, str]:
    if any(env.get(name) for name in wanted.names):
        return True, "set"
    if name := next(filter(os.environ.get, wanted.names), None):
        return False, f"set in your shell, but not passed to steps; pass it with --env {name}"
    return False, f"not set; pass it with --env {wanted.names[0]}=VALUE or --env-file"


def _ssh_key(wanted: Requirement, env: Mapping[str, str]) -> tuple[bool, str]:
    folder = Path(env.get("HOME") or Path.home(), ".ssh")
    keys = [
        *folder.glob("id_*"),
        *folder.glob("*.pem"),
        *(key.with_suffix("") for key in folder.glob("*.pub")),
    ]
    if any(key.suffix != ".pub" and key.is_file() for key in keys):
        return True, f"found in {folder}"
    if env.get("SSH_AUTH_SOCK"):
        return True, "an SSH agent is passed"
    return False, f"no key in {folder}; make one with ssh-keygen, or pass an agent with --env SSH_AUTH_SOCK"


def _network(wanted: Requirement, env: Mapping[str, str]) -> tuple[bool, str]:
    return True, "declares that the steps use the network"


def _system(wanted: Requirement, env: Mapping[str, str]) -> tuple[bool, str]:
    return sys.platform in wanted.names, f"this machine runs {_SYSTEMS.get(sys.platform, sys.platform)}"


def _memory(wanted: Requirement, env: Mapping[str, str]) -> tuple[bool, str]:
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return total >= int(wanted.value or 0), f"this machine has {total / 2**30:.1f} GB of memory"


_CHECKS = {"env": _variable, "ssh-key": _ssh_key, "network": _network, "os": _system, "ram": _memory}
