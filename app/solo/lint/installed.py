"""The skills in the hosts' folders, and which copy of a name each host uses."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from solo.lint.hosts import HOSTS
from solo.lint.survey import Result, survey
from solo.skill.files import skill_file, walk
from solo.skill.find import FOLDERS


@dataclass(frozen=True)
class Copy:
    result: Result
    used_by: list[str]
    hidden_by: dict[str, str]  # for each host that prefers another copy, that copy's path


def installed(project: Path, home: Path) -> list[Copy]:
    folders = {host: _by_precedence(host, project, home) for host in FOLDERS}
    held = {folder: list(_skills_in(folder)) for each in folders.values() for folder in each}
    roots = list(dict.fromkeys(root for found in held.values() for root in found))
    copies = {result.root: Copy(result, [], {}) for result in survey(roots)}
    for host, rules in HOSTS.items():
        winners: dict[str, Copy] = {}
        for copy in (copies[root] for folder in folders[host] for root in held[folder]):
            if copy.result.report.hosts[host].status == "skipped":
                continue
            # Claude Code knows a skill by its folder.
            name = copy.result.root.name if host == "claude-code" else copy.result.member.name
            winner = winners.setdefault(name, copy)
            if winner is copy or rules.wins == "both":
                copy.used_by.append(host)
            else:
                copy.hidden_by[host] = winner.result.member.path
    return sorted(copies.values(), key=lambda copy: copy.result.member.name)


def _by_precedence(host: str, project: Path, home: Path) -> list[Path]:
    local, user = FOLDERS[host]
    # Gemini CLI and OpenClaw prefer .agents/skills to their own hidden folders.
    levels = [
        [base / folder for folder in sorted(folders, key=lambda f: (f != "skills", f != ".agents/skills"))]
        for base, folders in ((project, local), (home, user))
    ]
    first, second = levels[::-1] if host in HOSTS and HOSTS[host].wins == "user" else levels
    return list(dict.fromkeys(first + second))


def _skills_in(folder: Path) -> Iterator[Path]:
    return (folder / prefix for prefix, names in walk(folder) if prefix and skill_file(names))
