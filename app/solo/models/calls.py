"""One model call, and the file that keeps an attempt's calls."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from solo.errors import SoloError
from solo.models import wire
from solo.models.wire import Json

FORMAT = 1


@dataclass(frozen=True)
class Call:
    path: str
    request: Json
    address: str = ""
    status: int | None = None  # None if the provider never answered
    reply: str = ""  # the body as sent, so a stream replays event by event
    error: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = 0.0
    duration_ms: float = 0.0
    reused: bool = False
    estimate: Json | None = None  # in a dry run

    @property
    def model(self) -> str:
        return str(self.request.get("model", ""))

    @property
    def answered(self) -> bool:
        return self.status == 200 and self.error is None

    @property
    def usage(self) -> dict[str, Any]:
        names = ("model", "input_tokens", "output_tokens", "cost", "duration_ms", "reused")
        return {name: getattr(self, name) for name in names}

    @property
    def shown_request(self) -> str:
        return json.dumps(self.request, indent=2, ensure_ascii=False)

    @property
    def text(self) -> str:
        """What the model said, for people to read."""
        try:
            reply = wire.parse(wire.whole(self.reply) or {})
        except (LookupError, TypeError, AttributeError):
            return ""
        calls = [f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in reply.tool_calls]
        return "\n".join(filter(None, [reply.text, *calls]))


def save_calls(file: Path, calls: Sequence[Call], spare: Sequence[Call] = ()) -> None:
    """`spare` are earlier replies that this attempt did not get as far as needing."""
    data = {"format": FORMAT, "calls": [*map(asdict, calls)], "spare": [*map(asdict, spare)]}
    file.parent.mkdir(parents=True, exist_ok=True)
    # A lone surrogate from a script's JSON is written back as the escape that it was.
    file.write_text(json.dumps(data, indent=1, ensure_ascii=False) + "\n", "utf-8", "backslashreplace")


def load_calls(file: Path, spare: bool = False) -> list[Call]:
    again = "Run the step with --live to record it again."
    try:
        data = json.loads(file.read_text("utf-8-sig"))
        if data["format"] != FORMAT:
            raise SoloError(f"{file} has format {data['format']}, and this solo reads {FORMAT}. {again}")
        calls = [Call(**row) for row in data["calls"] + (data.get("spare", []) if spare else [])]
        if not all(isinstance(call.request, dict) and isinstance(call.reply, str) for call in calls):
            raise TypeError("a request must be an object, and a reply a string")
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise SoloError(f"{file} cannot be read as a recording ({error}). {again}") from error
    return calls
