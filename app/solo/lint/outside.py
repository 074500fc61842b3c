"""Paths that work only on the author's machine: into a home folder, or into another skill."""

import os
import re
from collections.abc import Iterator

from solo.skill.bundle import Bundle
from solo.skill.model import Diagnostic, Severity
from solo.skill.reading import line_at

HOME = r"(?:/mnt/\w)?/(?:Users|home)/([A-Za-z][\w.-]*)/[^\s\"'`)]*|:\\+Users\\+([A-Za-z][\w.-]*)\\[^\s\"'`)]*"
ANYONE = (
    r"(?i)(?:your|my|some|the)?[-_]?(?:user|name|username)\d?|you|me|x+|foo|example|test|dev|alice|bob|jane|john(?:doe)?"
    r"|shared|public|default|runner|ubuntu|node|app|appuser|claude|vscode|linuxbrew|jovyan|ec2-user|pi|admin|demo|agent"
)
# A script in a checkout of the author's. Hidden folders and ~/bin are the same for everyone.
CHECKOUT = r"~/(?!bin/|Library/|path/|your|my)\w[\w.-]*/(?:[\w.-]+/){1,8}[\w-]+\.(?:py|sh|m?js|ts)\b"
OTHER_SKILL = re.compile(
    r"(?:\.\./|skills/|\$\{?SKILLS\w{0,20}\}?/)([a-z][\w-]*)/"
    r"((?:scripts|references|assets)/[\w./-]*\w|[\w-]+\.(?:md|py|sh|m?js)\b)"
)


def home_paths(text: str, file: str) -> Iterator[Diagnostic]:
    hint = "use a path relative to the skill, or take it as an argument"
    if checkout := re.search(CHECKOUT, text):
        message = f"{checkout[0]} exists only on the author's machine"
        line = line_at(text, checkout.start())
        yield Diagnostic("home-path", "warning", file, line, message, hint, checkout[0])
    if "/Users/" not in text and "/home/" not in text and "\\Users\\" not in text:
        return
    seen: set[str] = set()
    for match in re.finditer(HOME, text):
        user = match[1] or match[2]
        in_url = match[1] and re.match(r"[\w.}>]", text[match.start() - 1 : match.start()])
        if user not in seen and not in_url and not re.fullmatch(ANYONE, user) and len(seen) < 20:
            seen.add(user)
            message = f"{match[0].lstrip(':')} exists only on {user}'s machine"
            line = line_at(text, match.start())
            yield Diagnostic("home-path", "warning", file, line, message, hint, match[0])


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
        # A loose file belongs to a skill only in a host's folder, or beside a SKILL.md.
        is_loose = "/" not in match[2] and not is_pointer
        is_installed = re.search(r"/\.\w+/$", text[max(match.start() - 20, 0) : match.start()])
        if is_loose and not is_installed and not os.path.isfile(bundle.root.parent / name / "SKILL.md"):
            continue
        is_example = re.search("name|my-|your-", name)
        if not (is_own or in_url or is_example or (name, is_pointer) in seen) and len(seen) < 50:
            seen.add((name, is_pointer))
            message = f"{match[0]} is part of another skill, {name}"
            hint = "it is missing where this skill is installed alone; copy the file, or ask for both"
            severity: Severity = "note" if is_pointer else "warning"
            line = line_at(text, match.start())
            yield Diagnostic("other-skill", severity, file, line, message, hint, match[0])
