import os
import shutil
from pathlib import Path

import click

from solo.cli.options import run_options, step_arguments
from solo.cli.replay import ask_for_secrets
from solo.engine import launch
from solo.engine.checks import probe
from solo.engine.environment import values_of
from solo.engine.options import Options
from solo.engine.resume import last_run
from solo.engine.runner import Runner
from solo.engine.verdict import rows
from solo.errors import SoloError
from solo.history.output import plain
from solo.sandbox.confine import interactive
from solo.secrets import mask
from solo.workspace.rebase import Conflict


@click.command()
@step_arguments
@run_options
def command(root: Path, id: str, options: Options) -> int:
    """Open a shell in the files, folder, environment and sandbox that a step starts with.

    What you change there is dropped: the checkpoints stay as they are.
    """
    with Runner(root, options, run=last_run(root, id)) as runner:
        plan, workspace = runner.plan(id), runner.lane.workspace
        ask_for_secrets(runner)
        runner.admit("shell")
        probe(runner, runner.lane)
        row = next(row for row in rows(runner.state) if row.plan is plan)
        try:
            files = launch.starting_files(runner, row.trail)
        except Conflict as conflict:
            if not row.result:
                raise
            click.echo(f"{conflict} This shell has the files from before your edits.", err=True)
            files = runner.store.load(row.result.before)
        workspace.restore(files)
        folder = workspace.work / plan.step.working_dir
        if not folder.is_dir():
            raise SoloError(
                f"Step {id}'s folder, {plan.step.working_dir}, is not there yet. Run the steps before it."
            )

        network = launch.has_network(runner, plan.step, chosen=True)
        env = values_of(launch.environment(runner.state, workspace, plan.step, network))
        env |= {"TERM": os.environ.get("TERM", "dumb"), "PS1": rf"solo:{id} \W $ ", "HISTFILE": os.devnull}
        runner.history.note(runner.skill.name, "shell", f"opened a shell at step {id}")
        text = mask(runner.state.revision.resolve_in(plan.step, files).command, runner.secrets)
        if os.isatty(0):
            confined = "" if runner.confined else " It is not confined."
            welcome = f"Step {id} starts here. Changes are dropped on exit.{confined}"
            click.echo(f"{welcome} Its command:\n  {plain(text.encode())}", err=True)
        argv = [shutil.which("bash") or "/bin/bash", "--norc", "--noprofile"]
        policy = launch.policy(runner.state, workspace, plan.step, network)
        return interactive(argv, folder, env, policy, confined=runner.confined)
