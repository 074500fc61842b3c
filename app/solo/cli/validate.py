import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from solo.cli import findings
from solo.cli.diagnostics import github_annotation, printable
from solo.cli.options import json_option, paths_argument, print_json
from solo.errors import SoloError
from solo.lint.survey import Result, compared, survey
from solo.skill.files import skill_file_in
from solo.skill.find import find_skills
from solo.skill.load import load_skill

if TYPE_CHECKING:
    from solo.lint.view import View


@click.command()
@paths_argument
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--notes", is_flag=True, help="List the notes too.")
@click.option("--ignore", multiple=True, metavar="CODE", help="Suppress a code in every skill.")
@click.option(
    "--probe", is_flag=True, help="Check the requirements on this machine; asks tools for versions."
)
@click.option("--fix", is_flag=True, help="Apply the safe repairs: quoting, BOM, exec bit, line ends.")
@click.option("--diff", is_flag=True, help="Print those repairs as a patch, and change nothing.")
@click.option("--view", "viewed", is_flag=True, help="Show what the model sees.")
@click.option("--arguments", metavar="TEXT", help="The arguments to put into the body; implies --view.")
@click.option("--changed", is_flag=True, help="The paths are files; check the skills that hold them.")
@click.option(
    "--format", "style", type=click.Choice(["text", "json", "github"]), default="text", help="The output."
)
@json_option
def command(
    paths: list[Path],
    strict: bool,
    notes: bool,
    ignore: tuple[str, ...],
    probe: bool,
    fix: bool,
    diff: bool,
    viewed: bool,
    arguments: str | None,
    changed: bool,
    style: str,
    as_json: bool,
) -> int:
    """Will each host load the skill, and do its commands still work? Checks every skill below each PATH."""
    style = "json" if as_json else style
    if diff and style != "text":
        raise click.UsageError("--diff prints a patch, so it takes no other format.")
    roots = _holders(paths) if changed else _roots(paths)
    ignored = {code for codes in ignore for code in codes.split(",")}
    results = _check(roots, probe, ignored)
    if (fix or diff) and _repair(results, preview=diff):
        results = _check(roots, probe, ignored)
    wanted = viewed or arguments is not None
    views = [_view(result.root, arguments or "") if wanted else None for result in results]
    if style == "json":
        print_json({"skills": list(map(findings.as_data, results, views))})
    else:
        for result, seen in zip(results, views, strict=True) if not diff else ():
            if style == "github":
                _annotate(result, notes)
            else:
                findings.print_result(result, notes, alone=len(results) == 1 or wanted)
            if seen and style == "text":
                findings.print_view(seen)
        click.echo(findings.summary(results, notes), err=diff)
    failing = ("error", "warning") if strict else ("error",)
    return int(any(d.severity in failing for result in results for d in result.report.diagnostics))


def _roots(paths: Sequence[Path]) -> list[Path]:
    roots: dict[str, Path] = {}
    for path in paths:
        if not (found := find_skills(path)):
            raise SoloError(f"There is no SKILL.md in or below {os.path.abspath(path)}.")
        for root in found:
            roots.setdefault(os.path.realpath(root), root)
    return list(roots.values())


def _holders(files: Sequence[Path]) -> list[Path]:
    absolute = (Path(os.path.abspath(file)) for file in files)
    holders = (next(filter(skill_file_in, [file, *file.parents]), None) for file in absolute)
    return sorted(set(filter(None, holders)))


def _check(roots: Sequence[Path], probe: bool, ignored: set[str]) -> list[Result]:
    if probe:
        from solo.cli.probing import prober

        with prober() as probe_skill:
            results = survey(roots, probe_skill)
    else:
        results = survey(roots)
    results = compared(results)
    return [each._replace(report=each.report.without(lambda d: d.code in ignored)) for each in results]


def _repair(results: Sequence[Result], preview: bool) -> bool:
    """Returns whether any file has changed."""
    from solo.lint import fix

    repairs = [(each, repair) for each in results for repair in fix.plan(each.root, each.report.diagnostics)]
    for result, repair in repairs:
        name = Path(result.member.path, repair.file).as_posix()
        if preview:
            click.echo(fix.diff(repair, name.lstrip("/")), nl=False)
        else:
            fix.apply(result.root, repair)
            click.echo(printable(f"fixed {name}: {', '.join(repair.codes)}"), err=True)
    return bool(repairs) and not preview


def _view(root: Path, arguments: str) -> "View":
    from solo.lint.view import view

    return view(load_skill(root), arguments)


def _annotate(result: Result, notes: bool) -> None:
    for d in result.report.diagnostics:
        if notes or d.severity != "note":
            click.echo(github_annotation(d, result.member.path))
