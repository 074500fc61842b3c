"""What each host does with a faulty skill, as data. `scripts/check_hosts.py` holds it to the real hosts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from solo.skill.model import Diagnostic, Skill

Status = Literal["loads", "unknown", "degraded", "skipped"]
WORST_LAST: tuple[Status, ...] = ("loads", "unknown", "degraded", "skipped")


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str | None = None


@dataclass(frozen=True)
class Host:
    title: str
    version: str | None  # the release that the rules were observed on; None if they come from its docs
    rules: Mapping[str, Verdict]  # by diagnostic code
    wins: Literal["user", "project", "both"]  # between two skills of one name
    description_limit: int | None = None


def skipped(reason: str) -> Verdict:
    return Verdict("skipped", reason)


def degraded(reason: str) -> Verdict:
    return Verdict("degraded", reason)


BODY_INSTEAD = degraded("it shows the first line of the body in place of a description")
DASHES_INSTEAD = degraded("it shows `---` in place of the description")
GARBLED = degraded("the text is not UTF-8, and is garbled")
NEEDS_FRONTMATTER = skipped("it needs frontmatter between two `---` lines, from line 1")
NEEDS_DESCRIPTION = skipped("it needs a description")
NEEDS_YAML = skipped("it cannot parse the frontmatter")
ONE_LEVEL = skipped("it looks only one level below its skills folder")
UNREADABLE = dict.fromkeys(("missing-skill", "unreadable"), skipped("there is no SKILL.md to read"))
OBSERVED = UNREADABLE | {
    "file-name": skipped("the file must be named SKILL.md, in that case"),
    "comment-cut": degraded("the description is cut at ` #`"),
    "limit": Verdict("unknown", "the file is past solo's limits"),
}

HOSTS = {
    "claude-code": Host(
        "Claude Code",
        "2.1.358",
        OBSERVED
        | dict.fromkeys(
            ("no-frontmatter", "missing-description", "invalid-yaml", "unclosed-quote"), BODY_INSTEAD
        )
        | dict.fromkeys(("blank-before-frontmatter", "unclosed-frontmatter"), DASHES_INSTEAD)
        | {
            "dashes-in-value": degraded("it ends the frontmatter at the `---` inside a value"),
            "not-utf8": GARBLED,
            "nested-skill": ONE_LEVEL,
        },
        wins="user",
        description_limit=1536,
    ),
    "codex": Host(
        "Codex",
        "0.177.4",
        OBSERVED
        | dict.fromkeys(
            ("no-frontmatter", "blank-before-frontmatter", "unclosed-frontmatter"), NEEDS_FRONTMATTER
        )
        | dict.fromkeys(("invalid-yaml", "unclosed-quote", "duplicate-key", "invalid-metadata"), NEEDS_YAML)
        | {
            "missing-description": NEEDS_DESCRIPTION,
            "bom": skipped("a byte order mark hides the frontmatter from it"),
            "not-utf8": skipped("it reads only UTF-8"),
            "name-too-long": skipped("it refuses a name of more than 64 characters"),
            "linked-file": skipped("it ignores a SKILL.md that is a symbolic link"),
        },
        wins="both",
        description_limit=1024,
    ),
    "gemini": Host(
        "Gemini CLI",
        "0.72.0",
        OBSERVED
        | dict.fromkeys(
            ("no-frontmatter", "blank-before-frontmatter", "unclosed-frontmatter"), NEEDS_FRONTMATTER
        )
        | {
            "missing-name": skipped("it needs a name"),
            "missing-description": NEEDS_DESCRIPTION,
            "not-utf8": GARBLED,
            "nested-skill": ONE_LEVEL,
        },
        wins="project",
    ),
    "openclaw": Host(
        "OpenClaw",
        None,
        UNREADABLE
        | {
            "no-frontmatter": NEEDS_FRONTMATTER,
            "openclaw-gated": Verdict("unknown", "it depends on metadata.openclaw, which --probe checks"),
            "openclaw-unmet": skipped("a requirement in metadata.openclaw is not met here"),
        },
        wins="project",
    ),
}
# A host that was not observed may or may not mind these.
ODDITIES = {code for host in HOSTS.values() for code in host.rules} | {
    "unquoted-value",
    "invalid-name",
    "name-mismatch",
    "description-too-long",
}


def verdicts(skill: Skill, diagnostics: Iterable[Diagnostic]) -> dict[str, Verdict]:
    # A key set twice in a declared step, say, is no concern of a host.
    codes = [d.code for d in diagnostics if d.code != "duplicate-key" or (d.line or 0) < skill.body_line]
    return {name: _verdict(skill, name, codes) for name in HOSTS}


def described(skill: Skill, host: str) -> str:
    """The text that a host has to describe the skill with, before any cut."""
    keys = ("description", "when_to_use") if host == "claude-code" else ("description",)
    texts = [text for key in keys if isinstance(text := skill.frontmatter.get(key), str)]
    return " - ".join(" ".join(text.split()) for text in texts if text.strip())


def _verdict(skill: Skill, name: str, codes: list[str]) -> Verdict:
    host = HOSTS[name]
    found = [host.rules[code] for code in codes if code in host.rules]
    if host.description_limit and len(described(skill, name)) > host.description_limit:
        found.append(degraded(f"it cuts the description at {host.description_limit:,} characters"))
    if not host.version:
        found += [Verdict("unknown", f"its docs do not cover {code}") for code in codes if code in ODDITIES]
    return max(found, key=lambda verdict: WORST_LAST.index(verdict.status), default=Verdict("loads"))
