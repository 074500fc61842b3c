"""A command cut into the parts that are settled only when it is about to run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from solo.skill.model import Input, Step
from solo.skill.shell import Quoting

# Where the text is itself a program, quoting for the outer shell is not enough to keep a value data.
Guard = Literal["shell", "code"]


@dataclass(frozen=True)
class Slot:
    """A placeholder."""

    text: str
    input: Input
    quoting: Quoting = "bare"
    murky: bool = False  # the value goes through a variable, which is data under any rules of quoting
    guard: Guard | None = None
    many: bool = False  # the value is a list of arguments


class Variable(NamedTuple):
    """A use of a variable that the command does not set."""

    text: str
    input: Input
    bare: bool
    guard: Guard | None = None
    earlier: "Template | None" = None  # the assignment to it in an earlier block


class Switch(NamedTuple):
    """An `[optional]` part."""

    input: Input
    parts: tuple["Part", ...]


class Flag(NamedTuple):
    """A row of a parameter table."""

    input: Input
    flag: str
    joined: bool = False  # always --flag=value, a switch included


class Rewrite(NamedTuple):
    text: str
    replacement: str
    unless: str | None = None  # the workspace path whose presence makes it needless
    tool: str | None = None  # the interpreter that it puts in front of a script


class Program(NamedTuple):
    name: str


class File(NamedTuple):
    """A file that the command reads, and that the skill does not ship."""

    slot: Slot  # for the file that the user picks instead; its input is named by the path
    shown: str  # what stands in the final command unless the user picks another file
    makers: tuple["Template", ...] = ()  # the earlier steps that write it


Part = str | Slot | Variable | Switch | Flag | Rewrite | Program | File
Edit = tuple[int, int, Part]  # puts a part in the place of a stretch of the command


@dataclass(frozen=True, eq=False)
class Template:
    parts: tuple[Part, ...]
    delimiters: frozenset[str] = frozenset()  # of its heredocs
    absent_script: str | None = None  # a script that it expects in the skill folder, which is not there
    manual: str | None = None
    value: str | None = None  # of an assignment: what stands after the equals sign, without quotes
    depth: int = 0  # the length of the longest chain of earlier assignments behind it


def extended(step: Step, parts: Sequence[Part], usage: str = "") -> Step:
    """The step with more at its end: `parts` in what runs, and `usage` in the command that it shows."""
    template = step.template or Template((step.command,))
    template = replace(template, parts=(*template.parts, *parts))
    return replace(step, command=step.command + usage, template=template)
