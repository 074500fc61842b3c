"""A loopback server between a step and its model provider: it holds the key, and records or replays calls."""

import hmac
import json
import os
import socket
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import quote

import httpx

from solo.models import prices, wire
from solo.models.calls import Call
from solo.models.client import EXPLANATION
from solo.models.endpoint import PROVIDERS, Endpoint, ModelError
from solo.secrets import Masker, mask

LARGEST_REQUEST = 32 * 2**20
# The key is lent for model calls only, not for the account's files, batches or settings.
PATHS = (*prices.SHAPES, "/messages/count_tokens")
REQUEST_HEADERS = ("accept", "anthropic-beta", "anthropic-version", "openai-beta")
REPLY_HEADERS = ("content-type", "request-id", "x-request-id", "retry-after", "x-should-retry")


@dataclass
class Exchange:
    """A call in progress. It is listed from its start, so a step that is stopped still shows it."""

    call: Call
    sent: bool = False
    body: bytearray = field(default_factory=bytearray)
    started: float = field(default_factory=time.perf_counter)

    def update(self, **changes: Any) -> None:
        self.call = replace(self.call, duration_ms=(time.perf_counter() - self.started) * 1000, **changes)


class Recorder(ThreadingTCPServer):
    """Answers from `replies` where it can. Other requests go to the provider, unless there is a `refusal`."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(
        self, endpoint: Endpoint, replies: Sequence[Call], refusal: str | None, secrets: Iterable[str]
    ) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.endpoint = endpoint
        self.replies = list(replies)
        self.refusal = refusal
        self.secrets = [*secrets, *filter(None, [endpoint.key])]
        self.port: int = self.server_address[1]
        self.key = f"solo-recorder-{os.urandom(16).hex()}"
        self.exchanges: list[Exchange] = []
        self.lock = threading.Lock()
        self._open = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def variables(self) -> dict[str, str]:
        """What points the official clients here."""
        claude = self.endpoint.provider == "claude"
        known = PROVIDERS["claude" if claude else "openai"]
        exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        direct = f"127.0.0.1,{exempt}" if exempt else "127.0.0.1"
        return {
            known.url_variable: f"http://127.0.0.1:{self.port}{'' if claude else '/v1'}",
            **dict.fromkeys(known.key_variables, self.key),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), direct),
        }

    def _serve(self) -> None:
        while self._open:
            self.handle_request()

    def close(self) -> list[Exchange]:
        # Waking the loop with a connection is immediate, where shutdown() waits out a polling interval.
        self._open = False
        socket.create_connection(("127.0.0.1", self.port)).close()
        self._thread.join()
        self.server_close()
        return [replace(each, call=self._finish(each)) for each in list(self.exchanges)]

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A step that hangs up is not solo's error: its call is recorded as broken off."""

    def masked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.masked(key): self.masked(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.masked(item) for item in value]
        return mask(value, self.secrets) if isinstance(value, str) else value

    def begin(self, path: str, request: wire.Json) -> Exchange:
        """Each recorded reply is used once, so equal requests get their replies in the original order."""
        call = Call(path, self.masked(request), self.endpoint.address)
        with self.lock:
            for index, old in enumerate(self.replies):
                if (old.path, old.request) == (call.path, call.request):
                    call = replace(self.replies.pop(index), reused=True, cost=0.0, duration_ms=0.0)
                    break
            self.exchanges.append(Exchange(call))
            return self.exchanges[-1]

    def _finish(self, exchange: Exchange) -> Call:
        if not exchange.sent:
            return exchange.call
        call = replace(exchange.call, reply=self.masked(exchange.body.decode(errors="replace")))
        if call.status not in (None, 200):
            return call
        with suppress(LookupError, TypeError, AttributeError):
            if reply := wire.whole(call.reply):
                tokens_in, tokens_out, cost = prices.measure(self.endpoint, call.path, call.model, reply)
                return replace(call, input_tokens=tokens_in, output_tokens=tokens_out, cost=cost)
        return replace(call, cost=None, error=call.error or f"No whole reply came from {call.address}.")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Recorder

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        given = self.headers.get("x-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")
        if not hmac.compare_digest(given.encode(), self.server.key.encode()):
            return self.refuse(401, "solo's recorder takes only the API key in the step's environment.")
        length = self.headers.get("content-length", "0")
        if not length.isdecimal() or int(length) > LARGEST_REQUEST:
            return self.refuse(413, f"solo's recorder takes requests of up to {LARGEST_REQUEST >> 20} MiB.")
        body = self.rfile.read(int(length))
        path, mark, query = self.path.removeprefix("/v1").partition("?")
        request = wire.decode(body)
        if self.command != "POST" or path not in PATHS or request is None:
            return self.refuse(400, f"solo's recorder takes only JSON posted to {', '.join(PATHS)}.")
        exchange = self.server.begin(path, request)
        if exchange.call.reused:
            kind = "text/event-stream" if request.get("stream") else "application/json"
            return self.respond(200, {"content-type": kind}, [exchange.call.reply.encode()])
        try:
            if self.server.refusal:
                raise ModelError(self.server.refusal)
            self.server.endpoint.check_key()
        except ModelError as error:
            exchange.update(error=str(error))
            return self.refuse(400, str(error))
        return self.forward(exchange, self.server.endpoint.url + path + mark + query, body)

    do_GET = do_DELETE = do_POST

    def forward(self, exchange: Exchange, url: str, body: bytes) -> None:
        endpoint = self.server.endpoint
        given = {name: self.headers[name] for name in REQUEST_HEADERS if name in self.headers}
        headers = endpoint.headers | given
        exchange.sent = True
        try:
            with (
                endpoint.connect() as client,
                client.stream("POST", url, content=body, headers=headers) as reply,
            ):
                exchange.update(status=reply.status_code)
                passed = {name: reply.headers[name] for name in REPLY_HEADERS if name in reply.headers}
                if reply.status_code != 200:
                    reply.read()
                    why = self.server.masked(str(endpoint.refused(reply.status_code, reply.text)))
                    exchange.update(error=why)
                    passed[EXPLANATION] = quote(why)
                self.respond(reply.status_code, passed, self.relay(exchange, reply))
        except httpx.HTTPError as failure:
            error = endpoint.unreachable(failure)
            exchange.sent = not error.lasting  # with no connection, there was no call to count
            exchange.update(error=str(error))
            if exchange.call.status is None:
                self.refuse(502, str(error))

    def relay(self, exchange: Exchange, reply: httpx.Response) -> Iterator[bytes]:
        # Providers quote a key that they reject, and the step must not learn it that way.
        masker = Masker([self.server.endpoint.key] if reply.status_code != 200 else [])
        for chunk in reply.iter_bytes():
            exchange.body += chunk
            exchange.update()
            yield masker.feed(chunk)
        yield masker.flush()

    def refuse(self, status: int, message: str) -> None:
        body = json.dumps({"type": "error", "error": {"type": "api_error", "message": message}})
        headers = {"content-type": "application/json", EXPLANATION: quote(message)}
        self.respond(status, headers, [body.encode()])

    def respond(self, status: int, headers: dict[str, str], chunks: Iterable[bytes]) -> None:
        self.send_response(status)
        for name, value in (headers | {"transfer-encoding": "chunked", "connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in filter(None, chunks):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")
