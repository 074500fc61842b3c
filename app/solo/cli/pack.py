from pathlib import Path
from typing import Any

import click

from solo.cli.diagnostics import format_diagnostic, printable
from solo.cli.options import json_option, print_json, skill_argument
from solo.release.archive import Archive, Refused, pack


@click.command()
@skill_argument
@json_option
def command(root: Path, as_json: bool) -> int:
    """Write NAME.skill in the current folder: a zip that is the same for the same files.

    It leaves out .env, caches and ignored files, and refuses validation errors and embedded keys.
    """
    try:
        archive = pack(root)
    except Refused as refusal:
        return refuse(root, refusal, as_json)
    path = Path(archive.file_name).absolute()
    path.write_bytes(archive.data)
    if as_json:
        print_json({"path": str(path), **describe(archive)})
    else:
        click.echo(f"Wrote {archive.file_name}: {summary(archive)}")
    return 0


def refuse(root: Path, refusal: Refused, as_json: bool) -> int:
    if as_json:
        print_json({"error": str(refusal), "diagnostics": [vars(each) for each in refusal.diagnostics]})
        return 1
    for diagnostic in refusal.diagnostics:
        click.echo(format_diagnostic(root, diagnostic), err=True)
    click.echo(f"error: {printable(str(refusal))}", err=True)
    return 1


def describe(archive: Archive) -> dict[str, Any]:
    return {name: getattr(archive, name) for name in ("name", "version", "sha256", "files", "left_out")}


def summary(archive: Archive) -> str:
    lines = [f"{len(archive.files)} files, {len(archive.data):,} bytes", f"  sha256 {archive.sha256}"]
    if names := archive.left_out:
        more = f" and {len(names) - 10} more" * (len(names) > 10)
        lines.append(f"  left out {printable(', '.join(names[:10]))}{more}")
    return "\n".join(lines)
