"""A checkpoint as a tree or a list, kept small however many files there are."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from solo.engine.outcome import shown_path
from solo.web.panel.view import View
from solo.workspace.tree import Checkpoint, is_folder, parent

PAGE = 200
OPEN_UP_TO = 60


class Node(NamedTuple):
    path: str
    label: str
    kind: str  # "file", "folder", or how it changed
    size: int | None = None
    children: "Listing | None" = None  # of an open folder


class Listing(NamedTuple):
    nodes: list[Node]
    more: int  # how many were left out


def flat(view: View, found: Iterable[tuple[str, str]]) -> Listing:
    """Paths and their kinds, narrowed by the filter box."""
    wanted = view.query.get("q", "").casefold()
    kept = [(path, kind) for path, kind in found if not wanted or wanted in shown_path(path).casefold()]
    nodes = [Node(path, view.mask(shown_path(path)), kind) for path, kind in kept[:PAGE]]
    return Listing(nodes, len(kept) - len(nodes))


def tree(view: View, checkpoint: Checkpoint, parts: Iterable[str]) -> Listing:
    """A small tree is open throughout; a large one only along the selected path."""
    entries, chosen = checkpoint.entries, view.query.get("path", "")
    prefixes = tuple(f"{part}/" for part in parts)
    paths = [path for path in entries if path.startswith(prefixes)]
    if view.query.get("q"):
        return flat(view, ((path, "file") for path in sorted(paths) if not is_folder(entries[path])))
    inside = defaultdict(list)
    for path in paths:
        inside[parent(path)].append(path)
    small = len(paths) <= OPEN_UP_TO

    def node(path: str, label: str, always_open: bool = False) -> Node:
        if not is_folder(entries[path]):
            return Node(path, label, "file", entries[path].size)
        is_open = always_open or f"{chosen}/".startswith(f"{path}/")
        return Node(path, label, "folder", children=listing(path) if is_open else None)

    def listing(folder: str) -> Listing:
        names = sorted(inside[folder], key=lambda path: (not is_folder(entries[path]), path.casefold()))
        nodes = [node(path, view.mask(path.rpartition("/")[2]), small) for path in names[:PAGE]]
        return Listing(nodes, len(names) - len(nodes))

    # The first part is the top of the tree, and the others are folders in it.
    first, *others = parts
    top = listing(first)
    extra = [node(part, shown_path(part).rstrip("/")) for part in others]
    return top._replace(nodes=[*top.nodes, *extra])
