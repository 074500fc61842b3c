"""A value of the case file that knows where it stands, so that every complaint has a line."""

import difflib
import json
import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solo.errors import SoloError
from solo.skill.yamltree import YamlList, YamlMap
from solo.testing.model import CASE_FILE, Location


class CaseError(SoloError):
    def __init__(self, message: str, line: int | None) -> None:
        super().__init__(f"{CASE_FILE}:{line or 1}: {message}")
        self.message = message
        self.line = line


@dataclass(frozen=True)
class Field:
    root: Path
    value: Any
    line: int = 1
    at: Location = ()
    plain: bool = False

    def error(self, problem: str) -> CaseError:
        name = next((f"`{key}`" for key in reversed(self.at) if isinstance(key, str)), "the file")
        return CaseError(f"{'this item of ' * isinstance(self.key, int)}{name} {problem}", self.line)

    @property
    def key(self) -> str | int | None:
        return self.at[-1] if self.at else None

    def mapping(self, known: Collection[str] | None = None) -> dict[str, "Field"]:
        if not isinstance(self.value, YamlMap):
            raise self.error("must be a mapping of `key: value` lines")
        for key, line in self.value.duplicates:
            raise CaseError(f"`{key}` is given twice", line)
        for key in self.value:
            if known and key not in known:
                near = difflib.get_close_matches(key, known, 1)
                advice = f"Did you mean `{near[0]}`?" if near else f"The keys here are {', '.join(known)}."
                raise CaseError(f"unknown key `{key}`. {advice}", self.value.lines[key])
        return {key: self._child(key) for key in self.value}

    def items(self) -> list["Field"]:
        if not isinstance(self.value, YamlList):
            raise self.error("must be a list of `- ` items")
        return [self._child(index) for index in range(len(self.value))]

    def one_or_more(self) -> list["Field"]:
        return self.items() if isinstance(self.value, YamlList) and self.value else [self]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.error('must be text. Quote it if it is empty ("") or starts with [ or {')
        if "\0" in self.value:
            raise self.error("must not hold a NUL character")
        return self.value

    def setting(self) -> str:
        if path := users_path(self.text()):
            raise self.error(f"leads out of the skill's folder, to {path}. Add what it needs with `files`.")
        return self.text()

    def matching(self, pattern: str, wanted: str) -> str:
        if not (isinstance(self.value, str) and re.fullmatch(pattern, self.value)):
            raise self.error(f"must be {wanted}")
        return self.value

    def data(self) -> Any:
        """The value with JSON's types: an unquoted `no` or `010` stays text."""
        if isinstance(self.value, YamlMap):
            return {key: child.data() for key, child in self.mapping().items()}
        if isinstance(self.value, YamlList):
            return [child.data() for child in self.items()]
        literal = r"true|false|null|-?(0|[1-9][0-9]{0,999})(\.[0-9]+)?([eE][-+]?[0-9]+)?"
        is_literal = self.plain and re.fullmatch(literal, self.value or "")
        return json.loads(self.value) if is_literal else self.value

    def path(self, folder: bool | None = False) -> Path:
        """A file of the skill, a folder, or (None) either. A downloaded case can name nothing else."""
        path = self.root / self.text()
        if leak := leaves(self.root, path):
            how = "" if leak == path else f" through the link {leak.relative_to(self.root)}"
            raise self.error(f"leads out of the skill's folder{how}. Copy what it needs into tests/.")
        if not {True: os.path.isdir, False: os.path.isfile, None: os.path.exists}[folder](path):
            kind = "folder" if folder else "file"
            raise self.error(f"names no {kind}: {self.value}. Paths start at the skill's folder.")
        return path

    def test_file(self) -> Path:
        """A file that --update may write over."""
        if leaves(self.root / "tests", path := self.path()):
            raise self.error("must name a file under tests/")
        return path

    def _child(self, key: str | int) -> "Field":
        parent = self.value
        return Field(self.root, parent[key], parent.lines[key], (*self.at, key), key in parent.plain)


def users_path(value: str) -> str | None:
    """The part of a value that would point a step at one of the user's own files or folders."""
    for word in (value, *re.split(r"[\s=@\"']+", value)):
        path = os.path.normpath(os.path.expanduser(word))
        if f"{path}/".startswith("../"):
            return word
        personal = os.path.isdir(path) and Path(path).is_relative_to(Path.home())
        if os.path.isabs(path) and (personal or os.path.isfile(path)):
            return word
    return None


def leaves(root: Path, path: Path) -> Path | None:
    """The path itself, or a link below it, that leads out of `root`."""
    inside = os.path.realpath(root)
    waiting, seen = [path], set()
    while waiting:
        real = os.path.realpath(each := waiting.pop())
        if not Path(real).is_relative_to(inside):
            return each
        if real not in seen and os.path.isdir(real):
            seen.add(real)
            waiting += [below for below in each.iterdir() if below.is_symlink() or below.is_dir()]
    return None
