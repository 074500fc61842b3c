"""The Markdown that tells a model what to run and read: SKILL.md, and the references that go with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from solo.lint.files import read_text, until_changed
from solo.skill import markdown
from solo.skill.bundle import Bundle
from solo.skill.compiler import Compiler
from solo.skill.derive import bundled_scripts, derive_steps
from solo.skill.model import Code, Skill, Step
from solo.skill.programs import base_name


@dataclass(frozen=True)
class Document:
    file: str
    text: str
    steps: tuple[Step, ...]
    code: tuple[Code, ...]
    links: tuple[tuple[str, int], ...] = ()

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line_of(self, word: str, first: int, last: int | None) -> int:
        """The line that has the word, within a command of several lines."""
        # A declared command may start below its `command:` key.
        rows = enumerate(self.lines[first - 1 : (last or first) + 1], first)
        return next((number for number, line in rows if word in line), first)


def documents(skill: Skill, bundle: Bundle, files: list[str]) -> Iterator[Document]:
    shown = tuple(step for step in skill.steps if step.line and not _is_generated(skill, step))
    yield Document(skill.file, skill.text, shown, skill.code, skill.links)
    names = {base_name(script) for script in bundled_scripts(bundle)}
    for file in files:
        if names and file.endswith(".md") and file != skill.file and _is_reference(skill, file):
            # Only the commands that call a bundled script are read: parsing the rest would double the time.
            text = read_text(skill.root / file)
            if called := [name for name in names if name in text]:
                code = [each for each in _code(skill.root, file) if any(name in each.text for name in called)]
                yield Document(file, text, tuple(derive_steps(code, Compiler(bundle, file))), ())


def _is_generated(skill: Skill, step: Step) -> bool:
    return skill.entry is not None and step is skill.steps[0]


def _is_reference(skill: Skill, file: str) -> bool:
    return bool(re.match("references?/", file)) or (
        file in skill.body and not re.match("assets|templates", file)
    )


@until_changed
def _code(root: Path, file: str) -> list[Code]:
    return list(markdown.find_code(markdown.parse_blocks(read_text(root / file), 1)))
