"""Keeps solo's state within its budget. The results that the user can still replay are never pruned."""

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from solo.engine.resume import OWN
from solo.history.database import History
from solo.history.output import length
from solo.history.records import Attempt
from solo.home import skill_folder, state_folder
from solo.workspace.store import Store

KEPT_ATTEMPTS = 1000  # per skill, with their logs and files
KEPT_BYTES = 2 * 1024**3  # per skill
KEPT_RECORDS = 100_000  # in all
INTERVAL = 600
DAY = 86_400


def prune(history: History, store: Store, root: Path, current: Iterable[Attempt]) -> None:
    """Looks at most every ten minutes, or sooner if the current logs are large."""
    current = list(current)
    stamp = skill_folder(root) / "pruned"
    if not stamp.exists():
        stamp.touch()
    large = sum(attempt.output_bytes for attempt in current) > KEPT_BYTES // 16
    if large or time.time() - stamp.stat().st_mtime > INTERVAL:
        stamp.touch()
        prune_skill(history, store, root, current)
        history.query("DELETE FROM attempts WHERE id <= (SELECT max(id) FROM attempts) - ?", KEPT_RECORDS)
        history.query("DELETE FROM runs WHERE id < (SELECT min(run) FROM attempts)")
        for folder in state_folder().glob("tmp/*"):
            with suppress(FileNotFoundError):
                if time.time() - folder.stat().st_mtime > DAY:  # left by a test run that was killed
                    remove(folder)


def prune_skill(
    history: History,
    store: Store,
    root: Path,
    current: list[Attempt],
    most: int = KEPT_ATTEMPTS,
    budget: int = KEPT_BYTES,
) -> None:
    logs = skill_folder(root) / "logs"
    last = history.last_run(root, "main", OWN)
    needed = [*current, *(history.latest(root, last.id).values() if last else ())]
    recent = [replace(each, environment=(), changes=()) for each in islice(history.attempts(root), most)]
    newest = recent[0].id if recent else 0
    needed += [attempt for attempt in recent if attempt.status == "running"]
    while True:
        kept = {attempt.id: attempt for attempt in (*needed, *recent)}
        for file in logs.iterdir():
            # An id above the newest one seen belongs to an attempt that another process has just begun.
            if (id := file.name.partition(".")[0]).isdigit() and int(id) not in kept and int(id) <= newest:
                file.unlink(missing_ok=True)
        ids = {id for each in kept.values() for id in (each.source, each.before, each.after) if id}
        stored = store.size() if store.prune(ids) else 0
        if not recent or stored + sum(length(attempt.log) for attempt in kept.values()) <= budget:
            return
        recent = recent[: len(recent) // 2]


def remove(folder: Path) -> None:
    """Removes a tree in which a step may have left read-only folders. Links are never followed."""
    for parent, names, _ in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            if not os.path.islink(path):
                os.chmod(path, 0o700)
    shutil.rmtree(folder)
