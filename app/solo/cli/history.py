import csv
import heapq
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import datetime
from itertools import islice
from typing import Any

import click

from solo.cli.options import json_option, print_json, skill_path_option
from solo.cli.progress import command_line, duration, mark, one_line, result
from solo.errors import SoloError
from solo.history.database import History
from solo.history.records import Attempt, Note
from solo.skill.find import find_skill
from solo.skill.load import load_skill

PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "all": "all"}
COLUMNS = ["time", "user", "skill_name", "skill_version", "revision", "kind", "step_id", "command", "cause"]
COLUMNS += ["status", "exit_code", "duration_ms", "text"]


@click.command()
@click.argument("skill", required=False)
@skill_path_option
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    help="The newest N records; 0 for all. Default: 30, or all in an export.",
)
@click.option("--days", type=click.FloatRange(0), help="Only the last N days.")
@click.option(
    "--totals", type=click.Choice(list(PERIODS)), help="Sum attempts, time, model calls and cost by period."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
def command(
    skill: str | None,
    skill_path: str | None,
    limit: int | None,
    days: float | None,
    totals: str | None,
    as_csv: bool,
    as_json: bool,
) -> int:
    """List or export the audit log: attempts, control changes, refusals and model calls, newest first.

    With no SKILL it covers every skill.
    """
    since = 0 if days is None else time.time() - days * 86_400
    if limit is None:
        limit = 0 if as_json or as_csv or totals else 30
    with closing(History()) as history:
        records = list(islice(_records(history, skill or skill_path, since), limit or None))
    if totals:
        _print_totals(_totals(records, totals), as_json, as_csv)
    elif as_json:
        attempts = [record.as_json() for record in records if isinstance(record, Attempt)]
        notes = [vars(record) for record in records if isinstance(record, Note)]
        print_json({"format": 1, "attempts": attempts, "notes": notes, "totals": _totals(records, "all")})
    elif as_csv:
        rows = (vars(record) | {"time": _time(record).isoformat(timespec="seconds")} for record in records)
        _print_csv(COLUMNS, rows)
    else:
        _print_records(records)
    return 0


def _records(history: History, skill: str | None, since: float) -> Iterable[Attempt | Note]:
    root, name = None, skill
    attempts = history.attempts(since=since)
    if skill:
        try:
            root = find_skill(skill)
        except SoloError:
            # The audit log outlives a skill's folder, and `solo control` takes any name.
            attempts = (attempt for attempt in attempts if skill in (attempt.skill_name, attempt.skill))
        else:
            name, attempts = load_skill(root).name, history.attempts(root, since=since)
    return heapq.merge(attempts, history.notes(name, since), key=_time, reverse=True)


def _time(record: Attempt | Note) -> datetime:
    seconds = record.started_at if isinstance(record, Attempt) else record.at
    return datetime.fromtimestamp(seconds).astimezone()


def _print_records(records: Sequence[Attempt | Note]) -> None:
    if not records:
        click.echo("Nothing has run yet.")
    for record in records:
        start = click.style(f"{_time(record):%Y-%m-%d %H:%M:%S}  {record.user}", dim=True)
        if isinstance(record, Note):
            click.echo(f"{start}  {one_line(record.skill_name)}  {record.kind}: {one_line(record.text, 300)}")
            continue
        version = f" {record.skill_version}" if record.skill_version else ""
        step = f"{mark(record.status)} {record.step_id}  {command_line(record.command, 44)}"
        detail = click.style(f"{result(record)} · {one_line(record.cause, 60)}", dim=True)
        click.echo(f"{start}  {one_line(record.skill_name + version)}  {step}  {detail}")
    if any(record.usage for record in records):
        click.echo()
        _print_totals(_totals(records, "all"), False, False)


def _totals(records: Iterable[Attempt | Note], period: str) -> list[dict[str, Any]]:
    groups: dict[tuple[str, str], list[Attempt | Note]] = defaultdict(list)
    for record in records:
        if isinstance(record, Attempt) or record.usage:
            groups[_time(record).strftime(PERIODS[period]), record.skill_name].append(record)
    totals = []
    for (when, name), group in groups.items():
        attempts = [record for record in group if isinstance(record, Attempt)]
        calls = [call for record in group for call in record.usage if not call.get("reused")]
        totals.append(
            {
                "period": when,
                "skill": name,
                "attempts": len(attempts),
                "duration_ms": round(sum(attempt.duration_ms or 0 for attempt in attempts), 1),
                "model_calls": len(calls),
                **{
                    f"model_{field}": round(sum(call.get(field) or 0 for call in calls), 6)
                    for field in ("duration_ms", "input_tokens", "output_tokens", "cost")
                },
                "unpriced_calls": sum(call.get("cost") is None for call in calls),
            }
        )
    return totals


def _print_totals(totals: list[dict[str, Any]], as_json: bool, as_csv: bool) -> None:
    if as_json:
        print_json({"format": 1, "totals": totals})
    elif as_csv:
        _print_csv(list(totals[0]) if totals else [], totals)
    for row in () if as_json or as_csv else totals:
        costs = [f"${row['model_cost']:.4f}"] if row["unpriced_calls"] < row["model_calls"] else []
        costs += [f"{row['unpriced_calls']} of unknown cost"] if row["unpriced_calls"] else []
        spent = f"{duration(row['model_duration_ms'])}: {' and '.join(costs)}"
        calls = f", {row['model_calls']} model calls in {spent}"
        steps = f"{row['attempts']} attempts in {duration(row['duration_ms'])}"
        click.echo(f"{row['period']}  {one_line(row['skill'])}  {steps}{calls if row['model_calls'] else ''}")


def _print_csv(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(_cell(row.get(column)) for column in columns)


def _cell(value: object) -> object:
    """Keeps a spreadsheet from taking text for a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
