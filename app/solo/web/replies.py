"""JSON replies and server-sent events."""

import json
from collections.abc import AsyncIterator, Mapping

from starlette.responses import Response, StreamingResponse


def encode(data: object) -> str:
    # ASCII, because a file name that is not UTF-8 cannot be written any other way.
    return json.dumps(data, separators=(",", ":"), default=str)


def reply(data: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encode(data), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply({"error": message}, status, headers)


def event(name: str, data: object) -> bytes:
    """`data` is encoded, unless it is a string: that is taken to be JSON already."""
    return f"event: {name}\ndata: {data if isinstance(data, str) else encode(data)}\n\n".encode()


def stream(events: AsyncIterator[bytes]) -> Response:
    return StreamingResponse(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
