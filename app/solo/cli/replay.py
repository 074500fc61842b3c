import sys
from dataclasses import replace
from pathlib import Path

import click

from solo.cli.options import json_option, run_options, step_arguments
from solo.cli.report import opened, print_verdict
from solo.engine.environment import unset
from solo.engine.options import Options
from solo.engine.resume import last_run
from solo.engine.runner import Runner


@click.command()
@step_arguments
@run_options
@json_option
def command(root: Path, id: str, options: Options, as_json: bool) -> int:
    """Run one step again, on the files it first saw plus your edits since.

    It gets the last run's project, inputs and environment; options given here win over those.
    """
    with opened(root, options, as_json, last_run(root, id)) as runner:
        if problem := runner.state.revision.problem:
            runner.report(problem)
            print_verdict(runner, as_json)
            return 1
        ask_for_secrets(runner)
        runner.replay(id, "cli")
        print_verdict(runner, as_json)
        attempt = runner.state.results.get(runner.plan(id).step.key)
        return 0 if attempt and attempt.status == "passed" else 1


def ask_for_secrets(runner: Runner) -> None:
    """The last run's secrets were kept by name alone. Those that the shell lacks are typed again."""
    if sys.stdin.isatty():
        typed = {name: click.prompt(name, hide_input=True, err=True) for name in unset(runner.options)}
        runner.use(replace(runner.options, env={**runner.options.env, **typed}))
