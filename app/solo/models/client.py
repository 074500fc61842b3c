"""solo's own calls to a model, with retries and a tally of what they cost."""

import json
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from email.utils import parsedate_to_datetime
from typing import TypeVar
from urllib.parse import unquote

import httpx

from solo.models import prices, wire
from solo.models.calls import Call
from solo.models.endpoint import Endpoint, ModelError
from solo.models.wire import Json, Reply, Tool
from solo.skill.model import ModelConfig

T = TypeVar("T")
RETRIES = 2
LONGEST_WAIT = 60
# The recorder knows the real address and whether a key was sent, so it words the error.
EXPLANATION = "x-solo-explanation"


class Model:
    """Safe to call from several threads."""

    def __init__(self, config: ModelConfig, endpoint: Endpoint) -> None:
        endpoint.check_key()
        self.config = config
        self.endpoint = endpoint
        self.calls: list[Call] = []
        self.stopped = threading.Event()

    @property
    def spent(self) -> float:
        """In US dollars, as far as it is known."""
        return sum(call.cost or 0 for call in self.calls)

    def complete(self, system: str, messages: Sequence[Json], tools: Sequence[Tool] = ()) -> Reply:
        request = wire.request(self.config, system, messages, tools)
        started = time.perf_counter()
        text = self.post(request)
        duration = (time.perf_counter() - started) * 1000
        reply = self.read(text)
        path = wire.path(self.config.provider)
        counts = prices.measure(self.endpoint, path, self.config.model, json.loads(text))
        self.calls.append(Call(path, request, self.endpoint.address, 200, text, None, *counts, duration))
        return reply

    def read(self, text: str) -> Reply:
        try:
            return wire.parse(json.loads(text))
        except (ValueError, LookupError, TypeError, AttributeError):
            message = f"{self.endpoint.address} did not answer like a model API: check the base URL."
            raise ModelError(message) from None

    def post(self, request: Json) -> str:
        url = self.endpoint.url + wire.path(self.config.provider)
        with self.endpoint.connect() as client:
            for attempt in range(RETRIES + 1):
                wait: float | None = 0.5 * 2**attempt
                try:
                    response = client.post(url, content=json.dumps(request), headers=self.endpoint.headers)
                except httpx.HTTPError as error:
                    failure = self.endpoint.unreachable(error)
                else:
                    if response.status_code == 200:
                        return response.text
                    failure = self.endpoint.refused(response.status_code, response.text)
                    if explained := response.headers.get(EXPLANATION):
                        failure = ModelError(unquote(explained))
                    wait = _retry_after(response, 0.5 * 2**attempt)
                if attempt == RETRIES or wait is None or self.stopped.wait(wait):
                    break
        raise failure


def in_background(work: Callable[[], T]) -> "Future[T]":
    """A thread that may be abandoned, so that Stop and Ctrl-C never wait for a slow reply."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _retry_after(response: httpx.Response, backoff: float) -> float | None:
    """Seconds to wait before trying again, or None to give up."""
    status = response.status_code
    if response.headers.get("x-should-retry") == "false" or not (status in (408, 409, 429) or status >= 500):
        return None
    asked = response.headers.get("retry-after", "")
    try:
        wait = float(asked) if asked[:1].isdigit() else parsedate_to_datetime(asked).timestamp() - time.time()
    except ValueError:
        return backoff
    return max(wait, 0) if wait <= LONGEST_WAIT else None
