from collections.abc import Sequence
from pathlib import Path

import click

from solo.cli.options import json_option, print_json, run_options, skill_argument
from solo.cli.progress import one_line
from solo.cli.report import flags_needed, print_problems
from solo.engine.options import Options
from solo.engine.plan import Plan
from solo.engine.runner import Runner
from solo.secrets import mask


@click.command()
@skill_argument
@run_options
@json_option
def command(root: Path, options: Options, as_json: bool) -> int:
    """List a skill's steps, and what each needs before it can run. Nothing is executed."""
    with Runner(root, options) as runner:
        runner.refuse_unknown(options.values)
        return report_steps(runner, as_json)


def report_steps(runner: Runner, as_json: bool, only: Sequence[Plan] = ()) -> int:
    """Returns the exit code."""
    if as_json:
        print_json(runner.document())
    else:
        print_problems(runner)
        _print_steps(runner, only)
    return 1 if runner.state.revision.problem else 0


def _print_steps(runner: Runner, only: Sequence[Plan]) -> None:
    revision = runner.state.revision
    if not revision.plans and not revision.problem:
        click.echo(f"{one_line(runner.skill.name)} has no commands to run. `solo validate` checks its text.")
    width = max((len(plan.step.id) for plan in revision.plans), default=0)
    for plan in only or revision.plans:
        step, resolved = plan.step, plan.resolved
        colour = "green" if resolved.readiness == "ready" else "yellow"
        readiness = click.style(resolved.readiness.ljust(11), fg=colour)
        place = click.style(f"{runner.skill.file}:{step.line}" if step.line else "", dim=True)
        title = "" if step.title == step.command else f"{one_line(mask(step.title, runner.secrets), 70)}  "
        click.echo(f"{step.id:<{width}}  {readiness}  {title}{place}")
        flags = flags_needed(resolved)
        first, *rest = mask(resolved.command, runner.secrets).replace("\\\n", "").splitlines() or [""]
        details = [f"$ {first}", *(f"> {line}" for line in rest), resolved.reason, flags and f"pass {flags}"]
        for detail in filter(None, details):
            click.echo(f"{'':<{width + 15}}{one_line(mask(detail, runner.secrets), 400)}")
