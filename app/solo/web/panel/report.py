"""A failure as Markdown, for a bug report or a coding agent."""

import platform
import re
from collections.abc import Iterable

from solo import __version__
from solo.history import output
from solo.history.records import Attempt
from solo.secrets import mask
from solo.web.panel.render import duration

OUTPUT_LINES = 60
FILES = 40


def failure_report(attempt: Attempt, secrets: Iterable[str]) -> str:
    skill = " ".join(filter(None, (attempt.skill_name, attempt.skill_version)))
    facts = [
        f"Skill: {_code(skill)} in {_code(attempt.skill)}",
        f"Exit code: {'none' if attempt.exit_code is None else attempt.exit_code}",
        f"Duration: {duration(attempt.duration_ms) or 'unknown'} (timeout {attempt.timeout} s)",
        f"Working folder: {_code(attempt.working_dir)}",
        f"Shell: {attempt.shell}, with the network {'on' if attempt.network else 'off'}",
        *([f"Error: {_code(attempt.error_line)}"] if attempt.error_line else []),
        *(f"Note: {_code(note)}" for note in attempt.notes),
        f"solo {__version__} on {platform.system()} {platform.machine()}",
    ]
    lines = output.as_authored(output.tail(attempt.log), attempt.places).rstrip().split("\n")
    changes = [f"{kind} {path}" for path, kind in attempt.changes[:FILES]]
    if more := sum(attempt.change_counts.values()) - len(changes):
        changes.append(f"… and {more:,} more")
    variables = [f"{name}={value}  # {origin}" for name, value, origin in attempt.environment]
    sections = {
        "Command": attempt.command,
        "Hint": attempt.hint,
        "End of the output": "\n".join(lines[-OUTPUT_LINES:]) or "(none)",
        "Changed files": "\n".join(changes) or "(none)",
        "Environment": "\n".join(variables),
    }
    parts = [
        f"## Step {attempt.step_id} {attempt.status.replace('_', ' ')}",
        "\n".join(f"- {fact}" for fact in facts),
        *(f"### {title}\n\n{_block(text)}" for title, text in sections.items() if text),
    ]
    return mask("\n\n".join(parts) + "\n", secrets)


def _ticks(text: str, least: int) -> str:
    """More backticks than any run in the text, so that it cannot close its own fence."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    ticks, pad = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{pad}{' '.join(text.splitlines())}{pad}{ticks}"


def _block(text: str) -> str:
    fence = _ticks(text, 3)
    return f"{fence}\n{text}\n{fence}"
