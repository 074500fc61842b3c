import os
import re
import secrets
import signal
import sys
import threading
import time
from pathlib import Path
from urllib.parse import quote

import click

from solo.cli.options import FOLDER, json_option, run_options, skill_argument
from solo.cli.progress import Printer, one_line
from solo.cli.report import print_problems
from solo.engine.options import Options
from solo.errors import SoloError
from solo.live.live import Live
from solo.web.listen import DEFAULT_PORT, Listening, listen


@click.command()
@skill_argument
@click.option(
    "--host", default="localhost", show_default=True, help="Off loopback, every caller needs the token."
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"0 takes any free one. Default: the first free one from {DEFAULT_PORT}.",
)
@click.option(
    "--watch-path", "watch_paths", multiple=True, type=FOLDER, help="Reload on saves in this folder too."
)
@click.option("--auto-run", is_flag=True, help="Run at start, and resume after every save.")
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@click.option("--test-mode", is_flag=True, help="No server: validate, test and run the release checklist.")
@run_options
@json_option
def command(
    root: Path,
    host: str,
    port: int | None,
    watch_paths: tuple[Path, ...],
    auto_run: bool,
    no_open: bool,
    test_mode: bool,
    options: Options,
    as_json: bool,
) -> int:
    """Open the live panel for a skill, and reload it on every save."""
    if test_mode:
        from solo.cli import checklist

        return checklist.test_mode(root, options, as_json)
    if as_json:
        raise click.UsageError("--json goes with --test-mode. The server's state is at /api/state.")

    started_at, token = time.time(), _token()
    listening = listen(host, port)
    if port is None and listening.port != DEFAULT_PORT:
        click.echo(f"Port {DEFAULT_PORT} is in use, so solo took {listening.port}.")
    with Live(root, options, watch_paths, auto_run, Printer(stream_output=False)) as live:
        signals = _note_signals()
        live.runner.refuse_unknown(options.values)
        _announce(live.runner.skill.name, listening, token)
        if not no_open and sys.stdout.isatty():
            threading.Thread(target=_open_browser, args=[f"{listening.url}/debug"], daemon=True).start()
        from solo.web.server import serve

        print_problems(live.runner)
        serve(live, listening, token, started_at, lambda: bool(signals))
    return 128 + signals[0]


def _note_signals() -> list[int]:
    """The first signal is noted, not raised: an exception in mid-import can leave the import lock held."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, note)
    return received


def _token() -> str:
    # Taken out of the environment, so that no child process inherits it.
    token = os.environ.pop("SOLO_TOKEN", "") or secrets.token_urlsafe(24)
    if not re.fullmatch(r"[!-~]+", token):
        raise SoloError("SOLO_TOKEN is sent in a header, so it must be ASCII with no spaces.")
    return token


def _announce(name: str, listening: Listening, token: str) -> None:
    page = f"{listening.url}/debug"
    link = f"{page}#token={quote(token, safe='')}"
    address = click.style(page if listening.loopback else link, fg="cyan", bold=True)
    others = click.style(f"\n  as another user: {link}", dim=True) if listening.loopback else ""
    click.echo(f"{click.style(one_line(name), bold=True)} is at {address}{others}")


def _open_browser(url: str) -> None:
    """The address holds no token, since other users can read a command line."""
    import webbrowser

    # With no display, `webbrowser` would start a text browser in solo's own terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        webbrowser.open(url)
