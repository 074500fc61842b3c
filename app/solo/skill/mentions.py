"""Prose often names a script and leaves its arguments to the reader. They become inputs."""

import re
from dataclasses import replace

from solo.skill.bundle import Bundle
from solo.skill.interface import Argument
from solo.skill.model import Input, Step
from solo.skill.placeholders import as_input
from solo.skill.quoting import literal
from solo.skill.shell import parse
from solo.skill.template import Part, Slot, extended
from solo.skill.usage import misuses

# "Run `score.py` on the draft."
_HAS_A_SUBJECT = (
    r"\s*(?:on|with|against|over) (?:the|their|your|every|each|all|an?|any|this|that)\b(?! default)"
)


def completed(step: Step, tail: str, bundle: Bundle) -> Step:
    """`tail` is the prose that follows the command."""
    call = step.calls[0] if len(step.calls) == 1 else None
    if not (call and call.script and step.template) or re.search(r"[\[#]|\.\.\.|…", step.command):
        return step
    # Behind a `;`, a `&` or a redirection, a value would be no argument.
    if parse(step.command).commands[0][-1].end != len(step.command):
        return step
    words = call.argv[(call.target or 0) + 1 :]
    parser = bundle.interface(call.script)
    faults = misuses(parser, words, whole=True) if parser else ()
    parts = [part for fault in faults for argument in fault.missing for part in _asked_for(argument)]
    commands = ", ".join(parser.commands) if parser else ""
    has_subject = re.match(_HAS_A_SUBJECT, tail) and (parser is None or parser.positionals)
    if not parts and not words and (commands or has_subject):
        input = Input(f"{call.script} arguments", description=commands and f"Start with one of: {commands}")
        parts = [" ", Slot("...", input, many=True)]
    return extended(step, parts)


def _asked_for(argument: Argument) -> list[Part]:
    input = replace(as_input(argument.name.lstrip("-")), description=argument.help)
    if argument.choices:
        input = replace(input, kind="choice", choices=argument.choices)
    slot = Slot(f"<{input.name}>", input, many=argument.least > 1)
    if not argument.is_flag:
        return [" ", slot]
    # Apart from its flag, a value that starts with a dash would be taken for another flag.
    flag = f" {literal(argument.name)}"
    return [flag] if argument.most == 0 else [flag, " " if slot.many else "=", slot]
