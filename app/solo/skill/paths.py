"""The paths in one command: which to point at the skill copy or the temp folder, and which must exist."""

import fnmatch
import os
import posixpath
import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from solo.skill import implied, programs
from solo.skill.bundle import Bundle, Match
from solo.skill.manual import is_outside
from solo.skill.model import Input
from solo.skill.operands import operands
from solo.skill.quoting import expanded, literal
from solo.skill.shell import Shell, Word
from solo.skill.slots import slot_at
from solo.skill.template import Edit, File, Rewrite, Slot, Template
from solo.skill.usage import meanings

_TEMP = re.compile(r"(?<![\w./~$}>)-])(?<!\w:)(?:/private|/var)?/tmp(?![\w.-])")
_REST = re.compile(r"(?:/[\w.@+/-]{0,300})?")
_SET_BY_SOLO = re.compile(r"\$\{?(?:(?:CLAUDE_)?SKILL_DIR|TRAESKILL_ROOT)\b")
_HOME = r"^\$(?:HOME|\{HOME\})(?=/[\w./-]+$)"
# Every project has these, so the skill's own copy is not what a command means.
_COMMON_NAME = r"(?i)(?:readme|skill|license|package|config|settings|requirements|index|main|\.env).*"


@dataclass
class Paths:
    shell: Shell
    bundle: Bundle
    # The earlier steps that write each path. `x/` is a folder left empty, and `x/*` one that gets some file.
    made: Mapping[str, tuple[Template, ...]]
    derived: bool  # a declared step has only its script rewritten, and never by a guess
    folder: str | None  # the working folder, relative to the workspace; None once it is unknown
    mention: bool = False  # prose names the script, and leaves it to the reader how to start it
    # What `edits` finds on its way:
    scripts: dict[int, Match] = field(default_factory=dict)  # by the offset of the command that runs it
    guesses: list[tuple[Word, Match]] = field(default_factory=list)
    outputs: set[str] = field(default_factory=set)
    absent_script: str | None = None
    writes_outside: bool = False

    def edits(self, authors_variables: Container[str]) -> Iterator[Edit]:
        """The most specific come first."""
        shell = self.shell
        for operator, word in shell.redirects:
            if ">" in operator and not operator.endswith("&"):
                self._note_output(word.text)
        if self.derived:
            yield from self._assignment_edits()
        for words in shell.commands:
            yield from self._command_edits(words)
        for word in shell.loop_items if self.derived else ():
            yield from self._glob_edits(word, word.start)
        for operator, word in shell.redirects:
            if operator == "<" and self.derived:
                yield from self._read_edits(word, word.text, certain=True)
        yield from self._folder_edits(authors_variables)

    def _in_workspace(self, path: str) -> str | None:
        if self.folder is None or not path or re.search(r"^[/~]|[$<{`]", path):
            return None
        return posixpath.normpath(posixpath.join(self.folder, path))

    def _note_output(self, path: str, empty: bool = False) -> None:
        here = self._in_workspace(path) or posixpath.normpath(path)
        self.outputs |= {here + "/" * empty, f"{posixpath.dirname(here)}/*"}
        self.writes_outside |= (
            is_outside(self.shell.meant(path)) and not self.bundle.inside(path) and "path/to" not in path
        )

    def _to_skill(self, start: int, end: int, path: str, unless: str | None, tool: str | None = None) -> Edit:
        replacement = (f"{tool} " if tool else "") + expanded("SKILL_DIR", rest=path and f"/{path}")
        return start, end, Rewrite(self.shell.text[start:end], replacement, unless, tool)

    def _assignment_edits(self) -> Iterator[Edit]:
        for name, word in self.shell.values:
            here = self._in_workspace(word.text)
            # However the author finds the folder, the rewritten paths count on this variable.
            if name == "SKILL_DIR":
                yield self._to_skill(word.start, word.end, "", None)
            elif here and "/" in word.text and self.bundle.has(here):
                yield self._to_skill(word.start, word.end, here, here)

    def _command_edits(self, words: list[Word]) -> Iterator[Edit]:
        argv = [word.text for word in words]
        target = programs.target(argv)
        if target and argv[target - 1] == "-m":
            yield from self._module_edits(words[0].start, argv[target])
        elif target is not None or (self.derived and self.bundle.has_command(argv[0])):
            yield from self._script_edits(words, target or 0)
        if self.derived:
            yield from self._operand_edits(words, argv, target or 0)
            yield from self._implied_edits(words, argv)
        if argv[0] in ("cd", "pushd"):
            known = len(argv) == 2 and argv[1] != "-" and not self.shell.region(words[0].start).closed
            is_followed = known and self.bundle.inside(argv[1]) is None
            self.folder = self._in_workspace(argv[1]) if is_followed else None

    def _operand_edits(self, words: list[Word], argv: list[str], target: int) -> Iterator[Edit]:
        script = self.scripts.get(words[0].start)
        parser = self.bundle.interface(script.path) if script and len(argv) > target + 1 else None
        declared = meanings(parser, argv, target + 1) if parser else {}
        for index, path, role in operands(argv, bool(script), declared, self.made):
            if role == "output":
                self._note_output(path, empty=argv[0] == "mkdir")
            else:
                yield from self._read_edits(words[index], path, certain=role == "input")

    def _implied_edits(self, words: list[Word], argv: list[str]) -> Iterator[Edit]:
        start = words[0].start
        if self.folder == "." and (name := implied.manifest(argv)) and name not in self.outputs:
            yield self._implied(start, name, name)
        if output := implied.default_output(argv):
            self._note_output(output)
        for path in implied.opened(self._program_text(words, argv)):
            here = self._in_workspace(path)
            # A program that names a file twice may well write it first.
            if here and not self.bundle.has(here) and self.shell.text.count(path) == 1:
                yield self._implied(start, here, here)

    def _program_text(self, words: list[Word], argv: list[str]) -> str:
        """The program that the command itself holds, in an argument or a heredoc."""
        if inline := programs.inline_program(argv):
            return argv[inline]
        reads_stdin = programs.LANGUAGES.fullmatch(argv[0]) and argv[1:] in ([], ["-"])
        return self.shell.heredoc_after(words[-1].end) if reads_stdin else ""

    def _implied(self, at: int, path: str, made_as: str) -> Edit:
        """A file that must exist but cannot be swapped for another, so it takes up no text."""
        makers = self.made.get(made_as) or self.made.get(posixpath.dirname(made_as), ())
        return at, at, File(Slot("", Input(path, "file")), "", makers)

    def _module_edits(self, start: int, module: str) -> Iterator[Edit]:
        if path := self.bundle.module(module):
            self.scripts[start] = Match(path)
            yield start, start, Rewrite("", 'PYTHONPATH="$SKILL_DIR" ', self._in_workspace(path))

    def _script_edits(self, words: list[Word], target: int) -> Iterator[Edit]:
        word = words[target]
        here, inside = self._in_workspace(word.text), self.bundle.inside(word.text)
        is_set = bool(_SET_BY_SOLO.match(word.text))
        is_installed = inside is None and word.text.startswith("/") and os.path.isfile(word.text)
        if here and here in self.bundle.files:
            match: Match | None = Match(here)
        elif here in self.outputs or is_installed:
            return
        elif here and here in self.made:
            yield self._implied(word.start, here, here)
            return
        elif self.derived:
            match = self.bundle.find(word.text)
        else:
            path = posixpath.normpath(word.text) if inside is None else inside
            match = Match(path) if path in self.bundle.files else None
        if match is None:
            yield from self._unshipped_edits(word, inside)
            return
        self.scripts[words[0].start] = match
        # A program without an extension may well be on the author's PATH.
        is_guess = match.by_name and not self.bundle.has_command(word.text)
        if is_guess and (self.folder is not None or "/" in word.text.removeprefix("./")):
            self.guesses.append((word, match))
        is_mention = self.mention and len(words) == 1 and not word.text.startswith("./")
        cannot_start = word.text.endswith(".ps1") or (
            is_mention and not os.access(self.bundle.root / match.path, os.X_OK)
        )
        if target == 0 and ("/" not in word.text or (self.derived and cannot_start)):
            # A bare name is shorthand: the shell would look for it on PATH, and it need not be executable.
            interpreter = programs.INTERPRETERS.get(programs.extension(word.text))
            yield self._to_skill(word.start, word.end, match.path, None, interpreter)
        elif self.derived or not is_set:
            yield self._to_skill(word.start, word.end, match.path, here)

    def _unshipped_edits(self, word: Word, inside: str | None) -> Iterator[Edit]:
        if self.derived and inside is None:
            yield from self._read_edits(word, word.text, certain=True)
        elif inside and re.fullmatch(r"(?!.*(?:\.\.|node_modules|venv|dist/))[\w./-]+\.\w+", inside):
            self.absent_script = self.absent_script or inside

    def _read_edits(self, word: Word, path: str, certain: bool) -> Iterator[Edit]:
        joined = path != word.text  # --flag=path
        is_quoted_flag = joined and self.shell.text[word.start] != word.text[0]
        if self.bundle.inside(path) is not None or is_quoted_flag:
            return
        start = self.shell.text.index("=", word.start) + 1 if joined else word.start
        here = self._in_workspace(path)
        value = self.shell.assigned.get(path.strip("${}"), path) if path.startswith("$") else path
        is_made = value in self.made and self.outputs.isdisjoint((path, value))
        if "$" in path and is_made and not self._expects_absence(word):
            yield self._implied(start, re.sub(r"\$\{?\w+\}?", "*", value), value)
        elif (home := re.sub(_HOME, "~", path)) != path and not self._expects_absence(word):
            yield self._implied(start, home, path)
        elif self.shell.is_dynamic(word):
            yield from self._glob_edits(word, start)
        elif here and self.bundle.has(here) and here not in self.outputs:
            yield self._to_skill(start, word.end, here, here)
        elif here and (match := self._shipped_elsewhere(path, here)):
            self.guesses += [(replace(word, text=path), match)] if match.by_name else []
            yield self._to_skill(start, word.end, match.path, here)
        elif not self._expects_absence(word):
            yield from self._file_edits(start, word.end, path, certain)

    def _glob_edits(self, word: Word, start: int) -> Iterator[Edit]:
        """The folder in `slides/*.png` stands for the files in it; `run_*/log.txt` has to match."""
        text = self.shell.text[start : word.end]
        folder = re.match(r"((?:\./)?\w[\w./-]*)/[\w.-]*\*", text)
        if folder and not self.shell.holes_in(start, start + folder.end()):
            prefix = Word(start, start + folder.end(1), folder[1])
            yield from self._read_edits(prefix, prefix.text, certain=False)
        elif (
            re.fullmatch(r"[\w.-]+\*/[\w./*-]+|[\w-]*\*[\w*-]*\.\w+", text)
            and not self._expects_absence(word)
            and not fnmatch.filter([*self.bundle.files, *self.made, *self.outputs], text)
        ):
            yield from self._file_edits(start, word.end, text, certain=False)

    def _shipped_elsewhere(self, path: str, here: str) -> Match | None:
        if here in self.outputs or here in self.made:
            return None
        first, _, rest = path.rstrip("/").partition("/")
        if first in (self.bundle.name, self.bundle.root.name) and self.bundle.has(rest):
            return Match(rest)
        match = None if re.fullmatch(_COMMON_NAME, programs.base_name(path)) else self.bundle.find(path)
        return match if match and (not match.by_name or "/" not in path) else None

    def _file_edits(self, start: int, end: int, path: str, certain: bool) -> Iterator[Edit]:
        temp = _TEMP.match(path)
        here = posixpath.normpath(path) if path.startswith(("/", "~")) else self._in_workspace(path)
        if not here or len(here) > 1000 or here.startswith(("/dev/", "/proc/")):
            return
        if here == "." or (temp and temp[0] == here):
            return
        above = [here[: slash.start()] for slash in re.finditer("/|$", here)]
        empty = [f"{folder}/" for folder in above]
        # In a folder that was only just made, a file that is not certainly read is an output.
        places = [*reversed(above), f"{here}/*", *(empty[-1:] if certain else empty)]
        makers = next(filter(None, map(self.made.get, places)), ())
        # The first mention of a file in the temp folder is more often a write than a read.
        if self.outputs.isdisjoint([*above, *empty]) and (certain or makers or not temp):
            input = Input(here, "file", required=False, description="an example file; choose yours")
            slot = replace(slot_at(self.shell, start, end, input), quoting="bare")
            shown = expanded("TRAESKILL_TMP", rest=path[temp.end() :]) if temp else slot.text
            yield start, end, File(slot, shown, makers)
        elif temp:
            self.outputs.add(here)

    @cached_property
    def _tested(self) -> set[str]:
        return set(re.findall(r"""(?:\[|test|!) +-[efdsrx] +["']?([^\s"']+)""", self.shell.text))

    def _expects_absence(self, word: Word) -> bool:
        """Whether the command is written to cope with the file's absence."""
        rest = self.shell.text[word.end : word.end + 200].partition("\n")[0]
        is_tested = not self._tested.isdisjoint((word.text, word.text.partition("/")[0]))
        return is_tested or "||" in rest or "2>/dev/null" in rest.partition(" | ")[0]

    def _folder_edits(self, authors_variables: Container[str]) -> Iterator[Edit]:
        text = self.shell.text
        found = [
            (*root, "SKILL_DIR") for root in self.bundle.roots(text) if self.derived or text[root[0]] in "${"
        ]
        found += [(*match.span(), None, "TRAESKILL_TMP") for match in _TEMP.finditer(text) if self.derived]
        for start, end, folder, variable in found:
            quoting = self.shell.region(start).quoting
            # The path runs on to the next placeholder at most.
            rest = _REST.match(text, end, *(hole.start for hole in self.shell.holes_in(end, end + 300)[:1]))
            assert rest
            if _SET_BY_SOLO.match(text, start):
                wanted = self.derived and quoting == "bare"  # for the quotes: the folder may hold a space
            else:
                wanted = (
                    quoting not in ("comment", "verbatim")
                    and text[start:end].strip("${}") not in authors_variables
                )
            if not wanted:
                continue
            if folder:
                replacement = literal(f"{folder}{rest[0]}", "double" if quoting == "heredoc" else quoting)
            else:
                replacement = expanded(variable, quoting, rest[0])
            yield start, rest.end(), Rewrite(text[start : rest.end()], replacement)
