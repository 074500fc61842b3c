"""What a run printed and left, worded the same on every machine."""

import json
import os
import re
from stat import S_ISREG

from solo.engine.outcome import PART_NAMES
from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.history import output
from solo.history.records import Attempt
from solo.secrets import mask
from solo.workspace.tree import Entry, alike

LARGEST = 16 * 2**20
FOLDERS = {part: name.rstrip("/") or "$WORKSPACE" for part, name in PART_NAMES.items()}


class TooLarge(SoloError):
    def __init__(self, subject: str) -> None:
        super().__init__(f"{subject} is over {LARGEST >> 20} MiB, the most that a case compares")


def attempts(runner: Runner) -> list[Attempt]:
    """The last attempt of each step that ran, in the skill's order."""
    results = runner.state.results
    return [results[plan.step.key] for plan in runner.state.revision.plans if plan.step.key in results]


def portable(text: str, attempt: Attempt) -> str:
    """Names the folders of the attempt's workspace by their variables."""
    workspace = os.path.dirname(next(iter(attempt.places)))
    folder = rf"{re.escape(workspace)}/({'|'.join(FOLDERS)})\b"
    return re.sub(folder, lambda match: FOLDERS[match[1]], text) if workspace in text else text


def printed(attempt: Attempt, stdout_only: bool = False) -> str:
    if attempt.output_bytes > LARGEST:
        raise TooLarge(f"the output of step {attempt.step_id}")
    data = b"".join(output.stdout(attempt.log)) if stdout_only else output.read(attempt.log, 0, LARGEST)
    return portable(output.plain(data), attempt)


def recorded(attempt: Attempt) -> bytes:
    """The attempt's model calls, without the provider's address, which may be a private gateway's."""
    data = json.loads(attempt.recording.read_bytes())
    data |= {"calls": [call | {"address": ""} for call in data["calls"]], "spare": []}
    return (json.dumps(data, indent=1, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def tree_path(shown: str) -> str:
    first, _, rest = re.sub(r"^\$\{(\w+)\}", r"$\1", shown).partition("/")
    part = ({name: part for part, name in FOLDERS.items()} | {"$TRAESKILL_ROOT": "skill"}).get(first)
    return f"{part}/{rest}".rstrip("/") if part else f"work/{shown}"


def left(runner: Runner, shown: str) -> tuple[Entry | None, Attempt | None]:
    """A file as the last step to change it left it, and that step.

    Variants each start from the same files, so no one checkpoint holds the work of them all.
    """
    path = tree_path(shown)
    for attempt in reversed(attempts(runner)):
        if attempt.effect and attempt.after:
            before = runner.store.load(attempt.before).entries.get(path)
            after = runner.store.load(attempt.after).entries.get(path)
            if not alike(before, after):
                return after, attempt
    return runner.state.revision.source.entries.get(path), None


def content(runner: Runner, shown: str) -> str | bytes | None:
    """A file's text without secrets, its bytes if it is not text, or None if there is no such file."""
    entry, maker = left(runner, shown)
    if entry is None or not S_ISREG(entry.mode):
        return None
    if entry.size > LARGEST:
        raise TooLarge(shown)
    data = runner.store.blob(entry.digest).read_bytes()
    if (text := as_text(data)) is None:
        return data
    text = mask(text, runner.secrets).removeprefix("\ufeff").replace("\r\n", "\n")
    return portable(text, maker) if maker else text


def as_text(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None
