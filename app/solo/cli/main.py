"""The `solo` command: finds the subcommand, imports only that one, and is the one error boundary."""

import gc
import importlib
import io
import os
import sys

import click

from solo import __version__
from solo.errors import SoloError

# Summaries stand here so that `solo --help` imports no command.
GROUPS = {
    "Debug": {
        "serve": "Open the live panel and reload on every save (the default)",
        "steps": "List a skill's steps; runs nothing",
        "run": "Run a skill on a private copy of its files",
        "replay": "Run one step again, on the files it first saw",
        "shell": "Open a shell in the files and environment that a step started with",
        "history": "List or export past attempts",
    },
    "Check": {
        "validate": "Will each host load the skill, and do its commands still work?",
        "test": "Run a skill's test cases",
        "list": "List the skills in a folder, or the installed ones",
    },
    "Models and MCP": {
        "triggers": "Measure whether a model picks the skill",
        "ask": "Let a model use the skill, and record its commands as steps",
        "tools": "List, check and call the MCP tools that a skill uses",
        "mcp": "Serve solo to a coding agent over MCP",
    },
    "Create and ship": {
        "init": "Write a new skill, or its CI pipeline",
        "link": "Link a skill into the hosts' folders",
        "pack": "Write NAME.skill",
        "publish": "Upload NAME.skill to a registry",
        "control": "Disable, enable or rate-limit a skill",
    },
}
COMMANDS = [name for group in GROUPS.values() for name in group]


class Solo(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"solo.cli.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")):
            args = ["serve", *args]
        elif args[0] not in COMMANDS and os.path.exists(args[0]):
            raise click.UsageError(f"No such command. To open that skill: solo --skill-path {args[0]}")
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(8), summary) for name, summary in commands.items()])


@click.group(cls=Solo, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="solo")
def solo() -> None:
    """A local development server and debugger for Agent Skills.

    \b
      solo --skill-path ./my-skill    open the panel at localhost:8080/debug
      solo serve --help               the panel's other options
    """


def main() -> None:
    # Imports make many objects and little garbage: collecting, then and at exit, would slow every command.
    gc.set_threshold(50_000)
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115 (it was closed, as by `>&-`)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        code = solo.main(prog_name="solo", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        code = 2
    except (click.Abort, KeyboardInterrupt):
        code = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    except (SoloError, OSError) as error:
        click.echo(f"error: {error}", err=True)
        code = 2
    gc.freeze()
    sys.exit(code or 0)
