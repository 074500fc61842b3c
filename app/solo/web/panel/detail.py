"""The Steps tab's lower half: the selected step, as planned or as one attempt ran it."""

import os
import shlex
from collections.abc import Mapping
from itertools import islice
from typing import Any

from solo.history.records import Attempt
from solo.skill.model import Step
from solo.web.panel.view import View

SUGGESTED_FILES = 300


def describe(view: View) -> Mapping[str, object]:
    step, attempt = view.step, view.attempt
    past = attempt is not None and (step is None or step["attempt"] != attempt.id)
    skill = view.live.runner.skill
    written = None if past else next((each for each in skill.steps if each.key == view.key), None)
    takes_file = step and any(field["kind"] == "file" for field in step["fields"])
    return {
        "skill_file": skill.file,
        "expected": written and written.expected_output,
        "findings": _findings(view, written) if written else [],
        "passable": [name for name in step["unfilled"] if name in os.environ] if step else [],
        "step": step,
        "attempt": attempt,
        "past": past,
        "shown": _as_step(attempt) if attempt and past else step,
        "shell_command": step and _shell_command(view, step["id"]),
        "choices": _workspace_files(view) if takes_file else [],
    }


def _as_step(attempt: Attempt) -> Mapping[str, Any]:
    own = {"id": attempt.step_id, "key": attempt.step_key, "final_command": attempt.command}
    return vars(attempt) | own | {"stale": False, "offers": [], "readiness": "ready"}


def _findings(view: View, step: Step) -> list[Mapping[str, Any]]:
    """The errors and warnings on the step's own lines."""
    # A broken file's lines are not those of its last good steps.
    if step.line is None or view.document["broken"]:
        return []
    lines = range(step.line, (step.end_line or step.line) + 1)
    return [
        found
        for found in view.document["diagnostics"]
        if found["file"] == view.live.runner.skill.file
        and found["line"] in lines
        and found["severity"] != "note"
    ]


def _shell_command(view: View, id: str) -> str:
    return shlex.join(["solo", "shell", str(view.live.runner.root), id])


def _workspace_files(view: View) -> list[str]:
    """What a file input can take: the starting files and folders, and those that steps have made."""
    made = (
        change["path"]
        for step in view.document["steps"]
        for change in step["changes"]
        if change["kind"] == "created"
    )
    entries = view.live.runner.state.revision.source.entries
    given = sorted(
        (path.count("/"), path.removeprefix("work/"))
        for path in entries
        if path.startswith("work/") and "/.git" not in path
    )
    names = dict.fromkeys([*(path for path in made if path[0] != "$"), *(path for _, path in given)])
    return list(islice(names, SUGGESTED_FILES))
