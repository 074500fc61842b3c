"""A stamp is what one stat call says of a file. While the stamp holds, the file is not read again."""

import json
import os
from contextlib import suppress

from solo.errors import SoloError
from solo.workspace.store import Store
from solo.workspace.tree import EMPTY, Checkpoint

Stamp = tuple[int, int, int, int, int]
MODE, SIZE, MTIME, CTIME, INODE = range(5)


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def load_stamps(store: Store, name: str) -> tuple[Checkpoint, dict[str, Stamp]]:
    """A checkpoint, and the stamps of files known to match it. Out-of-date stamps cost only time."""
    try:
        id, stamps = json.loads((store.notes / name).read_bytes())
        return store.load(id), {path: tuple(stamp) for path, stamp in stamps.items()}
    except (OSError, ValueError, SoloError):
        return EMPTY, {}


def save_stamps(store: Store, name: str, checkpoint: Checkpoint, stamps: dict[str, Stamp]) -> None:
    with suppress(SoloError), store.writing():
        store.write(store.notes / name, json.dumps([checkpoint.id, stamps]).encode())
