"""JSON replies and server-sent events."""

import json
from collections.abc import AsyncIterator, Mapping

from fastapi import Response
from fastapi.sse import EventSourceResponse, format_sse_event


def encode(data: object) -> str:
    # ASCII, because a file name that is not UTF-8 cannot be written any other way.
    return json.dumps(data, separators=(",", ":"), default=str)


def reply(data: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encode(data), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply({"error": message}, status, headers)


def event(name: str, data: object) -> bytes:
    """Text is sent as it is, anything else as JSON."""
    return format_sse_event(event=name, data_str=data if isinstance(data, str) else encode(data))


def stream(events: AsyncIterator[bytes]) -> Response:
    return EventSourceResponse(events, headers={"X-Accel-Buffering": "no"})
