"""Turns terminal output into styled spans. The text of the spans is what `history.output.plain` gives."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from solo.history.output import CONTROLS, ESCAPES

SGR = re.compile(r"\x1b\[([0-9;:]{0,100})m")
TOKENS = re.compile(f"({ESCAPES.pattern}|\r)")
FLAGS = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "inverse", 9: "strike"}
CLEARS = {22: {"bold", "dim"}, 23: {"italic"}, 24: {"underline"}, 27: {"inverse"}, 29: {"strike"}}

Colour = int | str | None  # one of the theme's sixteen, or "#rrggbb"


class Style(NamedTuple):
    fg: Colour = None
    bg: Colour = None
    flags: frozenset[str] = frozenset()


class Span(NamedTuple):
    text: str
    style: Style
    stderr: bool


def style_after(text: str) -> Style:
    return functools.reduce(_restyle, SGR.findall(text), Style())


def spans(runs: Iterable[tuple[str, bool]], style: Style) -> list[Span]:
    """`runs` are the pieces of the output in order, each marked as stderr or not."""
    result: list[Span] = []
    returned = False
    for run, stderr in runs:
        for token in TOKENS.split(run):
            if token == "\r":
                returned = True
            elif codes := SGR.fullmatch(token):
                style = _restyle(style, codes[1])
            elif not token.startswith("\x1b") and (text := CONTROLS.sub("", token)):
                if returned and not text.startswith("\n"):
                    erase_line(result)
                returned = False
                if result and result[-1][1:] == (style, stderr):
                    text = result.pop().text + text
                result.append(Span(text, style, stderr))
    return result


def erase_line(result: list[Span]) -> None:
    while result and "\n" not in result[-1].text:
        result.pop()
    if result:
        text = result[-1].text
        result[-1] = result[-1]._replace(text=text[: text.rindex("\n") + 1])


@functools.lru_cache(maxsize=1024)
def _restyle(style: Style, parameters: str) -> Style:
    fg, bg, flags = style
    groups = iter(parameters.split(";"))
    for group in groups:
        code, *detail = (int(part or 0) for part in group.split(":"))
        if code == 0:
            fg, bg, flags = Style()
        elif code in FLAGS:
            flags |= {FLAGS[code]}
        elif code in CLEARS:
            flags -= CLEARS[code]
        elif code // 10 in (3, 4, 9, 10):
            if code % 10 == 8 and not detail:
                mode = next(groups, "")
                detail = [_number(mode), *(_number(next(groups, "")) for _ in range(3 if mode == "2" else 1))]
            colour = _colour(code, detail)
            fg, bg = (colour, bg) if code // 10 in (3, 9) else (fg, colour)
    return Style(fg, bg, flags)


def _number(text: str) -> int:
    return int(text) if text.isdigit() else 0


def _colour(code: int, detail: list[int]) -> Colour:
    match code % 10, detail:
        case digit, _ if digit < 8:
            return digit + 8 * (code >= 90)
        case 8, [5, index] if index < 16:
            return index
        case 8, [5, index] if index < 232:
            levels = ((index - 16) // step % 6 for step in (36, 6, 1))
            return _hex(level and 55 + 40 * level for level in levels)
        case 8, [5, index]:
            return _hex([8 + 10 * (index - 232)] * 3)
        case 8, [2, *_, red, green, blue]:
            return _hex((red, green, blue))
    return None


def _hex(channels: Iterable[int]) -> str:
    return "#" + "".join(f"{min(channel, 255):02x}" for channel in channels)
