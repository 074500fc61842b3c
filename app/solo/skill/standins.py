"""Plain words that stand in for the reader's own value, as `USER_ID`, `"Chat Name"` and `skill-name` do."""

import re
from typing import NamedTuple

TAKES_NAMES = r"echo|printf|printenv|unset|read|env|[ef]?grep|rg|which|type|getconf|cat|ls"
# In `--type FILE` and `--sort "topic"`, the word is one of the flag's own values.
_PICKS = (
    r"--(?:[\w-]+-)?(?:type|format|level|mode|sort|status|kind|role|scope|method|fields?|columns?|by|key|output"
    r"|select|category|strategy|style|template|preset)"
)
_NAMES_A_VALUE = (
    r"(?:\w+_)?(?:ID|NAME|FILE|FILENAME|PATH|URL|DIR|KEY|TOKEN|NUMBER|QUERY|SLUG|TEXT|PROMPT|REPO|BRANCH|INPUT"
    r"|OUTPUT|SHA|PROJECT|TITLE|BODY|BASE|COUNT|PAGE|SECONDS|USERNAME|PASSWORD|MESSAGE|PATTERN|KEYWORD|TOPIC"
    r"|DESCRIPTION|FOLDER|DIRECTORY|HOST|PORT|OWNER|RATE|WIDTH|HEIGHT|FPS|DURATION)S?(?:_\w+)?"
    r"|SERVER|MODEL|SOURCE|TARGET|DEST|ACCOUNT|SYMBOL|TICKER|ORG|DATE|EMAIL|ADDRESS|COMMAND|VALUE|DOMAIN|REGION"
    r"|CHANNEL|USER|TABLE|VAULT|WORKSPACE|NAMESPACE|CONTENT|PROVIDER|\w+_DATA"
)
_IN_AN_ADDRESS = (
    r"(?:.*/)?\w+_(?:ID|NAME|NUMBER)(?:/.*)?|.*(?:USER(?:NAME)?@|@(?:SERVER|HOST)\b|:PORT\b).*"
    r"|(?:SERVER|HOST):.*|[A-Z]+\.[A-Z]{2}"
)
_NAMED = (
    r"issue|task|project|chat|group|channel|paper|page|document|event|company|message|comment|reply|commit"
    r"|person|author|book|app|pr|product|note|meeting|file|skill|feature|article|video|slide"
)
_NOT_A_NOUN = r"(?:get|set|has|by|no|show|print|re|first|last|full|display|short|long)[-_]"


class Place(NamedTuple):
    """Where a candidate turned out to stand."""

    quoted: str | None  # the whole text of the quotes or the heredoc around it
    program: str
    previous: str  # the word before it, or the flag that it is joined to by =
    word: str  # the whole argument that it is part of, up to a limit
    before: str  # the few characters in front of it


def is_capitals(name: str, place: Place) -> bool:
    """Whether a word in capitals is as in `--id USER_ID` or `--space SPACE`, and not a constant."""
    if re.fullmatch(TAKES_NAMES, place.program) or not place.previous:
        return False
    if place.quoted and f'"{name}"' in place.quoted[1:-1] and f'"{name}":' not in place.quoted:
        is_short = len(name) == 3 and f'id":"{name.lower()}"' in place.quoted.lower().replace(" ", "")
        return is_short or (name.endswith(("_ID", "_NAME", "_NUMBER", "_URL")) and '":' in place.quoted)
    if place.word.rpartition("=")[2] != name:
        is_part = name in re.split("[/@:.]", place.word) and re.fullmatch(_NAMES_A_VALUE, name)
        return bool(is_part and re.fullmatch(_IN_AN_ADDRESS, place.word))
    if re.fullmatch(r"-e|--env[\w-]*|--[\w-]+-(?:env|var)|set", place.previous):
        return False
    if name in ("N", "X", "Y"):
        return place.previous.startswith("-" if name == "N" else "--") and "axis" not in place.previous
    if place.previous == "-o" and name in ("SOURCE", "TARGET", "MODEL", "USER", "COMMAND", "NAME"):
        return False  # a column of `ps` or `lsblk`
    flag = place.previous.upper().replace("-", "_")
    if re.fullmatch(_PICKS, place.previous) and not name.endswith(("_ID", "_NAME", "_FILE", "_DIR", "KEY")):
        return flag == f"__{name}" or (flag == "__OUTPUT" and name in ("FILE", "PATH", "DIR"))
    is_short = flag.startswith("__") and name == f"{flag[2:3]}ID"  # --sheet SID
    return is_short or bool(re.fullmatch(_NAMES_A_VALUE, name)) or f"__{name}_".startswith(f"{flag}_")


def is_label(name: str, place: Place) -> bool:
    """Whether quoted words say what to write, as `"Diagram description"` and `--chat "Chat Name"` do."""
    *first, last = dict.fromkeys(re.sub(r"\d", "", name).lower().split())
    flag = place.previous.lstrip("-") if place.previous.startswith("-") else None
    if not first:
        is_switch = flag and len(flag) > 1 and last in ("prompt", "query", "keyword")
        return flag in (None, last, last[0]) or bool(is_switch and not re.fullmatch(_PICKS, place.previous))
    if last in ("name", "title", "text", "message", "subject", "body"):
        return len(first) == 1 and (flag == first[0] or bool(re.fullmatch(_NAMED, first[0])))
    return last in ("description", "here") or first == ["search"]


def is_named(name: str, place: Place) -> bool:
    """Whether a word is as in `show skill-name`, and not a subcommand, a field or a pattern."""
    is_argument = place.previous and name in place.word.rpartition("=")[2].split("/")
    if re.fullmatch(TAKES_NAMES, place.program):
        return bool(is_argument and re.match("function|method|class|variable", name))
    # Without a flag before it, `patch-id` may be a subcommand.
    is_picked = re.fullmatch(_PICKS, place.previous) or (name.endswith("-id") and place.previous[:1] != "-")
    return bool(is_argument and not is_picked and not re.match(_NOT_A_NOUN, name))
