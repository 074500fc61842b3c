"""Reads frontmatter, and recovers each field that it can when the whole is not valid YAML."""

import json
import re
from dataclasses import dataclass, field

from solo.skill.model import Diagnostic, Severity
from solo.skill.yamltree import YamlError, YamlLimit, YamlMap, read_yaml

_OPENING = re.compile(r"\s*^(---)[ \t]*\n", re.M)
_CLOSING = re.compile(r"^---[ \t]*$\n?", re.M)
# A fence, or a heading with prose below it: a --- after either is a rule in the body.
_BODY = re.compile(r"^```|^\n#+ .*\n+(?![\w\"'.-]+ ?:)[^\s#-]", re.M)
_KEY = r"""["']?([\w][\w.-]*)["']?[ \t]*:(?:[ \t]+|$)"""
_TIGHT_KEY = r"(name|description)(?::|：)"  # no space after the colon, or a full-width one
_COMMENT = re.compile(r"[ \t]#")
# Plain text with `: ` in it, or `[a] [b]`.
_HOSTS_FORGIVE = r"""\[[^\]]*\]\s+\S|[^"'>|@`%*&!{\[].*:(?:\s|$)"""
_PROSE_FIELDS = ("description", "when_to_use", "when_not_to_use")


@dataclass
class Frontmatter:
    file: str
    fields: YamlMap = field(default_factory=YamlMap)
    line: int | None = None
    body_line: int = 1
    guessed: set[str] = field(default_factory=set)  # fields that hold raw text, since they were not YAML
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def report(self, code: str, line: int, message: str, hint: str, severity: Severity = "error") -> None:
        self.diagnostics.append(Diagnostic(code, severity, self.file, line, message, hint))


def read_frontmatter(text: str, file: str) -> Frontmatter:
    """Raises YamlLimit. Every other fault is a diagnostic."""
    front = Frontmatter(file)
    opening = _OPENING.match(text)
    if not opening:
        return front
    front.line = text.count("\n", 0, opening.start(1)) + 1
    if opening.start(1):
        message = "the frontmatter does not start on the first line"
        front.report("blank-before-frontmatter", 1, message, "delete what stands before the first ---")
    closing = _CLOSING.search(text, opening.end())
    if closing and not _BODY.search(text, opening.end(), closing.start()):
        source = text[opening.end() : closing.start()]
        front.body_line = front.line + source.count("\n") + 2
    else:
        source = re.split(r"\n(?:\n|#|```)", text[opening.end() :], maxsplit=1)[0]
        front.body_line = front.line + source.count("\n") + 2
        hint = f"add a line of --- after line {front.body_line - 1}"
        front.report("unclosed-frontmatter", front.line, "the frontmatter is never closed", hint)
    _read_fields(front, source, front.line + 1)
    for key, line in front.fields.duplicates:
        front.report("duplicate-key", line, f"`{key}` is set twice; solo uses this one", "remove one of them")
    _report_lost_text(front, source.split("\n"), front.line + 1)
    return front


def _read_fields(front: Frontmatter, source: str, first_line: int) -> None:
    try:
        fields = read_yaml(source, first_line)
        if fields is not None and not isinstance(fields, YamlMap):
            raise YamlError("expected lines of `key: value`", first_line)
        front.fields = fields or YamlMap()
    except YamlLimit:
        raise
    except YamlError as error:
        known = len(front.diagnostics)
        for line, lines in _entries(source, first_line):
            _recover(front, lines, line)
        if len(front.diagnostics) == known:
            _report_invalid(front, error, "write each field as `key: value`, starting in the first column")


def _entries(source: str, first_line: int) -> list[tuple[int, list[str]]]:
    """Cuts the source at each top-level key."""
    entries: list[tuple[int, list[str]]] = []
    for number, line in enumerate(source.split("\n"), first_line):
        if re.match(_KEY, line) or re.match(_TIGHT_KEY, line):
            entries.append((number, [line]))
        elif entries:
            entries[-1][1].append(line)
    return entries


