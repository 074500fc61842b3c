"""What `solo validate` prints, as text and as JSON."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from solo.cli.diagnostics import format_diagnostic, printable
from solo.lint.hosts import HOSTS
from solo.lint.survey import Result

if TYPE_CHECKING:
    from solo.lint.view import View

COLOURS = {"loads": "green", "degraded": "yellow", "skipped": "red", "unknown": None}


def as_data(result: Result, seen: "View | None") -> dict[str, Any]:
    report = result.report
    details = {
        "reasons": {host: verdict.reason for host, verdict in report.hosts.items() if verdict.reason},
        "suppressed": [vars(d) for d in report.suppressed],
    }
    return result.as_json() | details | ({"view": asdict(seen)} if seen else {})


def print_result(result: Result, notes: bool, alone: bool) -> None:
    """Among many skills, one with nothing to report stays silent."""
    shown = [
        d for d in result.report.diagnostics if notes or d.severity != "note" or d.code == "requirement-met"
    ]
    if not shown and not alone:
        return
    for d in shown:
        click.echo(format_diagnostic(result.root, d, result.member.path) + "\n")
    hosts = result.report.hosts.items()
    statuses = ", ".join(f"{host} {click.style(v.status, fg=COLOURS[v.status])}" for host, v in hosts)
    click.echo(f"{click.style(printable(result.member.name), bold=True)}: {statuses}")
    for host, verdict in hosts:
        if verdict.reason:
            rules = HOSTS[host]
            click.echo(f"  {rules.title} {rules.version or '(from its docs)'}: {verdict.reason}")
    click.echo()


def print_view(seen: "View") -> None:
    click.secho("Listing", bold=True)
    for each in seen.listings:
        cut = f", {each.cut:,} characters of the description left out" * bool(each.cut)
        click.echo(f"  {each.host} (about {each.tokens:,} tokens{cut})")
        click.echo(f"    {printable(each.line or '(not listed)')}")
    click.secho("\nBody, as Claude Code sends it", bold=True)
    click.echo("\n".join(f"  {printable(line)}".rstrip() for line in seen.body.split("\n")))
    click.secho("\nEstimated tokens", bold=True)
    for level in seen.levels:
        budget = f" of {level.budget:,}" if level.budget else ""
        over = " (over budget)" if level.budget and level.tokens > level.budget else ""
        click.echo(f"  {level.name:<11}{level.tokens:>7,}{budget}{over}")
    for file, tokens in seen.references.items():
        click.echo(f"  {'':<11}{tokens:>7,} {printable(file)}")
    click.echo()


def summary(results: Sequence[Result], notes: bool) -> str:
    counts = Counter(d.severity for result in results for d in result.report.diagnostics)
    totals = ", ".join(_count(counts[severity], severity) for severity in ("error", "warning", "note"))
    text = f"{_count(len(results), 'skill')}: {totals}"
    if counts["note"] and not notes:
        text += " (--notes lists them)"
    # A stranger's skill can silence its own findings, so they are always named.
    if hidden := Counter(d.code for result in results for d in result.report.suppressed):
        text += f"; suppressed: {', '.join(f'{n} {code}' for code, n in hidden.items())}"
    return text


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
