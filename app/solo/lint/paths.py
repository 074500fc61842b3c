"""Scripts, references and links that a document names, and that are not where it says."""

import difflib
import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from solo.lint.documents import Document
from solo.skill.bundle import Bundle
from solo.skill.model import Diagnostic, Severity, Skill
from solo.skill.programs import INTERPRETERS, base_name, extension

# A relative path with nothing in it to fill in.
PLAIN = re.compile(r"(?:\.\.?/)*(?:[\w.@+-]{1,100}/){0,12}[\w.@+-]{0,100}\w\.[A-Za-z]\w{0,6}")
STAND_IN = re.compile(
    r"(?:^|[/_-])(?:your|my|foo|bar|xxx+|example|path/to|name|file(?:name)?|script|x)(?:[/_.-]|$)"
    r"|\.\.\.|YYYY|N{2}",
    re.I,
)
USUAL_FOLDERS = ("scripts", "references", "reference", "assets")
# Prose that offers a path as an illustration, or as something to make or to look for.
ILLUSTRATES = re.compile(
    r"\b(?:e\.g|examples?\W*:|for (?:example|instance)|such as|like|would|could|might|if|optional\w*|any|no longer|not"
    r"|(?:creat|writ|sav|generat|produc|stor|add|put|plac|mov|renam|delet|remov)(?:e|es|ed|ing|ten|s)?|outputs?)\b"
    r"|例如|比如|示例|如果|创建|生成|保存|写入|输出|新建",
    re.I,
)


@dataclass(frozen=True)
class Mention:
    word: str
    line: int
    kind: str  # "script", "link" or "path"
    illustrative: bool = False


@dataclass
class Paths:
    skill: Skill
    bundle: Bundle

    @cached_property
    def by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in sorted({*self.bundle.files, *self.bundle.folders})}

    def check(self, document: Document) -> Iterator[Diagnostic]:
        seen = set()
        for mention in self._mentions(document):
            if (mention.word, mention.line) not in seen and (finding := self._judge(document, mention)):
                seen.add((mention.word, mention.line))
                code, severity, message, hint = finding
                yield Diagnostic(code, severity, document.file, mention.line, message, hint, mention.word)

    def _mentions(self, document: Document) -> Iterator[Mention]:
        for step in document.steps:
            for call in step.calls if "bad example" not in (step.manual or "") else ():
                word = "" if call.target is None or call.script else call.argv[call.target]
                if word and (step.kind == "derived" or self._out_of_scope(step.working_dir, word)):
                    yield Mention(word, call.line, "script")
        for target, line in document.links:
            yield Mention(target.partition("#")[0], line, "link")
        for code in document.code:
            if code.language is None and "." in code.text and not code.bad:
                lead = re.split(r"(?<!e\.g)\. |。", document.lines[code.line - 1].partition(code.text)[0])[-1]
                words = code.text.split()
                illustrative = bool(ILLUSTRATES.search(re.sub(r"`[^`]*`", "", lead)))
                if len(words) == 1:
                    yield Mention(code.text, code.line, "path", illustrative)
                elif re.fullmatch(r"python3?|bash|sh|node", words[0]):
                    yield Mention(words[1], code.line, "path", illustrative)

    def _out_of_scope(self, folder: str, word: str) -> bool:
        """A declared step may run a script of the project's, which is not here to be seen."""
        from pathspec import GitIgnoreSpec

        path = posixpath.normpath(posixpath.join(folder, word))
        scope = self.skill.scope
        return self.bundle.inside(word) is not None or (
            scope is not None and not GitIgnoreSpec.from_lines(scope).match_file(path)
        )

    def _judge(self, document: Document, mention: Mention) -> tuple[str, Severity, str, str | None] | None:
        inside = self.bundle.inside(mention.word)
        path = unquote(mention.word if inside is None else inside)
        if not PLAIN.fullmatch(path):
            return None
        path = posixpath.normpath(path)
        if os.path.exists(self.skill.root / path) and (
            path in self.bundle.files or path.lower() not in self.by_lower_case
        ):
            return None
        top = path.partition("/")[0]
        anchored = inside is not None or mention.kind == "link"
        actual = self.by_lower_case.get(path.lower())
        if actual and actual != path and (anchored or "/" in path or mention.kind == "script"):
            message = f"{path} is spelled {actual} on disk, so it is not found on Linux"
            return "wrong-case", "error", message, f"write {actual}, or rename the file"
        is_own = "/" in path and (top in USUAL_FOLDERS or top in self.bundle.folders)
        if not (anchored or is_own) or mention.illustrative or STAND_IN.search(path):
            return None
        if mention.kind == "script" and extension(path) not in INTERPRETERS:
            return None
        if above := next((p for p in self.skill.root.parents[:4] if os.path.exists(p / path)), None):
            message = f"{path} is not in the skill, but in {os.path.relpath(above, self.skill.root)}"
            return "outside-skill", "warning", message, "copy it into the skill, which is installed alone"
        certain = anchored or top in self.bundle.folders or mention.kind == "script"
        code = (
            "missing-script"
            if mention.kind == "script"
            else "broken-link"
            if mention.kind == "link"
            else "missing-file"
        )
        return code, "error" if certain else "warning", f"the skill has no {path}", self._nearest(path)

    def _nearest(self, path: str) -> str | None:
        siblings = [file for file in self.bundle.files if posixpath.dirname(file) == posixpath.dirname(path)]
        close = self.bundle.by_name.get(base_name(path)) or difflib.get_close_matches(
            path, siblings[:200], 1, 0.85
        )
        return f"did you mean {min(close)}?" if close else "add the file, or remove what names it"