def _recover(front: Frontmatter, lines: list[str], line: int) -> None:
    match = re.match(_KEY, lines[0]) or re.match(_TIGHT_KEY, lines[0])
    assert match
    key = match[1]
    if key in front.fields:
        front.fields.duplicates.append((key, line))
    front.fields.lines[key] = line
    try:
        entry = read_yaml("\n".join(lines), line)
        if not isinstance(entry, YamlMap) or list(entry) != [key]:
            raise YamlError("expected one `key: value`, with a space after the colon", line)
        front.fields[key] = entry[key]
        front.fields.plain |= entry.plain
    except YamlLimit:
        raise
    except YamlError as error:
        head = lines[0][match.end() :].strip()
        front.fields[key] = _as_text(head, lines[1:])
        front.guessed.add(key)
        _explain(front, key, head, lines, error)


def _explain(front: Frontmatter, key: str, head: str, lines: list[str], error: YamlError) -> None:
    line, text = front.fields.lines[key], front.fields[key]
    loose = next((n for n, rest in enumerate(lines[1:], line + 1) if re.match(r"[^\s#-]", rest)), None)
    if head[:1] in ("'", '"') and "end of stream" in error.message:
        message = f"the quote that opens `{key}` is never closed"
        front.report("unclosed-quote", line, message, f"close it: {_quoted(key, text)}")
    elif loose:
        fault = YamlError(f"this line continues `{key}` but is not indented", loose)
        _report_invalid(front, fault, "indent it by two spaces")
    elif head[:1] == text[:1] and re.match(_KEY, lines[0]) and re.match(_HOSTS_FORGIVE, text):
        message = f"`{key}` needs quotes to be valid YAML: {error.message}"
        front.report("unquoted-value", error.line, message, f"write {_quoted(key, text)}", "warning")
    elif head or key in _PROSE_FIELDS:
        _report_invalid(front, error, f"quote the value: {_quoted(key, text)}")
    else:
        _report_invalid(front, error, _nested_hint(lines[min(error.line - line, len(lines) - 1)]))


def _as_text(head: str, rest: list[str]) -> str:
    head = "" if re.fullmatch(r"[>|][+-]?", head) else head
    text = " ".join(filter(None, [head, *(line.strip() for line in rest if not line.startswith("#"))]))
    if text[:1] in ("'", '"') and (text.endswith(text[0]) or text.count(text[0]) == 1):
        return text[1:].removesuffix(text[0])
    return text


def _nested_hint(faulty: str) -> str:
    if entry := re.match(r"\s*(-|[\w.-]+:) +([^\s\"'].*)", faulty):
        return f"check the indent, or quote the value: {entry[1]} {json.dumps(entry[2], ensure_ascii=False)}"
    return "check the indent (spaces, not tabs) and the quotes"


def _quoted(key: str, text: str) -> str:
    return f"{key}: {json.dumps(text, ensure_ascii=False)}"


def _report_invalid(front: Frontmatter, error: YamlError, hint: str) -> None:
    front.report("invalid-yaml", error.line, f"the frontmatter is not valid YAML: {error.message}", hint)


def _report_lost_text(front: Frontmatter, lines: list[str], first_line: int) -> None:
    """In an unquoted value, ` #` starts a comment."""
    for key in front.fields.plain.intersection(_PROSE_FIELDS):
        line = front.fields.lines[key]
        last = min((n for n in front.fields.lines.values() if n > line), default=first_line + len(lines))
        for number, source in enumerate(lines[line - first_line : last - first_line], line):
            if (comment := _COMMENT.search(source)) and source[: comment.start()].strip():
                lost = source[comment.start() :].strip()
                whole = _quoted(key, f"{front.fields[key] or ''} {lost}".strip())
                message = f"` #` starts a YAML comment, so hosts lose this part of `{key}`: {lost}"
                front.report("comment-cut", number, message, f"quote the value: {whole}")
                break
