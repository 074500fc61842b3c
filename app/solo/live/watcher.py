"""Says when to look at the user's files again. An event is only a hint: the caller rescans and compares."""

import fcntl
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from solo.home import state_folder
from solo.workspace.names import CACHES, is_cache, is_quiet_name, is_virtualenv
from solo.workspace.own_output import own_output_files
from solo.workspace.stamps import INODE, Stamp, stamp_of

if TYPE_CHECKING:
    from watchfiles._rust_notify import RustNotify

# watchfiles wakes this often, and reports after one quiet step. Less would cost over 1% of a CPU.
STEP_MS = 5
TICK_SECONDS = 0.25
POLL_SECONDS = 1.0
GLANCED_PATHS = 100
MAX_WATCHES = 10_000
# How long a save that looks unfinished is given to finish.
NEW_SECONDS = 0.1
ABSENT_SECONDS = 0.4
OPEN_SECONDS = 2.0


class Watcher:
    """Calls `on_change` from one thread: at start, after events, and on a slow poll in case none came."""

    def __init__(
        self, paths: Sequence[Path], on_change: Callable[[], None], on_notice: Callable[[str], None]
    ) -> None:
        self._roots = list(dict.fromkeys(paths))
        self._on_change, self._on_notice = on_change, on_notice
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._notify: RustNotify | None = None
        self._armed_on: list[int | None] | None = None
        self._watched: set[str] = set()
        self._known: set[str] = set()
        self._nearest: list[str] = []
        self._logs: set[str] = set()  # files that stay open for writing
        self._said: set[str] = set()

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join()

    def _run(self) -> None:
        # The least of a few, since a poll that finds a change also pays for the reload.
        costs = deque([0.0], maxlen=3)
        rescan_at = glance_at = 0.0
        seen: list[Stamp | None] = []
        while not self._closed.is_set():
            changed = self._events(TICK_SECONDS) if self._armed_on is not None else set()
            due = False
            if not changed and (now := time.monotonic()) >= glance_at:
                # Rescans are far apart, so the files nearest the top get a glance in between.
                glance_at, differs = now + POLL_SECONDS, self._glance() != seen
                due = differs or now >= rescan_at
                # It may have caught a save half-way, ahead of that save's events.
                changed = self._events(NEW_SECONDS) if differs else changed
            if moved := self._has_moved(self._settle(changed)):
                self._arm()
            if (changed or moved or due) and not self._closed.is_set():
                seen, started = self._glance(), time.thread_time()
                self._report()
                if not changed:
                    costs.append(time.thread_time() - started)
                # As a backstop, rescans may take 0.1% of a CPU; as the only means, 5%.
                rescan_at = time.monotonic() + max(POLL_SECONDS, min(costs) * (1000 if self._notify else 20))
        self._disarm()

    def _glance(self) -> list[Stamp | None]:
        return [_stamp(path) for path in self._nearest]

    def _has_moved(self, changed: set[str]) -> bool:
        """A watch dies with its folder, and a new folder has none."""
        return self._armed_on != [_identity(root) for root in self._roots] or any(
            path in self._watched or os.path.isdir(path) or os.path.islink(path) for path in changed
        )

    def _report(self) -> None:
        try:
            self._on_change()
        except Exception as error:  # one failed reload must not end all later ones
            self._say(f"A reload failed: {error}")

    def _say(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            self._on_notice(notice)

    def _arm(self) -> None:
        from watchfiles._rust_notify import RustNotify

        self._disarm()
        self._armed_on = [_identity(root) for root in self._roots]
        self._watched, known = _survey(self._roots)
        self._known, self._nearest = set(known), list(islice(filter(_matters, known), GLANCED_PATHS))
        if len(self._watched) >= MAX_WATCHES:
            self._say(
                f"Watching the first {MAX_WATCHES:,} folders. Changes in the others are found by polling."
            )
        try:
            # Not recursive: that would spend the system's watches on virtualenvs and caches.
            self._notify = RustNotify(list(self._watched), False, False, 0, False, False)
        except FileNotFoundError:
            self._armed_on = None
        except (OSError, RuntimeError) as error:
            cause = str(error).partition(" about [")[0].rstrip(".")
            self._say(f"Cannot watch for saves ({cause}). Polling instead, so reloads come a little later.")

    def _disarm(self) -> None:
        if self._notify:
            self._notify.close()
        self._notify = None

    def _events(self, seconds: float) -> set[str]:
        if not self._notify:
            self._closed.wait(seconds)
            return set()
        try:
            events = self._notify.watch(50, STEP_MS, int(seconds * 1000), None)
        except RuntimeError:  # such as a name that is not UTF-8; the error sticks to the watcher
            self._armed_on = None
            return set()
        return set() if isinstance(events, str) else {path for _, path in events if _matters(path)}

    def _settle(self, changed: set[str]) -> set[str]:
        """Gathers more events while any changed file looks as if its save were under way."""
        started = time.monotonic()
        while changed and not self._closed.is_set():
            waited = time.monotonic() - started
            if not any(self._patience(path) > waited for path in changed):
                break
            changed |= self._events(STEP_MS / 1000)
        for path in changed:
            (self._known.add if os.path.lexists(path) else self._known.discard)(path)
            (self._logs.add if _is_being_written(path) else self._logs.discard)(path)
        return changed

    def _patience(self, path: str) -> float:
        try:
            size = os.lstat(path).st_size
        except OSError:
            return ABSENT_SECONDS if path in self._known else 0
        if path not in self._logs and _is_being_written(path):
            return OPEN_SECONDS
        # A new file may be a draft that is about to be renamed over the real one.
        return NEW_SECONDS if size == 0 or path not in self._known else 0


def _matters(path: str) -> bool:
    name = os.path.basename(path)
    return not (is_quiet_name(name) or name in CACHES or path in own_output_files())


def _stamp(path: Path | str) -> Stamp | None:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None


def _identity(path: Path) -> int | None:
    stamp = _stamp(path)
    return stamp[INODE] if stamp else None


def _survey(roots: Sequence[Path]) -> tuple[set[str], list[str]]:
    """The folders and link targets to watch, nearest first, and all the paths in those folders."""
    watched: set[str] = set()
    known: list[str] = []
    home = str(state_folder())
    for root in map(os.path.realpath, roots):
        waiting = deque([root])
        while waiting and len(watched) < MAX_WATCHES:
            path = waiting.popleft()
            # Names that are not UTF-8, like unreadable ones, are left to the poll.
            if path in watched or path == home or not path.isprintable() or not os.access(path, os.R_OK):
                continue
            with suppress(OSError):
                items = {item.name: item for item in os.scandir(path)} if os.path.isdir(path) else {}
                if path != root and (is_virtualenv(items) or is_cache("", items)):
                    continue
                watched.add(path)
                known += [path, *(item.path for item in items.values())]
                for item in items.values():
                    if item.is_symlink():
                        target = os.path.realpath(item)
                        if _matters(target) and not Path(root).is_relative_to(target):
                            waiting.append(target)
                    elif item.is_dir() and _matters(item.path) and item.name != "node_modules":
                        waiting.append(item.path)
    return watched, known


def _is_being_written(path: str) -> bool:
    """Linux refuses a read lease on a file that any process has open for writing."""
    if sys.platform != "linux" or not os.path.isfile(path):
        return False
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
            # A writer that comes during the lease raises a signal. The default one would end solo.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
