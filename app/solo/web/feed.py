"""Carries changes of state from the engine's threads to any number of streams.

A reader has no queue: it wakes and takes the newest state, so one that never reads costs nothing.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

Document = dict[str, Any]
T = TypeVar("T")
# After building a view, rest this many times as long, so that a busy run keeps most of the interpreter.
REST = 3
# A job this quick is shown once, finished: drawing its start would only compete with it.
QUICK_SECONDS = 0.04


@dataclass
class _View:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    version: int = -1
    value: object = None
    rested_at: float = 0


class Feed:
    def __init__(self, document: Callable[[], Document], busy: Callable[[], bool]) -> None:
        self._document, self._busy = document, busy
        self._loop: asyncio.AbstractEventLoop | None = None
        self._version = 0
        self._changed = asyncio.Event()
        self._views: dict[object, _View] = defaultdict(_View)
        self._readers = 0
        self._closed = False

    def notify(self) -> None:
        """Any thread may call this."""
        self._version += 1
        if self._loop and self._readers and not self._closed:
            self._loop.call_soon_threadsafe(self._wake)

    def close(self) -> None:
        self._closed = True
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()

    async def follow(self, render: Callable[[Document], T]) -> AsyncIterator[T]:
        """The state now and after each change. Readers that pass the same `render` share one call of it."""
        self._loop = asyncio.get_running_loop()
        self._readers += 1
        view, seen = self._views[render], -1
        try:
            while not self._closed:
                if seen == self._version:
                    was_busy = self._busy()
                    await self._changed.wait()
                    with suppress(TimeoutError):
                        async with asyncio.timeout(0 if was_busy else QUICK_SECONDS):
                            while self._busy() and not self._closed:
                                await self._changed.wait()
                    continue
                await self._update(view, render, hurry=seen < 0)
                seen = view.version
                yield cast(T, view.value)
        finally:
            self._readers -= 1

    async def _update(self, view: _View, render: Callable[[Document], object], hurry: bool) -> None:
        def build() -> tuple[int, object, float]:
            version, started = self._version, time.thread_time()
            return version, render(self._document()), time.thread_time() - started

        wanted = self._version
        if not hurry:
            await asyncio.sleep(view.rested_at - time.monotonic())
        async with view.lock:
            if view.version < wanted:
                view.version, view.value, cost = await asyncio.to_thread(build)
                view.rested_at = time.monotonic() + REST * cost
