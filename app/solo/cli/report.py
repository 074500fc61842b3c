"""What the commands that run steps print before and after."""

import shlex
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from solo.cli.diagnostics import format_diagnostic
from solo.cli.options import print_json
from solo.cli.progress import Printer, one_line
from solo.engine.options import Options
from solo.engine.outcome import shown_path
from solo.engine.products import made
from solo.engine.runner import Runner
from solo.engine.verdict import rows, verdict
from solo.history.records import Run
from solo.secrets import mask
from solo.skill.resolve import Resolved

COLOURS = {"passed": "green", "failed": "red"}
LISTED_ERRORS = 3
LISTED_FILES = 20


@contextmanager
def opened(root: Path, options: Options, as_json: bool, run: Run | None = None) -> Iterator[Runner]:
    """Opens the skill, and reports on it even if the user interrupts the block."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Runner(root, options, None if as_json else Printer(stream_output=True), run=run) as runner:
        runner.refuse_unknown(options.values)
        if not as_json and not run:  # a replay repeats nothing that its run has said
            print_problems(runner)
            given = runner.options
            if saved := sorted({*given.values, *given.files} - {*options.values, *options.files}):
                click.echo(f"note: using inputs from the panel: {one_line(', '.join(saved), 400)}", err=True)
        try:
            if options.install and not runner.state.revision.python:
                click.echo(f"installing {', '.join(runner.state.revision.dependencies)}", err=True)
                runner.install("cli")
            yield runner
        except KeyboardInterrupt:
            print_verdict(runner, as_json)
            raise


def print_problems(runner: Runner) -> None:
    revision = runner.state.revision
    errors = [each for each in revision.report.diagnostics if each.severity == "error"]
    for diagnostic in errors[:LISTED_ERRORS]:
        click.echo(mask(format_diagnostic(runner.root, diagnostic), revision.secrets) + "\n", err=True)
    if errors[LISTED_ERRORS:]:
        click.echo(f"`solo validate` lists {len(errors) - LISTED_ERRORS} more errors.\n", err=True)
    for notice in revision.notices:
        click.echo(f"note: {notice}", err=True)


def flags_needed(resolved: Resolved) -> str:
    flags = [("--set", f"{name}=VALUE") for name in resolved.unfilled]
    flags += [("--file", f"{path}=PATH") for path in resolved.missing_files]
    return " ".join(map(shlex.join, flags))


def print_verdict(runner: Runner, as_json: bool, label: str = "") -> str:
    """Returns the run's status."""
    if as_json:
        print_json(document := runner.document())
        return str(document["status"])
    state = runner.state
    status, _, summary = verdict(state, rows(state))
    if problem := state.revision.problem or state.ending.problem:
        click.echo(one_line(problem, 1000), err=True)
    click.echo(f"\n{label}{click.style(status, fg=COLOURS.get(status, 'yellow'), bold=True)}: {summary}")
    for plan in runner.state.revision.plans:
        if plan.step.key in runner.state.skipped and (flags := flags_needed(plan.resolved)):
            advice = f"  to run {plan.step.id}: --step {plan.step.id} {one_line(flags, 400)}"
            click.echo(mask(advice, runner.secrets))
    return status


def print_files(runner: Runner) -> None:
    files = made(runner)
    root = runner.lane.workspace.root
    present = [path for path in files if (root / path).is_file()]
    if present:
        click.echo("files made:")
    for path in present[:LISTED_FILES]:
        place = click.style(one_line(str(root / path), 4096), dim=True)
        click.echo(mask(f"  {one_line(shown_path(path))}  {place}", runner.secrets))
    if present[LISTED_FILES:]:
        click.echo(f"  and {len(present) - LISTED_FILES} more under {root}")
    if absent := len(files) - len(present):
        click.echo(f"{absent} files of other variants are not there: --output-dir saves them.")
