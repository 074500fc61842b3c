"""Checks many skills, in parallel, and then against each other."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from solo.lint.check import Report, check
from solo.lint.collection import Member, between
from solo.lint.suppress import ignores
from solo.lint.tokens import estimate_tokens
from solo.skill.load import load_skill
from solo.skill.model import Diagnostic, Skill

# Starting a process costs about as much as checking this many skills.
SKILLS_PER_PROCESS = 8
MOST_PROCESSES = 8


class Result(NamedTuple):
    root: Path
    member: Member
    version: str | None
    author: str | None
    tokens: int  # of the body
    report: Report

    def as_json(self) -> dict[str, Any]:
        return {
            "path": str(self.root),
            "name": self.member.name,
            "description": self.member.description,
            "hosts": {host: verdict.status for host, verdict in self.report.hosts.items()},
            "diagnostics": [vars(diagnostic) for diagnostic in self.report.diagnostics],
        }


def survey(roots: Sequence[Path], probe: Callable[[Skill], list[Diagnostic]] | None = None) -> list[Result]:
    processes = min(os.cpu_count() or 1, MOST_PROCESSES, len(roots) // SKILLS_PER_PROCESS)
    if probe or processes < 2:
        return [_examine(root, probe) for root in roots]
    import signal
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(processes, None, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        return list(pool.map(_examine, roots, chunksize=4))


def compared(results: Sequence[Result]) -> list[Result]:
    """The results, with the faults between the skills added."""
    found = list(results)
    for index, d in between([result.member for result in results]):
        result = found[index]
        report = replace(result.report, diagnostics=(d, *result.report.diagnostics))
        found[index] = result._replace(report=report.without(ignores(result.root, d.file)))
    return found


def shown_path(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _examine(root: Path, probe: Callable[[Skill], list[Diagnostic]] | None = None) -> Result:
    skill = load_skill(root)
    lines = skill.key_lines.get("name"), skill.key_lines.get("description")
    member = Member(shown_path(root), skill.file, skill.name, skill.description, *lines)
    metadata = skill.frontmatter.get("metadata")
    given = skill.frontmatter.get("author") or (isinstance(metadata, dict) and metadata.get("author"))
    author = given if isinstance(given, str) else None
    report = check(skill, probe(skill) if probe else None)
    return Result(root, member, skill.version, author, estimate_tokens(skill.body), report)
