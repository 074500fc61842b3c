"""SKILL.md as HTML. Raw HTML stays text, nothing is fetched, and each step is marked on its line."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from markupsafe import Markup, escape

CONTRACT_KEY = re.compile(r"(steps|pre_check|post_check):")
CONTRACT_LINE = re.compile(r"$|[\s-]|#(?!#)|\w+:")


def as_html(
    body: str, markers: Mapping[int, str], link: Callable[[str], str | None], contract: bool
) -> Markup:
    """`markers` holds HTML by zero-based line. `link` gives the address of one of the skill's files."""
    markdown = MarkdownIt("js-default")
    if contract:
        markdown.block.ruler.before("lheading", "contract", _bare_yaml, {"alt": ["paragraph"]})
    tokens = markdown.parse(body)
    waiting = dict(markers)
    for token in tokens:
        # Column alignment is a style attribute, which the content security policy forbids.
        token.attrs.pop("style", None)
        if token.type in ("fence", "code_block"):
            _mark_code(token, waiting)
        elif token.children:
            marks = "".join(waiting.pop(line, "") for line in range(*token.map or [0]))
            token.children = [Token("html_inline", "", 0, content=marks), *_defused(token.children, link)]
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def _bare_yaml(state: StateBlock, start: int, limit: int, silent: bool) -> bool:
    """A contract's steps may stand without a fence, where Markdown would run them together as a list."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] : state.eMarks[number]]

    if not CONTRACT_KEY.match(line(start)):
        return False
    if not silent:
        state.line = next((n for n in range(start, limit) if not CONTRACT_LINE.match(line(n))), limit)
        token = state.push("code_block", "code", 0)
        token.content, token.map = state.getLines(start, state.line, 0, True), [start, state.line]
    return True


def _mark_code(token: Token, waiting: dict[int, str]) -> None:
    first = (token.map or [0])[0] + (token.type == "fence")
    lines = enumerate(token.content.rstrip().split("\n"), first)
    code = "\n".join(waiting.pop(number, "") + str(escape(line)) for number, line in lines)
    token.type, token.content = "html_block", f"<pre><code>{code}</code></pre>\n"


def _defused(tokens: Sequence[Token], link: Callable[[str], str | None]) -> Sequence[Token]:
    for token in tokens:
        if token.type == "image":
            token.type, token.content = "text", f"[image: {token.content or token.attrs['src']}]"
        elif token.type == "link_open":
            token.attrs = _link_attributes(str(token.attrs["href"]), link)
    return tokens


def _link_attributes(address: str, link: Callable[[str], str | None]) -> dict[str, Any]:
    if address.lower().startswith(("https://", "http://", "mailto:")):
        return {"href": address, "target": "_blank", "rel": "noreferrer"}
    inside = link(posixpath.normpath(unquote(address.partition("#")[0])))
    return {"href": inside} if inside else {}
