"""A job on its own thread."""

import threading
from collections.abc import Callable


class Task(threading.Thread):
    def __init__(
        self,
        work: Callable[[], object],
        until: type | None = None,
        on_failure: Callable[[Exception], None] | None = None,
    ) -> None:
        """With `until`, a caller will `wait` for an event of that type, or for an error before it."""
        super().__init__(daemon=True)
        self._work, self._until, self._on_failure = work, until, on_failure
        self._shown = threading.Event()
        self._refusal: Exception | None = None

    def run(self) -> None:
        try:
            self._work()
        except Exception as error:
            if self._until and not self._shown.is_set():
                self._refusal = error
            elif self._on_failure:
                self._on_failure(error)
        finally:
            self._shown.set()

    def saw(self, event: object) -> None:
        if self._until and isinstance(event, self._until):
            self._shown.set()

    def wait(self) -> None:
        self._shown.wait()
        if self._refusal:
            raise self._refusal

    def halt(self, stop: Callable[[], None]) -> None:
        # Asked again and again, since a job that has only just begun clears an earlier request to stop.
        while self.is_alive():
            stop()
            self.join(0.01)
