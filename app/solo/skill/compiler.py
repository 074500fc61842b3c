"""Analyses commands once, at load, so that resolving them on every save is cheap."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from solo.skill import programs, slots
from solo.skill.bundle import Bundle, Match
from solo.skill.manual import is_outside, manual_reason
from solo.skill.model import Call, Diagnostic, Step
from solo.skill.operands import operands
from solo.skill.quoting import expanded, literal
from solo.skill.shell import Shell, Word, parse
from solo.skill.slots import Edit
from solo.skill.template import File, Part, Program, Rewrite, Slot, Template, Variable

# A variable that needs a longer chain of earlier assignments than this is asked for.
_MAX_CHAIN = 12
_TEMP = re.compile(r"(?<![\w./~$}>)-])(?<!\w:)(?:/private|/var)?/tmp(?![\w.-])")
_REST = re.compile(r"(?:/[\w.@+-]*)*")
_PROGRAM = re.compile(r"\w[\w.+-]*")
_EXPANDS = re.compile(r"[$`*?]|\{.*,.*\}")


@dataclass
class Compiler:
    """Takes a skill's steps in order, and remembers what the earlier ones set and made."""

    bundle: Bundle
    file: str
    diagnostics: list[Diagnostic] = field(default_factory=list)
    assigned: dict[str, Template] = field(default_factory=dict)
    made: dict[str, Template] = field(default_factory=dict)

    def compile(self, step: Step) -> Step:
        command = _Command(
            self, parse(step.command), step.line or 0, step.kind == "derived", step.working_dir
        )
        template = command.template()
        if command.derived and not step.manual:
            self.made |= dict.fromkeys(command.outputs, template)
            for name, word in command.shell.assignments:
                self._remember(name, step.command[word.start : word.end], word.text.partition("=")[2])
        self.diagnostics += command.diagnostics
        error = command.shell.error
        return replace(
            step,
            template=template,
            calls=tuple(command.calls),
            scripts=tuple(dict.fromkeys(call.script for call in command.calls if call.script)),
            manual=step.manual or template.manual,
            syntax_error=None if error is None else command.line_of(error),
        )

    def _remember(self, name: str, source: str, value: str) -> None:
        template = _Command(self, parse(source), 0, True, None).template()
        if template.depth > _MAX_CHAIN or any(isinstance(part, Slot) for part in template.parts):
            self.assigned.pop(name, None)
        else:
            self.assigned[name] = replace(template, value=value, depth=template.depth + 1)


