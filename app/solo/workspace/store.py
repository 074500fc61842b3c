"""File contents and checkpoints on disk, named by their hashes. Threads and processes may share a store."""

import fcntl
import hashlib
import json
import os
import threading
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any

from solo.errors import SoloError
from solo.workspace.tree import EMPTY, Checkpoint, Delta, Entry

FORMAT = "v1"
CHUNK = 1 << 20
# Reading one more record costs about as much as reading this many rows.
RECORD_COST = 50
CACHED_CHECKPOINTS = 32
CACHED_ENTRIES = 250_000


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._root = folder / FORMAT
        self._blobs, self._records, self._incoming, self.notes = (
            self._root / name for name in ("blobs", "checkpoints", "incoming", "notes")
        )
        self._mutex = threading.RLock()
        self._writers = 0
        self._alive: weakref.WeakValueDictionary[str, Checkpoint] = weakref.WeakValueDictionary()
        self._recent: deque[Checkpoint] = deque(maxlen=CACHED_CHECKPOINTS)
        with self.writing():
            for path in (self._blobs, self._records, self._incoming, self.notes):
                path.mkdir(parents=True, exist_ok=True)
            self._users = os.open(self._root / "users.lock", os.O_RDWR | os.O_CREAT, 0o600)
        self._release = weakref.finalize(self, os.close, self._users)
        fcntl.flock(self._users, fcntl.LOCK_SH)

    def close(self) -> None:
        """Lets other processes prune. What is read afterwards may be gone."""
        with self._mutex:
            self._release()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Holds off pruning, which would take new contents that no checkpoint names yet."""
        with self._mutex:
            self._writers += 1
        try:
            yield
        except OSError as error:
            raise SoloError(f"Cannot save a checkpoint in {self.folder}: {error}") from error
        finally:
            with self._mutex:
                self._writers -= 1

    def blob(self, digest: str) -> Path:
        return Path(self._blob(digest))

    def put(self, data: bytes) -> str:
        digest = _name(hashlib.sha256(data))
        # The size is compared because a power cut can leave a renamed file empty.
        with suppress(FileNotFoundError):
            if os.stat(self._blob(digest)).st_size == len(data):
                return digest
        self.write(self._blob(digest), data)
        return digest

    def put_file(self, path: str) -> tuple[str, int]:
        """Returns the digest and size of what was read, even if the file changes meanwhile."""
        # O_NONBLOCK: the file may have become a fifo since it was listed.
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as source:
            if os.fstat(source.fileno()).st_size <= CHUNK:
                data = source.readall() or b""
                return self.put(data), len(data)
            content = hashlib.sha256()
            with self._draft() as draft:
                with open(draft, "wb") as copy:
                    while chunk := source.read(CHUNK):
                        content.update(chunk)
                        copy.write(chunk)
                _publish(draft, self._blob(_name(content)))
            return _name(content), source.tell()

    def write(self, path: Path | str, data: bytes) -> None:
        """All or nothing, whether solo is killed or the disk fills."""
        with self._draft() as draft:
            with open(draft, "wb") as file:
                file.write(data)
            _publish(draft, path)

    def save(self, base: Checkpoint, changes: Delta) -> Checkpoint:
        """Stores only the changes, until a chain of them would be slower to load than the whole table."""
        if not changes:
            return base
        entries = dict(base.entries)
        _apply(entries, changes)
        cost = base.chain_cost + len(changes) + RECORD_COST
        whole = base is EMPTY or cost > len(entries) + 20 * RECORD_COST
        data = json.dumps(["", 0, entries] if whole else [base.id, cost, changes]).encode()
        checkpoint = Checkpoint(_name(hashlib.sha256(data)), entries, 0 if whole else cost)
        with self.writing():
            self.write(f"{self._records}/{checkpoint.id}", data)
            return self._remember(checkpoint)

    def load(self, id: str) -> Checkpoint:
        with self._mutex:
            if known := self._alive.get(id):
                return known
            chain = [self._record(id)]
            while (base := chain[-1][0]) and not (known := self._alive.get(base)):
                chain.append(self._record(base))
            entries = dict(known.entries) if known else {}
            for _, _, rows in reversed(chain):
                _apply(entries, {path: row and Entry._make(row) for path, row in rows.items()})
            return self._remember(Checkpoint(id, entries, chain[0][1]))

    def size(self) -> int:
        total = 0
        for file in (*self._blob_files(), *os.scandir(self._records), *os.scandir(self._incoming)):
            with suppress(FileNotFoundError):
                total += file.stat().st_size
        return total

    def prune(self, keep: Iterable[str]) -> bool:
        """Drops all but `keep` and the checkpoints that this process still refers to.

        Does nothing, and returns False, while another process has the store open or a thread is writing.
        """
        keep = list(keep)
        # Upgrading a lock lets go of it for a moment. The second lock keeps other pruners out of that gap.
        with self._mutex, open(self._root / "prune.lock", "wb") as turn:
            if self._writers or not self._release.alive or not try_lock(turn.fileno()):
                return False
            try:
                if alone := try_lock(self._users):
                    self._recent.clear()
                    self._sweep([*keep, *self._alive])
                return alone
            finally:
                fcntl.flock(self._users, fcntl.LOCK_SH)

    def _sweep(self, wanted: list[str]) -> None:
        names: set[str] = set()
        digests: set[str] = set()
        while wanted:
            if (id := wanted.pop()) and id not in names:
                with suppress(SoloError):
                    base, _, rows = self._record(id)
                    names.add(id)
                    wanted.append(base)
                    digests.update(row[1] for row in rows.values() if row and S_ISREG(row[0]))
        # Records go first, so that a kill half-way leaves no checkpoint without its contents.
        for files, kept in ((os.scandir(self._records), names), (self._blob_files(), digests)):
            for file in files:
                if file.name not in kept:
                    os.unlink(file)
        for file in os.scandir(self._incoming):
            os.unlink(file)

    def _record(self, id: str) -> tuple[str, int, dict[str, Any]]:
        with suppress(OSError):
            data = (self._records / id).read_bytes()
            if _name(hashlib.sha256(data)) == id:
                base, cost, rows = json.loads(data)
                return base, cost, rows
        raise SoloError("The files of that attempt are no longer kept. Run the skill again to make new ones.")

    def _remember(self, checkpoint: Checkpoint) -> Checkpoint:
        with self._mutex:
            checkpoint = self._alive.setdefault(checkpoint.id, checkpoint)
            self._recent.append(checkpoint)
            while sum(len(recent.entries) for recent in self._recent) > CACHED_ENTRIES:
                self._recent.popleft()
            return checkpoint

    def _blob(self, digest: str) -> str:
        return f"{self._blobs}/{digest[:2]}/{digest}"

    def _blob_files(self) -> Iterator[os.DirEntry[str]]:
        for folder in os.scandir(self._blobs):
            yield from os.scandir(folder)

    @contextmanager
    def _draft(self) -> Iterator[str]:
        path = f"{self._incoming}/{os.urandom(8).hex()}"
        try:
            yield path
        except BaseException:
            Path(path).unlink(missing_ok=True)
            raise


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _name(content: "hashlib._Hash") -> str:
    return content.hexdigest()[:32]


def _publish(draft: str, path: Path | str) -> None:
    try:
        os.replace(draft, path)
    except FileNotFoundError:
        Path(path).parent.mkdir(exist_ok=True)
        os.replace(draft, path)


def _apply(entries: dict[str, Entry], changes: Delta) -> None:
    for path, entry in changes.items():
        if entry is None:
            entries.pop(path, None)
        else:
            entries[path] = entry
