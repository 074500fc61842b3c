"""Analyses commands once, at load, so that resolving them on every save is cheap."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from solo.skill import programs, slots
from solo.skill.bundle import Bundle, Match
from solo.skill.manual import manual_reason
from solo.skill.model import Call, Diagnostic, Step
from solo.skill.paths import Paths
from solo.skill.shell import Shell, Word, parse
from solo.skill.template import Edit, Part, Program, Slot, Template, Variable

# A variable that needs a longer chain of earlier assignments than this is asked for.
_MAX_CHAIN = 12
# Of the steps that write one file, only the latest are asked whether they can run.
_MAX_MAKERS = 8


@dataclass
class Compiler:
    """Takes a skill's steps in order, and remembers what the earlier ones set and made."""

    bundle: Bundle
    file: str
    diagnostics: list[Diagnostic] = field(default_factory=list)
    assigned: dict[str, Template] = field(default_factory=dict)
    made: dict[str, tuple[Template, ...]] = field(default_factory=dict)

    def compile(self, step: Step, mention: bool = False) -> Step:
        shell = parse(step.command)
        paths = Paths(shell, self.bundle, self.made, step.kind == "derived", step.working_dir, mention)
        template = self._template(shell, paths)
        line = step.line or 0
        calls = [self._call(shell, words, paths, line) for words in shell.commands]
        self.diagnostics += [
            self._guessed(word, match, line + shell.row(word.start)) for word, match in paths.guesses
        ]
        manual = step.manual or template.manual
        if paths.derived:
            template = replace(template, manual=manual)
            self.made |= {path: (template, *self.made.get(path, ()))[:_MAX_MAKERS] for path in paths.outputs}
        if paths.derived and not step.manual:
            for name, word in shell.assignments:
                self._remember(name, step.command[word.start : word.end], word.text.partition("=")[2])
        return replace(
            step,
            template=template,
            calls=tuple(calls),
            scripts=tuple(dict.fromkeys(call.script for call in calls if call.script)),
            manual=manual,
            syntax_error=None if shell.error is None else line + shell.row(shell.error),
        )

    def _template(self, shell: Shell, paths: Paths) -> Template:
        inherited = {name for name, _ in shell.expansions if name in self.assigned}
        edits = list(paths.edits(shell.bound.keys() | inherited))
        if not paths.derived:
            return Template(_cut(shell.text, _without_overlaps(edits), 0, len(shell.text)))
        edits += [
            *slots.placeholder_edits(shell),
            *slots.variable_edits(shell, self.assigned),
            *_programs(shell),
        ]
        edits = _without_overlaps(edits)
        earlier = [part.earlier for _, _, part in edits if isinstance(part, Variable) and part.earlier]
        reasons = [
            manual_reason([self._expand(shell, words) for words in shell.commands]),
            "it writes outside the workspace" if paths.writes_outside else None,
            *(template.manual for template in earlier),
        ]
        return Template(
            _cut(shell.text, _with_optional(shell, edits), 0, len(shell.text)),
            frozenset(shell.delimiters),
            paths.absent_script,
            next(filter(None, reasons), None),
            depth=max((template.depth for template in earlier), default=0),
        )

    def _remember(self, name: str, source: str, value: str) -> None:
        shell = parse(source)
        template = self._template(shell, Paths(shell, self.bundle, {}, True, "."))
        if template.depth > _MAX_CHAIN or any(isinstance(part, Slot) for part in template.parts):
            self.assigned.pop(name, None)
        else:
            self.assigned[name] = replace(template, value=value, depth=template.depth + 1)

    def _expand(self, shell: Shell, words: list[Word]) -> list[str]:
        """The words, with those that are just a variable replaced by what the author assigned to it."""
        argv = []
        for word in words:
            name = word.text[1:].strip("{}") if word.text.startswith("$") else ""
            value = shell.assigned.get(name) or (self.assigned[name].value if name in self.assigned else None)
            argv += (value or "")[:500].split() or [word.text]
        return argv

    def _call(self, shell: Shell, words: list[Word], paths: Paths, line: int) -> Call:
        argv = tuple(word.text for word in words)
        match = paths.scripts.get(words[0].start)
        if not match and (meant := self._expand(shell, words[:4])) != list(argv[:4]):
            target = programs.target(meant)
            match = None if target is None else self.bundle.find(meant[target])
        dynamic = frozenset(index for index, word in enumerate(words) if shell.is_dynamic(word))
        script = match.path if match else None
        return Call(argv, line + shell.row(words[0].start), programs.target(argv), script, dynamic)

    def _guessed(self, word: Word, match: Match, line: int) -> Diagnostic:
        message = f"{word.text} is not the file's path in the skill; solo uses {match.path}"
        hint = f"spell it {match.path}, so that an agent need not search for it"
        return Diagnostic("basename-match", "warning", self.file, line, message, hint, word.text)


def _programs(shell: Shell) -> Iterator[Edit]:
    """The programs that must be on PATH: not those that the command defines, or looks for itself."""
    optional = {*shell.bound, *re.findall(r"(?:command -v|which|type) ([\w.+-]+)", shell.text)}
    for words in shell.commands:
        argv = [word.text for word in words]
        # Behind `uv run` or `npx`, the program comes from the environment that those make.
        layers = programs.layers(argv) if argv[0] in ("sudo", "env", "time", "timeout", "xargs") else [0]
        for word in (words[index] for index in layers):
            name = shell.text[word.start : word.end]
            is_name = re.fullmatch(r"\w[\w.+-]*", name)
            if is_name and name not in optional and not programs.BUILTINS.fullmatch(name):
                yield word.start, word.end, Program(name)


def _with_optional(shell: Shell, edits: list[Edit]) -> list[Edit]:
    starts = [start for start, _, _ in edits]
    groups: list[Edit] = []
    for start, end in shell.optional:
        close = shell.text.rindex("]", start, end)
        inner = edits[bisect_left(starts, start + 1) : bisect_left(starts, close)]
        parts = _cut(shell.text, [edit for edit in inner if edit[1] <= close], start + 1, close)
        groups.append((start, end, slots.optional_part(shell, start, end, parts)))
    return _without_overlaps(groups + edits)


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
