import os
from contextlib import closing
from pathlib import Path

import click

from solo.agent.choice import NO_MODEL, Choice
from solo.agent.reports import Report, spent, winners
from solo.agent.triggers import RUNS, Trial
from solo.cli.calls import echo, model_options
from solo.cli.options import json_option, print_json, skill_argument
from solo.cli.progress import one_line
from solo.history.database import History
from solo.skill.load import load_skill

MARKS = {"passed": ("✓", "green"), "failed": ("✗", "red"), "error": ("!", "yellow")}


@click.command("triggers")
@skill_argument
@click.option(
    "--queries",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The prompts. Default: eval_queries.json, or the `trigger` list.",
)
@click.option(
    "--runs", type=click.IntRange(1, 100), default=RUNS, show_default=True, help="Calls per prompt."
)
@click.option("--heuristic", is_flag=True, help="Count shared words and call no model.")
@model_options
@json_option
def command(
    root: Path, queries: Path | None, runs: int, heuristic: bool, choice: Choice, as_json: bool
) -> int:
    """Measure whether a model picks the skill, with its sibling skills as rivals."""
    if not (heuristic or choice.model or choice.find_provider(os.environ)):
        click.echo(NO_MODEL, err=True)
        heuristic = True
    trial = Trial(load_skill(root), choice, None if heuristic else choice.connect(os.environ), runs, queries)
    with closing(History()) as history:
        report = trial.run(history)
    if as_json:
        print_json(report)
    else:
        _print(report)
    return 2 if report["counts"]["error"] else 1 if report["counts"]["failed"] else 0


def _print(report: Report) -> None:
    judge = report["model"] or "Heuristic (word overlap, not a model)"
    rivals = len(report["listing"]) - 1
    echo(f"{judge} on {report['source']}, as {report['host']} lists it; rival skills: {rivals}", bold=True)
    won = [winners(row) for row in report["prompts"]]
    width = max(len("Picked"), *map(len, won))
    echo(f"  Expected  Rate   {'Picked':{width}}  Prompt", dim=True)
    for row, picked in zip(report["prompts"], won, strict=True):
        mark, colour = MARKS[row["status"]]
        rate = "error" if row["rate"] is None else f"{row['hits']}/{row['answered']}"
        expected = "trigger" if row["should_trigger"] else "not"
        click.secho(mark, fg=colour, nl=False)
        echo(f" {expected:8}  {rate:5}  {picked:{width}}  {one_line(row['query'], 200)}")
    for error in report["errors"]:
        echo(f"error: {error}", err=True)
    echo(f"\n{report['summary']}")
    if report["model"]:
        echo(spent(report))
