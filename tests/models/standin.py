"""A stand-in for the Anthropic and OpenAI APIs on loopback. It is no model: a test scripts its replies."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdefghijklmnop"


@dataclass
class Say:
    text: str = "Hello, 世界"
    tools: list = field(default_factory=list)  # (name, arguments)
    cut_off: bool = False
    pause: threading.Event | None = None  # a stream waits for this after its first piece of text
    hang_up: bool = False


@dataclass
class Fail:
    status: int
    message: str = "no"
    headers: dict = field(default_factory=dict)


class StandIn(ThreadingHTTPServer):
    """Gives `replies` in order, then whatever `answer(request)` returns."""

    def __init__(self, *replies, answer=lambda request: Say()):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.answer = list(replies), answer
        self.requests, self.headers = [], []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def env(self, provider="claude"):
        if provider == "claude":
            return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY}
        return {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        pass


def anthropic_message(model, say):
    uses = [{"type": "tool_use", "id": f"t{n}", "name": t[0], "input": t[1]} for n, t in enumerate(say.tools)]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": say.text}, *uses],
        "stop_reason": "max_tokens" if say.cut_off else "tool_use" if uses else "end_turn",
        "usage": {"input_tokens": 600, "cache_read_input_tokens": 400, "output_tokens": 100},
    }


def openai_completion(model, say):
    calls = [
        {"id": f"t{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for n, (name, arguments) in enumerate(say.tools)
    ]
    message = {"role": "assistant", "content": say.text} | ({"tool_calls": calls} if calls else {})
    reason = "length" if say.cut_off else "tool_calls" if calls else "stop"
    return {
        "id": "c1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
    }


def anthropic_events(request, say):
    message = anthropic_message(request["model"], say)
    start = message | {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    deltas = [{"index": 0, "delta": {"type": "text_delta", "text": t}} for t in (say.text[:3], say.text[3:])]
    for kind, event in [
        ("message_start", {"message": start}),
        ("content_block_start", {"index": 0, "content_block": {"type": "text", "text": ""}}),
        *(("content_block_delta", delta) for delta in deltas),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 100}}),
        ("message_stop", {}),
    ]:
        yield f"event: {kind}\ndata: {json.dumps({'type': kind} | event)}\n\n"


def openai_events(request, say):
    whole = openai_completion(request["model"], say)
    chunk = whole | {"object": "chat.completion.chunk", "usage": None}
    for text in (say.text[:3], say.text[3:]):
        yield f"data: {json.dumps(chunk | {'choices': [{'index': 0, 'delta': {'content': text}}]})}\n\n"
    if request.get("stream_options", {}).get("include_usage"):
        yield f"data: {json.dumps(chunk | {'choices': [], 'usage': whole['usage']})}\n\n"
    yield "data: [DONE]\n\n"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        say = self.server.replies.pop(0) if self.server.replies else self.server.answer(request)
        anthropic = self.path.startswith("/v1/messages")
        if not anthropic and self.path != "/v1/chat/completions":
            say = Fail(404)
        if isinstance(say, Fail):
            return self.send(say.status, {"error": {"type": "error", "message": say.message}}, say.headers)
        if not request.get("stream"):
            return self.send(
                200, (anthropic_message if anthropic else openai_completion)(request["model"], say)
            )
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in (anthropic_events if anthropic else openai_events)(request, say):
            self.wfile.write(event.encode())
            if f'"{say.text[:3]}"' in event and (say.hang_up or (say.pause and not say.pause.wait(20))):
                break
        return None

    def send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"content-type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())
