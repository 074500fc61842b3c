"""The places where a document names a file: as a command, as a link, or in prose."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from solo.lint.documents import Document
from solo.skill.model import Code, Step
from solo.skill.operands import operands

ENDING = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,6}(?![A-Za-z0-9_/(]|[.-][A-Za-z0-9]|`?\]\()")
BACKWARDS = re.compile(r"[\w./@+~${}<>-]*")
INVOKED = r"\s*(?:\$ )?(?:python3?|bash|sh|node|uv run) +(\S+)"
MODULE = r"python3? -m (scripts\.[\w.]+)"
RUNNERS = ("`python ", "`python3 ", "`bash ", "`sh ", "`node ", "`uv run ")
# The words before a path that offer it as an illustration, or as something to look for.
ILLUSTRATES = (
    r"(?i)\b(?:e\.g|for (?:example|instance)|such as|like|optional(?:ly)?|any|(?:an?|if|no)(?=\W*$)|not|never"
    r"|instead of|examples?(?=\W*:))\b|例如|比如|示例[:：]|如果"
)
# The last verb before a path tells whether it is to be made or to be read.
VERBS = (
    r"(?i)\b(?:see|read|refer|consult|follow|load|run|use|using|documented)\b|参考|详见|读取|运行"
    r"|(?P<makes>\b(?:creat|writ|sav|generat|produc|stor|cach|add|put|plac|mov|renam|delet|remov|output)"
    r"(?:e|es|ed|ing|ten|s)?\b|创建|生成|保存|写入|输出|新建)"
)
# Anywhere on its line: the file is imagined, not written yet, or another skill's.
ELSEWHERE = (
    r"\b(?:would|if (?:it )?(?:exists|present|available)|planned|coming soon|TODO|created|generated)\b"
    r"|(?:-\w+|other|`|\*\*) skill\b|\]\(http"
)


class Mention(NamedTuple):
    word: str
    line: int
    kind: Literal["script", "link", "file"]
    step: Step | None = None
    source: str = ""  # the prose around it, on its line

    @property
    def is_pointed_to(self) -> bool:
        return bool(re.search(rf"(?:\b[Ss]ee|详见|参见) *[`*]+{re.escape(self.word)}", self.source))

    @property
    def illustrative(self) -> bool:
        before = self.source.partition(self.word)[0][-300:]
        lead = re.sub(r"`[^`]*`", "", re.split(r"(?<!e\.g)\. |。|\|", before)[-1])
        is_made = self.kind == "file" and any(re.findall(VERBS, lead)[-1:])
        return is_made or bool(re.search(ILLUSTRATES, lead) or re.search(ELSEWHERE, self.source))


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
        if not call.script and (module := re.match(MODULE, " ".join(call.argv))):
            yield Mention(module[1].replace(".", "/") + ".py", call.line, "script", step)
        elif call.target is not None and (not call.script or _miscased(call.argv[call.target], call.script)):
            yield Mention(call.argv[call.target], call.line, "script", step)
        has_paths = any("." in word for word in call.argv[(call.target or 0) + 1 :])
        for _, path, role in operands(call.argv, bool(call.script)) if has_paths else ():
            if role != "output":
                yield Mention(path, document.line_of(path, call.line, step.end_line), "file", step)


def _miscased(word: str, script: str) -> bool:
    return word.lower().endswith(script.lower()) and not word.endswith(script)


def _in_untagged(code: Code) -> Iterator[Mention]:
    """Such a block yields steps only where its script is shipped."""
    if code.language in ("", "text") and not code.bad:
        for number, line in enumerate(code.text.split("\n"), code.line):
            if match := re.match(INVOKED, line):
                yield Mention(match[1].strip("\"'"), number, "script")


def _in_prose(line: str, number: int) -> Iterator[Mention]:
    for ending in ENDING.finditer(line):
        start = BACKWARDS.match(line[max(ending.start() - 200, 0) : ending.start()][::-1])
        if start and start[0]:
            near = line[max(ending.start() - 500, 0) : ending.end() + 300]
            is_run = line.endswith(RUNNERS, 0, ending.start() - len(start[0]))
            yield Mention(start[0][::-1] + ending[0], number, "script" if is_run else "file", source=near)
