"""Runs the app under uvicorn until it is told to stop."""

import asyncio
import functools
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from solo.live.live import Live
from solo.web.feed import Feed
from solo.web.front import create_front
from solo.web.guard import Guard
from solo.web.listen import Listening


class _Deferred:
    """An app that is made in a thread. Requests wait for it."""

    def __init__(self, make: Callable[[], ASGIApp]) -> None:
        self.load = functools.cache(lambda: asyncio.create_task(asyncio.to_thread(make)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = await asyncio.shield(self.load())
        await app(scope, receive, send)


class _Server(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, app: _Deferred, feed: Feed, stopping: Callable[[], bool]
    ) -> None:
        super().__init__(config)
        self._app, self._feed, self._stopping = app, feed, stopping

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's, who has a step to stop."""
        yield

    async def on_tick(self, counter: int) -> bool:
        if counter == 1:  # the first tenth of a second is left to a browser that is waiting for the page
            self._app.load()
        return await super().on_tick(counter) or self._stopping()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn would wait for ever for an open stream, or for a client that has stopped reading.
        self._feed.close()
        asyncio.get_running_loop().call_later(0.05, self._drop_connections)
        await super().shutdown(sockets)

    def _drop_connections(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def serve(
    live: Live, listening: Listening, token: str, started_at: float, stopping: Callable[[], bool]
) -> None:
    def make_app() -> ASGIApp:
        from solo.web.app import create_app

        return create_app(live, feed, started_at)

    feed, app = Feed(live.document, live.busy), _Deferred(make_app)
    config = uvicorn.Config(
        Guard(create_front(app), token, listening.loopback),
        loop="asyncio",
        http="h11",
        ws="none",
        lifespan="off",
        interface="asgi3",
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_config=None,
        log_level="error",
    )
    unsubscribe = live.subscribe(feed.notify)
    try:
        _Server(config, app, feed, stopping).run(listening.sockets)
    finally:
        unsubscribe()
