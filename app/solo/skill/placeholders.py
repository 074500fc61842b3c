"""What authors write where the reader must put something in.

Candidates are found in the text alone, since the shell would misread them. Once they are masked and the
rest is parsed, `is_placeholder` rules out those that are jq, awk, HTML or other code in quotes.
"""

import re
from typing import NamedTuple

from solo.skill.model import Input
from solo.skill.standins import TAKES_NAMES, Place, is_capitals, is_label, is_named

# The start of a token, as in `0x...`.
_CUT_SHORT = r"[\w-]{0,20}[\d_-][a-zA-Z]{0,8}|(?<==)\w{1,20}|[A-Z]{12,60}|https?://"
_FORMS = {
    "arguments": r"(?P<>\$ARGUMENTS(?:\[\d+\]|\b)|\$\{ARGUMENTS\})",
    "path": r"(?<![\w./~-])(?P<>(?:[\w.~-]{0,40}/){0,3}path[/_-]to/[\w./-]*"
    r"|/(?:(?:abs|absolute|full|some|other)/path|caminho/(?:para|d[oa])|ruta/al?|chemin/vers|pfad/zu[mr]?|路径)\b"
    r"[\w./-]*)",
    # Not `<in >out`, `<in 2>err`, `<(command)` or `<<EOF`.
    "angle": r"(?<!<)<(?![\s(&!?=])"
    r"""(?P<>(?:[^<>\n"'`;$&()\\]|(?<=\w)'(?=\w)|\([^()<>\n"'`]{0,60}\)){1,120})"""
    r"""(?<!\s)(?:(?<!\s[012])>|>(?![^\s"']))(?:\.\.\.(?![\w<{]))?""",
    "editor": r"\$\{input:(?P<>\w{1,80})(?::[^}\n]{0,120})?\}",
    "double": r"\$?\{\{ ?(?P<>\w[\w .|/:-]{0,80}?) ?\}\}",
    # Not `${x}`, `%{x}`, `{3}`, `{1..5}`, `{a,b}` or `@{x}`.
    "brace": r"(?<![$%\\^{])(?<![^a-z]@)(?<!^@)\{(?!\d+(?:\.\.|\})|\w\.\.)"
    r"(?P<>\w[\w .|/-]{0,80}(?<! )|\.\.\.)\}",
    "your": r"(?<![\w$])(?<!\$\{)"
    r"(?P<>(?:[a-z]{2,5}_)?(?:YOUR|[Yy]our)(?:[_-][\w-]{1,80}|(?:\.\w+)?@[\w.]+)"
    r"|[A-Za-z][\w-]{0,40}[_-](?:HERE|here)"
    r"|(?:REPLACE|CHANGE)_?ME|dbname|my-?(?:org|password)|owner/repo|(?<=@)username"
    r"|(?<=--email )user@example\.com)(?![=\w-])",
    "named": r"""(?<![^\s="'/])(?P<>[a-z]{2,20}(?:-[a-z]{2,20}){0,2}(?:[-_]name|-id))(?![^\s"'/])""",
    "phrase": r"""(?<=["'])(?P<>(?:[Yy]our |YOUR |你的|(?:brief |short )?[Dd]escription of )"""
    r"""(?:[\w -]|(?<=\w)'(?=\w)){1,60})(?=["'])""",
    "label": r"""(?<=["'])(?P<>(?:[A-Za-z\d]{1,20} ){0,2}"""
    r"(?i:description|(?:goes|text) here|text|query|terms?|keywords?|topic|prompt|pattern|name|title|message"
    r"""|subject|body|question|reason)(?: ?\d)?)(?=["'])""",
    "filler": r"(?<![^\W_])(?<![$%+])"
    r"(?P<>(?:[a-z]{2,4}[_-])?x{3,}|[a-z]{2,4}_abc123|abc123def456(?!\.\.)|v?X\.Y\.Z|X{3,}|N{3,}"
    r"|[A-Z\d]{1,4}(?:X{5,}|Y{5,}|Z{5,})|(?<=[a-z]-)N(?!-)"
    r"|YYYY(?:-?MM(?:-?DD)?)?|HHMMSS)(?![^\W_])",
    "dots": rf"""(?<![^\s="'\[])(?P<>(?:{_CUT_SHORT})?(?:\.\.\.|…))(?![^\s"'\]])""",
    "gap": r"(?<=/)(?P<>(?:[\w-]{1,20}[_-])?\.\.\.)(?=/\w)",
    "square": r"""(?:(?<=[_/"=-])|(?=\[[Yy]our |\[[\w -]{3,60}\]/))"""
    r"""\[(?P<>[^\W\d][\w -]{2,60})\](?![^/.,"\s])""",
    "blank": r"""(?:(?<=[\w:,—→] )|(?<=[\w:,+)] ')|(?<=\n))"""
    r"""\[(?P<>[^\W\d][^\[\]<>{}\n"'`$=|]{2,120})\](?![\w(\[])""",
    "capitals": r"""(?<![^\s="'/@:])(?P<>[A-Z][A-Z0-9_]{0,40})(?!(?!\.[A-Z]{2}\b)[^\s"'/@:])""",
}
# The lookahead only saves time: no other form starts inside a word.
_CANDIDATE = re.compile(
    r"(?:(?=[$<{\[])|(?<![^\W_])(?=\S))(?:"
    + "|".join(pattern.replace("(?P<>", f"(?P<{form}>") for form, pattern in _FORMS.items())
    + ")"
)
_OPTIONAL = re.compile(
    r"(?<=[ \t])\[(?![\s\[])(?:[^\[\]\n]|\[[^\[\]\n]{1,100}\]){1,200}(?<!\s)\](?:\.\.\.)?(?![^\s;|)])"
)
_ALTERNATIVES = r"(?<![^\s=])[\w.-]{1,30}(?:\|[\w.-]{1,30}){1,30}(?![^\s\]])"
_CODE = r"(?m)\w\(|=>|^\s*(?:import|from|const|let|def) |\\\w+\{"
_MARKUP = r"</\w|/>|<!\w|<\?xml"
_TAGS = r"/.*|br|hr|p|b|i|a|h[1-6]|div|span|li|ul|tr|td|html|head|img|svg|.*=.*|\S+@\S+"
_TAGS_OR_NAMES = r"title|body|script|style|table|form|link|meta|input"
# Their quoted arguments are programs or patterns, in which braces and tags mean something else.
_LANGUAGES = re.compile(r"jq|yq|[gm]?awk|sed|[ef]?grep|rg|perl|xargs|parallel|fd|tr")
_TAKES_FORMATS = r"mktemp|date|echo|printf|[ef]?grep|rg|sed"
_TEMPLATE_FLAG = r"--?(?:[\w-]*template|format|pretty|jq|q|w|c|e|pattern|regex)"
_FILTERS = re.compile(
    r"grep|head|tail|wc|sort|uniq|jq|cat|less|tee|sed|awk|cut|tr|xargs|(?:ba)?sh|base64|python3?"
)
_FILE_NAME = re.compile(
    r"(?:^|[\W_])(?:file|filename|filepath)(?:$|[\W_])|文件|\.[a-z]\w{1,4}$|path[/_-]to", re.I
)


