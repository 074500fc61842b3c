"""A checkpoint is a table of paths. A path starts with its part, and its parent is a folder in the table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from stat import S_ISDIR
from typing import Literal, NamedTuple

PARTS = ("work", "tmp", "out", "skill")


class Entry(NamedTuple):
    mode: int  # st_mode: the type and the permissions
    digest: str  # a file's content hash, a link's target, otherwise ""
    size: int  # 0 for all but files
    mtime_ns: int


Delta = dict[str, Entry | None]  # None removes the path


@dataclass(frozen=True)
class Checkpoint:
    id: str
    entries: Mapping[str, Entry] = field(compare=False, repr=False)
    chain_cost: int = field(default=0, compare=False, repr=False)  # of the deltas it is stored as


EMPTY = Checkpoint("", {})


class Change(NamedTuple):
    path: str
    kind: Literal["created", "modified", "deleted"]


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def is_folder(entry: Entry | None) -> bool:
    return entry is not None and S_ISDIR(entry.mode)


def alike(one: Entry | None, other: Entry | None) -> bool:
    """Whether type, permissions and content agree. Times do not count."""
    if one is None or other is None:
        return one is other
    return one.mode == other.mode and one.digest == other.digest


def delta(before: Mapping[str, Entry], after: Mapping[str, Entry]) -> Delta:
    """What turns `before` into exactly `after`, times included."""
    if before is after:
        return {}
    changed: Delta = {path: entry for path, entry in after.items() if before.get(path) != entry}
    return changed | dict.fromkeys(before.keys() - after.keys())


def diff(before: Checkpoint, after: Checkpoint) -> list[Change]:
    """The changes worth showing, sorted. A folder is listed only when nothing below it is."""
    old = before.entries
    changed = {path: new for path, new in delta(old, after.entries).items() if not alike(old.get(path), new)}
    implied = {parent(path) for path in changed}
    return [
        Change(path, "deleted" if new is None else "modified" if path in old else "created")
        for path, new in sorted(changed.items())
        # A file that took a folder's place, or gave way to one, is news in itself.
        if path not in implied or any(entry and not is_folder(entry) for entry in (old.get(path), new))
    ]
