"""Runs every rule on one skill."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from solo.lint import outside, risk
from solo.lint.bundled import facts
from solo.lint.commands import check_commands
from solo.lint.documents import main_document, references
from solo.lint.hosts import Verdict
from solo.lint.imports import undeclared_imports
from solo.lint.parameters import check_flag_lists, check_parameters
from solo.lint.paths import Paths
from solo.lint.requirements import gates
from solo.lint.spec import check_spec
from solo.lint.suppress import ignores
from solo.lint.verdicts import graded, verdicts
from solo.skill.bundle import Bundle
from solo.skill.model import Diagnostic, Skill
from solo.skill.programs import INTERPRETERS, extension
from solo.skill.servers import read_servers


@dataclass(frozen=True)
class Report:
    diagnostics: tuple[Diagnostic, ...]
    hosts: dict[str, Verdict]
    suppressed: tuple[Diagnostic, ...] = ()

    def without(self, is_ignored: Callable[[Diagnostic], bool]) -> "Report":
        """Suppressing a finding changes nothing about what a host does."""
        shown = tuple(filterfalse(is_ignored, self.diagnostics))
        return Report(shown, self.hosts, (*self.suppressed, *filter(is_ignored, self.diagnostics)))


def check(skill: Skill, probed: Sequence[Diagnostic] | None = None) -> Report:
    """`probed` is what a look at this machine found, if there was one."""
    found = [*skill.diagnostics, *check_spec(skill), *(gates(skill) if probed is None else probed)]
    found = [graded(skill, d) for d in found]
    if skill.text:
        found += _contents(skill)
    # One fault may be found twice, as a likely harm and as a certain one. The first of the worst stays.
    worst = {
        (d.code, d.file, d.line, d.message): d
        for d in sorted(found, key=lambda d: d.severity != "error")[::-1]
    }
    ordered = sorted(worst.values(), key=lambda d: (d.file != skill.file, d.file, d.line or 0, d.code))
    return Report(tuple(ordered), verdicts(skill, ordered)).without(ignores(skill.root, skill.file))


def _contents(skill: Skill) -> Iterator[Diagnostic]:
    nested = tuple(file[:-8] for file in skill.files if re.search(r"/skill\.md$", file, re.I))
    files = sorted(file for file in skill.files if not file.startswith(nested))
    found = {file: facts(skill.root, file) for file in files}
    bundle = Bundle(skill.root, skill.name, skill.files)
    paths = Paths(skill, bundle)
    for each in found.values():
        yield from each.diagnostics
    main = main_document(skill)
    for document in (main, *references(skill, bundle, files)):
        yield from check_commands(skill, document)
        yield from paths.check(document)
    yield from check_parameters(skill)
    yield from check_flag_lists(skill, [file for file in files if extension(file) in INTERPRETERS])
    yield from undeclared_imports(skill, found)
    yield from read_servers(skill.root)[1]
    yield from outside.home_paths(skill.text, skill.file)
    yield from outside.other_skills(skill.text, skill.file, bundle)
    yield from risk.runs_on_load(skill)
    yield from risk.risky_code(skill.text, skill.file)
    commands = "\n".join(step.command for step in main.steps)
    hosts = risk.hosts_in(commands).union(*(each.hosts for each in found.values()))
    variables = risk.variables_in(commands, shell=True).union(*(each.variables for each in found.values()))
    yield from risk.reach(skill, hosts, variables)
