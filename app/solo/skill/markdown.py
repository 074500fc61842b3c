"""The body as CommonMark: its code, with the prose that introduces it, and its links."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

from solo.skill.model import Code

MAX_NESTING = 64

_SPAN = r"(?<![`\\])(`{1,3})(?!`)((?:[^`]++|(?!\1(?!`))`++){1,50}?)\1(?!`)"
# In "Run `a`, `b` and `c`", what leads up to the first is said of each.
_LISTED = r"(?:`[^`]+`(?: \([^()]*\))?(?:[,，、]?\s*(?:and|or|then|和|或)\s*|[,，、]\s*))+$"
_LINK = r"\]\(\s*(?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]{0,200}\)){1,500}))"
_BAD_LABEL = re.compile(
    r"[❌✗✘🚫⛔]|^\W*(?:example\W+)?(?:"
    r"(?:bad|wrong|incorrect|broken|unsafe|forbidden|anti-?patterns?|don['’]?ts?|do not|never|avoid|not this)"
    r"(?: (?:examples?|way|usage|approach|do this|this))?\s*(?:[-–—:：(!.*>]|$)"
    r"|(?:错误|反面|不推荐)(?:的?(?:示例|做法|写法|用法|例子))?\s*(?:[:：(（*]|$)|反例)",
    re.I,
)
_FORBIDS = re.compile(
    r"(?:\b(?:never|don['’]t|do not|must not|avoid)\b\W*"
    r"(?:(?:ever |just |\w+ly )?(?:re-?)?(?:run|use|using|call|execute|do|write|try)\w*\b(?: \w+){0,4})?"
    r"|(?:不要|禁止|切勿|不得|严禁)(?:直接)?(?:运行|执行|使用|用|这样\w*)?)[\s*:：]*$",
    re.I,
)
_DESCRIPTION = r"(?i)(?:[\s(（)）/]*(?:description|(?:功能|技能)?描述))+[)）]?"
_DESCRIBES = r"(?i)\b(?:this|it|the (?:script|tool|command)) (?:will|does)\W*$"
_GOOD_LABEL = r"(?i)[✅✓✔]|\b(?:instead|good|correct|right)\b|正确"


def _html_comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    # A model reads the fence right below a tag such as <example>, where CommonMark sees only HTML.
    is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return is_comment and html_block(state, start, end, silent)


@cache
def _parser(tables: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 2}).enable(["table"] * tables)
    parser.block.ruler.at("html_block", _html_comment, {"alt": ["paragraph", "reference", "blockquote"]})
    # The inline pass takes three quarters of the time, and only code spans and links are needed from it.
    return parser.disable(["inline", "text_join"])


def parse_blocks(body: str, first_line: int, tables: bool = False) -> list[Token]:
    """Tables cost a quarter of the rest, so they stay paragraphs unless asked for."""
    return _parser(tables).parse("\n" * (first_line - 1) + body)


def too_deep(tokens: Sequence[Token]) -> int | None:
    """The line at which quotes or lists nest past the limit."""
    return next((token.map[0] + 1 for token in tokens if token.level > MAX_NESTING and token.map), None)


def plain(text: str) -> str:
    """Inline Markdown without its marks."""
    return re.sub(r"\*\*|`|\[([^\[\]]*)\]\([^()]*\)", lambda match: match[1] or "", text).strip()


def title_and_description(tokens: Sequence[Token]) -> tuple[str | None, str | None]:
    """The first H1, and the paragraph under a Description heading."""
    blocks = [(token.tag, plain(text.content)) for token, text in pairwise(tokens) if text.type == "inline"]
    title = next((text for tag, text in blocks if tag == "h1"), None)
    below = (
        text
        for (_, above), (tag, text) in pairwise(blocks)
        if tag == "p" and re.fullmatch(_DESCRIPTION, above)
    )
    return title, next(below, None)


def labels_bad(label: str) -> bool:
    """Whether a comment, a heading or the end of a paragraph says that what follows must not be run."""
    label = label.rstrip()[-300:].rpartition("\n")[2]
    found = _BAD_LABEL.search(label) or _FORBIDS.search(label)
    return found is not None and not labels_good(label[found.end() :])


def labels_good(label: str) -> bool:
    return bool(re.search(_GOOD_LABEL, label))


def find_code(tokens: Sequence[Token]) -> Iterator[Code]:
    heading = lead = ""
    lists: list[bool] = []  # for each numbered list around here, whether it instructs the reader
    for index, token in enumerate(tokens):
        kind = token.type
        if kind == "inline" and token.map:
            lead = token.content
            if tokens[index - 1].type == "heading_open":
                heading = plain(lead)
            elif "`" in lead:
                yield from _spans(lead, token.map[0] + 1, heading, any(lists))
        elif kind in ("fence", "code_block") and token.map:
            language = re.split(r"[\s,:{}]+", token.info.lower().strip("{. "))[0]
            bad = labels_bad(lead) or (labels_bad(heading) and not labels_good(lead))
            line = token.map[0] + 1 + (kind == "fence")
            yield Code(token.content, line, language, heading, lead, any(lists), bad)
            lead = ""
        elif kind == "ordered_list_open":
            lists.append(not re.search(_DESCRIBES, lead[-60:]))
        elif kind == "ordered_list_close":
            lists.pop()


def _spans(text: str, line: int, heading: str, numbered: bool) -> Iterator[Code]:
    done = 0
    for match in re.finditer(_SPAN, text):
        line += text.count("\n", done, match.start())
        done = match.start()
        lead = text[max(done - 200, 0) : done]
        code = match[2].replace("\n", " ").strip()
        if text.startswith("|"):
            code, lead = code.replace("\\|", "|"), lead.rpartition("|")[2]
        # Most spans are single names, which no label is about.
        is_phrase = " " in code or "/" in code or code.endswith((".py", ".sh", ".js", ".ps1"))
        if is_phrase and "`" in lead[-50:]:
            lead = re.sub(_LISTED, "", lead)
        bad = is_phrase and labels_bad(lead if lead.strip() else heading)
        yield Code(code, line, None, heading, lead, numbered, bad, text[match.end() : match.end() + 40])


def find_links(tokens: Sequence[Token]) -> Iterator[tuple[str, int]]:
    for token in tokens:
        if token.type == "inline" and token.map and "](" in token.content:
            prose = re.sub(_SPAN, lambda match: "\n" * match[0].count("\n"), token.content)
            for line, text in enumerate(prose.split("\n"), token.map[0] + 1):
                yield from ((match[1] or match[2], line) for match in re.finditer(_LINK, text))
