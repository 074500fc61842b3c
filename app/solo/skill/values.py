"""Checks an input's value before anything runs."""

import re
from datetime import date, datetime

from solo.skill.model import Input

_KINDS = {
    "integer": (r"[+-]?[0-9]{1,100}", "a whole number"),
    "number": (r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?", "a number"),
    "switch": (r"true|false", "true or false"),
}


def refusal(input: Input, value: str) -> str | None:
    """What the value must be, if it is not."""
    if "\0" in value:
        return "text without a NUL character"
    if input.choices and value not in input.choices:
        return f"one of {', '.join(input.choices)}"
    if input.kind in _KINDS and not re.fullmatch(_KINDS[input.kind][0], value):
        return _KINDS[input.kind][1]
    limits = dict(input.limits)
    if limits.get("format") == "date" and not _is_time(value, r"\d{4}-\d\d-\d\d", date):
        return "a date as YYYY-MM-DD"
    if limits.get("format") == "date-time" and not _is_time(value, r"\d{4}-\d\d-\d\dT.+", datetime):
        return "a time as YYYY-MM-DDTHH:MM:SS"
    if "pattern" in limits and not re.fullmatch(limits["pattern"], value):
        return f"in the format that its description gives ({input.description})"
    if "minimum" in limits and not limits["minimum"] <= float(value) <= limits["maximum"]:
        return f"from {limits['minimum']} to {limits['maximum']}"
    return None


def _is_time(value: str, shape: str, kind: type[date]) -> bool:
    try:
        kind.fromisoformat(value)
    except ValueError:
        return False
    return bool(re.fullmatch(shape, value))
