"""The Markdown that tells a model what to run and read: SKILL.md, and the references that go with it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from solo.skill import markdown
from solo.skill.bundle import Bundle
from solo.skill.compiler import Compiler
from solo.skill.derive import bundled_scripts, derive_steps
from solo.skill.model import Code, Skill, Step
from solo.skill.programs import base_name
from solo.skill.reading import read_text

RELATIVE_LINK = re.compile(r"\]\((?!\w+:|[#/])([^\s()#]{1,200}\.md)")


@dataclass(frozen=True)
class Document:
    file: str
    text: str
    steps: Sequence[Step]  # without those that are labelled as bad examples
    code: Sequence[Code]
    links: Sequence[tuple[str, int]]
    prose_line: int | None = None  # where the prose starts, if the paths in it are checked

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line_of(self, word: str, first: int, last: int | None) -> int:
        """The line that has the word, within a command of several lines."""
        # A declared command may start below its `command:` key.
        rows = enumerate(self.lines[first - 1 : (last or first) + 1], first)
        return next((number for number, line in rows if word in line), first)


def main_document(skill: Skill) -> Document:
    written = [step for step in skill.steps[bool(skill.entry) :] if step.line and step.kind != "mcp"]
    return Document(skill.file, skill.text, _meant(written), skill.code, skill.links, skill.body_line)


def references(skill: Skill, bundle: Bundle, files: Sequence[str]) -> Iterator[Document]:
    """Only what can drift is read: calls of bundled scripts, and links. The rest would triple the time."""
    names = {base_name(script) for script in bundled_scripts(bundle)}
    for file in files:
        if not file.endswith(".md") or file == skill.file or not _is_reference(skill, file):
            continue
        text = read_text(skill.root / file)
        called = [name for name in names if name in text]
        folder = os.path.dirname(file)
        targets = {os.path.normpath(os.path.join(folder, target)) for target in RELATIVE_LINK.findall(text)}
        if called or not targets <= skill.files:
            code, links = _parse(text)
            calls = [each for each in code if any(name in each.text for name in called)]
            steps = _meant(list(derive_steps(calls, Compiler(bundle, file))))
            yield Document(file, text, steps, calls, [link for link in links if ".md" in link[0]])


def _meant(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if "bad example" not in (step.manual or "")]


def _is_reference(skill: Skill, file: str) -> bool:
    if "template" in file.lower() or file.startswith(("assets/", "examples/")):
        return False
    return file.startswith(("references/", "reference/")) or (file in skill.body and file != "README.md")


@lru_cache(maxsize=128)
def _parse(text: str) -> tuple[list[Code], list[tuple[str, int]]]:
    tokens = markdown.parse_blocks(text, 1)
    return list(markdown.find_code(tokens)), list(markdown.find_links(tokens))
