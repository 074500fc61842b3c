"""Jinja, and the few formats that every template uses."""

import functools
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from solo.engine.outcome import shown_path

if TYPE_CHECKING:
    from jinja2 import Environment


def duration(ms: float | None) -> str:
    if ms is None:
        return ""
    if ms < 999.5:
        return f"{max(ms, 1):.0f} ms"
    if ms < 59_950:
        return f"{ms / 1000:.1f} s"
    return "{}m {:02}s".format(*divmod(round(ms / 1000), 60))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size(count: float) -> str:
    for unit in ("B", "kB", "MB"):
        if count < 999.95:
            return f"{count:.{unit != 'B':d}f} {unit}"
        count /= 1000
    return f"{count:.1f} GB"


def ticks(text: str) -> Markup:
    """Sets what a message puts between backticks as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def whole_words(command: str) -> Markup:
    """Keeps a browser from breaking a line inside `--flag`."""
    return Markup(re.sub(r"(?<!\S)-\S+", r'<span class="word">\g<0></span>', str(escape(command))))


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


@functools.cache
def _jinja() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[2] / "templates"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (duration, size, plural, ticks, whole_words, iso, shown_path)
    environment.filters.update({each.__name__: each for each in filters})
    return environment


def render(template: str, **values: object) -> str:
    # A file name that is not UTF-8 holds surrogates, which no reply can carry.
    return _jinja().get_template(template).render(values).encode(errors="replace").decode().strip()
