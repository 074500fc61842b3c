"""Prints what the engine does, as it happens."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import click

from solo.engine.state import Attempted, Event, JobFinished, Reloaded, Skipped, State
from solo.history import output
from solo.history.records import Attempt
from solo.secrets import mask

MARKS = {
    "passed": ("✓", "green"),
    "failed": ("✗", "red"),
    "timed_out": ("✗", "red"),
    "cancelled": ("■", "yellow"),
    "running": ("▶", "cyan"),
}


def one_line(text: str, width: int = 100) -> str:
    line = " ".join(output.plain(text.encode(errors="replace")).replace("\\\n", "").split())
    return line if len(line) <= width else line[: width - 1] + "…"


def command_line(command: str, width: int = 100) -> str:
    """Line breaks stay visible: a space in their place would show another command."""
    return one_line(" ⏎ ".join(filter(str.strip, command.replace("\\\n", "").splitlines())), width)


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "-"
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def mark(status: str) -> str:
    symbol, colour = MARKS[status]
    return click.style(symbol, fg=colour)


def result(attempt: Attempt) -> str:
    ending = {"timed_out": f"timed out after {attempt.timeout} s", "cancelled": "stopped"}.get(attempt.status)
    ending = ending or (attempt.status if attempt.exit_code is None else f"exit {attempt.exit_code}")
    return f"{ending} · {duration(attempt.duration_ms)}"


class Printer:
    """With `stream_output`, each step's whole output; without, one line per reload and per step."""

    def __init__(self, stream_output: bool) -> None:
        self._stream = stream_output
        self._revision = 1
        self._shown: dict[int, int] = {}  # attempt id -> bytes printed
        self._line_open = False

    def __call__(self, event: Event, state: State) -> None:
        # A reader that has gone away, such as `head`, is no reason to fail the run.
        with suppress(BrokenPipeError):
            self._print(event, state)

    def _print(self, event: Event, state: State) -> None:
        match event:
            case Reloaded(revision) if revision.number > self._revision:
                self._revision = revision.number
                changed = one_line(", ".join(revision.changed[:20]), 80)
                click.echo(f"{click.style('↻', fg='cyan')} reloaded{changed and ': '}{changed}")
                for problem in filter(None, [revision.problem, *revision.notices]):
                    click.echo(f"  {one_line(problem, 400)}")
            case Attempted(attempt):
                if self._stream:
                    self._follow(attempt)
                if attempt.status != "running":
                    self._finish(attempt)
            case Skipped(_, plan):
                reason = mask(plan.resolved.reason or "not ready", state.revision.secrets)
                click.secho(f"· {plan.step.id}  skipped: {one_line(reason, 200)}", dim=True)
            case JobFinished(problem=str(problem)) if not self._stream:
                click.echo(f"{mark('failed')} {one_line(problem, 400)}")

    def _follow(self, attempt: Attempt) -> None:
        if attempt.id not in self._shown:
            retry = f"  ({attempt.cause})" if attempt.cause.startswith("retry") else ""
            command = click.style(command_line(attempt.command), bold=True)
            click.echo(f"{mark('running')} {attempt.step_id}  {command}{retry}")
            for old, new in attempt.rewrites:
                click.secho(f"  {one_line(old)} → {one_line(new)}", dim=True)
        for start in range(self._shown.get(attempt.id, 0), attempt.output_bytes, output.CHUNK):
            data = output.read(attempt.log, start, min(output.CHUNK, attempt.output_bytes - start))
            if os.fsencode(attempt.folder) in data:
                data = os.fsencode(output.as_authored(os.fsdecode(data), attempt.places))
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
            self._line_open = not data.endswith(b"\n")
        self._shown = {attempt.id: attempt.output_bytes}

    def _finish(self, attempt: Attempt) -> None:
        if self._line_open:
            click.echo()
            self._line_open = False
        command = "" if self._stream else f"{command_line(attempt.command, 60)}  "
        ending = click.style(result(attempt), dim=True)
        click.echo(f"{mark(attempt.status)} {attempt.step_id}  {command}{ending}")
        if attempt.error_line and (not self._stream or attempt.exit_code is None):
            click.echo(f"  {one_line(attempt.error_line, 400)}")
        for note in attempt.notes:
            click.echo(f"  note: {one_line(note, 400)}")
        if attempt.hint:
            click.echo(f"  {click.style('hint:', fg='yellow')} {one_line(attempt.hint, 1000)}")
        if sent := [call for call in attempt.usage if not call["reused"]]:
            click.echo(f"  {usage(sent)}")


def usage(calls: Sequence[Mapping[str, Any]]) -> str:
    from solo.models.prices import dollars, total

    tokens = [total(call[name] for call in calls) for name in ("input_tokens", "output_tokens")]
    count = "tokens unknown" if None in tokens else f"{tokens[0]:,.0f} + {tokens[1]:,.0f} tokens"
    cost = total(call["cost"] for call in calls)
    price = "cost unknown" if cost is None else dollars(cost)
    return f"{len(calls)} model call{'s' * (len(calls) != 1)}, {count}, {price}"