class Hole(NamedTuple):
    start: int
    end: int
    form: str  # the name of its pattern in _FORMS, or "alternatives"
    name: str


def candidates(text: str) -> list[Hole]:
    holes = [
        Hole(match.start(), match.end(), match.lastgroup or "", match[match.lastgroup or 0].strip())
        for match in _CANDIDATE.finditer(text)
    ]
    if "|" in text:
        for match in re.finditer(_ALTERNATIVES, mask(text, holes, [])):
            after_flag = re.search(r"[\s\[]--?[\w-]+[ =]$", text[max(match.start() - 40, 0) : match.start()])
            words = match[0].split("|")
            is_free = text[match.start() : match.end()] == match[0]
            if is_free and (after_flag or len(words) > 2) and not any(map(_FILTERS.fullmatch, words[1:])):
                holes.append(Hole(match.start(), match.end(), "alternatives", match[0]))
    return holes


def optional_parts(text: str) -> list[tuple[int, int]]:
    """Candidates for `[optional]` parts. Only those outside quotes are real."""
    found = _OPTIONAL.finditer(text)
    return [match.span() for match in found if not re.fullmatch(r"\[[!^]?(?:\w-\w)+\]", match[0])]


def mask(text: str, holes: list[Hole], optional: list[tuple[int, int]]) -> str:
    """The text as ASCII of the same length, with each placeholder as one plain word."""
    # A long run of operators is no shell syntax, and recovering from one takes the parser quadratic time.
    masked = bytearray(re.sub(r"[^\x01-\x7f]+|[<>|&;]{5,}", lambda run: "x" * len(run[0]), text).encode())
    for start, end in optional:
        close = masked.rindex(b"]", start, end)
        inner = re.sub(rb"[|\[\]()]", b"x", masked[start + 1 : close])
        if b"$" in masked[start:close]:
            continue
        masked[start:end] = (b" " + inner).ljust(end - start)
    for hole in holes:
        if hole.form not in ("capitals", "your", "filler", "label", "blank", "named"):
            masked[hole.start : hole.end] = b"x" * (hole.end - hole.start)
    return masked.decode()


