"""The folder that steps run in. No link in it is ever followed: a step may have planted it."""

import errno
import itertools
import os
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from stat import S_IMODE, S_IRUSR, S_IRWXU, S_ISDIR, S_ISLNK, S_ISREG

from solo.errors import SoloError
from solo.workspace.stamps import CTIME, MODE, SIZE, Stamp, load_stamps, save_stamps, stamp_of
from solo.workspace.store import Store, try_lock
from solo.workspace.tree import PARTS, Checkpoint, Delta, Entry, delta, is_folder, parent

MAX_NEW_BYTES = 16 << 30


class Workspace:
    """Locks one numbered slot under `folder`. Its path never changes, since files may hold absolute paths."""

    def __init__(self, store: Store, folder: Path, prefer: int | None = None) -> None:
        self._store = store
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self.slot, self._lock = _lock_slot(folder, prefer)
            self.root = folder / str(self.slot)
            self.root.mkdir(exist_ok=True)
        except OSError as error:
            raise SoloError(f"Cannot make a workspace in {folder}: {error}") from error
        self.work, self.tmp, self.out, self.skill = (self.root / part for part in PARTS)
        self._prefix = f"{self.root}/"
        self._note = f"slot-{self.root.stat().st_ino}"
        # A path whose stamp still holds has the content that `_held` gives it.
        self._held, self._stamps = load_stamps(store, self._note)
        self._in_step = False  # whether the last operation left the folder equal to `_held`
        self._unsaved = False

    def checkpoint(self) -> Checkpoint:
        """Saves the folder as it is now. Returns the previous object if nothing changed."""
        self._in_step = False
        with self._store.writing(), ExitStack() as relock:
            found = self._survey(relock)
            if found != self._stamps or len(found) != len(self._held.entries):
                held, known = self._held.entries, self._stamps
                fresh = {path: stamp for path, stamp in found.items() if known.get(path) != stamp}
                if sum(stamp[SIZE] for stamp in fresh.values()) > MAX_NEW_BYTES:
                    raise SoloError(
                        f"The step wrote over {MAX_NEW_BYTES >> 30} GiB, the limit of a checkpoint."
                    )
                changes: Delta = dict.fromkeys(held.keys() - found.keys())
                for path, stamp in fresh.items():
                    if (entry := self._read(path, stamp, relock)) != held.get(path):
                        changes[path] = entry
                self._settle(self._store.save(self._held, changes), found, fresh)
        self._in_step = True
        if not all(is_folder(self._held.entries.get(part)) for part in PARTS):
            self._remake_parts()
        return self._held

    def restore(self, checkpoint: Checkpoint, trust: bool = False) -> None:
        """Makes the folder equal to `checkpoint`. `trust` says that nothing ran since the last call."""
        trust = trust and self._in_step
        if trust and checkpoint is self._held:
            return
        self._in_step = False
        try:
            self._rewrite(self._held.entries if trust else self._present(), checkpoint)
        except OSError as error:
            raise SoloError(f"Cannot restore the workspace {self.root}: {error}") from error
        self._in_step = True

    def close(self) -> None:
        if self._unsaved:
            save_stamps(self._store, self._note, self._held, self._stamps)
            self._unsaved = False
        if self._lock >= 0:
            os.close(self._lock)
            self._lock = -1

    def _survey(self, relock: ExitStack) -> dict[str, Stamp]:
        found: dict[str, Stamp] = {}
        folders = [""]
        for folder in folders:
            for item in list(os.scandir(self._prefix + folder)):
                path = folder + item.name
                found[path] = stamp = stamp_of(item.stat(follow_symlinks=False))
                if S_ISDIR(stamp[MODE]):
                    _unlock(item.path, stamp[MODE], S_IRWXU, relock)
                    folders.append(path + "/")
        return found

    def _read(self, path: str, stamp: Stamp, relock: ExitStack) -> Entry:
        mode, _, mtime, _, _ = stamp
        if S_ISREG(mode):
            _unlock(self._prefix + path, mode, S_IRUSR, relock)
            return Entry(mode, *self._store.put_file(self._prefix + path), mtime)
        return Entry(mode, os.readlink(self._prefix + path) if S_ISLNK(mode) else "", 0, mtime)

    def _present(self) -> dict[str, Entry]:
        """What the folder holds. A path whose stamp has changed is not read: its entry equals no other."""
        self.root.mkdir(exist_ok=True)
        try:
            with ExitStack() as relock:
                found = self._survey(relock)
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            # Folders nested deeper than a path can name. The system's tools can still clear them.
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, self.root], capture_output=True)
            self.root.mkdir()
            found = {}
        held, known = self._held.entries, self._stamps
        return {
            path: held[path] if known.get(path) == stamp else Entry(stamp[MODE], "", -1, 0)
            for path, stamp in found.items()
        }

    def _rewrite(self, present: Mapping[str, Entry], checkpoint: Checkpoint) -> None:
        wanted = checkpoint.entries
        changes = delta(present, wanted)
        paths = sorted(changes)
        locked = [path for path, entry in present.items() if ~entry.mode & S_IRWXU and S_ISDIR(entry.mode)]
        for path in sorted(locked):
            os.chmod(self._prefix + path, S_IRWXU)
        for path in reversed(paths):
            if is_folder(present.get(path)):
                if not is_folder(changes[path]):
                    os.rmdir(self._prefix + path)
            elif path in present:
                # Never written in place: the file may be a hard link to one outside.
                with suppress(FileNotFoundError):
                    os.unlink(self._prefix + path)
        for path in paths:
            if (entry := changes[path]) and not (is_folder(entry) and is_folder(present.get(path))):
                self._create(self._prefix + path, entry)
        fresh: dict[str, Stamp] = {}
        # Children first: a folder's final mode may shut us out.
        for path in sorted({*paths, *locked, *map(parent, paths)} & wanted.keys(), reverse=True):
            with suppress(FileNotFoundError):
                fresh[path] = _finish(self._prefix + path, wanted[path])
        stamps = {
            path: stamp for path, stamp in self._stamps.items() if path in wanted and path not in changes
        }
        self._settle(checkpoint, stamps | fresh, fresh)

    def _create(self, path: str, entry: Entry) -> None:
        if S_ISREG(entry.mode):
            with open(self._store.blob(entry.digest), "rb") as content, open(path, "xb") as file:
                shutil.copyfileobj(content, file)
                if file.tell() != entry.size:
                    raise OSError(f"the saved copy of {path} is damaged. Delete {self._store.folder}.")
        elif S_ISDIR(entry.mode):
            os.mkdir(path, S_IRWXU)
        elif S_ISLNK(entry.mode):
            os.symlink(entry.digest, path)
        else:
            # A fifo can be made anywhere; a dead socket only on some systems.
            with suppress(OSError):
                os.mknod(path, entry.mode)

    def _settle(self, checkpoint: Checkpoint, stamps: dict[str, Stamp], fresh: dict[str, Stamp]) -> None:
        """Forgets stamps from the file system's current clock tick: a rewrite within it would keep them."""
        os.utime(self._lock)
        now = os.fstat(self._lock).st_ctime_ns
        for path, stamp in fresh.items():
            if stamp[CTIME] >= now:
                del stamps[path]
        self._held, self._stamps, self._unsaved = checkpoint, stamps, True

    def _remake_parts(self) -> None:
        """A step deleted or replaced one of the four folders, and the next step needs it."""
        now = os.fstat(self._lock).st_ctime_ns
        lost = [part for part in PARTS if not is_folder(self._held.entries.get(part))]
        remade = self._store.save(self._held, dict.fromkeys(lost, Entry(0o40755, "", 0, now)))
        self.restore(remade, trust=True)


def _lock_slot(folder: Path, prefer: int | None) -> tuple[int, int]:
    slots = itertools.chain([] if prefer is None else [prefer], itertools.count())
    while True:
        slot = next(slots)
        lock = os.open(folder / f"{slot}.lock", os.O_RDWR | os.O_CREAT, 0o600)
        if try_lock(lock):
            return slot, lock
        os.close(lock)


def _unlock(path: str, mode: int, needed: int, relock: ExitStack) -> None:
    if ~mode & needed:
        os.chmod(path, S_IMODE(mode) | needed)
        relock.callback(os.chmod, path, S_IMODE(mode))


def _finish(path: str, entry: Entry) -> Stamp:
    if not S_ISLNK(entry.mode):
        os.chmod(path, S_IMODE(entry.mode))
    os.utime(path, ns=(entry.mtime_ns, entry.mtime_ns), follow_symlinks=False)
    return stamp_of(os.lstat(path))
