"""Parses shell text, placeholders and all, into the few facts that steps are made from."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from solo.skill import placeholders
from solo.skill.placeholders import Hole
from solo.skill.standins import Place

# `heredoc` expands variables; `verbatim` is a heredoc with a quoted delimiter.
Quoting = Literal["bare", "double", "single", "ansi", "heredoc", "verbatim", "comment"]

MAX_NESTING = 64

_QUOTES: dict[str, Quoting] = {"string": "double", "raw_string": "single", "ansi_c_string": "ansi"}
_SUBSHELLS = {"command_substitution", "process_substitution", "subshell"}
_COMPOUND = {"compound_statement", "function_definition", "if_statement", "case_statement"}
_COMPOUND |= {"for_statement", "c_style_for_statement", "while_statement"}
_CHANGES_SHELL = {"cd", "pushd", "source", ".", "set", "shopt", "alias", "trap", "read", "eval", "umask"}
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.S)
_EXPANDS = re.compile(r"[$`*?]|\{[^{},]*,")
_CONTINUED = re.compile(r"(?:(?<!\\)(?:\\\\)*\\|\||&&)\s*$")


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    text: str  # without its quotes


class Region(NamedTuple):
    """What holds from an offset up to the next region."""

    quoting: Quoting = "bare"
    start: int = 0  # of the quotes
    end: int = 0
    # Inside backticks or ${...}, where quotes nest by rules of their own.
    murky: bool = False
    # Inside something that a line break does not end.
    closed: bool = False
    subshell: bool = False
    function: bool = False


@dataclass
class Shell:
    text: str
    commands: list[list[Word]] = field(default_factory=list)
    redirects: list[tuple[str, Word]] = field(default_factory=list)
    assignments: list[tuple[str, Word]] = field(default_factory=list)  # those that outlast their command
    values: list[tuple[str, Word]] = field(default_factory=list)  # of every assignment
    bound: dict[str, int] = field(default_factory=dict)  # where each variable is first given a value
    expansions: list[tuple[str, Word]] = field(default_factory=list)
    comments: list[Word] = field(default_factory=list)
    loop_items: list[Word] = field(default_factory=list)  # what follows `for x in`
    delimiters: list[str] = field(default_factory=list)  # of heredocs
    holes: list[Hole] = field(default_factory=list)
    optional: list[tuple[int, int]] = field(default_factory=list)
    stateful: bool = False  # a later line depends on the shell that an earlier one ran in
    error: int | None = None
    too_deep: bool = False
    regions: list[tuple[int, Region]] = field(default_factory=lambda: [(0, Region())])

    @cached_property
    def assigned(self) -> dict[str, str]:
        return {name: word.text for name, word in self.values}

    @cached_property
    def _newlines(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def row(self, offset: int) -> int:
        return bisect_left(self._newlines, offset)

    def meant(self, path: str) -> str:
        """The path with its leading variable followed back through this text's assignments and defaults."""
        for _ in range(5):
            found = re.match(r"\$\{\w+:-([^{}]*)\}|\$\{?(\w+)\}?", path)
            if not found:
                break
            path = (found[1] or self.assigned.get(found[2], found[0]))[:500] + path[found.end() :]
        return path

    def holes_in(self, start: int, end: int) -> list[Hole]:
        first, last = (bisect_left(self.holes, at, key=lambda hole: hole.start) for at in (start, end))
        return self.holes[first:last]

    def is_dynamic(self, word: Word) -> bool:
        """Whether the program will get something other than the word's text."""
        return bool(_EXPANDS.search(word.text) or (self.holes and self.holes_in(word.start, word.end)))

    def readers(self, heredoc: int) -> list[list[Word]]:
        """The commands on the line that opens the heredoc whose body starts at the offset."""
        opening = self.text.rfind("<<", 0, heredoc)
        last = bisect_left(self.commands, heredoc, key=lambda words: words[0].start)
        near = self.commands[max(last - 20, 0) : last]
        return [words for words in near if self.row(words[-1].end) >= self.row(opening)]

    def heredoc_after(self, offset: int) -> str:
        """The body of the heredoc that is opened at the offset."""
        if not self.text[offset : offset + 10].lstrip(" -").startswith("<<"):
            return ""
        body = self.region(self.text.find("\n", offset) + 1)
        return self.text[body.start : body.end] if body.quoting in ("heredoc", "verbatim") else ""

    def region(self, offset: int) -> Region:
        return self.regions[bisect_right(self.regions, offset, key=lambda pair: pair[0]) - 1][1]

    def word_at(self, offset: int) -> tuple[list[Word], int]:
        """The innermost command that has a word at the offset, and that word's index. Else ([], 0)."""
        last = bisect_right(self.commands, offset, key=lambda words: words[0].start)
        for words in reversed(self.commands[max(last - 20, 0) : last]):
            index = bisect_right(words, offset, key=lambda word: word.start) - 1
            if offset < words[index].end:
                return words, index
        return [], 0

    def logical_commands(self) -> list[tuple[int, int]]:
        """The extent of each, without the comments around it."""
        comments = {comment.end: comment.start for comment in self.comments}
        found: list[tuple[int, int]] = []
        continued = False
        for line in re.finditer(r"\S.*", self.text):
            code = self.text[line.start() : comments.get(line.end(), line.end())].rstrip()
            if not code:
                continue
            end = line.start() + len(code)
            newline = self.text.rfind("\n", 0, line.start())
            if found and (continued or self.region(newline).closed):
                found[-1] = (found[-1][0], end)
            else:
                found.append((line.start(), end))
            # A backslash before a comment or an empty line continues nothing, but its author meant it to.
            continued = bool(_CONTINUED.search(code[-20:])) and not self.text.startswith("\\\n\n", end - 1)
        return found


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


