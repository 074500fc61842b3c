import os
from dataclasses import replace
from pathlib import Path

import click

from solo.cli.options import json_option, run_options, step_arguments
from solo.cli.report import opened, print_verdict
from solo.engine.environment import unset
from solo.engine.options import Options
from solo.engine.resume import last_run
from solo.engine.runner import Runner
from solo.errors import SoloError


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
        print_verdict(runner, as_json, "the run is now ")
        attempt = runner.state.results.get(runner.plan(id).step.key)
        return 0 if attempt and attempt.status == "passed" else 1


def ask_for_secrets(runner: Runner) -> None:
    """The last run's secrets were kept by name alone. Those that the shell lacks are typed again."""
    options = runner.options
    names = runner.state.revision.input_names
    lacking = [name for name in options.withheld if name in names and name not in options.values]
    values = {name: os.environ.get(name) or _ask(name, "--set") for name in lacking}
    env = {name: _ask(name, "--env") for name in unset(options)}
    runner.use(replace(options, env={**options.env, **env}, values={**options.values, **values}))


def _ask(name: str, flag: str) -> str:
    if not os.isatty(0):
        raise SoloError(f"The run had the secret {name}, which solo did not keep. Pass {flag} {name}=VALUE.")
    return str(click.prompt(name, hide_input=True, err=True))
