"""What each host does with a faulty skill, as data. `scripts/check_hosts.py` holds it to the real hosts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

Status = Literal["loads", "unknown", "degraded", "skipped"]
WORST_LAST: tuple[Status, ...] = ("loads", "unknown", "degraded", "skipped")


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str | None = None


class Host(NamedTuple):
    title: str
    version: str | None  # the release that the rules were observed on; None if they come from its docs
    wins: Literal["user", "project", "both"]  # between two skills of one name
    rules: Mapping[str, Verdict]  # by diagnostic code
    only_in: Mapping[str, tuple[str, ...]] = {}  # the fields in which a code matters
    description_limit: int | None = None
    requotes: str = ""  # the `key: value` lines that it puts in quotes when the YAML is invalid
    reads_tabs: bool = False
    reads_utf16: bool = False


def skipped(reason: str) -> Verdict:
    return Verdict("skipped", reason)


def degraded(reason: str) -> Verdict:
    return Verdict("degraded", reason)


BAD_YAML = ("invalid-yaml", "unclosed-quote", "unquoted-value")
MISPLACED = ("blank-before-frontmatter", "unclosed-frontmatter")
NO_DESCRIPTION = ("missing-description", "empty-description", "description-not-text")
# These are errors only where a host minds them.
GRADED = (*BAD_YAML, "duplicate-key", "comment-cut", "dashes-in-value")

BODY_INSTEAD = degraded("it shows the first line of the body in place of a description")
DASHES_INSTEAD = degraded("it shows `---` in place of the description")
GARBLED = degraded("the text is not UTF-8, and is garbled")
NEEDS_FRONTMATTER = skipped("it needs frontmatter between two `---` lines, from line 1")
NEEDS_DESCRIPTION = skipped("it needs a description")
CANNOT_PARSE = skipped("it cannot parse the frontmatter")
ONE_LEVEL = skipped("it looks only one level below its skills folder")
UNREADABLE = dict.fromkeys(("missing-skill", "unreadable"), skipped("there is no SKILL.md to read"))
COMMON = UNREADABLE | {
    "file-name": skipped("the file must be named SKILL.md, in that case"),
    "comment-cut": degraded("the description is cut at ` #`"),
    "limit": Verdict("unknown", "the file is past solo's limits"),
}

HOSTS = {
    "claude-code": Host(
        "Claude Code",
        "2.1.358",
        wins="user",
        rules={
            **COMMON,
            **dict.fromkeys(("no-frontmatter", *NO_DESCRIPTION, *BAD_YAML), BODY_INSTEAD),
            **dict.fromkeys(MISPLACED, DASHES_INSTEAD),
            "dashes-in-value": degraded("it ends the frontmatter at the `---` inside a value"),
            "not-utf8": GARBLED,
            "nested-skill": ONE_LEVEL,
        },
        only_in={"comment-cut": ("description", "when_to_use")},
        description_limit=1536,
        requotes=r"""^([\w-]+: +)(?![>|][+-]?$|(["']).*\2 *$)(?P<value>.*(?:[{}\[\]*&#!|>%@`]|: ).*)""",
        reads_tabs=True,
    ),
    "codex": Host(
        "Codex",
        "0.177.4",
        wins="both",
        rules={
            **COMMON,
            **dict.fromkeys(("no-frontmatter", *MISPLACED), NEEDS_FRONTMATTER),
            **dict.fromkeys((*BAD_YAML, "duplicate-key", "invalid-metadata", "name-not-text"), CANNOT_PARSE),
            **dict.fromkeys(NO_DESCRIPTION, NEEDS_DESCRIPTION),
            "bom": skipped("a byte order mark hides the frontmatter from it"),
            "not-utf8": skipped("it reads only UTF-8"),
            "name-too-long": skipped("it refuses a name of more than 64 characters"),
            "linked-file": skipped("it ignores a SKILL.md that is a symbolic link"),
        },
        only_in={"comment-cut": ("description",), "duplicate-key": ("name", "description", "metadata")},
        description_limit=1024,
        requotes=r"""^( *[\w-]+: +)(?P<value>(?:[\[{@`]|[^"'|>\s].*:(?: |$)).*)""",
    ),
    "gemini": Host(
        "Gemini CLI",
        "0.72.0",
        wins="project",
        rules={
            **COMMON,
            **dict.fromkeys(("no-frontmatter", *MISPLACED), NEEDS_FRONTMATTER),
            "missing-name": skipped("it needs a name"),
            "missing-description": NEEDS_DESCRIPTION,
            "empty-description": degraded("it lists the skill with no description"),
            "not-utf8": GARBLED,
            "nested-skill": ONE_LEVEL,
        },
        only_in={"comment-cut": ("description",)},
        reads_utf16=True,
    ),
    "openclaw": Host(
        "OpenClaw",
        None,
        wins="project",
        rules={
            **UNREADABLE,
            "no-frontmatter": NEEDS_FRONTMATTER,
            "openclaw-gated": Verdict("unknown", "it depends on metadata.openclaw, which --probe checks"),
            "openclaw-unmet": skipped("a requirement in metadata.openclaw is not met here"),
        },
    ),
}
# A host that was not observed may or may not mind these.
ODDITIES = {"invalid-name", "name-mismatch", "description-too-long"}.union(*(h.rules for h in HOSTS.values()))
