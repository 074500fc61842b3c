"""Runs the app under uvicorn until a signal arrives."""

import asyncio
import socket

import uvicorn

from solo.live.live import Live
from solo.web.app import create_app
from solo.web.feed import Feed
from solo.web.guard import Guard
from solo.web.listen import Listening


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, feed: Feed) -> None:
        super().__init__(config)
        self._feed = feed

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn would wait for ever for an open stream, or for a client that has stopped reading.
        self._feed.close()
        asyncio.get_running_loop().call_later(0.05, self._drop_connections)
        await super().shutdown(sockets)

    def _drop_connections(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def serve(live: Live, listening: Listening, token: str, started_at: float) -> None:
    feed = Feed(live.document)
    config = uvicorn.Config(
        Guard(create_app(live, feed, started_at), token, listening.loopback),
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
        _Server(config, feed).run(listening.sockets)
    finally:
        unsubscribe()
