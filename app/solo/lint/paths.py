"""Scripts, references and links that a document names, and that are not where it says."""

import difflib
import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from solo.lint.documents import Document
from solo.lint.mentions import Mention, mentions
from solo.skill.bundle import Bundle
from solo.skill.model import Diagnostic, Severity, Skill
from solo.skill.programs import INTERPRETERS, base_name, extension

# A relative path with nothing in it to fill in.
PLAIN = re.compile(r"(?:[\w.@+ -]{1,100}/){0,12}[\w.@+ -]{0,100}\w\.[A-Za-z]\w{0,6}")
# A folder, or a file with no extension.
OWN_ENTRY = re.compile(r"(?:\./)?(?:references?|scripts|assets)/[\w/-]*")
STAND_IN = (
    r"(?i:(?:^|/)(?:your|my)[_-]|(?:^|/)(?:foo|bar|x+|file|(?:\w+[_-]?)?name)\.|path/to)"
    r"|\.\.\.|YYYY|XX|[a-z_-]N+[._-]"
)
# Folders that mean the skill's own, even where it ships none. A project may have scripts and assets too.
OWN_FOLDERS = ("references", "reference")
LIKELY_FOLDERS = (*OWN_FOLDERS, "scripts", "assets")
# Every project has these, so a bare name need not mean the skill's copy.
COMMON_NAMES = {
    "skill.md",
    "readme.md",
    "claude.md",
    "agents.md",
    "changelog.md",
    "license.md",
    "license.txt",
}
WRITES = r"(?:>|\btee|\btouch|\b(?:cp|mv) \S+|\s-[oO]|--out\w*)[ =]*[\"']?([\w./-]+)"
CODES = {"script": "missing-script", "link": "broken-link", "file": "missing-file"}

Finding = tuple[str, Severity, str, str | None]


@dataclass
class Paths:
    skill: Skill
    bundle: Bundle
    hints_left: int = 20  # each search for a similar name looks at every file

    @cached_property
    def by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in sorted(self.bundle.files)}

    def check(self, document: Document) -> Iterator[Diagnostic]:
        seen = set()
        for mention in mentions(document):
            place = (base_name(mention.word), mention.line)
            if place not in seen and (finding := self._judge(document, mention)):
                seen.add(place)
                code, severity, message, hint = finding
                yield Diagnostic(code, severity, document.file, mention.line, message, hint, mention.word)

    def _judge(self, document: Document, mention: Mention) -> Finding | None:
        inside = self.bundle.inside(mention.word) if "/" in mention.word else None
        path = unquote(mention.word if inside is None else inside)
        is_plain = PLAIN.fullmatch(path) or (mention.kind == "link" and OWN_ENTRY.fullmatch(path))
        if path in self.bundle.files or not is_plain:
            return None
        if mention.kind == "link":
            path = posixpath.join(posixpath.dirname(document.file), path)
        elif mention.step and inside is None:
            path = posixpath.join(mention.step.working_dir, path)
        path = posixpath.normpath(path)
        anchored = inside is not None or mention.kind == "link"
        # Asked of the listing and not of the disk, which on macOS ignores case.
        if actual := self.by_lower_case.get(path.lower()):
            is_meant = anchored or "/" in path or mention.step or _is_guide(path)
            if actual == path or not is_meant:
                return None
            message = f"{path} is spelled {actual} on disk, so it is not found on Linux"
            return "wrong-case", "error", message, f"write {actual}, or rename the file"
        severity = self._certainty(document, mention, path, anchored)
        if not severity or os.path.exists(self.skill.root / path) or re.search(STAND_IN, path):
            return None
        if mention.illustrative or self._is_the_projects(mention, path, anchored):
            return None
        if found := self._outside(path):
            message = f"{path} is not in the skill, but at {found}"
            return "outside-skill", "warning", message, "copy it into the skill, which is installed alone"
        return CODES[mention.kind], severity, f"the skill has no {path}", self._nearest(path)

    def _certainty(self, document: Document, mention: Mention, path: str, anchored: bool) -> Severity | None:
        """How sure it is that the path means a file that the skill should ship."""
        top = path.partition("/")[0] if "/" in path else None
        shipped, is_script = top in self.bundle.folders, extension(path) in INTERPRETERS
        if document.file != self.skill.file:  # a reference is often about other people's projects
            return "warning" if anchored or (shipped and mention.kind == "script" and is_script) else None
        if mention.kind == "link":
            return "error"
        if mention.kind == "script":
            if anchored or shipped or top == "scripts":
                return "error" if is_script else None
            return "warning" if is_script and "/scripts/" in path and "skills/" not in path else None
        # Any other file may be one that the skill writes as it runs, or an example of the user's input.
        if not (is_script or path.endswith(".md") or top in (*OWN_FOLDERS, "assets", "templates")):
            return None
        if not top and _is_guide(path) and mention.is_pointed_to and path not in self.bundle.by_name:
            return "warning"
        if (
            top in OWN_FOLDERS
            or (anchored and not mention.step)
            or (shipped and (not mention.step or top in LIKELY_FOLDERS))
        ):
            return "error"
        return "warning" if top in LIKELY_FOLDERS and not mention.step else None

    def _is_the_projects(self, mention: Mention, path: str, anchored: bool) -> bool:
        """Whether the file comes from a template or a step, or lies where a step or the scope leads."""
        if anchored:
            return False
        copies = self.bundle.by_name.get(base_name(path), ())
        if any(copy.startswith(("assets/", "templates/")) and copy.endswith(f"/{path}") for copy in copies):
            return True
        if path in self._written:
            return True
        if mention.step and any(call.argv[0] in ("cd", "pushd") for call in mention.step.calls):
            return self.skill.name not in mention.step.command and "SKILL" not in mention.step.command
        if not self.skill.contract or path.partition("/")[0] in self.bundle.folders:
            return False
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines(self.skill.scope or ["*"]).match_file(path)
        except ValueError:
            return True

    @cached_property
    def _written(self) -> set[str]:
        found = {path for step in self.skill.steps for path in re.findall(WRITES, step.command)}
        return {path.removeprefix("./") for path in found}

    def _outside(self, path: str) -> str | None:
        """Where the file is, if the path starts from a plugin's or a repository's folder."""
        real = (self.skill.root / self.skill.file).resolve()
        found = next((folder / path for folder in real.parents[:5] if os.path.exists(folder / path)), None)
        return os.path.relpath(found, self.skill.root.resolve()) if found else None

    def _nearest(self, path: str) -> str:
        self.hints_left -= 1
        folder, name = posixpath.split(path)
        files = self.bundle.files if self.hints_left >= 0 else ()
        beside = [base_name(file) for file in files if posixpath.dirname(file) == folder]
        close = [posixpath.join(folder, each) for each in difflib.get_close_matches(name, beside, 1, 0.8)]
        found = self.bundle.by_name.get(name) or close
        return f"did you mean {min(found)}?" if found else "add the file, or remove what names it"


def _is_guide(name: str) -> bool:
    return name.endswith(".md") and name.lower() not in COMMON_NAMES
