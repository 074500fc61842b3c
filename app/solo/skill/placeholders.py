"""What authors write where the reader must put something in.

Candidates are found in the text alone, since the shell would misread them. Once they are masked and the
rest is parsed, `is_placeholder` rules out those that are jq, awk, HTML or other code in quotes.
"""

import re
from dataclasses import dataclass

from solo.skill.model import Input

_CANDIDATE = re.compile(
    r"""
      (?P<arguments>\$ARGUMENTS(?:\[\d+\]|\b)|\$\{ARGUMENTS\})
    | (?P<path>(?<![\w./~-])(?:[\w.~-]{0,40}/){0,3}path[/_-]to/[\w./-]*)
    | (?<!<)<(?P<angle>(?![\s(&!?=])(?:[^<>\n"'`;$&()\\]|(?<=\w)'(?=\w)|\([^()<>\n"'`]{0,60}\)){1,120})
      (?<!\s)(?<!\s[012])>(?:\.\.\.(?![\w<{]))?
    | \$?\{\{\ ?(?P<double>\w[\w .|/:-]{0,80}?)\ ?\}\}
    | (?<![$%\\@^{])\{(?P<brace>(?!\d+(?:\.\.|\}))(?!\w\.\.)\w[\w .|/-]{0,80}(?<!\ )|\.\.\.)\}
    | (?<![\w$])(?<!\$\{)(?P<your>(?:(?:YOUR|[Yy]our)[_-][\w-]+|[A-Z][A-Z_]{0,40}_HERE|(?:[a-z]{2,4}[_-])?x{3,})\b(?![=\w-])
      | (?<=["'])(?:[Yy]our\ |你的)[\w -]{1,60}(?=["']))
    | (?P<dots>(?<![^\s="'\[])(?:[\w-]{1,12}[_-])?(?:\.\.\.|…)(?![^\s"'\]]))
    | (?:(?<=[\w/"=-])\[(?P<square>[^\W\d][\w -]{2,60})\](?=[/."\s]|$))
    | (?<![^\s="])(?P<capitals>[A-Z][A-Z0-9_]{1,40})(?![^\s"])
    """,
    re.X,
)
_OPTIONAL = re.compile(
    r"(?<=[ \t])\[(?![\s\[])(?:[^\[\]\n]|\[[^\[\]\n]{1,100}\]){1,200}(?<!\s)\](?:\.\.\.)?(?![^\s;|)])"
)
_ALTERNATIVES = re.compile(r"(?<![^\s=])[\w.-]{1,30}(?:\|[\w.-]{1,30})+(?!\S)")
_NOUNS = (
    r"ID|NAME|FILE|FILENAME|PATH|URL|DIR|KEY|TOKEN|NUMBER|QUERY|SLUG|TEXT|PROMPT|REPO|BRANCH|INPUT|OUTPUT|SHA"
)
_NAMES_A_VALUE = re.compile(rf"(?:\w+_)?(?:{_NOUNS})S?(?:_\w+)?|N|YYYY\w*")
_CODE = re.compile(r"\w\(|=>|^\s*(?:import|from|const|let|def) |\\\w+\{", re.M)
_MARKUP = re.compile(r"</\w|/>|<!\w|<\?xml")
_TAGS = re.compile(r"/.*|br|hr|p|b|i|a|h[1-6]|div|span|li|ul|tr|td|html|head|img|svg|.*=.*|\S+@\S+")
# Their quoted arguments are programs or patterns, in which braces and tags mean something else.
_LANGUAGES = re.compile(r"jq|yq|[gm]?awk|sed|[ef]?grep|rg|perl|xargs|parallel|fd|tr")
_TAKES_NAMES = re.compile(r"echo|printf|printenv|unset|read|env|[ef]?grep|rg|which|type|getconf|cat|ls")
_TEMPLATE_FLAG = re.compile(r"--?(?:[\w-]*template|format|pretty|jq|q|w|c|e|pattern|regex)")
_FILTERS = re.compile(
    r"grep|head|tail|wc|sort|uniq|jq|cat|less|tee|sed|awk|cut|tr|xargs|(?:ba)?sh|base64|python3?"
)
_FILE_NAME = re.compile(
    r"(?:^|[\W_])(?:file|filename|filepath)(?:$|[\W_])|文件|\.[a-z]\w{1,4}$|path[/_-]to", re.I
)


