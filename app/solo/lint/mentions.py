"""The places where a document names a file: as a command, as a link, or in prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from solo.lint.documents import Document
from solo.skill.model import Code, Step
from solo.skill.operands import operands

ENDING = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,6}(?![A-Za-z0-9_/(]|[.-][A-Za-z0-9]|`?\]\()")
BACKWARDS = re.compile(r"[\w./@+~${}<>-]*")
INVOKED = re.compile(r"\s*(?:\$ )?(?:python3?|bash|sh|node|uv run) +(\S+)")
# The words before a path that offer it as an illustration, or as something to make or to look for.
ILLUSTRATES = re.compile(
    r"\b(?:e\.g|for (?:example|instance)|such as|like|if|optional(?:ly)?|any|an?(?=\W*$)|no|not|never"
    r"|(?:creat|writ|sav|generat|produc|stor|cach|add|put|plac|mov|renam|delet|remov)(?:e|es|ed|ing|ten|s)?"
    r"|instead of|outputs?|examples?(?=\W*:))\b|例如|比如|示例[:：]|如果|创建|生成|保存|写入|输出|新建",
    re.I,
)
# Anywhere on its line: the file is imagined, not written yet, or another skill's.
ELSEWHERE = re.compile(
    r"\b(?:would|if (?:it )?(?:exists|present|available)|planned|coming soon|TODO|created|generated)\b"
    r"|(?:-\w+|other|`|\*\*) skill\b|\]\(http"
)


@dataclass(frozen=True)
class Mention:
    word: str
    line: int
    kind: Literal["script", "link", "file"]
    step: Step | None = None
    source: str = ""  # the line of prose that it stands in

    @property
    def illustrative(self) -> bool:
        before = self.source.partition(self.word)[0][-300:]
        lead = re.sub(r"`[^`]*`", "", re.split(r"(?<!e\.g)\. |。|\|", before)[-1])
        return bool(ILLUSTRATES.search(lead) or ELSEWHERE.search(self.source[:2000]))


def mentions(document: Document) -> Iterator[Mention]:
    for step in document.steps:
        yield from _in_step(document, step)
    for target, number in document.links:
        yield Mention(re.split("[#?]", target)[0], number, "link")
    blocks = [code for code in document.code if code.language is not None]
    for code in blocks:
        yield from _in_untagged(code)
    if document.prose_line:
        fenced = {code.line + row for code in blocks for row in range(code.text.count("\n"))}
        for number, line in enumerate(document.lines[document.prose_line - 1 :], document.prose_line):
            if number not in fenced and "." in line:
                yield from _in_prose(line, number)


def _in_step(document: Document, step: Step) -> Iterator[Mention]:
    for call in step.calls:
        if call.target is not None and not call.script:
            yield Mention(call.argv[call.target], call.line, "script", step)
        for _, path, role in operands(call.argv, bool(call.script)):
            if role != "output":
                yield Mention(path, document.line_of(path, call.line, step.end_line), "file", step)


def _in_untagged(code: Code) -> Iterator[Mention]:
    """Such a block yields steps only where its script is shipped."""
    if code.language in ("", "text") and not code.bad:
        for number, line in enumerate(code.text.split("\n"), code.line):
            if match := INVOKED.match(line):
                yield Mention(match[1].strip("\"'"), number, "script")


def _in_prose(line: str, number: int) -> Iterator[Mention]:
    for ending in ENDING.finditer(line):
        start = BACKWARDS.match(line[max(ending.start() - 200, 0) : ending.start()][::-1])
        if start and start[0]:
            yield Mention(start[0][::-1] + ending[0], number, "file", source=line)
