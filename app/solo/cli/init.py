import os
import shlex
from pathlib import Path

import click

from solo.release.scaffold import PIPELINES, installed_source, new_pipeline, new_skill
from solo.skill.find import find_skills


@click.command()
@click.argument("name", required=False, type=click.Path(path_type=Path))
@click.option("--ci", type=click.Choice(list(PIPELINES)), help="Write a pipeline that tests and publishes.")
@click.option(
    "--solo-source", metavar="URL", help="Where the pipeline gets solo: a git+https URL or a wheel."
)
def command(name: Path | None, ci: str | None, solo_source: str | None) -> int:
    """Write a new skill in the folder NAME.

    With --ci, also write a pipeline there. If the folder exists, or NAME is left out for the current
    folder, only the pipeline is written.
    """
    if not ci and (solo_source or not name):
        raise click.UsageError("Give the new skill's NAME, or --ci for a pipeline. --solo-source needs --ci.")
    folder = Path(os.path.abspath(name or "."))
    if name and not (ci and folder.is_dir()):
        new_skill(folder)
        click.echo(f"Wrote {name}. Open it with: solo --skill-path {shlex.quote(str(name))}")
    if ci:
        source = solo_source or installed_source()
        path = new_pipeline(folder, ci, find_skills(folder), source)
        click.echo(f"Wrote {os.path.relpath(path)}. Its first lines name the variables to set.")
        if source:
            click.echo(f"It installs solo from {source}")
        else:
            click.echo("Also set the variable SOLO_SOURCE to a git URL or a wheel of solo that CI can fetch.")
    return 0
