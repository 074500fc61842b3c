"""What the model sees of a skill: a line in a listing, then the body, then the files that it opens."""

import os
import re
import shlex
from dataclasses import dataclass

from solo.lint.hosts import BODY_INSTEAD, DASHES_INSTEAD, HOSTS
from solo.lint.tokens import BODY_TOKENS, LISTING_TOKENS, estimate_tokens
from solo.lint.verdicts import described, effect
from solo.skill.model import Skill

READABLE = (".md", ".txt", ".json", ".yaml", ".yml", ".csv", ".html", ".xml", ".rst")
# As in Claude Code, `$1.50` and `$1,000` are prices, and `$1K` is a word.
POSITION = r"\$(\d{1,9})(?!\w|[.,]\d)"


@dataclass(frozen=True)
class Listing:
    host: str
    line: str
    tokens: int
    cut: int  # how many characters of the description are not shown


@dataclass(frozen=True)
class Level:
    name: str  # "listing", "body" or "references"
    tokens: int
    budget: int | None


@dataclass(frozen=True)
class View:
    listings: tuple[Listing, ...]
    body: str
    levels: tuple[Level, ...]
    references: dict[str, int]  # the tokens of each file that the body names


def view(skill: Skill, arguments: str = "") -> View:
    listings = tuple(_listing(skill, host) for host in HOSTS)
    body = substituted_body(skill, arguments)
    references = {file: -(-_size(skill, file) // 4) for file in sorted(skill.files) if _is_read(skill, file)}
    levels = (
        Level("listing", listings[0].tokens, LISTING_TOKENS),
        Level("body", estimate_tokens(body), BODY_TOKENS),
        Level("references", sum(references.values()), None),
    )
    return View(listings, body, levels, references)


def listing_line(skill: Skill, host: str) -> str:
    """The skill's entry in the host's list of skills, supposing that the host loads it."""
    return _listing(skill, host).line


def substituted_body(skill: Skill, arguments: str = "") -> str:
    """The body as Claude Code sends it. A command that it would run on load stays as written."""
    try:
        words = shlex.split(arguments)
    except ValueError:
        words = arguments.split()
    declared = skill.frontmatter.get("arguments") or []
    names = (
        declared.split()
        if isinstance(declared, str)
        else [name for name in declared if isinstance(name, str)]
    )
    values = dict.fromkeys(names, "") | dict(zip(names, words, strict=False)) | {"ARGUMENTS": arguments}
    used = False

    def replace(match: re.Match[str]) -> str:
        nonlocal used
        escape, index, position, name = match.groups()
        if escape or (not name and int(index or position) >= len(words)):
            return match[0].removeprefix("\\")
        used = True
        return values[name] if name else words[int(index or position)]

    named = "|".join(map(re.escape, filter(None, values)))
    body = re.sub(rf"(\\?)(?:\$ARGUMENTS\[(\d{{1,9}})\]|{POSITION}|\$({named})\b)", replace, skill.body)
    body = body.replace("${CLAUDE_SKILL_DIR}", str(skill.root)).strip("\n")
    return f"{body}\n\nARGUMENTS: {arguments}" if arguments and not used else body


def _listing(skill: Skill, host: str) -> Listing:
    whole = _claude_description(skill) if host == "claude-code" else described(skill, host)
    limit, path = HOSTS[host].description_limit or len(whole), skill.root / skill.file
    shown = whole[:limit]
    if host == "claude-code":
        name = skill.name if skill.name == skill.root.name else f"{skill.root.name} ({skill.name})"
        shown = whole[: limit - 1] if len(whole) > limit else whole
        line = f"- {name}: {shown}{'…' * (shown != whole)}"
    elif host == "codex":  # by default it leaves descriptions out
        shown, line = "", f"- {skill.name}: (file: {path})"
    else:
        tags = {"name": skill.name, "description": shown, "location": path}
        line = "".join(["<skill>", *(f"<{tag}>{text}</{tag}>" for tag, text in tags.items()), "</skill>"])
    if host in ("claude-code", "openclaw") and skill.frontmatter.get("disable-model-invocation") == "true":
        shown = line = ""
    return Listing(host, line, estimate_tokens(line), len(whole) - len(shown))


def _claude_description(skill: Skill) -> str:
    effects = [effect(skill, HOSTS["claude-code"], d) for d in skill.diagnostics]
    if DASHES_INSTEAD in effects:
        return "---"
    if BODY_INSTEAD in effects or not described(skill, "codex"):
        return skill.body.strip().partition("\n")[0].lstrip("# ")
    return described(skill, "claude-code")


def _is_read(skill: Skill, file: str) -> bool:
    return file != skill.file and file.lower().endswith(READABLE) and file.rpartition("/")[2] in skill.body


def _size(skill: Skill, file: str) -> int:
    try:
        return os.path.getsize(skill.root / file)
    except OSError:
        return 0