@dataclass(frozen=True)
class Hole:
    start: int
    end: int
    form: str  # the name of its group in _CANDIDATE, or "alternatives"
    name: str


@dataclass(frozen=True)
class Place:
    """Where a candidate turned out to stand."""

    quoted: str | None  # the whole text of the quotes or the heredoc around it
    program: str
    previous: str  # the word before it, or the flag that it is joined to by =
    word: str  # the whole argument that it is part of
    before: str  # the few characters in front of it


def candidates(text: str) -> list[Hole]:
    holes = [
        Hole(match.start(), match.end(), match.lastgroup or "", match[match.lastgroup or 0].strip())
        for match in _CANDIDATE.finditer(text)
    ]
    if "|" in text:
        for match in _ALTERNATIVES.finditer(mask(text, holes, [])):
            after_flag = re.search(r"\s--?[\w-]+[ =]$", text[max(match.start() - 40, 0) : match.start()])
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
    masked = bytearray(text.encode("ascii", "replace"))
    if not text.isascii():
        masked = bytearray(re.sub(r"[^\0-\x7f]", "x", text).encode())
    for start, end in optional:
        close = masked.rindex(b"]", start, end)
        inner = re.sub(rb"[|\[\]()]", b"x", masked[start + 1 : close])
        if b"$" in masked[start:close]:
            continue
        masked[start:end] = (b" " + inner).ljust(end - start)
    for hole in holes:
        if hole.form not in ("capitals", "your"):
            masked[hole.start : hole.end] = b"x" * (hole.end - hole.start)
    return masked.decode()


def is_placeholder(hole: Hole, place: Place) -> bool:
    name, quoted = hole.name, place.quoted
    whole = quoted is not None and len(quoted) <= hole.end - hole.start + 2
    if hole.form == "capitals":
        if (
            place.word.rpartition("=")[2] != name
            or _TAKES_NAMES.fullmatch(place.program)
            or not place.previous
        ):
            return False
        if re.fullmatch(r"-e|--env[\w-]*|--[\w-]+-(?:env|var)|set|get", place.previous):
            return False
        return bool(_NAMES_A_VALUE.fullmatch(name)) or place.previous.upper().replace("-", "_") == f"__{name}"
    if hole.form == "square":
        in_path = place.before.endswith(("/", "-", "_", "=")) and (quoted is None or "/" in quoted)
        return (whole or in_path) and not _LANGUAGES.fullmatch(place.program) and not re.match(r"\w-\w", name)
    if quoted is None or hole.form in ("arguments", "path", "your"):
        return not (hole.form == "brace" and place.program in ("xargs", "parallel"))
    is_program = bool(_LANGUAGES.fullmatch(place.program))
    if hole.form == "angle":
        is_type = place.before[-1:].isalnum() and bool(_CODE.search(quoted))
        is_tag = _TAGS.fullmatch(name) and not (whole and not is_program and len(name) == 1)
        closed = f"</{name}>" in quoted or (_MARKUP.search(quoted) and re.fullmatch(r"[a-z]+", name))
        searched = is_program and re.fullmatch(r"title|body|script|style|table|form|link|meta", name)
        return not (is_type or is_tag or closed or searched or place.before.endswith(("?", "?P", "\\")))
    if hole.form == "dots":
        in_json = place.before.endswith(('"', "[")) and quoted.lstrip("'\"").startswith(("{", "["))
        return (whole or in_json) and not is_program and place.program not in ("echo", "printf")
    if hole.form == "alternatives":
        return False
    in_path = place.before.endswith("/") or place.word.startswith("/", place.word.find("}") + 1)
    if is_program and not in_path:
        return quoted.startswith('"') and place.program not in ("jq", "yq", "awk")
    return not (_TEMPLATE_FLAG.fullmatch(place.previous) and not whole) and not _CODE.search(quoted)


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
