"""Prints model calls."""

import json
from pathlib import Path
from typing import Any

import click

from solo.models.calls import load_calls
from solo.models.prices import dollars


def planned_calls(recording: Path) -> list[dict[str, Any]]:
    """What a dry run would have sent."""
    calls = load_calls(recording) if recording.exists() else []
    return [{"url": c.address + c.path, "request": c.request, "estimate": c.estimate} for c in calls]


def print_planned(calls: list[dict[str, Any]]) -> None:
    for call in calls:
        estimate = call["estimate"]
        click.echo(f"POST {call['url']}\n{json.dumps(call['request'], indent=2, ensure_ascii=False)}")
        click.echo(
            f"Estimated input: {estimate['input_tokens']:,} tokens, cost {dollars(estimate['input_cost'])}"
        )
        if limit := estimate["max_output_tokens"]:
            click.echo(f"With the longest reply, {limit:,} tokens: cost {dollars(estimate['max_cost'])}")
    click.echo("Nothing was sent." if calls else "The step ended without making a request. Nothing was sent.")
