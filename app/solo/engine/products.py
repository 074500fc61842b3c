"""The files that a run made."""

import shutil
from pathlib import Path
from stat import S_IMODE, S_ISREG

from solo.engine.session import Session
from solo.workspace.tree import Entry, diff


def made(session: Session) -> dict[str, Entry]:
    """The files that steps wrote in the workspace and the output folder, by checkpoint path."""
    files: dict[str, Entry] = {}
    for plan in session.state.revision.plans:
        attempt = session.state.results.get(plan.step.key)
        if attempt and attempt.effect and attempt.after:
            after = session.store.load(attempt.after)
            for path, _ in diff(session.store.load(attempt.before), after):
                entry = after.entries.get(path)
                wanted = path.startswith(("work/", "out/")) and "/.git/" not in path
                if wanted and entry and S_ISREG(entry.mode):
                    files[path] = entry
                else:
                    files.pop(path, None)
    return files


def export(session: Session, folder: Path) -> int:
    """Copies out a contract skill's output folder, or all that any other skill made. Returns the count."""
    parts = ("out/",) if session.skill.contract else ("work/", "out/")
    files = {path: entry for path, entry in made(session).items() if path.startswith(parts)}
    folder.mkdir(parents=True, exist_ok=True)
    for path, entry in files.items():
        target = folder / path.partition("/")[2]
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)  # it may be a link, or read-only
        shutil.copyfile(session.store.blob(entry.digest), target)
        target.chmod(S_IMODE(entry.mode) & 0o777)
    return len(files)
