from pathlib import Path
from typing import Any

import click

from solo.cli.diagnostics import printable, width
from solo.cli.options import json_option, print_json
from solo.lint.hosts import WORST_LAST
from solo.lint.installed import Copy, installed
from solo.lint.survey import Result, survey
from solo.skill.find import find_skill, find_skills


@click.command()
@click.argument("path", required=False)
@click.option("--skill-path", metavar="DIR", help="The folder, in place of the argument.")
@json_option
def command(path: str | None, skill_path: str | None, as_json: bool) -> int:
    """List the skills below PATH. With no path, list the installed ones and which copy each host uses."""
    place = path or skill_path
    copies = [] if place else installed(Path.cwd(), Path.home())
    if place:
        results = survey(find_skills(Path(place) if Path(place).exists() else find_skill(place)))
        rows = [_row(result) for result in results]
    else:
        rows = [_row(c.result) | {"used_by": c.used_by, "hidden_by": c.hidden_by} for c in copies]
    if as_json:
        print_json({"skills": rows})
    elif not rows:
        where = f"below {place}" if place else "in the hosts' folders, here or in your home"
        click.echo(f"No skills {where}. Start one with `solo init NAME`, and install it with `solo link`.")
    else:
        columns = ["name", "version", "author", "tokens", "errors", "verdict", "path"]
        table = [columns, *(["-" if row[key] is None else str(row[key]) for key in columns] for row in rows)]
        for line, cell in zip(table, ["used by", *map(_use, copies)] if copies else [], strict=False):
            line.append(cell)
        _print_table(table)
    return 0


def _row(result: Result) -> dict[str, Any]:
    hosts = {host: verdict.status for host, verdict in result.report.hosts.items()}
    worst = max(set(hosts.values()) - {"unknown"}, key=WORST_LAST.index, default="unknown")
    affected = [host for host, status in hosts.items() if status == worst != "loads"]
    return {
        "name": result.member.name,
        "description": result.member.description,
        "version": result.version,
        "author": result.author,
        "tokens": result.tokens,
        "errors": sum(d.severity == "error" for d in result.report.diagnostics),
        "verdict": f"{worst} ({', '.join(affected)})" if affected else worst,
        "hosts": hosts,
        "path": result.member.path,
    }


def _use(copy: Copy) -> str:
    hidden = [f"on {host}, {path} wins" for host, path in copy.hidden_by.items()]
    return "; ".join([", ".join(copy.used_by) or "none", *hidden])


def _print_table(table: list[list[str]]) -> None:
    cells = [[printable(cell) for cell in row] for row in table]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(c + " " * (w - width(c)) for c, w in zip(row, widths, strict=True)).rstrip())
