"""Lists the user's files as their copy will look. No content is read, so limits apply before any copying."""

import os
import re
from collections.abc import Container
from pathlib import Path
from stat import S_IFLNK, S_ISCHR, S_ISDIR, S_ISLNK, S_ISREG

from solo.errors import SoloError
from solo.workspace.names import is_cache, is_quiet_name, is_virtualenv
from solo.workspace.scope import Scope
from solo.workspace.stamps import MODE, SIZE, Stamp, stamp_of
from solo.workspace.tree import parent

MAX_FILES = 200_000
MAX_BYTES = 2 << 30
MAX_SEARCHED = 1_000_000

# The real folders that lead to a path, each with its place in the copy: the root, then every link followed.
Mounts = tuple[tuple[str, str], ...]


class Listing:
    def __init__(self, ignored: Container[str], with_quiet: bool) -> None:
        self.stamps: dict[str, Stamp] = {}
        self.origins: dict[str, str] = {}  # a file's real path; a link's target
        self.git_configs: set[str] = set()  # of repositories that were brought in from elsewhere
        self.unreadable: list[str] = []
        self._ignored = ignored
        self._with_quiet = with_quiet
        self._files = self._bytes = self._searched = 0
        self._scope: Scope | None = None
        self._folders: list[tuple[str, str, Stamp, Mounts]] = []
        self._passed: dict[str, Stamp] = {}  # folders out of scope, which come along if a file below does

    def add(self, source: Path, path: str, scope: Scope | None = None) -> None:
        """Lists a file or folder as `path`."""
        real = os.path.realpath(source)
        self._source, self._scope = source, scope
        stamp = stamp_of(os.stat(real))
        if not S_ISDIR(stamp[MODE]) and not S_ISREG(stamp[MODE]):
            raise SoloError(f"Cannot copy {source}: it is neither a file nor a folder.")
        self._keep(path, stamp, real)
        if S_ISDIR(stamp[MODE]):
            self._list(real, path, os.listdir(real), ((real, path),))
        while self._folders:
            self._enter(*self._folders.pop())

    def repeat(self, listed: str, path: str) -> None:
        """Lists the one folder added so far a second time, as `path`."""
        cut = len(listed)
        self.stamps |= {path + old[cut:]: stamp for old, stamp in self.stamps.items()}
        self.origins |= {path + old[cut:]: origin for old, origin in self.origins.items()}
        self.git_configs |= {path + old[cut:] for old in self.git_configs}

    def _enter(self, real: str, path: str, stamp: Stamp, mounts: Mounts) -> None:
        try:
            names = os.listdir(real)
        except OSError as error:
            self.skip(real, error)
            return
        wanted = self._takes(path + "/")
        if is_virtualenv(names):
            if wanted:
                self._keep_link(path, stamp, real)
        elif not is_cache(os.path.basename(path), names):
            if wanted:
                self._keep(path, stamp, real)
            else:
                self._passed[path] = stamp
            if path.endswith("/.git"):
                # Through this list git would move or remove the user's other work trees.
                names = [name for name in names if name != "worktrees"]
            self._list(real, path, names, mounts)

    def _list(self, folder: str, path: str, names: list[str], mounts: Mounts) -> None:
        self._searched += len(names)
        if self._searched > MAX_SEARCHED:
            raise self._too_big(f"{MAX_SEARCHED:,} files to search")
        for name in names:
            real = f"{folder}/{name}"
            if real not in self._ignored and (self._with_quiet or not is_quiet_name(name)):
                try:
                    self._visit(real, f"{path}/{name}", stamp_of(os.lstat(real)), mounts)
                except OSError as error:
                    self.skip(real, error)

    def _visit(self, real: str, path: str, stamp: Stamp, mounts: Mounts) -> None:
        if S_ISREG(stamp[MODE]):
            if self._takes(path) and not (path.endswith("/.git") and self._bring_git(real, path, mounts)):
                self._keep(path, stamp, real)
        elif self._scope and not self._scope.may_reach(path.partition("/")[2]):
            return
        elif S_ISDIR(stamp[MODE]):
            self._folders.append((real, path, stamp, mounts))
        elif S_ISLNK(stamp[MODE]):
            self._visit_link(real, path, stamp, mounts)

    def _visit_link(self, real: str, path: str, stamp: Stamp, mounts: Mounts) -> None:
        """A link stays one only if it leads to a place in the copy. Otherwise its target is copied."""
        target, text = os.path.realpath(real), os.readlink(real)
        place = _place(target, mounts)
        exists = os.path.exists(target)
        if target in self._ignored:
            return
        if place and (not exists or _within(path, place) or (self._takes(place) and self._takes(path))):
            # The author's own wording is kept when it takes the same way in the copy.
            reached = os.path.normpath(os.path.join(parent(path), text))
            same_way = text == os.path.normpath(text) and _within(reached, mounts[-1][1])
            text = text if same_way else os.path.relpath(f"/{place}", f"/{parent(path)}")
        elif not exists or any(_within(root, target) for root, _ in mounts):
            # Dangling, or leading to a folder above. As it stands, a write would go through it.
            text = f".outside{target}"
        elif S_ISCHR((behind := stamp_of(os.stat(target)))[MODE]):
            text = target
        else:
            self._visit(target, path, behind, (*mounts, (target, path)))
            return
        if self._takes(path):
            self._keep_link(path, stamp, text)

    def _bring_git(self, real: str, path: str, mounts: Mounts) -> bool:
        """A work tree's or submodule's `.git` file points at the original. The copy gets its own folder."""
        pointer = re.match(rb"gitdir: ([^\r\n\0]+)", Path(real).read_bytes())
        if not pointer:
            return False
        text = os.fsdecode(pointer[1])
        own = Path(os.path.realpath(Path(real).parent / text))
        shared = own
        if (own / "commondir").is_file():
            shared = (own / os.fsdecode((own / "commondir").read_bytes().strip())).resolve()
        elif not os.path.isabs(text) and _within(str(own), mounts[-1][0]):
            return False
        private = set(os.listdir(own))
        self._keep(path, stamp_of(own.stat()), str(own))
        # The work tree's own HEAD and index win; its refs and logs are only a few private ones.
        mine = private - {"commondir", "gitdir", "locked", "refs", "logs", "worktrees"}
        for folder, names in ((shared, set(os.listdir(shared)) - mine - {"worktrees"}), (own, mine)):
            self._list(str(folder), path, sorted(names), (*mounts, (str(folder), path)))
        self.git_configs.add(f"{path}/config")
        return True

    def _takes(self, path: str) -> bool:
        return self._scope is None or self._scope.takes(path.partition("/")[2])

    def _keep_link(self, path: str, stamp: Stamp, target: str) -> None:
        self._keep(path, (S_IFLNK | 0o777, 0, *stamp[2:]), target)

    def _keep(self, path: str, stamp: Stamp, origin: str) -> None:
        self.stamps[path], self.origins[path] = stamp, origin
        self._bytes += stamp[SIZE] if S_ISREG(stamp[MODE]) else 0
        self._files += 1
        if self._files > MAX_FILES:
            raise self._too_big(f"{MAX_FILES:,} files")
        if self._bytes > MAX_BYTES:
            raise self._too_big(f"{MAX_BYTES >> 30} GiB")
        while self._passed and (path := parent(path)) in self._passed:
            self.stamps[path] = self._passed.pop(path)

    def skip(self, real: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            self.unreadable.append(real)

    def _too_big(self, limit: str) -> SoloError:
        return SoloError(
            f"{self._source} is too big to copy: it takes the workspace past the limit of {limit}. "
            "Point --project at a smaller folder, or narrow the skill's scope."
        )


def _within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def _place(real: str, mounts: Mounts) -> str | None:
    for root, path in mounts:
        if _within(real, root):
            return os.path.normpath(f"{path}/{real[len(root) :]}")
    return None
