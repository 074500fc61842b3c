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
        prune_shared(history)


def prune_shared(history: History) -> None:
    history.query("DELETE FROM attempts WHERE id <= (SELECT max(id) FROM attempts) - ?", KEPT_RECORDS)
    history.query("DELETE FROM runs WHERE id < (SELECT min(run) FROM attempts)")
    for folder in state_folder().glob("tmp/*"):  # left by test runs that were killed
        if _idle(folder, days=1):
            remove(folder)
    for (path,) in history.query("SELECT path FROM skills"):
        if not os.path.exists(path) and _idle(skill_folder(Path(path)) / "pruned", days=30):
            remove(skill_folder(Path(path)))
    users = "SELECT 1 FROM skills WHERE instr(inputs, ?) UNION ALL SELECT 1 FROM runs WHERE instr(options, ?)"
    for file in state_folder().glob("uploads/*"):
        if _idle(file, days=1) and not history.query(f"{users} LIMIT 1", file.name, file.name):
            file.unlink(missing_ok=True)


def _idle(path: Path, days: int) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - path.stat().st_mtime > days * 86_400
    return False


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
