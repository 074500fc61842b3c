"""Holds a parameter table, or a list of flags, to the script's argparse definition."""

import re
from collections.abc import Iterator, Sequence

from solo.lint.bundled import facts
from solo.skill.interface import Argument, Parser
from solo.skill.model import Diagnostic, Input, Severity, Skill
from solo.skill.reading import line_at, read_text
from solo.skill.template import Flag
from solo.skill.usage import lookup

FLAG_ROW = r"(?m)^[ \t]*[|*-] +\**`?(?:-\w`?[,/ ]+`?)?(--[a-z][\w-]*)"
FLAG_ROWS = re.compile(r"(?:^[ \t]*[|*-] .*\n)+", re.M)
HINT = "change the text or the script, so that they agree"
KINDS = {"int": ("integer",), "float": ("integer", "number")}


def check_parameters(skill: Skill) -> Iterator[Diagnostic]:
    parser = facts(skill.root, skill.entry).script.interface if skill.entry else None
    if not parser or parser.open or parser.commands or not (template := skill.steps[0].template):
        return
    first, lines = skill.steps[0].line or 1, skill.text.split("\n")
    covered = set()

    def mismatch(severity: Severity, name: str, problem: str) -> Diagnostic:
        rows = enumerate(lines[first - 1 :], first)
        line = next((n for n, row in rows if name in row.strip("| ").partition("|")[0]), first)
        message = f"{skill.entry} {problem}"
        return Diagnostic("parameter-mismatch", severity, skill.file, line, message, HINT, name)

    for flag in (part for part in template.parts if isinstance(part, Flag)):
        name, found = flag.input.name, lookup(parser, flag.flag)
        covered |= set(found)
        if len(found) == 1:
            for severity, problem in _differences(flag.input, flag.flag, found[0]):
                yield mismatch(severity, name, problem)
        elif same := [each for each in parser.positionals if each.names[0].replace("-", "_") == name]:
            covered |= set(same)
            problem = f"takes {name} by position, but the table passes it as {flag.flag}"
            yield mismatch("warning", name, problem)
        else:
            yield mismatch("error", name, f"has no {flag.flag}, which the parameter table lists")
    for argument in parser.arguments:
        name = argument.name
        if argument not in covered and name != "--help":
            problem = f"{'requires' if argument.required else 'accepts'} {name}, which the table lacks"
            yield mismatch("error" if argument.required else "note", name, problem)


def _differences(input: Input, flag: str, argument: Argument) -> Iterator[tuple[Severity, str]]:
    if argument.required and not input.required:
        yield "error", f"requires {flag}, which the table calls optional"
    elif input.required and not argument.required:
        yield "note", f"does not require {flag}, though the table does"
    if (input.kind == "switch") != (argument.most == 0):
        yield "error", f"takes {'no' if argument.most == 0 else 'a'} value for {flag}, unlike the table"
    elif argument.type in KINDS and input.kind not in (*KINDS[argument.type], "choice"):
        yield "warning", f"reads {flag} as {argument.type}, but the table allows other values"
    if argument.choices and (refused := [each for each in input.choices if each not in argument.choices]):
        yield "error", f"does not accept {', '.join(refused)} for {flag}"


def check_flag_lists(skill: Skill, scripts: Sequence[str]) -> Iterator[Diagnostic]:
    """A table or a list of flags belongs to the one script that has most of them."""
    groups = [
        (rows, flags)
        for rows in FLAG_ROWS.finditer(skill.body)
        if len(flags := re.findall(FLAG_ROW, rows[0])) > 1
    ]
    parsers = {file: facts(skill.root, file).script.interface for file in scripts} if groups else {}
    accepted = {file: _all_flags(parser) for file, parser in parsers.items() if parser}
    for rows, flags in groups:
        file = max(accepted, key=lambda file: len(accepted[file].intersection(flags)), default="")
        absent = [flag for flag in flags if not any(each.startswith(flag) for each in accepted.get(file, ()))]
        if not absent or len(flags) - len(absent) < max(2, len(absent)) or "" in accepted[file]:
            continue
        sources = "".join(read_text(skill.root / each) for each in scripts)
        for flag in (flag for flag in absent if flag not in sources):
            line = skill.body_line - 1 + line_at(skill.body, rows.start() + rows[0].index(flag))
            message = f"{file} has no {flag}, which is listed among its flags"
            yield Diagnostic("parameter-mismatch", "warning", skill.file, line, message, HINT, flag)


def _all_flags(parser: Parser) -> set[str]:
    """With "" among them if there may be more."""
    own = {*parser.flags, *[""] * parser.open}
    return own.union(*(_all_flags(command) for command in set(parser.commands.values())))
