"""Writes a value into shell text so that it stays data."""

import re
import shlex

from solo.skill.shell import Quoting

_PLAIN = re.compile(r"[\w@%+=:,./-]+")


def is_plain(value: str) -> bool:
    return bool(_PLAIN.fullmatch(value))


def literal(value: str, quoting: Quoting = "bare") -> str:
    """The value itself. For an expanding heredoc, or wherever the rules are in doubt, use `expanded`."""
    if is_plain(value) or quoting == "verbatim":
        return value
    if quoting == "double":
        return re.sub(r'([\\"$`])', r"\\\1", value)
    if quoting == "single":
        return value.replace("'", "'\\''")
    if quoting == "ansi":
        return re.sub(r"([\\'])", r"\\\1", value)
    return shlex.quote(value)


def expanded(variable: str, quoting: Quoting = "bare", rest: str = "") -> str:
    """A variable's value as one word, followed by the literal text `rest`."""
    text = f"${variable}{literal(rest, 'double')}" if rest.startswith("/") else f"${{{variable}}}{rest}"
    if quoting in ("double", "heredoc"):
        return text
    text = f'"{text}"' if rest else f'"${variable}"'
    return {"single": f"'{text}'", "ansi": f"'{text}$'"}.get(quoting, text)
