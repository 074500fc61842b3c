"""Whether a script reads or writes an argument, as its name and help in the script say."""

import re
from typing import Literal

from solo.skill.filenames import could_be_path
from solo.skill.interface import Argument

# `input` is certainly read; `maybe` only looks like a file.
Role = Literal["input", "maybe", "output"]

# Each is matched at the start of "name, line break, help".
_OUTPUT = (
    r"(?i)(?:\S*[-_])?(?:out(?:put)?s?|dest(?:ination)?)(?:[-_]?(?:dir|file|path|folder|name))?\n"
    r"|.*\n(?:optional:? |the |path (?:to|for|of) (?:the )?)*"
    r"(?:output|destination|write|save|export|where to)\b"
    r"|.*\n[\w ]{0,30}(?:file|directory|folder|path) to (?:write|save|create|initiali[sz]e)\b"
)
_INPUT = (
    r"(?i)(?:.*\n)?-*(?:input|source|existing|path to(?!.*(?:log|report|result|cache)))\b"
    r"|.*\n.* to (?:read|check|validate|analy[sz]e)\b"
)
_NAME = r"--(?:name|title|label)\n|.*\n(?:Override|Set|Custom) (?:the )?(?:file ?)?name\b"
# Without the look of a file to go by, the description must leave no other reading.
_SURELY_A_PATH = (
    r"(?i)(?!.*\n.*\b(?:or|name|format|type|extension|pattern|glob|number|url|id|exclude|ignore)s?\b)"
    r"(?:-*(?:\w+[-_])?(?:file|filepath)s?\n"
    r"|.*\n(?:(?:input|source) (?:[\w./-]+ ){0,2}(?:file|directory|folder)|path to )\b)"
)


def declared_role(argument: Argument, value: str, guess: Role | None) -> Role | None:
    """None for a value that is no file."""
    said = f"{argument.name}\n{argument.help[:300]}"
    if argument.choices or argument.type in ("int", "float"):
        return None
    if re.match(_OUTPUT, said):
        return "output"
    if re.match(_INPUT, said) if guess else re.match(_SURELY_A_PATH, said) and could_be_path(value):
        return "input"
    return None if guess != "output" and re.match(_NAME, said) else guess
