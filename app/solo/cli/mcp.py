import signal
from pathlib import Path

import click

from solo.cli.options import paths_argument, run_options
from solo.engine.options import Options


@click.command()
@paths_argument
@run_options
def command(paths: list[Path], options: Options) -> int:
    """Serve the skills under PATH to a coding agent, as an MCP server on stdin and stdout.

    The agent can validate, list steps, run, replay and read output. Each tool skill is a typed tool too.
    """
    from solo.mcp.server import SkillServer

    # A thread that is reading stdin would outlast a KeyboardInterrupt. The supervisor ends a running step.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    SkillServer(paths, options).run("stdio")
    return 0
