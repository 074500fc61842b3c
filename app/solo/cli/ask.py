import sys

import click

from solo.agent.ask import MAX_TURNS, Conversation
from solo.agent.choice import Choice
from solo.agent.reports import Report, spent
from solo.cli.calls import echo, model_options
from solo.cli.options import json_option, print_json, run_options
from solo.cli.progress import one_line
from solo.cli.report import opened
from solo.engine.options import Options
from solo.engine.recording import provider_variables
from solo.skill.find import find_skill

LABELS = {"say": "model", "load": "loaded", "read": "read", "refused": "refused"}


@click.command("ask")
@click.argument("words", nargs=-1, required=True, metavar="[SKILL] PROMPT")
@click.option("--skill-path", metavar="DIR", help="In place of SKILL.")
@click.option(
    "--max-turns", type=click.IntRange(1), default=MAX_TURNS, show_default=True, help="Model calls."
)
@model_options
@run_options
@json_option
def command(
    words: tuple[str, ...],
    skill_path: str | None,
    max_turns: int,
    choice: Choice,
    options: Options,
    as_json: bool,
) -> int:
    """Give a model the skill and a prompt. Each command that it runs is a step, which you can replay."""
    *named, prompt = words
    if len(named) + bool(skill_path) > 1:
        raise click.UsageError("Name one skill, and put the prompt in quotes.")
    root = find_skill(skill_path or next(iter(named), "."))
    model = choice.connect(provider_variables(options))
    with opened(root, options, as_json) as runner:
        listener = (lambda entry: None) if as_json else _print_entry
        report = Conversation(runner, prompt, choice, model, _approve, listener).run(max_turns)
        if as_json:
            print_json(runner.document() | {"ask": report})
        else:
            _print_summary(report)
    if report["reason"]:
        echo(f"error: {report['reason']}", err=True)
    passed = all(entry["status"] == "passed" for entry in report["transcript"] if entry["kind"] == "command")
    worked = report["ending"] == "answered" and report["loaded"] and passed
    return 2 if report["ending"] == "error" else 0 if worked else 1


def _approve(command: str) -> bool:
    # Escapes are spelt out, so that the user sees all of what would run.
    shown = "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in command)
    question = f"There is no sandbox here, and the model wants to run:\n{shown}\nRun it? [y/N] "
    click.echo(question, nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _print_entry(entry: Report) -> None:
    if entry["kind"] in LABELS:
        echo(f"{LABELS[entry['kind']]}: {entry['text']}", dim=entry["kind"] != "say")


def _print_summary(report: Report) -> None:
    if not report["calls"]:
        return
    echo(f"\nSkill loaded: {'yes' if report['loaded'] else 'no'}")
    echo(f"Files read: {', '.join(report['files_read']) or 'none'}")
    echo(f"Documented steps skipped: {len(report['skipped_steps'])} of {report['documented_steps']}")
    for step in report["skipped_steps"]:
        echo(f"  {step['id']}  {one_line(step['command'])}")
    echo(spent(report))
