"""Which of a skill's files belong in its archive."""

import os
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from solo.errors import SoloError

# No `!pattern` in an ignore file brings these back.
NEVER = GitIgnoreSpec.from_lines(
    """
    .env .env.* *.env .envrc !.env.example !.env.sample !.env.template
    .git .hg .svn /.github/ /.gitlab-ci.yml /evals/ *.skill *.skill.sha256
    node_modules .venv __pycache__ *.pyc .pytest_cache .mypy_cache .ruff_cache .cache
    .DS_Store Thumbs.db .idea .vscode *.swp *~
    """.split()  # noqa: SIM905
)
IGNORE_FILES = (".gitignore", ".skillignore")

Rules = tuple[tuple[Path, GitIgnoreSpec], ...]  # each with the folder it governs, outermost first


def contents(root: Path) -> tuple[dict[str, Path], list[str]]:
    """The files to pack by their name in the skill, and the names left out."""
    root = root.resolve()
    found = dict(_walk(root, root, _inherited(root)))
    real = {path for path, keep in found.items() if keep and path.is_file() and not path.is_symlink()}
    files = {path: path for path in real}
    for link in (path for path, keep in found.items() if keep and path.is_symlink()):
        files |= _behind(link, real)
    return (
        dict(sorted((path.relative_to(root).as_posix(), source) for path, source in files.items())),
        [path.relative_to(root).as_posix() for path, keep in found.items() if not keep],
    )


def _walk(root: Path, folder: Path, rules: Rules) -> Iterator[tuple[Path, bool]]:
    rules += _rules(folder)
    for path in sorted(folder.iterdir()):
        if _ignored(path, (*rules, (root, NEVER))) or (path / "pyvenv.cfg").exists():
            yield path, False
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(root, path, rules)
        else:
            yield path, path.is_file() or path.is_symlink()


def _behind(link: Path, real: set[Path]) -> dict[Path, Path]:
    """Hosts unpack no links, so a link becomes a copy, but only of what is being packed anyway."""
    target = Path(os.path.realpath(link))
    if target in real:
        return {link: target}
    below = [path for path in real if path.is_relative_to(target)]
    if not below or link.is_relative_to(target):
        raise SoloError(
            f"{link} links to {link.readlink()}, which is missing, outside the skill or left out of the "
            "archive. Copy it in, or name the link in .skillignore."
        )
    return {link / path.relative_to(target): path for path in below}


def _inherited(root: Path) -> Rules:
    """The rules of the repository around the skill, unless they ignore the skill as a whole."""
    rules: Rules = ()
    for folder in (root, *root.parents):
        if folder != root:
            rules = (*(rule for rule in _rules(folder) if not _ignored(root, (rule,))), *rules)
        if (folder / ".git").exists():
            return rules
    return ()


def _rules(folder: Path) -> Rules:
    rules = []
    for file in (folder / name for name in IGNORE_FILES):
        if file.is_file():
            try:
                rules.append((folder, GitIgnoreSpec.from_lines(file.read_text("utf-8-sig").splitlines())))
            except ValueError as error:
                raise SoloError(f"{file}: {error}") from None
    return tuple(rules)


def _ignored(path: Path, rules: Rules) -> bool:
    slash = "/" if path.is_dir() else ""
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + slash).include
        if verdict or (verdict is False and spec is not NEVER):
            return verdict
    return False
