from pathlib import Path

import click

from solo.cli.options import json_option, print_json, skill_argument
from solo.cli.pack import describe, refuse, summary
from solo.release.archive import Refused, pack
from solo.release.registry import publish


@click.command()
@skill_argument
@click.option("--registry", required=True, metavar="URL", help="The repository's folder for skills.")
@click.option("--skip-existing", is_flag=True, help="Succeed if this very archive is already there.")
@json_option
def command(root: Path, registry: str, skip_existing: bool, as_json: bool) -> int:
    """Pack the skill, and PUT it and its SHA-256 under URL/NAME/VERSION/. It never overwrites a version.

    The token comes from SOLO_REGISTRY_TOKEN. With SOLO_REGISTRY_USER too, it is sent as that user's password.
    """
    try:
        archive = pack(root)
        url, uploaded = publish(archive, registry, skip_existing)
    except Refused as refusal:
        return refuse(root, refusal, as_json)
    if as_json:
        print_json({"url": url, "uploaded": uploaded, **describe(archive)})
    else:
        done = "Published" if uploaded else "Already published, unchanged:"
        click.echo(f"{done} {url}: {summary(archive)}")
    return 0
