"""The files that a command reads or writes although no argument is their name."""

import re
from collections.abc import Sequence

from solo.skill.filenames import is_file

# Build tools read their project's file without being told to.
_MANIFESTS = {
    "package.json": r"(?:npm|pnpm|yarn) (?:run \S|test |build |lint )|bun run [\w:-]+ ",
    "Cargo.toml": r"cargo (?:build|check|clippy|test|run|bench|fmt|doc|tree) ",
    "go.mod": r"go (?:build|test|vet) (?:\S+ )*\./\.\.\. ",
    "pom.xml": r"mvn (?:-\S+ )*(?!archetype)(?:[\w-]+:\S+|clean|compile|test|package|verify) ",
}
_NAMES_ANOTHER = r" -(?:[Cf]|-(?:prefix|cwd|dir|manifest|help|version))"
_LITERAL = r"""\(['"]((?:\./)?\w[\w./-]{0,200}\.\w+)['"]"""
_OPENED = (
    rf"\b(?:open|parse|convert|load\w{{0,20}}|read\w{{0,20}}|\w{{0,20}}Reader)"
    rf"{_LITERAL}(?:\)|, ?['\"](?:r|utf))"
    rf"|\bPath{_LITERAL}\)\.read_|\b(?!Path|\w*Writer)[A-Z]\w{{0,20}}{_LITERAL}\)"
)


def manifest(argv: Sequence[str]) -> str | None:
    line = " ".join([*argv[:40], ""])
    found = next((name for name, pattern in _MANIFESTS.items() if re.match(pattern, line)), None)
    return None if found and re.search(_NAMES_ANOTHER, line) else found


def default_output(argv: Sequence[str]) -> str | None:
    return ".venv" if list(argv[:2]) == ["uv", "venv"] else None


def opened(program: str) -> list[str]:
    """The files that a few lines of Python or JavaScript open by name."""
    paths = ("".join(groups) for groups in re.findall(_OPENED, program)[:20])
    return [path for path in paths if is_file(path, any_extension=True)]