def is_placeholder(hole: Hole, place: Place) -> bool:
    name, quoted = hole.name, place.quoted
    whole = quoted is not None and len(quoted) <= hole.end - hole.start + 2
    if hole.form == "capitals":
        return is_capitals(name, place)
    if hole.form == "filler":
        return (
            not re.fullmatch(_TAKES_FORMATS, place.program)
            and not re.search("format|pattern", place.previous)
            and (quoted is None or " " not in quoted or name.endswith("X.Y.Z") or place.before.endswith("-"))
        )
    is_program = bool(_LANGUAGES.fullmatch(place.program))
    is_prose = quoted is not None and not is_program and not re.fullmatch(TAKES_NAMES, place.program)
    if hole.form == "label":
        return is_prose and whole and is_label(name, place)
    if hole.form == "brace" and place.program == "git" and place.before.endswith("@"):
        return False
    if hole.form == "named":
        return (not is_program or "grep" in place.program) and is_named(name, place)
    if hole.form == "blank":
        # In a commit message or a heredoc, brackets are mostly tags and lists; a few words are not.
        is_a_line = place.before.endswith("\n") and not re.search(r"[=(]", quoted or "")
        is_phrase = name.count(" ") > 1 and "," not in name and (name.isupper() or is_a_line)
        return is_prose and (is_phrase or (place.program != "git" and _is_blank(name, place)))
    if hole.form == "square":
        in_path = place.before.endswith(("/", "-", "_", "=")) and (quoted is None or "/" in quoted)
        in_path |= place.word.startswith(f"[{name}]/")
        return (whole or in_path or name.lower().startswith("your ")) and not is_program and name[1] != "-"
    if hole.form == "your" and re.fullmatch("[ef]?grep|rg", place.program) and "|" in (quoted or ""):
        return False
    if quoted is None or hole.form in ("arguments", "path", "your", "phrase", "gap", "editor"):
        return not (hole.form == "brace" and place.program in ("xargs", "parallel"))
    if hole.form == "angle":
        return not _is_markup(name, quoted, place, is_program, whole)
    if hole.form == "dots":
        in_json = place.before.endswith(('"', "[")) and quoted.lstrip("'\"").startswith(("{", "["))
        is_token = f"Bearer {name}" in quoted
        return not is_program and (in_json or is_token or (whole and place.program not in ("echo", "printf")))
    if hole.form == "alternatives":
        return False
    in_path = place.before.endswith("/") and "/" in place.word[place.word.find("}") :]
    if is_program and not in_path:
        return quoted.startswith('"') and place.program not in ("jq", "yq", "awk")
    # In a commit message, GraphQL or JSON, braces are no f-string.
    is_a_string = place.program == "git" or f': "{{{name}}}"' in quoted or bool(re.match(r"'\{\s*\"", quoted))
    return (whole or not re.fullmatch(_TEMPLATE_FLAG, place.previous)) and (
        is_a_string or not re.search(_CODE, quoted)
    )


def _is_blank(name: str, place: Place) -> bool:
    """Whether `[name]` is a blank in a sentence, and not code, a tag or a search field such as `[MeSH]`."""
    text = place.quoted or ""
    is_code = re.search(rf"""{_CODE}|{_MARKUP}|^[^'"]|^.\s*[{{\[.]| = | (?:AND|OR|FROM) """, text)
    is_tag = re.fullmatch(r"(?:skip|no) \w+|ci skip|WIP|INFO|WARN\w*|ERROR|DEBUG|\w+(?:, ?\w+)+", name)
    return (name.isupper() or name[0].islower()) and not is_code and not is_tag


def _is_markup(name: str, quoted: str, place: Place, is_program: bool, whole: bool) -> bool:
    """Whether `<name>` in quotes is a tag, an address, a type argument or the name of a regex group."""
    return bool(
        (place.before[-1:].isalnum() and re.search(_CODE, quoted))
        or (re.fullmatch(_TAGS, name) and not (whole and not is_program and len(name) == 1))
        or f"</{name}>" in quoted
        or (re.search(_MARKUP, quoted) and name.isalpha() and not place.before.endswith((">", '"')))
        or ((is_program or re.search(_MARKUP, quoted)) and re.fullmatch(_TAGS_OR_NAMES, name))
        or place.before.endswith(("?", "?P", "\\"))
    )


def as_input(name: str, required: bool = True) -> Input:
    name = name.removeprefix("$").strip("{}") if "ARGUMENTS" in name else name
    # `--set NAME=VALUE` ends the name at the first equals sign.
    name = " ".join(name.replace("=", " ").split())
    choices = tuple(choice.strip() for choice in name.split("|"))
    if len(choices) > 1 and all(
        re.fullmatch(r"[\w.:/+-]+", choice) and choice != "..." for choice in choices
    ):
        return Input(name, "choice", required, choices=choices)
    is_file = _FILE_NAME.search(name) and not re.search(r"out|输出|dest|url|(?:id|key|type|/)$", name, re.I)
    return Input(name, "file" if is_file else "text", required)
