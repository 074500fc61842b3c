"""The user's files as the checkpoint that a run starts from."""

import hashlib
import os
import re
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from stat import S_IRUSR, S_IRWXU, S_ISDIR, S_ISLNK, S_IWUSR

from solo.errors import SoloError
from solo.home import state_folder
from solo.workspace.listing import Listing
from solo.workspace.names import is_quiet_path
from solo.workspace.own_output import own_output_files
from solo.workspace.scope import Scope, scope_of
from solo.workspace.stamps import CTIME, MODE, Stamp, load_stamps, save_stamps
from solo.workspace.store import Store
from solo.workspace.tree import PARTS, Checkpoint, Delta, Entry, alike, diff, is_folder, parent

SECOND = 1_000_000_000


class Sources:
    def __init__(self, store: Store, skill_root: Path, project: Path | None = None) -> None:
        self.notice: str | None = None  # about the last scan, for the user
        self._store = store
        self._skill, self._project = skill_root, project or skill_root
        self._ignored = {os.path.realpath(folder) for folder in (state_folder(), store.folder)}
        self._ignored |= own_output_files()
        pair = bytes(skill_root) + b"\0" + bytes(self._project)
        self._note = f"sources-{hashlib.sha256(pair).hexdigest()[:16]}"
        self._last, self._stamps = load_stamps(store, self._note)
        self._scanned = False
        self._unsaved = 0
        self._mutex = threading.Lock()

    def scan(
        self, scope: Sequence[str] | None = None, added: Mapping[str, Path] | None = None, fresh: bool = False
    ) -> Checkpoint:
        """Returns the same object as last time unless a content or a mode has changed.

        `.git` and editors' temp files are looked at only by the first scan and by `fresh` ones.
        """
        with self._mutex, self._store.writing():
            fresh = fresh or not self._scanned
            started = time.time_ns()
            listing = self._list(scope, added or {}, fresh)
            changes, stamps = self._compare(listing, fresh, started)
            self._last, self._stamps = self._store.save(self._last, changes), stamps
            self._scanned = True
            # Writing every stamp on every save would cost more than rereading a few files next time.
            if self._unsaved * 100 > len(stamps):
                save_stamps(self._store, self._note, self._last, stamps)
                self._unsaved = 0
            if listing.unreadable and not self.notice:
                more = f" and {len(listing.unreadable) - 1} more" if listing.unreadable[1:] else ""
                self.notice = (
                    f"Left out of the workspace, since solo may not read it: {min(listing.unreadable)}{more}."
                )
            return self._last

    def _list(self, scope: Sequence[str] | None, added: Mapping[str, Path], fresh: bool) -> Listing:
        listing = Listing(self._ignored, with_quiet=fresh)
        alone = self._project == self._skill
        # A missing skill folder is the loader's news to give.
        if self._skill.is_dir():
            _add(listing, self._skill, "skill")
        listed = len(listing.stamps)
        if alone and not scope:
            listing.repeat("skill", "work")
        elif not alone or listed:
            _add(listing, self._project, "work", scope_of(tuple(scope)) if scope else None)
        self.notice = None
        if scope and len(listing.stamps) == listed + 1:
            self.notice = (
                f"The scope ({', '.join(scope)}) matches nothing in {self._project}. "
                "Pass --project DIR to name the folder that the skill works on."
            )
        for name, source in added.items():
            _add(listing, source, _make_room(listing, name))
        return listing

    def _compare(self, listing: Listing, fresh: bool, started: int) -> tuple[Delta, dict[str, Stamp]]:
        old, known, found = self._last.entries, self._stamps, listing.stamps
        stamps = dict(known)
        changes: Delta = {}
        contents: dict[str, tuple[str, int]] = {}
        for path, stamp in found.items():
            # A link's place in the copy depends on more than its own stamp.
            if known.get(path) == stamp and not S_ISLNK(stamp[MODE]):
                continue
            stamps.pop(path, None)
            entry = self._read(listing, path, contents)
            if not alike(entry, old.get(path)):
                changes[path] = entry
            if entry and not S_ISLNK(entry.mode) and _is_settled(stamp, started):
                stamps[path] = stamp
                self._unsaved += 1
        # Parents first, so that a quiet file goes when its folder does.
        for path in sorted(old.keys() - found.keys()):
            holder = changes.get(parent(path), old.get(parent(path)))
            if path not in PARTS and (fresh or not is_quiet_path(path) or not is_folder(holder)):
                changes[path] = None
                stamps.pop(path, None)
        for path in PARTS:
            if path not in changes and path not in old:
                changes[path] = Entry(0o40755, "", 0, started)
        self._unsaved += len(changes)
        return changes, stamps

    def _read(self, listing: Listing, path: str, contents: dict[str, tuple[str, int]]) -> Entry | None:
        mode, _, mtime, _, _ = listing.stamps[path]
        if S_ISDIR(mode):
            return Entry(mode | S_IRWXU, "", 0, mtime)
        origin = listing.origins[path]
        if S_ISLNK(mode):
            return Entry(mode, origin, 0, mtime)
        try:
            if path in listing.git_configs:
                # These settings would send git back to the user's own work tree, or deny that there is one.
                text = re.sub(rb"(?mi)^[ \t]*(worktree|bare)[ \t]*=.*\n?", b"", Path(origin).read_bytes())
                contents[origin] = self._store.put(text), len(text)
            elif origin not in contents:
                contents[origin] = self._store.put_file(origin)
        except OSError as error:
            if error.filename != origin:
                raise
            listing.skip(origin, error)
            return None
        return Entry(mode | S_IRUSR | S_IWUSR, *contents[origin], mtime)


def edits(old: Checkpoint, new: Checkpoint) -> list[str]:
    """What the user changed between two starting checkpoints, as paths from the project or the skill."""
    paths = (change.path for change in diff(old, new) if not is_quiet_path(change.path))
    return sorted({path.partition("/")[2] or "." for path in paths})


def _is_settled(stamp: Stamp, now: int) -> bool:
    """A file can be rewritten within one clock tick and keep its stamp. Some file systems tick in seconds."""
    tick = SECOND // 20 if stamp[CTIME] % SECOND else 2 * SECOND
    return stamp[CTIME] < now - tick


def _add(listing: Listing, source: Path, path: str, scope: Scope | None = None) -> None:
    try:
        listing.add(source, path, scope)
    except OSError as error:
        raise SoloError(f"Cannot read {source}: {error.strerror}.") from error


def _make_room(listing: Listing, name: str) -> str:
    """Clears the place of an added file, and makes the folders above it."""
    relative = PurePosixPath(name)
    if relative.is_absolute() or ".." in relative.parts or not relative.parts or "\0" in name:
        raise SoloError(f"Cannot add {name!r}: the name must be a relative path inside the workspace.")
    path = f"work/{relative}"
    stamps = listing.stamps
    if path in stamps:
        for below in [other for other in stamps if other.startswith(f"{path}/")]:
            del stamps[below]
    for folder in map(str, PurePosixPath(path).parents[:-1]):
        if folder not in stamps or not S_ISDIR(stamps[folder][MODE]):
            stamps[folder] = (0o40755, 0, time.time_ns(), time.time_ns(), 0)
    return path
