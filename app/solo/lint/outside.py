"""Paths that work only on the author's machine: into a home folder, or into another skill."""

import re
from collections.abc import Iterator

from solo.lint.files import line_at
from solo.skill.bundle import Bundle
from solo.skill.model import Diagnostic

HOME = r"/(?:Users|home)/([A-Za-z][\w.-]*)/[^\s\"'`)]*|:\\+Users\\+([A-Za-z][\w.-]*)\\[^\s\"'`)]*"
ANYONE = (
    r"(?i)(?:your|my|some|the)?[-_]?(?:user|name|username)\d?|you|me|x+|foo|example|test|dev|alice|bob|jane|john(?:doe)?"
    r"|shared|public|default|runner|ubuntu|node|app|appuser|claude|vscode|linuxbrew|jovyan|ec2-user|pi|admin|demo|agent"
)
OTHER_SKILL = re.compile(
    r"(?:\.\./|skills/)([a-z][\w-]*)/((?:scripts|references|assets)/[\w./-]*\w|SKILL\.md)"
)


def home_paths(text: str, file: str) -> Iterator[Diagnostic]:
    if "/Users/" not in text and "/home/" not in text and "\\Users\\" not in text:
        return
    seen: set[str] = set()
    for match in re.finditer(HOME, text):
        user = match[1] or match[2]
        in_url = match[1] and re.match(r"[\w.}>]", text[match.start() - 1 : match.start()])
        if user not in seen and not in_url and not re.fullmatch(ANYONE, user) and len(seen) < 20:
            seen.add(user)
            message = f"{match[0].lstrip(':')} exists only on {user}'s machine"
            hint = "use a path relative to the skill, or take it as an argument"
            yield Diagnostic(
                "home-path", "warning", file, line_at(text, match.start()), message, hint, match[0]
            )


def other_skills(text: str, file: str, bundle: Bundle) -> Iterator[Diagnostic]:
    seen: set[tuple[str, bool]] = set()
    for match in OTHER_SKILL.finditer(text):
        name, is_pointer = match[1], match[2] == "SKILL.md"
        in_url = "://" in text[max(match.start() - 200, 0) : match.start() + 1].split()[-1]
        is_own = (
            name in (bundle.name, bundle.root.name)
            or bundle.has(name)
            or (not is_pointer and bundle.has(match[2]))
        )
        if (
            not (is_own or in_url or (name, is_pointer) in seen or re.search("name|my-|your-", name))
            and len(seen) < 50
        ):
            seen.add((name, is_pointer))
            message = f"{match[0]} is part of another skill, {name}"
            hint = "it is missing where this skill is installed alone; copy the file, or ask for both"
            yield Diagnostic(
                "other-skill",
                "note" if is_pointer else "warning",
                file,
                line_at(text, match.start()),
                message,
                hint,
                match[0],
            )
