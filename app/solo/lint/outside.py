"""Paths that work only on the author's machine: into a home folder, or into another skill."""

import re
from collections.abc import Iterator

from solo.lint.files import line_at
from solo.skill.bundle import Bundle
from solo.skill.model import Diagnostic

HOME = re.compile(r"/(?:Users|home)/([A-Za-z][\w.-]*)/[^\s\"'`)]*|:\\+Users\\+([A-Za-z][\w.-]*)\\[^\s\"'`)]*")
ANYONE = re.compile(
    r"(?:your|my|some|the)?[-_]?(?:user|name|username)\d?|you|me|x+|foo|example|test|dev|alice|bob|jane|john(?:doe)?"
    r"|shared|public|default|runner|ubuntu|node|app|appuser|claude|vscode|linuxbrew|jovyan|ec2-user|pi|admin|demo|agent",
    re.I,
)
OTHER_SKILL = re.compile(
    r"(?:\.\./|skills/)([a-z][\w-]*)/(?:(?:scripts|references|assets)/[\w./-]*\w|SKILL\.md)"
)


def home_paths(text: str, file: str) -> Iterator[Diagnostic]:
    if "/Users/" not in text and "/home/" not in text and "\\Users\\" not in text:
        return
    seen: set[str] = set()
    for match in HOME.finditer(text):
        user = match[1] or match[2]
        in_url = match[1] and re.match(r"[\w.}>]", text[match.start() - 1 : match.start()])
        if user not in seen and not in_url and not ANYONE.fullmatch(user) and len(seen) < 20:
            seen.add(user)
            message = f"{match[0].lstrip(':')} exists only on {user}'s machine"
            hint = "use a path relative to the skill, or take it as an argument"
            yield Diagnostic(
                "home-path", "warning", file, line_at(text, match.start()), message, hint, match[0]
            )


def other_skills(text: str, file: str, bundle: Bundle) -> Iterator[Diagnostic]:
    own = {bundle.name, bundle.root.name, *bundle.folders}
    for match in OTHER_SKILL.finditer(text):
        rest = match[0].partition(f"{match[1]}/")[2]
        in_url = "://" in text[max(match.start() - 200, 0) : match.start() + 1].split()[-1]
        is_own = rest != "SKILL.md" and rest in bundle.files
        if match[1] not in own and not in_url and not is_own and not re.search("name|my-|your-", match[1]):
            own.add(match[1])
            message = f"{match[0]} is part of another skill, {match[1]}"
            hint = "it is missing where this skill is installed alone; copy the file, or ask for both"
            yield Diagnostic(
                "other-skill",
                "note" if rest == "SKILL.md" else "warning",
                file,
                line_at(text, match.start()),
                message,
                hint,
                match[0],
            )
