from pathlib import Path

import click

from solo.cli.diagnostics import printable
from solo.cli.options import FOLDER, json_option, print_json, skill_argument
from solo.lint.hosts import HOSTS
from solo.release.link import link, unlink
from solo.skill.find import FOLDERS


@click.command()
@skill_argument
@click.option(
    "--host", "hosts", multiple=True, type=click.Choice(list(FOLDERS)), help="Default: all but trae."
)
@click.option("--project", type=FOLDER, help="Use this project's folders, not those in your home.")
@click.option("--undo", is_flag=True, help="Remove the links to this skill.")
@json_option
def command(root: Path, hosts: tuple[str, ...], project: Path | None, undo: bool, as_json: bool) -> int:
    """Link a skill into the hosts' folders. Never overwrites."""
    links = unlink(root, hosts or FOLDERS, project) if undo else link(root, hosts or HOSTS, project)
    if as_json:
        print_json({"links": [{"path": str(e.path), "hosts": e.hosts, "action": e.action} for e in links]})
    else:
        lines = [f"{each.action}: {each.path} ({', '.join(each.hosts)})" for each in links]
        click.echo("\n".join(map(printable, lines or [f"{root.name} is not linked"])))
    return 0
