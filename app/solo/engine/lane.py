"""A workspace in which one command runs at a time. Any thread may stop it."""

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


class Halt(Exception):
    """Ends a job early. With a message, it fails the run for a reason that no step's result shows."""


class Lane:
    """Its parts start on first use, so that listing steps executes nothing."""

    def __init__(
        self, store: Store, folder: Path, sandbox: Callable[[], Sandbox], prefer: int | None = None
    ) -> None:
        self.folder = folder
        self.stopping = False
        self.interrupted = False  # by Ctrl-C
        self.untouched = False  # nobody else can have changed the files since the last checkpoint
        self._store, self._sandbox, self._prefer = store, sandbox, prefer
        self._handle: Handle | None = None
        self._lock = threading.Lock()

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self._store, self.folder, self._prefer)

    @property
    def sandbox(self) -> Sandbox:
        return self._sandbox()

    @cached_property
    def prober(self) -> Prober:
        def run(request: Request) -> Outcome:
            outcome = self.execute(request, lambda: None)
            if self.interrupted:
                raise KeyboardInterrupt
            if self.stopping:
                raise Halt
            return outcome

        self.folder.mkdir(exist_ok=True)
        return Prober(run, self.folder)

    def open(self) -> None:
        """Starts its parts now, before several threads can race to."""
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
        if "workspace" in vars(self):
            self.workspace.close()
