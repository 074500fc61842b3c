"""Prints a diagnostic: what happened, where, and what to do."""

import re
import unicodedata
from pathlib import Path

import click

from solo.lint.keys import hide_keys
from solo.skill.model import Diagnostic
from solo.skill.reading import source_line

COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
WIDTH = 110
UNPRINTABLE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060\u2066-\u2069\U000e0000-\U000e007f]"
)


def format_diagnostic(root: Path, d: Diagnostic, folder: str = "") -> str:
    """`folder` goes before the file's name. The text is coloured; `click.echo` strips that off a terminal."""
    place = str(Path(folder, d.file)) + (f":{d.line}" if d.line else "")
    label = click.style(f"{d.severity}[{d.code}]", fg=COLOURS[d.severity], bold=True)
    lines = [f"{printable(place)}: {label} {printable(d.message)}"]
    if d.line and (source := printable(source_line(root / d.file, d.line)).rstrip()):
        mark = printable(d.mark or "")
        column = source.find(mark) if mark else -1
        start = max(0, column - WIDTH // 2) if column + len(mark) > WIDTH else 0
        shown = "…" * (start > 0) + source[start : start + WIDTH] + "…" * (len(source) > start + WIDTH)
        lines.append(f"{d.line:>5} | {shown}")
        if column >= 0:
            before = (start > 0) + width(source[start:column])
            carets = "^" * width(mark[: start + WIDTH - column])
            lines.append(f"{'':>5} | {' ' * before}{click.style(carets, fg=COLOURS[d.severity])}")
    if d.hint:
        lines.append("  hint: " + "\n        ".join(map(printable, d.hint.split("\n"))))
    return "\n".join(lines)


def github_annotation(d: Diagnostic, folder: str) -> str:
    def escape(text: str, special: str = "") -> str:
        return re.sub(f"[%\r\n{special}]", lambda match: f"%{ord(match[0]):02X}", hide_keys(text))

    level = "notice" if d.severity == "note" else d.severity
    place = f"file={escape(Path(folder, d.file).as_posix(), ':,')}" + (f",line={d.line}" if d.line else "")
    return f"::{level} {place},title={d.code}::" + escape(d.message + (f"\nhint: {d.hint}" if d.hint else ""))


def printable(text: str) -> str:
    """A skill's text as it is safe to print: no keys, and nothing that a terminal would obey or hide."""
    return UNPRINTABLE.sub(lambda match: f"<U+{ord(match[0]):04X}>", hide_keys(text)).replace("\t", "    ")


def width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)
