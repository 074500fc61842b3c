"""Carries the user's edits into a checkpoint that steps made from older files."""

from collections.abc import Iterable

from solo.errors import SoloError
from solo.workspace.names import is_quiet_path
from solo.workspace.store import Store
from solo.workspace.tree import Checkpoint, Delta, alike, delta, is_folder, parent


class Conflict(SoloError):
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted({path.partition("/")[2] for path in paths})
        more = f" and {len(self.paths) - 3} more" if self.paths[3:] else ""
        super().__init__(
            f"You edited {', '.join(self.paths[:3])}{more}, which an earlier step had also changed. "
            "A full run is needed."
        )


def rebase(
    store: Store, checkpoint: Checkpoint, old_source: Checkpoint, new_source: Checkpoint
) -> Checkpoint:
    old, made = old_source.entries, checkpoint.entries
    changes: Delta = {}
    conflicts = []
    for path, new in sorted(delta(old, new_source.entries).items()):
        if alike(old.get(path), new) or is_quiet_path(path):
            continue
        if is_folder(new) and is_folder(made.get(path)) and path not in old:
            continue
        homeless = new and parent(path) and not is_folder(changes.get(parent(path), made.get(parent(path))))
        if homeless or not alike(old.get(path), made.get(path)):
            conflicts.append(path)
        else:
            changes[path] = new
    conflicts += _settle_lost_folders(checkpoint, changes)
    if conflicts:
        raise Conflict(conflicts)
    return store.save(checkpoint, changes)


def _settle_lost_folders(checkpoint: Checkpoint, changes: Delta) -> list[str]:
    """A folder that the user removed stays if a step put files in it. Returns those that cannot stay."""
    made = checkpoint.entries
    lost = {path for path, new in changes.items() if is_folder(made.get(path)) and not is_folder(new)}
    conflicts = []
    for path in sorted(made.keys() - changes.keys()) if lost else ():
        folder = parent(path)
        if is_quiet_path(path) and folder in lost:
            changes[path] = None
            lost.add(path)
            continue
        while folder in lost:
            lost.remove(folder)
            if changes.pop(folder):
                conflicts.append(folder)
            folder = parent(folder)
    return conflicts
