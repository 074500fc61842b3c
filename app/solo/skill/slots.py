"""Turns the placeholders, optional parts and unset variables of a command into parts of its template."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from solo.skill import programs
from solo.skill.model import Input
from solo.skill.placeholders import as_input
from solo.skill.shell import Shell
from solo.skill.template import Edit, Guard, Part, Slot, Switch, Template, Variable

# Set by the shell, by the system or by solo.
_PROVIDED = (
    r"_|0|HOME|PATH|PWD|OLDPWD|USER|LOGNAME|E?UID|PPID|SHELL|RANDOM|SECONDS|LINENO|IFS|REPLY|OPTARG|OPTIND|OSTYPE"
    r"|HOSTNAME|PIPESTATUS|FUNCNAME|BASH\w*|TMPDIR|LANG|TERM|PYTHONPATH|LD_LIBRARY_PATH|TRAESKILL_\w+"
    r"|(?:CLAUDE_)?SKILL_DIR"
)
# `$50B` and `$1.99` are prices.
_POSITION = re.compile(r"\$(\d)(?!\d|[KMB]\b|[.,]\d)|\$\{(\d+)\}")
_HAS_DEFAULT = r"\$\{\w+:?[-=+]"
_ARITHMETIC = re.compile(r"\(\([^\n]{0,200}$|\$\[[^\]]*$|\$\{\w+(?:\[|:(?![-=+?]))[^}]*$|\blet [^;\n]*$")
_COMPARISON = re.compile(r"\[\[.* -(?:eq|ne|[lg][te]|v) ")
_PIPED_TO_SHELL = re.compile(r"""["']\s*\| *(?:ba|z)?sh *$""")
_TAKES_A_CHOICE = r"format|type|mode|level|style|output|platform|provider|lang|env"
_MANY = r"(?i)\.\.\.|…|(?:\w+ )?(?:options?|opts|flags|args|arguments|选项|参数)(?: ?\.\.\.)?"


def placeholder_edits(shell: Shell) -> Iterator[Edit]:
    for hole in shell.holes:
        yield hole.start, hole.end, slot_at(shell, hole.start, hole.end, as_input(hole.name))


def variable_edits(shell: Shell, earlier: Mapping[str, Template]) -> Iterator[Edit]:
    # A command that tests whether a variable is set means to run without it too.
    tested = set(re.findall(r"-[zn] +\"?\$\{?(\w+)", shell.text))
    tested |= {name for name, word in shell.expansions if re.match(_HAS_DEFAULT, word.text)}
    sources = (words[0].start for words in shell.commands if words[0].text in ("source", "."))
    sourced = min(sources, default=None)
    for name, word in shell.expansions:
        region = shell.region(word.start)
        is_set_above = shell.bound.get(name, len(shell.text)) <= word.start
        is_set = is_set_above or (name in shell.bound and region.function)
        is_powershell = shell.text.startswith("$env:", word.start)
        if is_set or is_powershell or re.fullmatch(_PROVIDED, name) or region.quoting == "verbatim":
            continue
        if name[0].isdigit():
            if not region.function and (found := _POSITION.match(shell.text, word.start)):
                yield *found.span(), slot_at(shell, *found.span(), Input(found[1] or found[2]))
        elif name in earlier or (name not in tested and (sourced is None or word.start < sourced)):
            assignment = earlier.get(name)
            default = assignment.value if assignment else None
            bare = region.quoting == "bare"
            guard = _guard(shell, word.start)
            variable = Variable(word.text, Input(name, default=default), bare, guard, assignment)
            yield word.start, word.end, variable


def optional_part(shell: Shell, start: int, end: int, parts: tuple[Part, ...]) -> Part:
    """`parts` are what stands between the brackets."""
    text = shell.text[start:end]
    name = text[1 : text.rindex("]")]
    slots = [part for part in parts if isinstance(part, Slot)]
    if len(slots) == 1 and slots[0].text == name and not re.fullmatch(_MANY, name):
        return replace(slots[0], text=text, input=replace(slots[0].input, required=False))
    as_choice = as_input(name, required=False)
    if as_choice.kind == "choice" or (not name.startswith("-") and (not slots or re.fullmatch(_MANY, name))):
        many = bool(re.fullmatch(_MANY, name))
        required = not many and _must_be_filled(shell, start, as_choice)
        return replace(slot_at(shell, start, end, replace(as_choice, required=required)), many=many)
    # In `[--a | --b VALUE]` the bar is not a pipe; the switch gives the first alternative.
    kept: list[Part] = []
    for part in parts:
        if isinstance(part, str) and (bar := re.search(r"""^[^"']*?(\s*[|\[])""", part)):
            kept.append(part[: bar.start(1)])
            break
        kept.append(part)
    return Switch(Input(as_choice.name, "switch", required=False, default="false"), tuple(kept))


def _must_be_filled(shell: Shell, start: int, input: Input) -> bool:
    """Whether a value in brackets is there to be filled in, and not to be left out."""
    name = input.name
    if flag := re.search(r"\s--?([\w-]+) +$", shell.text[max(start - 40, 0) : start]):
        repeats = len(flag[1]) > 2 and flag[1] in re.split(r"[\W_]", name)
        is_its_choice = input.kind == "choice" and re.search(_TAKES_A_CHOICE, flag[1])
        if name.isupper() or repeats or is_its_choice:
            return True
    # An author gives the syntax of a script or a new tool, but not of `git` or `find`.
    words, index = shell.word_at(start + 1)
    is_followed = index + 1 < len(words)
    argv = [word.text for word in words[:40]]
    is_common = argv and programs.COMMON.fullmatch(argv[0]) and programs.target(argv) is None
    return bool(
        is_common and programs.layers(argv) == [0] and (" " in name or (name.isupper() and is_followed))
    )


def slot_at(shell: Shell, start: int, end: int, input: Input) -> Slot:
    region = shell.region(start)
    text = shell.text[start:end]
    murky = region.murky or region.quoting == "heredoc" or shell.error is not None
    many = text in ("...", "…") and region.quoting == "bare"
    return Slot(text, input, region.quoting, murky, _guard(shell, start), many)


def _guard(shell: Shell, offset: int) -> Guard | None:
    before = shell.text[max(offset - 200, 0) : offset]
    line = before.rpartition("\n")[2]
    if before.endswith(("$", "\\")) or _ARITHMETIC.search(re.sub(r"\(\(.*?\)\)", "", line)):
        return "shell"
    rest = shell.text[offset : offset + 200].partition("\n")[0]
    if _COMPARISON.search(line + rest) or _PIPED_TO_SHELL.search(rest):
        return "shell"
    region = shell.region(offset)
    in_heredoc = region.quoting in ("heredoc", "verbatim")
    readers = shell.readers(region.start) if in_heredoc else [shell.word_at(offset)[0]]
    for words in filter(None, readers):
        argv = [word.text for word in words[:40]]
        name = programs.base_name(argv[programs.layers(argv)[-1]])
        inline = programs.inline_program(argv)
        if inline is not None:
            is_program = words[inline].start <= offset < words[inline].end
        else:
            is_program = in_heredoc and programs.target(argv) is None
        runs_its_arguments = {name, argv[0]} & {"eval", "ssh", "watch", "trap", "su"}
        if runs_its_arguments or (is_program and programs.SHELLS.fullmatch(name)):
            return "shell"
        if is_program and programs.LANGUAGES.fullmatch(name):
            return "code"
    return None