def syntax_tree(source: bytes) -> Node:
    return Parser(_language()).parse(source).root_node


@lru_cache(maxsize=2048)
def parse(text: str) -> Shell:
    """The result is shared, so it must not be changed."""
    holes, optional = placeholders.candidates(text), placeholders.optional_parts(text)
    masked = placeholders.mask(text, holes, optional)
    shell = Shell(text)
    root = syntax_tree(f"{masked}\n".encode())
    # An explicit stack, since the depth of the tree is the author's to choose.
    stack: list[Node | tuple[int, Region]] = [root]
    depth = 0
    while stack:
        node = stack.pop()
        if isinstance(node, tuple):
            shell.regions.append(node)
            depth -= 1
            continue
        outer = shell.regions[-1][1]
        if inner := _enter(node, outer, masked):
            shell.regions.append((node.start_byte, inner))
            stack.append((node.end_byte, outer))
            if (depth := depth + 1) > MAX_NESTING:
                return Shell(text, error=node.start_byte, too_deep=True, regions=[(0, Region(closed=True))])
        _note(shell, node, outer, masked)
        stack.extend(reversed(node.named_children))
    if root.has_error and shell.error is None:
        shell.error = len(text)
    shell.commands.sort(key=lambda words: words[0].start)
    shell.holes = sorted((hole for hole in holes if _is_real(shell, hole)), key=lambda hole: hole.start)
    shell.optional = [span for span in optional if _is_optional(shell, *span)]
    return shell


def _enter(node: Node, outer: Region, masked: str) -> Region | None:
    kind, start, end = node.type, node.start_byte, node.end_byte
    quoting, murky, subshell = outer.quoting, outer.murky, outer.subshell
    if kind in _QUOTES:
        quoting = _QUOTES[kind]
    elif kind == "comment":
        return Region("comment", start, end, closed=outer.closed)
    elif kind == "heredoc_body":
        quoting = "verbatim" if re.search(r"""["'\\]""", _delimiter(node, masked)) else "heredoc"
    elif kind in _SUBSHELLS:
        quoting, subshell = "bare", True
        murky |= masked.startswith("`", start) or outer.quoting == "heredoc"
    elif kind == "expansion":
        return Region(quoting, outer.start, outer.end, True, True, subshell, outer.function)
    elif kind not in _COMPOUND and kind not in ("heredoc_redirect", "array", "test_command"):
        return None
    return Region(quoting, start, end, murky, True, subshell, outer.function or kind == "function_definition")


def _delimiter(body: Node, masked: str) -> str:
    siblings = body.parent.children if body.parent else []
    return next((masked[n.start_byte : n.end_byte] for n in siblings if n.type == "heredoc_start"), "")


