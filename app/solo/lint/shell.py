"""Faults in shell text: syntax errors, bash features under sh, and broken line continuations."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from solo.skill.script import Fault, fault_at, first_error
from solo.skill.shell import syntax_tree

OPENERS = {"if", "case", "while", "for", '"', "'", "(", "{", "`", "$("}
CLOSERS = {"fi", "done", "esac", "}", ")", '"'}
STRAY = rb"(?m)^[ \t]*(fi|done|esac|then|else|do)[ \t]*$"
# By node type: how its text must start, and what sh has instead.
BASHISMS = {
    "test_command": [(r"\[\[", "use [ ... ]"), (r"\(\(", "use [ ... ] or $(( ... ))")],
    "==": [("==", "use =")],
    "array": [(r"\(", "sh has no arrays; use `set --`")],
    "process_substitution": [(r"[<>]\(", "use a pipe or a temporary file")],
    "<<<": [("<<<", "use printf and a pipe")],
    "&>": [("&>", "use >FILE 2>&1")],
    "&>>": [("&>>", "use >>FILE 2>&1")],
    "|&": [(r"\|&", "use 2>&1 |")],
    "function": [("function", "write name() { ...; }")],
    "ansi_c_string": [(r"\$'", "use printf")],
    "brace_expression": [(r"\{.*", "use seq")],
    "concatenation": [(r"[^\s'\"$\\]*\{[^\s{}'\"]*,[^\s{}'\"]*\}", "write each word out")],
    "c_style_for_statement": [(r"for *\(\(", "use while or seq")],
    "compound_statement": [(r"\(\(", "use [ ... ] or $(( ... ))")],
    "expansion": [(r"\$\{(?:!\w|\w+(?:[/^,\[]|:[\d $])).*", "use sed, cut or tr")],
    "simple_expansion": [(r"\$(?:RANDOM|PIPESTATUS|BASH_SOURCE)\b", "sh does not set it")],
    "variable_assignment": [(r"\w+\+=", 'write x="$x..."')],
    "declaration_command": [(r"declare|typeset", "assign the variable plainly")],
    "command": [
        (r"source(?= )", "use `.`"),
        (r"echo -n?e\b", "use printf"),
        (r"set\b.*\bpipefail", "remove it, and check each command"),
        (r"(?:pushd|popd|shopt|mapfile|readarray|let)(?=\s|$)", "it is a builtin of bash"),
    ],
}
SPACE_AFTER = r"(?<=\s)\\[ \t]+(?:#.*)?$"
JOINED = r"""[^#'"]* \\ (--?[A-Za-z][\w-]*)"""
COMMAND_LINE = r"[\w./]+ [^#]*[^\s#:(|&]$"
FLAG_LINE = r"\s+(--?[A-Za-z][\w-]*)(?:[ =]\S+)*?(?: +\\)?\s*$"


def syntax_fault(source: bytes) -> Fault | None:
    root = _parse(source)
    if not (error := first_error(root)):
        for match in re.finditer(STRAY, source):
            word = root.descendant_for_byte_range(*match.span(1))
            if word and word.parent and word.parent.type == "command_name":
                return Fault(word.start_point.row + 1, f"`{match[1].decode()}` belongs to nothing")
        return None
    # The grammar refuses some valid scripts, but it is right about what is still open at the end.
    opened = error.type in CLOSERS or (error.is_error and any(c.type in OPENERS for c in error.children[:1]))
    return fault_at(error, certain=opened and error != root and error.end_byte >= len(source.rstrip()))


def bashisms(text: str) -> Iterator[tuple[int, str, str]]:
    """Each one's row, its text, and what to write instead."""
    stack = [_parse(text.encode())]
    while stack:
        node = stack.pop()
        rules = BASHISMS.get(node.type, ())
        source = (node.text or b"").decode(errors="replace") if rules else ""
        found = [(match[0], advice) for pattern, advice in rules if (match := re.match(pattern, source))]
        if found:
            yield node.start_point.row, *found[0]
        elif node.type != "arithmetic_expansion":
            stack += reversed(node.children)


def broken_continuations(text: str) -> list[tuple[int, str, str]]:
    """Each one's row, the text to mark, and what is wrong."""
    found = list(_suspect_line_ends(text))
    if not found:
        return []
    root, lines = _parse(text.encode()), text.encode().split(b"\n")

    def is_text(row: int) -> bool:
        end = (row, len(lines[row]))
        node = root.descendant_for_point_range(end, end)
        return node is not None and node.type.startswith(("heredoc", "string", "raw_string"))

    return [each for each in found if not is_text(each[0])]


def _suspect_line_ends(text: str) -> Iterator[tuple[int, str, str]]:
    lines = text.split("\n") if "\\" in text or "  -" in text else []
    for row, line in enumerate(lines[:-1]):
        following = lines[row + 1]
        if line.lstrip().startswith("#"):
            continue
        if (match := re.search(SPACE_AFTER, line)) and following.strip() and "#" not in line[: match.start()]:
            after = "a comment" if "#" in match[0] else "a space"
            yield row, match[0], f"{after} follows the backslash, so the command ends on this line"
        elif flag := re.match(JOINED, line):
            yield row, "\\", f"a backslash in mid-line puts a space into {flag[1]}"
        elif line.endswith(" \\") and not following.partition("#")[0].strip():
            rest = next((each for each in lines[row + 1 : row + 9] if each.partition("#")[0].strip()), "")
            if flag := re.match(FLAG_LINE, rest):
                yield row, "\\", f"a blank line or a comment ends the command before {flag[1]}"
        elif line.strip() and not line.endswith("\\") and (flag := re.match(FLAG_LINE, following)):
            in_chain = following.endswith("\\") or (row and lines[row - 1].endswith("\\"))
            # One indented flag under a command; several in a row are a list of its options.
            is_listed = "".join(lines[row + 2 : row + 3]).startswith(" ")
            if in_chain or (re.match(COMMAND_LINE, line) and not is_listed):
                yield row, line.split()[-1], f"a backslash is missing here, so {flag[1]} runs as a command"


def _parse(source: bytes) -> Node:
    return syntax_tree(source + b"\n")
