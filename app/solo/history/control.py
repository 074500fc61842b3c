"""Disabling and rate limits. They live in the database, so they hold across processes."""

import math
import time

from solo.errors import SoloError
from solo.history.database import History


def disable(history: History, name: str, reason: str) -> str:
    return _change(history, name, f"disabled: {reason}", disabled=reason)


def enable(history: History, name: str) -> str:
    return _change(history, name, "enabled", disabled=None)


def rate_limit(history: History, name: str, most: int, seconds: float) -> str:
    """A limit of 0 lifts it."""
    text = f"limited to {_rate(most, seconds)}" if most else "not rate-limited"
    return _change(history, name, text, most=most, seconds=seconds)


def is_disabled(history: History, name: str) -> bool:
    return bool(history.query("SELECT 1 FROM controls WHERE skill_name = ? AND disabled IS NOT NULL", name))


def admit(history: History, name: str, cause: str, count: bool = True) -> None:
    """Allows one start of the skill, or records and raises its refusal."""
    for disabled, most, seconds in history.query(
        "SELECT disabled, most, seconds FROM controls WHERE skill_name = ?", name
    ):
        if disabled is not None:
            refusal = f"{name} is disabled: {disabled}. Undo that with `solo control enable --skill {name}`."
        elif most and (wait := _take_turn(history, name, most, seconds, count)):
            refusal = f"{name} has reached its rate limit of {_rate(most, seconds)}. Try again in {wait} s."
        else:
            return
        history.note(name, "refused", f"{cause}: {refusal}")
        raise SoloError(refusal)


def _rate(most: int, seconds: float) -> str:
    return f"{most} run{'s' * (most != 1)} in {seconds:.0f} s"


def _take_turn(history: History, name: str, most: int, seconds: float, count: bool) -> int:
    """Returns the seconds to wait, which is 0 if the skill may start."""
    with history.transaction():
        now = time.time()
        history.query("DELETE FROM starts WHERE skill_name = ? AND at <= ?", name, now - seconds)
        starts = history.query("SELECT at FROM starts WHERE skill_name = ? ORDER BY at DESC", name)
        if len(starts) >= most:
            return max(1, math.ceil(float(starts[most - 1][0]) + seconds - now))
        if count:
            history.query("INSERT INTO starts VALUES (?, ?)", name, now)
        return 0


def _change(history: History, name: str, text: str, **columns: object) -> str:
    """Returns `text`, which says what the skill now is."""
    with history.transaction():
        history.query("INSERT OR IGNORE INTO controls (skill_name) VALUES (?)", name)
        for column, value in columns.items():
            history.query(f"UPDATE controls SET {column} = ? WHERE skill_name = ?", value, name)
        history.note(name, "control", text)
    return text