def _note(shell: Shell, node: Node, region: Region, masked: str) -> None:
    def word(node: Node) -> Word:
        return _word(shell.text, masked, node.start_byte, node.end_byte)

    kind = node.type
    if kind == "command":
        name = node.child_by_field_name("name")
        if name and name.end_byte > name.start_byte:
            shell.commands.append(words := [word(name), *map(word, node.children_by_field_name("argument"))])
            shell.stateful |= words[0].text in _CHANGES_SHELL and not region.subshell
            if words[0].text in ("read", "mapfile", "readarray", "getopts"):
                shell.bound.update((each.text, 0) for each in words[1:])
    elif kind == "variable_assignment":
        _note_assignment(shell, node, region, masked)
    elif kind in ("simple_expansion", "expansion"):
        source = shell.text[node.start_byte : node.end_byte]
        if found := re.match(r"(\s*)\$\{?#?(\w+)", source, re.A):
            start = node.start_byte + found.end(1)
            shell.expansions.append((found[2], Word(start, node.end_byte, source.strip())))
    elif kind == "file_redirect" and (destination := node.child_by_field_name("destination")):
        shell.redirects.append((masked[node.start_byte : destination.start_byte].strip(), word(destination)))
    elif kind == "comment":
        start, end = node.start_byte, node.end_byte
        shell.comments.append(Word(start, end, shell.text[start:end]))
    elif kind == "heredoc_body":
        shell.delimiters.append(re.sub(r"""["'\\]""", "", _delimiter(node, shell.text)))
    elif kind in _COMPOUND or kind == "declaration_command":
        shell.stateful |= not region.subshell
        shell.loop_items += map(word, node.children_by_field_name("value")) if kind == "for_statement" else ()
        if named := node.child_by_field_name("variable") or node.child_by_field_name("name"):
            shell.bound.setdefault(word(named).text, 0)
    elif kind == "ERROR" and shell.error is None:
        shell.error = node.start_byte


def _note_assignment(shell: Shell, node: Node, region: Region, masked: str) -> None:
    name = re.split(r"[+=\[]", masked[node.start_byte : node.end_byte], maxsplit=1)[0]
    shell.bound.setdefault(name, node.end_byte if masked.startswith("=", node.start_byte + len(name)) else 0)
    if value := node.child_by_field_name("value"):
        shell.values.append((name, _word(shell.text, masked, value.start_byte, value.end_byte)))
    if node.parent and node.parent.type != "command" and not region.subshell:
        shell.stateful = True
        if not region.closed:
            shell.assignments.append((name, _word(shell.text, masked, node.start_byte, node.end_byte)))


def _word(text: str, masked: str, start: int, end: int) -> Word:
    pieces, done = [], start
    for match in _QUOTED.finditer(masked, start, end):
        inner = text[match.start() + 1 : match.end() - (match[0][0] != "\\")]
        pieces += [
            text[done : match.start()],
            re.sub(r'\\(["\\])', r"\1", inner) if match[0][0] == '"' else inner,
        ]
        done = match.end()
    return Word(start, end, "".join(pieces) + text[done:end])


def _is_real(shell: Shell, hole: Hole) -> bool:
    region = shell.region(hole.start)
    if region.quoting == "comment":
        return False
    words, index = shell.word_at(hole.start)
    word = words[index].text[:500] if words else ""
    previous = words[index - 1].text[:500] if index else ""
    end = min(region.end, region.start + 4000)
    place = Place(
        quoted=None if region.quoting == "bare" else shell.text[region.start : end],
        program=words[0].text[:500] if words else "",
        previous=word.partition("=")[0] if re.match(r"--?[\w-]+=", word) else previous,
        word=word,
        before=shell.text[max(hole.start - 2, 0) : hole.start],
    )
    return placeholders.is_placeholder(hole, place)


def _is_optional(shell: Shell, start: int, end: int) -> bool:
    inside = (shell.region(start), shell.region(end - 1))
    before = shell.text[max(start - 200, 0) : start].rstrip(" \t")
    first = not before or (before.endswith(("\n", ";", "|", "&")) and not before.endswith("\\\n"))
    return not first and all(region.quoting == "bare" and not region.murky for region in inside)
