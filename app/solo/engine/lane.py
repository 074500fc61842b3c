"""A workspace with its sandbox. It runs one command at a time, and any thread may stop it."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from solo.engine.requirements import Prober
from solo.sandbox.client import Handle, Sandbox
from solo.sandbox.request import Outcome, Request
from solo.workspace.slot import Workspace
from solo.workspace.store import Store

PROGRESS_SECONDS = 0.05


class Lane:
    """Both parts start on first use, so that listing steps executes nothing."""

    def __init__(self, store: Store, folder: Path, prefer: int | None = None) -> None:
        self.folder = folder
        self.stopping = False
        self.interrupted = False  # by Ctrl-C
        self.untouched = False  # nobody else can have changed the files since the last checkpoint
        self._store, self._prefer = store, prefer
        self._handle: Handle | None = None
        self._lock = threading.Lock()

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self._store, self.folder, self._prefer)

    @cached_property
    def sandbox(self) -> Sandbox:
        self.folder.mkdir(parents=True, exist_ok=True)
        return Sandbox(self.folder)

    @cached_property
    def prober(self) -> Prober:
        return Prober(self.sandbox, self.folder)

    def open(self) -> None:
        """Starts both parts now, before several threads can race to."""
        _ = self.sandbox, self.workspace

    def reset(self) -> None:
        self.stopping = self.interrupted = self.untouched = False

    def stop(self) -> None:
        with self._lock:
            self.stopping = True
            if self._handle:
                self._handle.stop()

    def adopt(self, handle: Handle) -> None:
        with self._lock:
            self._handle = handle
            if self.stopping:
                handle.stop()

    def execute(self, request: Request, progress: Callable[[], None]) -> Outcome:
        if self.stopping:
            return Outcome("stopped", None, 0.0, (), None)
        handle = self.sandbox.start(request)
        self.adopt(handle)
        while True:
            try:
                if outcome := handle.wait(PROGRESS_SECONDS):
                    return outcome
                progress()
            except KeyboardInterrupt:
                self.interrupted = True
                self.stop()

    def close(self) -> None:
        for part in ("sandbox", "workspace"):
            if part in vars(self):
                getattr(self, part).close()
