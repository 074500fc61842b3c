"""Tokens and list prices, from the data bundled with genai-prices. What is unknown stays None."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from solo.models.wire import Json

if TYPE_CHECKING:
    from genai_prices import Usage

    from solo.models.endpoint import Endpoint

SELLERS = {"claude": "anthropic", "openai": "openai"}
# How genai-prices names the shape of each path's reply.
SHAPES = {
    "/messages": ("anthropic", "default"),
    "/chat/completions": ("openai", "chat"),
    "/responses": ("openai", "responses"),
    "/embeddings": ("openai", "embeddings"),
}


def measure(
    endpoint: "Endpoint", path: str, model: str, reply: Json
) -> tuple[int | None, int | None, float | None]:
    """Input tokens (cached ones included), output tokens and cost in US dollars."""
    from genai_prices.data_snapshot import get_snapshot

    try:
        seller, shape = SHAPES[path]
        _, usage = get_snapshot().find_provider(None, seller, None).extract_usage(reply, api_flavor=shape)
        return int(usage.input_tokens), int(usage.output_tokens), _price(endpoint, model, usage)
    except (LookupError, ValueError):
        return None, None, None


def estimate(endpoint: "Endpoint", request: Json) -> Json:
    """No exact tokenizer works offline, so this counts four UTF-8 bytes as a token."""
    from genai_prices import Usage

    tokens = len(json.dumps(request, ensure_ascii=False).encode(errors="replace")) // 4
    limits = (request.get(name) for name in ("max_tokens", "max_completion_tokens", "max_output_tokens"))
    limit = next((value for value in limits if isinstance(value, int) and value > 0), None)
    model = str(request.get("model"))
    return {
        "input_tokens": tokens,
        "max_output_tokens": limit,
        "input_cost": _price(endpoint, model, Usage(input_tokens=tokens)),
        "max_cost": limit and _price(endpoint, model, Usage(input_tokens=tokens, output_tokens=limit)),
    }


def _price(endpoint: "Endpoint", model: str, usage: "Usage") -> float | None:
    from genai_prices import calc_price

    with suppress(LookupError):
        return float(calc_price(usage, model, provider_api_url=endpoint.url).total_price)
    with suppress(LookupError):
        return float(calc_price(usage, model, provider_id=SELLERS[endpoint.provider]).total_price)
    return None


def total(amounts: Iterable[float | None]) -> float | None:
    listed = list(amounts)
    return None if None in listed else sum(amount or 0 for amount in listed)


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.6f}" if 0 < cost < 0.0001 else f"${cost:.4f}"