class _Command:
    def __init__(
        self, compiler: Compiler, shell: Shell, line: int, derived: bool, folder: str | None
    ) -> None:
        self.compiler, self.bundle, self.shell = compiler, compiler.bundle, shell
        self.line, self.derived = line, derived
        self.folder = folder  # the working folder, relative to the workspace; None once it is unknown
        self.newlines = [match.start() for match in re.finditer("\n", shell.text)]
        self.calls: list[Call] = []
        self.diagnostics: list[Diagnostic] = []
        self.outputs: set[str] = set()
        self.absent_script: str | None = None
        self.writes_outside = False
        self.values = {name: word.text.partition("=")[2] for name, word in shell.assignments}
        self.holes = [hole.start for hole in shell.holes] if derived else []

    def line_of(self, offset: int) -> int:
        return self.line + bisect_left(self.newlines, offset)

    def template(self) -> Template:
        edits = [*self._word_edits(), *self._folder_edits()]
        if not self.derived:
            return Template(_cut(self.shell.text, _without_overlaps(edits), 0, len(self.shell.text)))
        edits += [
            *slots.placeholder_edits(self.shell),
            *slots.variable_edits(self.shell, self.compiler.assigned),
        ]
        edits = _without_overlaps(edits)
        earlier = [part.earlier for _, _, part in edits if isinstance(part, Variable) and part.earlier]
        reasons = [
            manual_reason([self._expand(call.argv) for call in self.calls]),
            "it writes outside the workspace" if self.writes_outside else None,
            *(template.manual for template in earlier),
        ]
        return Template(
            _cut(self.shell.text, self._with_optional(edits), 0, len(self.shell.text)),
            tuple(self.shell.delimiters),
            self.absent_script,
            next(filter(None, reasons), None),
            depth=max((template.depth for template in earlier), default=0),
        )

    def _with_optional(self, edits: list[Edit]) -> list[Edit]:
        starts = [start for start, _, _ in edits]
        groups: list[Edit] = []
        for start, end in self.shell.optional:
            close = self.shell.text.rindex("]", start, end)
            inner = [
                edit
                for edit in edits[bisect_left(starts, start) : bisect_left(starts, close)]
                if edit[1] <= close
            ]
            parts = _cut(self.shell.text, inner, start + 1, close)
            groups.append((start, end, slots.optional_part(self.shell, start, end, parts)))
        return _without_overlaps(groups + edits)

    def _expand(self, argv: tuple[str, ...]) -> list[str]:
        """The words, with those that are just a variable replaced by what the author assigned to it."""
        words = []
        for word in argv:
            name = word[1:].strip("{}") if word.startswith("$") else ""
            earlier = self.compiler.assigned.get(name)
            words += (self.values.get(name) or (earlier and earlier.value) or "").split() or [word]
        return words

    def _is_dynamic(self, word: Word) -> bool:
        has_hole = bisect_left(self.holes, word.start) < bisect_left(self.holes, word.end)
        return has_hole or bool(_EXPANDS.search(word.text))

    def _word_edits(self) -> Iterator[Edit]:
        for operator, word in self.shell.redirects:
            if ">" in operator and not operator.endswith("&"):
                self._note_output(word.text)
        if self.derived:
            for word in self.shell.values:
                yield from self._shipped(word, word.text)
        redirected = [word for operator, word in self.shell.redirects if operator == "<"]
        for words in self.shell.commands:
            yield from self._command_edits(words)
        if self.derived:
            for word in redirected:
                yield from self._read_edits(word, word.text, True)

    def _command_edits(self, words: list[Word]) -> Iterator[Edit]:
        argv = tuple(word.text for word in words)
        dynamic = frozenset(index for index, word in enumerate(words) if self._is_dynamic(word))
        target = programs.target(argv)
        match = self._find(argv, target) if target is not None else None
        script = match.path if match else self._script_behind_variable(argv)
        self.calls.append(Call(argv, self.line_of(words[0].start), target, script, dynamic))
        if match and target is not None:
            yield from self._script_edits(words, target, match)
        elif target is not None and self.derived and argv[target - 1] != "-m":
            yield from self._unshipped_edits(words[target])
        for index in programs.layers(argv) if self.derived else ():
            name, word = argv[index], words[index]
            is_own = index == target or index in dynamic or name in self.shell.bound
            is_run = index == 0 or argv[0] in ("sudo", "env", "time", "timeout", "xargs")
            if is_run and not is_own and _PROGRAM.fullmatch(name) and not programs.BUILTINS.fullmatch(name):
                optional = bool(
                    re.search(rf"(?:command -v|which|type) {re.escape(name)}\b", self.shell.text[:4000])
                )
                if not optional and self.shell.text[word.start : word.end] == name:
                    yield word.start, word.end, Program(name)
        if self.derived:
            for index, path, role in operands(argv):
                if role == "output":
                    self._note_output(path)
                else:
                    yield from self._read_edits(words[index], path, role == "input")
        if argv[0] in ("cd", "pushd"):
            known = (
                len(argv) == 2
                and not dynamic
                and not is_outside(argv[1])
                and not argv[1].startswith(("/", "-"))
            )
            here = self._in_workspace(argv[1]) if known and self.bundle.inside(argv[1]) is None else None
            self.folder = None if self.shell.region(words[0].start).closed else here

    def _find(self, argv: tuple[str, ...], target: int) -> Match | None:
        word = argv[target]
        if target and argv[target - 1] == "-m":
            path = word.replace(".", "/")
            return next(
                (Match(p) for p in (f"{path}.py", f"{path}/__main__.py") if p in self.bundle.files), None
            )
        if (here := self._in_workspace(word)) in self.bundle.files:
            return Match(here or "")
        if here in self.outputs or here in self.compiler.made:
            return None
        match = self.bundle.find_script(word)
        return None if match and match.by_name and not self.derived else match

    def _script_behind_variable(self, argv: tuple[str, ...]) -> str | None:
        words = self._expand(argv[:4])
        target = programs.target(words) if words != list(argv[:4]) else None
        match = self.bundle.find_script(words[target]) if target is not None else None
        return match.path if match else None

    def _script_edits(self, words: list[Word], target: int, match: Match) -> Iterator[Edit]:
        word = words[target]
        text = self.shell.text[word.start : word.end]
        if target and words[target - 1].text == "-m":
            start = words[0].start
            yield start, start, Rewrite("", 'PYTHONPATH="$SKILL_DIR" ', self._in_workspace(match.path) or "")
            return
        after_cd = self.folder is None and "/" not in word.text.removeprefix("./")
        if match.by_name and not after_cd:
            message = f"the skill has no {word.text}; solo runs {match.path}, which has the same name"
            hint = f"write {match.path}, so that an agent need not search for it"
            line = self.line_of(word.start)
            self.diagnostics.append(
                Diagnostic("basename-match", "warning", self.compiler.file, line, message, hint, word.text)
            )
        replacement = expanded("SKILL_DIR", rest=f"/{match.path}")
        # The shell looks for a bare name on PATH, not in the working folder.
        unless = self._in_workspace(word.text) if target or "/" in word.text else None
        if text != replacement:
            yield word.start, word.end, Rewrite(text, replacement, unless)

    def _unshipped_edits(self, word: Word) -> Iterator[Edit]:
        inside = self.bundle.inside(word.text)
        is_script = programs.extension(word.text) in programs.INTERPRETERS
        if inside is None:
            yield from self._read_edits(word, word.text, True)
        elif (
            is_script
            and re.fullmatch(r"[\w./-]+", inside)
            and not re.search(r"\.\.|node_modules|venv", inside)
        ):
            self.absent_script = self.absent_script or inside

    def _in_workspace(self, path: str) -> str | None:
        if self.folder is None or not path or re.search(r"^[/~]|[$<{`]", path):
            return None
        return posixpath.normpath(posixpath.join(self.folder, path))

    def _note_output(self, path: str) -> None:
        self.outputs.add(self._in_workspace(path) or posixpath.normpath(path))
        self.writes_outside |= is_outside(path) and self.bundle.inside(path) is None and "path/to" not in path

    def _shipped(self, word: Word, path: str) -> Iterator[Edit]:
        """Points a path that the skill ships at the skill copy, should the workspace not have it."""
        here = self._in_workspace(path)
        if here and self.bundle.has(here) and ("/" in path or "." in path) and here not in self.outputs:
            start = self._start_of(word, path)
            yield (
                start,
                word.end,
                Rewrite(self.shell.text[start : word.end], expanded("SKILL_DIR", rest=f"/{here}"), here),
            )

    def _start_of(self, word: Word, path: str) -> int:
        return word.start if path == word.text else self.shell.text.index("=", word.start) + 1

    def _read_edits(self, word: Word, path: str, certain: bool) -> Iterator[Edit]:
        if (
            self._is_dynamic(word)
            or self.bundle.inside(path) is not None
            or path.startswith(("/dev/", "/proc/"))
        ):
            return
        if path != word.text and not self.shell.text.startswith("-", word.start):
            return
        if shipped := list(self._shipped(word, path)):
            yield from shipped
            return
        temp = _TEMP.match(path)
        here = posixpath.normpath(path) if path.startswith(("/", "~")) else self._in_workspace(path)
        if (
            here is None
            or here == "."
            or (temp and (not certain or temp[0] == here))
            or self._tolerates(word)
        ):
            return
        above = [here[: slash.start()] for slash in re.finditer("/|$", here)]
        if self.outputs.isdisjoint(above):
            start = self._start_of(word, path)
            text = self.shell.text[start : word.end]
            shown = expanded("TRAESKILL_TMP", rest=path[temp.end() :]) if temp else text
            maker = next(filter(None, map(self.compiler.made.get, reversed(above))), None)
            yield start, word.end, File(text, here, shown, maker)

    def _tolerates(self, word: Word) -> bool:
        """Whether the command is written to cope with the file's absence."""
        rest = self.shell.text[word.end : word.end + 200].partition("\n")[0]
        tested = re.search(
            rf"-[efdsrx] +[\"']?{re.escape(word.text)}[\"']? *(?:\]|&&)", self.shell.text[:4000]
        )
        return bool(tested) or "||" in rest or "2>/dev/null" in rest

    def _folder_edits(self) -> Iterator[Edit]:
        text = self.shell.text
        found = [
            (*span, "SKILL_DIR") for span in self.bundle.roots(text) if self.derived or text[span[0]] in "${"
        ]
        found += [(*match.span(), None, "TRAESKILL_TMP") for match in _TEMP.finditer(text) if self.derived]
        for start, end, folder, variable in found:
            quoting = self.shell.region(start).quoting
            following = self.holes[bisect_left(self.holes, end) :][:1]
            rest = _REST.match(text, end, *following)
            assert rest
            source = text[start : rest.end()]
            is_set = re.match(r"\$\{?(?:CLAUDE_)?SKILL_DIR\b", source) and not (
                self.derived and quoting == "bare"
            )
            if quoting in ("comment", "verbatim") or is_set:
                continue
            if folder:
                replacement = literal(f"{folder}{rest[0]}", "double" if quoting == "heredoc" else quoting)
            else:
                replacement = expanded(variable, quoting, rest[0])
            yield start, rest.end(), Rewrite(source, replacement)


def _without_overlaps(edits: list[Edit]) -> list[Edit]:
    """In the order of the text. Of two edits that overlap, the one listed first wins."""
    taken = bytearray(max((end for _, end, _ in edits), default=0))
    kept = []
    for start, end, part in edits:
        if 1 not in taken[start:end]:
            taken[start:end] = b"\1" * (end - start)
            kept.append((start, end, part))
    return sorted(kept, key=lambda edit: edit[:2])


def _cut(text: str, edits: list[Edit], start: int, end: int) -> tuple[Part, ...]:
    parts: list[Part] = []
    for first, last, part in edits:
        parts += [text[start:first], part]
        start = last
    return tuple(part for part in (*parts, text[start:end]) if part != "")
