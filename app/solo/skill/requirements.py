"""Reads the entries of `requires` and `constraints`. Checking them is the engine's job."""

import re

from solo.skill.model import Requirement

_PROGRAMS = {
    "nodejs": "node",
    "node.js": "node",
    "maven": "mvn",
    "python": "python3",
    "golang": "go",
    "rust": "rustc",
    "jdk": "javac",
    "openjdk": "java",
    "jre": "java",
    "ripgrep": "rg",
    "awscli": "aws",
    "aws-cli": "aws",
    "github-cli": "gh",
    "postgresql": "psql",
    "sqlite": "sqlite3",
    "typescript": "tsc",
}
_SYSTEMS = {"linux": "linux", "windows": "win32"} | dict.fromkeys(("macos", "mac", "osx", "darwin"), "darwin")
_NAME = r"([A-Za-z][\w.+-]*?)"
_VERSION = r"v?(\d+(?:\.\d+)*)"


class BadEntry(Exception):
    """`meant` is the entry as its author most likely meant it, where that is plain."""

    def __init__(self, hint: str, meant: str | None = None) -> None:
        super().__init__(hint)
        self.meant = meant


def read_requirement(text: str, line: int | None) -> Requirement:
    if text == "ssh-key":
        return Requirement(text, "ssh-key", line=line)
    if re.match(r"dns-resolver\s*:", text):
        return Requirement(text, "network", line=line)
    if re.fullmatch(r"[A-Z_][A-Z0-9_]+", text):
        return Requirement(text, "env", (text,), line=line)
    if match := re.fullmatch(rf"{_NAME}\s*(>=|<=|==|>|<)\s*{_VERSION}", text):
        return Requirement(text, "tool", _program(match[1]), match[2], match[3], line)
    if match := re.fullmatch(rf"{_NAME}-{_VERSION}\+", text):
        return Requirement(text, "tool", _program(match[1]), ">=", match[2], line)
    if re.fullmatch(_NAME, text):
        return Requirement(text, "tool", _program(text), line=line)
    if match := re.fullmatch(rf"{_NAME}[\s:=^~@>]+{_VERSION}(?:\+|\.x)?", text):
        meant = f"{match[1]} >= {match[2]}"
        raise BadEntry(f"a version needs an operator: write `{meant}`", meant)
    raise BadEntry(
        "write `tool`, `tool >= 1.2`, `tool-1.2+`, `ENV_NAME`, `ssh-key` or `dns-resolver: internal`"
    )


def read_constraint(text: str, line: int | None) -> Requirement | None:
    """None for a constraint that solo cannot check."""
    key, _, value = (part.strip() for part in text.lower().partition(":"))
    if key == "target-os":
        systems = re.findall(r"\w+", value.replace(" or ", " "))
        if not systems or not _SYSTEMS.keys() >= set(systems):
            raise BadEntry("write `target-os: linux`, `macos` or `windows`")
        return Requirement(text, "os", tuple(_SYSTEMS[system] for system in systems), line=line)
    if key == "min-ram":
        match = re.fullmatch(r"(\d{1,15}(?:\.\d+)?)\s*([kmgt])(?:i?b)?", value)
        if not match:
            raise BadEntry("write a size with its unit, such as `min-ram: 2GB`")
        size = int(float(match[1]) * 1024 ** ("kmgt".index(match[2]) + 1))
        return Requirement(text, "ram", operator=">=", value=str(size), line=line)
    return None


def _program(name: str) -> tuple[str]:
    return (_PROGRAMS.get(name.lower(), name),)
