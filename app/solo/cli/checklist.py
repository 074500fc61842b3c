"""`solo --test-mode`: validation, the cases, and then the release checklist."""

import os
from pathlib import Path

import click

from solo.cli.diagnostics import format_diagnostic, printable
from solo.cli.options import print_json
from solo.cli.test import UNTESTED_HINT, badge, describe, show
from solo.engine.options import Options
from solo.lint.check import check
from solo.skill.load import load_skill
from solo.testing.checklist import Item, checklist
from solo.testing.rehearsal import Rehearsal

SHOWN_LINES = 12


def test_mode(root: Path, options: Options, as_json: bool) -> int:
    os.umask(0o022)  # the outputs' modes must be the skill's doing, not this shell's
    skill = load_skill(root)
    diagnostics = check(skill).diagnostics
    faults = ["validation"] * any(each.severity == "error" for each in diagnostics)
    if not as_json:
        click.echo(f"{click.style('Validation', bold=True)}: {badge('failed' if faults else 'passed', 0)}")
        for diagnostic in diagnostics:
            click.echo(format_diagnostic(root, diagnostic))

    base = Rehearsal(skill, options)
    faults += ["cases"] * (base.result.status == "failed")
    if not as_json:
        show(base.result, click.style("Cases of ", bold=True))
        click.secho("Checklist" + ": not run, as the skill does not load" * skill.broken, bold=True)

    items = []
    for item in () if skill.broken else checklist(base):
        items.append(item)
        faults += [item.name] * (item.status == "failed" and not item.advice)
        if not as_json:
            _show(item)

    if as_json:
        print_json(
            {
                "status": "failed" if faults else "passed",
                "diagnostics": [vars(each) for each in diagnostics],
                "tests": describe(base.result),
                "checklist": [item._asdict() for item in items],
            }
        )
    else:
        failed = ", ".join(faults)
        verdict = f"is not ready to release: {failed} failed." if faults else "is ready to release."
        click.echo(f"{printable(skill.name)} {verdict}")
        if faults and base.result.untested:
            click.echo(UNTESTED_HINT, err=True)
    return 1 if faults else 0


def _show(item: Item) -> None:
    click.echo(f"  {badge(item.status, 14)} {item.name}" + " (advice only)" * item.advice)
    lines = "\n".join(item.evidence).splitlines()
    more = [f"and {len(lines) - SHOWN_LINES} more lines: see --json"] * (len(lines) > SHOWN_LINES)
    for line in lines[:SHOWN_LINES] + more:
        click.echo(f"{'':17}{printable(line)}")
