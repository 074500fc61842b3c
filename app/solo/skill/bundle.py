"""Finds the skill's own files behind the many ways in which authors spell their folder."""

import os
import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from solo.skill.interface import Parser
from solo.skill.programs import BUILTINS, COMMON, base_name
from solo.skill.python import python_script

_NAME = (
    r"(?:(?:this|the|claude|codex|absolute|path|to|current)[ _-]){0,4}skill"
    r"(?:[ _-]?(?:base|root|dir|directory|path|folder|home)){0,2}"
)
_FOLDER = rf"(?:{_NAME}|(?:本|当前)? ?(?:skill|技能) ?的?根?(?:目录|路径)|baseDir)"
_START = r"(?<![\w./~$}>-])"
_VARIABLE = rf"(?i)\$\{{(?=\w*_|base){_FOLDER}\}}|\$(?=\w*_){_FOLDER}\b|(?<!\$)\{{baseDir\}}"
# On its own as an argument, such a placeholder is some other skill, for the reader to name.
_PLACEHOLDER = (
    rf"(?i){_START}(?:\{{\{{ ?{_FOLDER} ?\}}\}}|[<{{\[]{_FOLDER}[>}}\]]|(?=[a-z]+_){_NAME}(?=/)"
    r"|/?path/to/(?:this[/-]|the[/-])?skill(?![\w.-]))"
)
_TAKES_FOLDER = r"""(?:\b(?:cd|pushd|ls|prefix|project|directory)\s+|-C |\w=)["']?$"""
_PLUGIN = r"\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b"
_SEGMENT = r"(?:[\w.~-]|\$\w|\$\{[\w:/.$~-]{1,60}\}|<[\w -]{1,40}>|\{[\w-]{1,40}\}){0,60}+/"


class Match(NamedTuple):
    path: str  # relative to the skill folder
    by_name: bool = False  # only the file's name matched


@dataclass
class Bundle:
    root: Path
    name: str
    files: frozenset[str]

    @cached_property
    def folders(self) -> set[str]:
        return {path[: slash.start()] for path in self.files for slash in re.finditer("/", path)}

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.files:
            index[base_name(path)].append(path)
        return dict(index)

    @cached_property
    def plugin(self) -> Path:
        """The folder that ${CLAUDE_PLUGIN_ROOT} stands for."""
        root = self.root.resolve()
        above = [root, *root.parents][:5]
        marked = (folder for folder in above if os.path.isdir(folder / ".claude-plugin"))
        holders = (folder.parent for folder in above[1:3] if folder.name == "skills")
        # A marketplace is marked too, so a nearer `skills` folder wins over a mark.
        return max([next(marked, None), next(holders, None)], key=lambda p: len(p.parts) if p else 0) or root

    @cached_property
    def _own_folder(self) -> re.Pattern[str]:
        names = "|".join(re.escape(name) for name in {self.name, self.root.name} if name)
        return re.compile(
            rf"(?:skills/(?:[\w.-]+/)?|SKILLS\w{{0,20}}\}}?/|path/to/)(?:{names}|<skill-name>)(?![\w.-])"
        )

    def has(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def has_command(self, name: str) -> bool:
        """Whether a program without a path or an extension is the skill's own."""
        shipped = any(f"{folder}/{name}" in self.files for folder in ("scripts", "bin", "tool", "tools"))
        return shipped and "." not in name and not COMMON.fullmatch(name) and not BUILTINS.fullmatch(name)

    def interface(self, script: str) -> Parser | None:
        return python_script(self.root, script).interface if script.endswith(".py") else None

    def roots(self, text: str) -> list[tuple[int, int, Path | None]]:
        """Where the text names the skill folder (None) or the plugin folder."""
        found: list[tuple[int, int, Path | None]] = []
        if "skills/" in text or "SKILLS" in text or "path/to/" in text:
            for match in self._own_folder.finditer(text):
                before = text[max(match.start() - 200, 0) : match.start()]
                lead = re.search(rf"{_START}(?:{_SEGMENT})*(?:[\w-]*|\$\{{?\w*)$", before)
                if lead and "//" not in lead[0] and not before[: lead.start()].endswith(":"):
                    found.append((match.start() - len(lead[0]), match.end(), None))
        if not re.search("skill|basedir|plugin|技能", text, re.I):
            return found
        found += [(*match.span(), None) for match in re.finditer(_VARIABLE, text)]
        for start, end in (match.span() for match in re.finditer(_PLACEHOLDER, text)):
            before = text[max(start - 20, 0) : start]
            if re.match(r"/[\w.]", text[end : end + 2]) or re.search(_TAKES_FOLDER, before):
                found.append((start, end, None))
        for match in re.finditer(_PLUGIN, text):
            found.append((*match.span(), None if self.plugin == self.root.resolve() else self.plugin))
        return found

    def inside(self, word: str) -> str | None:
        """The rest of a word that starts with a name for the skill folder."""
        ends = (end for start, end, folder in self.roots(word) if start == 0 and folder is None)
        end = next(ends, None)
        return None if end is None else word[end:].lstrip("/")

    def module(self, name: str) -> str | None:
        path = name.replace(".", "/")
        return next((file for file in (f"{path}.py", f"{path}/__main__.py") if file in self.files), None)

    def find(self, word: str) -> Match | None:
        """The shipped file that a word means: by path suffix, else by a unique name."""
        if base_name(word) not in self.by_name or "://" in word or len(word) > 1000:
            return None
        if (inside := self.inside(word)) in self.files:
            return Match(inside or "")
        parts = posixpath.normpath(word).split("/")
        if inside is None and self._is_foreign(word):
            return None
        for start in range(len(parts)):
            if (suffix := "/".join(parts[start:])) in self.files:
                # Under another folder's or another skill's name, the match may be chance.
                above = parts[start - 1] if start and inside is None else ""
                doubtful = "/" not in suffix or parts[start - 2 : start - 1] == ["skills"]
                named = re.fullmatch(r"\w[\w.-]*", above) and above not in (self.name, self.root.name)
                return Match(suffix, bool(doubtful and named))
        paths = self.by_name[parts[-1]]
        deeper = [path for path in paths if path.endswith("/" + "/".join(parts[-2:]))]
        if len(deeper or paths) > 1:
            return None
        # `<path-to>/x.py` asks the reader to find the file, so its name is all that the author gave.
        return Match((deeper or paths)[0], inside is not None or not word.startswith("<"))

    def _is_foreign(self, word: str) -> bool:
        """Whether the word leads into another skill, or to a file of the plugin's own."""
        if plugin := re.match(_PLUGIN, word):
            return os.path.isfile(f"{self.plugin}{word[plugin.end() :]}")
        other = re.search(r"(?:skills|^\.\.)/([\w.-]+)/", word)
        if not other or other[1] in (self.name, self.root.name, ".."):
            return False
        return os.path.isfile(self.root.parent / other[1] / "SKILL.md")
