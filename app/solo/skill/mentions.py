"""Prose often names a script and leaves its arguments to the reader. They become inputs."""

import re
from dataclasses import replace

from solo.skill.bundle import Bundle
from solo.skill.interface import Argument
from solo.skill.model import Input, Step
from solo.skill.placeholders import as_input
from solo.skill.template import Part, Slot
from solo.skill.usage import misuses

# "Run `score.py` on the draft."
_HAS_A_SUBJECT = r"\s*(?:on|with|against|over) (?:the|their|your|every|each|all|an?|any|this|that)\b"


def completed(step: Step, tail: str, bundle: Bundle) -> Step:
    """`tail` is the prose that follows the command."""
    call = step.calls[0] if len(step.calls) == 1 else None
    if not (call and call.script and step.template) or re.search(r"[\[#]|\.\.\.|…", step.command):
        return step
    words = call.argv[(call.target or 0) + 1 :]
    parser = bundle.interface(call.script)
    missing = (
        [each for misuse in misuses(parser, words, whole=True) for each in misuse.missing] if parser else []
    )
    parts = [part for argument in missing for part in _asked_for(argument)]
    if not parts and not words and (re.match(_HAS_A_SUBJECT, tail) or (parser and parser.commands)):
        parts = [" ", Slot("...", Input(f"{call.script} arguments"), many=True)]
    return replace(step, template=replace(step.template, parts=(*step.template.parts, *parts)))


def _asked_for(argument: Argument) -> list[Part]:
    input = replace(as_input(argument.name.lstrip("-")), description=argument.help)
    if argument.choices:
        input = replace(input, kind="choice", choices=argument.choices)
    slot = Slot(f"<{input.name}>", input, many=argument.least > 1)
    return [f" {argument.name} " if argument.is_flag else " ", slot]
