import os
from contextlib import closing

import click

from solo.cli.progress import one_line
from solo.history import control
from solo.history.database import History
from solo.skill.find import find_skill
from solo.skill.load import load_skill


def _name(_context: click.Context, _option: click.Parameter, skill: str) -> str:
    """Controls go by the skill's name, so they hold for every copy of it."""
    return load_skill(find_skill(skill)).name if os.path.exists(skill) else skill


skill_option = click.option(
    "--skill",
    "--skill-path",
    "name",
    required=True,
    metavar="NAME",
    callback=_name,
    help="Its name, or its folder.",
)


@click.group()
def command() -> None:
    """Disable, enable or rate-limit a skill, for every way of starting it and in every solo process."""


@command.command()
@skill_option
@click.option("--reason", required=True, help="Shown with every refusal.")
def disable(name: str, reason: str) -> None:
    """Refuse every run of the skill."""
    with closing(History()) as history:
        click.echo(f"{one_line(name)} is {control.disable(history, name, reason)}")


@command.command()
@skill_option
def enable(name: str) -> None:
    """Let the skill run again. A rate limit stays."""
    with closing(History()) as history:
        click.echo(f"{one_line(name)} is {control.enable(history, name)}")


@command.command("rate-limit")
@skill_option
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    required=True,
    help="Runs and replays per window; 0 for no limit.",
)
@click.option("--window", type=click.IntRange(1, 10**9), default=60, show_default=True, help="In seconds.")
def rate_limit(name: str, limit: int, window: int) -> None:
    """Refuse starts beyond a number in a sliding window."""
    with closing(History()) as history:
        click.echo(f"{one_line(name)} is {control.rate_limit(history, name, limit, window)}")
