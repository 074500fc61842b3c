"""Requests and replies of the Anthropic Messages and OpenAI chat completions APIs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from solo.skill.model import ModelConfig

Json = dict[str, Any]
DEFAULT_MAX_TOKENS = 4096


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    argument: str  # each tool takes one string


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: Json


@dataclass(frozen=True)
class Reply:
    text: str
    tool_calls: tuple[ToolCall, ...]
    cut_off: bool  # it ran into the token limit
    message: Json  # as it must be sent back in the next request


def path(provider: str) -> str:
    return "/messages" if provider == "claude" else "/chat/completions"


def request(config: ModelConfig, system: str, messages: Sequence[Json], tools: Sequence[Tool] = ()) -> Json:
    limit = config.max_tokens or DEFAULT_MAX_TOKENS
    body: Json = {"model": config.model}
    if config.provider == "claude":
        # This version of the API has no temperature.
        body |= {"max_tokens": limit, "system": system, "messages": list(messages)}
        offered: list[Json] = [_tool(tool, "input_schema") for tool in tools]
    else:
        body["max_tokens" if config.provider == "ollama" else "max_completion_tokens"] = limit
        if config.temperature is not None:
            body["temperature"] = config.temperature
        body["messages"] = [{"role": "system", "content": system}, *messages]
        offered = [{"type": "function", "function": _tool(tool, "parameters")} for tool in tools]
    return body | {"tools": offered} if offered else body


def _tool(tool: Tool, schema_key: str) -> Json:
    schema = {
        "type": "object",
        "properties": {tool.argument: {"type": "string"}},
        "required": [tool.argument],
    }
    return {"name": tool.name, "description": tool.description, schema_key: schema}


def parse(body: Json) -> Reply:
    """Raises LookupError, TypeError or AttributeError for a body of neither API."""
    if "choices" not in body:
        blocks = body["content"]
        uses = [block for block in blocks if block["type"] == "tool_use"]
        return Reply(
            "".join(block["text"] for block in blocks if block["type"] == "text"),
            tuple(ToolCall(use["id"], use["name"], _arguments(use["input"])) for use in uses),
            body.get("stop_reason") in ("max_tokens", "model_context_window_exceeded"),
            {"role": "assistant", "content": blocks},
        )
    choice = body["choices"][0]
    message = choice["message"]
    calls = message.get("tool_calls") or []
    text = message.get("content") or message.get("refusal") or ""
    return Reply(
        "".join(text),
        tuple(map(_function_call, calls)),
        choice.get("finish_reason") == "length",
        {"role": "assistant", "content": text} | ({"tool_calls": calls} if calls else {}),
    )


def _function_call(call: Json) -> ToolCall:
    return ToolCall(call["id"], call["function"]["name"], _arguments(call["function"]["arguments"]))


def _arguments(given: object) -> Json:
    """Small models write broken JSON; the caller then finds its argument missing and tells the model."""
    found = decode(given) if isinstance(given, str) else given
    return found if isinstance(found, dict) else {}


def results(provider: str, outputs: Sequence[tuple[ToolCall, str]]) -> list[Json]:
    """The messages that answer a reply's tool calls."""
    if provider != "claude":
        return [{"role": "tool", "tool_call_id": call.id, "content": text} for call, text in outputs]
    blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": text} for call, text in outputs]
    return [{"role": "user", "content": blocks}]


def decode(text: str | bytes) -> Json | None:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def whole(text: str) -> Json | None:
    """A reply as one object, whether it was streamed or not; None if it broke off.

    Of a stream, only the model, usage and text are gathered: a replay sends the recorded bytes.
    """
    if body := decode(text):
        return body
    body, pieces, ended = {}, [], False
    for line in text.split("\n"):
        data = line.removeprefix("data:").strip()
        event = (line.startswith("data:") and decode(data)) or {}
        if event.get("error"):
            return None
        ended = ended or data == "[DONE]" or event.get("type") in ("message_stop", "response.completed")
        inner = event.get("message") or event.get("response") or event
        body["model"] = inner.get("model") or body.get("model")
        counts = {name: value for name, value in (inner.get("usage") or {}).items() if value is not None}
        body["usage"] = body.get("usage", {}) | counts
        delta = (event.get("choices") or [event])[0].get("delta") or {}
        pieces.append(delta if isinstance(delta, str) else delta.get("text") or delta.get("content") or "")
    return body | {"content": [{"type": "text", "text": "".join(pieces)}]} if ended else None
