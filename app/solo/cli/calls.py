"""What the commands that call a model have in common."""

import functools
import json
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from solo.agent.choice import Choice
from solo.history.output import plain
from solo.lint.hosts import HOSTS
from solo.models.calls import load_calls
from solo.models.endpoint import PROVIDERS
from solo.models.prices import dollars


def planned_calls(recording: Path) -> list[dict[str, Any]]:
    """What a dry run would have sent."""
    calls = load_calls(recording) if recording.exists() else []
    return [{"url": c.address + c.path, "request": c.request, "estimate": c.estimate} for c in calls]


def print_planned(calls: list[dict[str, Any]]) -> None:
    for call in calls:
        estimate = call["estimate"]
        click.echo(f"POST {call['url']}\n{json.dumps(call['request'], indent=2, ensure_ascii=False)}")
        tokens, cost = estimate["input_tokens"], dollars(estimate["input_cost"])
        click.echo(f"Estimated input: {tokens:,} tokens, cost {cost}")
        if limit := estimate["max_output_tokens"]:
            click.echo(f"With the longest reply, {limit:,} tokens: cost {dollars(estimate['max_cost'])}")
    click.echo("Nothing was sent.")


def model_options(command: Callable[..., int]) -> Callable[..., int]:
    """Passes one `choice: Choice`."""

    @click.option(
        "--provider", type=click.Choice(list(PROVIDERS)), help="Default: the one that has a key or address."
    )
    @click.option("--model", metavar="NAME", help="Default: SOLO_MODEL, or the provider's mid-sized model.")
    @click.option("--base-url", metavar="URL", help="A gateway or local server. It receives your key.")
    @click.option(
        "--host", type=click.Choice(list(HOSTS)), default=Choice.host, help="Whose listing the model sees."
    )
    @click.option(
        "--max-cost",
        type=click.FloatRange(0, min_open=True),
        default=Choice.max_cost,
        show_default=True,
        metavar="DOLLARS",
        help="Make no more calls once this is spent.",
    )
    @functools.wraps(command)
    def wrapper(**given: Any) -> int:
        choice = Choice(**{item.name: given.pop(item.name) for item in fields(Choice)})
        return command(choice=choice, **given)

    return wrapper


def echo(text: str, **style: Any) -> None:
    """A model's words must not be able to steer the terminal."""
    click.secho(plain(text.encode(errors="replace")), **style)
