import shlex
from dataclasses import replace
from pathlib import Path

import click

from solo.cli.diagnostics import format_diagnostic, printable
from solo.cli.options import json_option, print_json, run_options, skill_argument
from solo.cli.progress import mark, one_line
from solo.cli.report import opened, print_verdict
from solo.engine.options import Options
from solo.engine.runner import Runner
from solo.mcp import survey
from solo.mcp.schema import types
from solo.skill.servers import FILE, find_servers

STDERR_LINES = 20


@click.command()
@skill_argument
@click.option(
    "--call", "tool", metavar="[SERVER/]TOOL", help="Call this tool, as a step that can be replayed."
)
@click.option(
    "--arg", "args", multiple=True, metavar="NAME=VALUE", help="A value for the call: text, or JSON."
)
@run_options
@json_option
def command(root: Path, tool: str | None, args: tuple[str, ...], options: Options, as_json: bool) -> int:
    """Start the MCP servers in .mcp.json, list their tools, and check the ones that the skill names."""
    if args and not tool:
        raise click.UsageError("--arg goes with --call.")
    return _call(root, tool, args, options, as_json) if tool else _list(root, options, as_json)


def _call(root: Path, tool: str, args: tuple[str, ...], options: Options, as_json: bool) -> int:
    servers, faults = find_servers(root, options.project or root)
    for folder, fault in faults:
        click.echo(format_diagnostic(folder, fault), err=True)
    if faults and not servers:
        return 1
    name = survey.full_name(tool, list(servers))
    with opened(root, options, as_json) as runner:
        step = survey.step(name, [name, *(f"--{arg}" for arg in args)], options.timeout)
        attempt = runner.add_step(step, "cli")
        if as_json:
            print_verdict(runner, as_json)
        else:
            click.secho(f"again: {shlex.join(['solo', 'replay', str(root), attempt.step_id])}", dim=True)
        return int(attempt.status != "passed")


def _list(root: Path, options: Options, as_json: bool) -> int:
    servers, faults = find_servers(root, options.project or root)
    with Runner(root, replace(options, isolated=True)) as runner:
        listings = survey.survey(runner, "cli") if servers else []
        # A server that is configured wrongly is not also reported as missing.
        faults += [
            (root, fault)
            for fault in survey.check(runner.skill, listings)
            if not (faults and fault.code == "mcp-unknown-server")
        ]
    if as_json:
        print_json({"servers": listings, "diagnostics": [vars(fault) for _, fault in faults]})
    elif not listings and not faults:
        click.echo(
            f"Neither the skill nor its project has a {FILE} with a server, and the skill names no MCP tool."
        )
    else:
        for listing in listings:
            _print_server(listing)
        for folder, fault in faults:
            click.echo(f"\n{format_diagnostic(folder, fault)}")
    return int(bool(faults) or any(listing["error"] for listing in listings))


def _print_server(listing: survey.Listing) -> None:
    error, tools = listing["error"], listing["tools"]
    headline = error or f"{listing['name']} ({listing['type']}): {len(tools)} tool{'s' * (len(tools) != 1)}"
    click.echo(f"{mark('failed' if error else 'passed')} {printable(headline)}")
    for warning in listing["warnings"]:
        click.echo(f"  warning: {printable(warning)}")
    for line in listing["stderr"].splitlines()[-STDERR_LINES:] if error else ():
        click.echo(f"  stderr | {printable(line)}")
    for tool in tools:
        required = tool["schema"].get("required", ())
        parameters = ", ".join(
            f"{name}{'?' * (name not in required)}: {'|'.join(sorted(types(schema))) or 'any'}"
            for name, schema in tool["schema"].get("properties", {}).items()
        )
        summary = click.style(one_line(tool["description"], 70), dim=True)
        signature = printable(f"{tool['name']}({parameters})")
        click.echo(f"  {signature}  {summary}")
