"""The specification's rules for SKILL.md, and the ways in which a valid file still trips a host."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping

from solo.lint.hosts import BAD_YAML, HOSTS
from solo.lint.tokens import BODY_LINES, BODY_TOKENS, estimate_tokens
from solo.lint.verdicts import described, frontmatter_lines
from solo.skill.find import FOLDERS
from solo.skill.model import Diagnostic, Severity, Skill
from solo.skill.reading import line_at, read_text

SPECIFIED = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
CLAUDE_CODE = {"when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable"} | {
    "disallowed-tools", "model", "effort", "context", "agent", "background", "hooks", "paths", "shell"
}  # fmt: skip
CONTRACT = {"author", "version", "trigger", "scope", "requires", "provides", "constraints"}
RELEASE = r"(?m)^(?:#{1,3} +|\*\*|(?=[\[v\d]))(?:[A-Za-z][\w-]* )?\[?v?(\d{1,3}(?:\.\d+){1,2})\b(?![.)] )"


def check_spec(skill: Skill) -> Iterator[Diagnostic]:
    yield from _placement(skill)
    if skill.frontmatter_line:
        for rule in (_name, _description, _other_fields, _unknown_fields, _dashes):
            yield from rule(skill)
    yield from _size(skill)
    yield from _changelog(skill)


def _at(
    skill: Skill, key: str, code: str, severity: Severity, message: str, hint: str | None = None
) -> Diagnostic:
    line = skill.key_lines.get(key, skill.frontmatter_line)
    return Diagnostic(code, severity, skill.file, line, message, hint)


def _placement(skill: Skill) -> Iterator[Diagnostic]:
    if skill.text and (skill.root / skill.file).is_symlink():
        message = f"{skill.file} is a symbolic link, so Codex skips the skill"
        others = {folder for _, user in FOLDERS.values() for folder in user} - {*FOLDERS["codex"][1]}
        # In another host's own folder, Codex never meets it.
        severity: Severity = "warning" if any(map(skill.root.parent.match, others)) else "error"
        yield Diagnostic("linked-file", severity, skill.file, None, message, "link the whole folder instead")
    above = f"{skill.root.parent.as_posix()}/"
    for folder in dict.fromkeys(FOLDERS["claude-code"][0] + FOLDERS["gemini"][0]):
        _, inside, group = above.rpartition(f"/{folder}/")
        # A plugin that is kept there has a skills folder of its own.
        if inside and group and not group.endswith("/skills/"):
            message = f"the skill is nested in {folder}/{group}, where Claude Code and Gemini CLI do not look"
            yield Diagnostic("nested-skill", "error", skill.file, None, message, f"move it up into {folder}")


def _name(skill: Skill) -> Iterator[Diagnostic]:
    value, folder = skill.frontmatter.get("name"), unicodedata.normalize("NFKC", skill.root.name)
    if not isinstance(value, str) or not value.strip():
        is_nested = isinstance(value, list | dict)
        code, problem = ("name-not-text", "is not text") if is_nested else ("missing-name", "is missing")
        yield _at(skill, "name", code, "error", f"`name` {problem}", f"write `name: {folder}`")
        return
    name = unicodedata.normalize("NFKC", value.strip())
    if len(name) > 64:
        message = f"`name` has {len(name)} characters; the limit is 64"
        yield _at(skill, "name", "name-too-long", "error", message)
    proper = re.sub(r"[\W_]+", "-", name.lower()).strip("-")
    if name != proper:
        message = f"`name: {name}` may hold only lower-case letters, digits and single inner hyphens"
        severity: Severity = "error" if skill.contract else "warning"
        yield _at(skill, "name", "invalid-name", severity, message, f"write `name: {proper or folder}`")
    if name != folder:
        message = f"the name {name} differs from the folder's name, {folder}"
        yield _at(skill, "name", "name-mismatch", "warning", message, "rename one of them")


def _description(skill: Skill) -> Iterator[Diagnostic]:
    key = "description"
    text = skill.frontmatter.get(key)
    if not isinstance(text, str | None):
        hint = "put it in quotes"
        yield _at(skill, key, "description-not-text", "error", "`description` is not text", hint)
        return
    if not text or not text.strip():
        code, problem = (
            ("empty-description", "empty") if key in skill.frontmatter else ("missing-description", "missing")
        )
        hint = "say what the skill does and when to use it"
        yield _at(skill, key, code, "error", f"`description` is {problem}", hint)
        return
    hint = "shorten it, and put the words that should trigger the skill first"
    joined, limit = len(described(skill, "claude-code")), HOSTS["claude-code"].description_limit or 0
    if (length := len(text.strip())) > 1024:
        message = f"`description` has {length} characters; the limit is 1024"
        yield _at(skill, key, "description-too-long", "error", message, hint)
    elif joined > limit:
        message = f"`description` and `when_to_use` have {joined} characters; Claude Code shows {limit}"
        yield _at(skill, key, "description-too-long", "error", message, hint)
    if "<" in text or ">" in text:
        yield _at(skill, key, "angle-brackets", "note", "claude.ai refuses a description that holds < or >")


def _other_fields(skill: Skill) -> Iterator[Diagnostic]:
    fields = skill.frontmatter
    metadata, compatibility = fields.get("metadata"), fields.get("compatibility")
    if isinstance(metadata, Mapping):
        nested = [key for key, value in metadata.items() if not isinstance(value, str) and key != "openclaw"]
        if nested:
            message = f"`metadata` should map strings to strings, but {', '.join(nested)} is not text"
            yield _at(skill, "metadata", "field-type", "warning", message)
    elif metadata is not None and not _is_garbled_block(skill):
        hint = "write indented `key: value` lines below it"
        yield _at(skill, "metadata", "invalid-metadata", "error", "`metadata` is not a mapping", hint)
    for key in ("license", "compatibility"):
        if not isinstance(fields.get(key, ""), str):
            yield _at(skill, key, "field-type", "warning", f"`{key}` should be text")
    if isinstance(compatibility, str) and len(compatibility) > 500:
        message = f"`compatibility` has {len(compatibility)} characters; the limit is 500"
        yield _at(skill, "compatibility", "compatibility-too-long", "warning", message)


def _is_garbled_block(skill: Skill) -> bool:
    """Whether `metadata` is a mapping with faulty YAML inside, which has a diagnostic of its own."""
    is_block = re.search(r"^metadata: *\n", "\n".join(frontmatter_lines(skill)), re.M)
    return bool(is_block) and any(d.code in BAD_YAML for d in skill.diagnostics)


def _unknown_fields(skill: Skill) -> Iterator[Diagnostic]:
    allowed = {*SPECIFIED, *CONTRACT} if skill.contract else set(SPECIFIED)
    extra = [key for key in skill.frontmatter if key not in allowed]
    if keys := [key for key in extra if key in CLAUDE_CODE]:
        message = f"outside the specification, and read by Claude Code: {', '.join(keys)}"
        yield _at(skill, keys[0], "host-key", "warning", message, "an upload to claude.ai fails with these")
    if keys := [key for key in extra if key not in CLAUDE_CODE]:
        known = [*SPECIFIED, *CLAUDE_CODE]
        close = [near for key in keys for near in difflib.get_close_matches(key, known, 1, 0.85)]
        hint = f"did you mean `{close[0]}`?" if close else "hosts ignore these; move them under `metadata`"
        message = f"outside the specification: {', '.join(keys)}"
        yield _at(skill, keys[0], "unknown-key", "warning", message, hint)


def _dashes(skill: Skill) -> Iterator[Diagnostic]:
    for number, line in enumerate(frontmatter_lines(skill), (skill.frontmatter_line or 0) + 1):
        if "---" in line:
            message = "Claude Code ends the frontmatter at this `---`, and garbles the rest"
            yield Diagnostic("dashes-in-value", "error", skill.file, number, message, "reword it", "---")
            return


def _size(skill: Skill) -> Iterator[Diagnostic]:
    lines, tokens = len(skill.body.splitlines()), estimate_tokens(skill.body)
    if lines > BODY_LINES or tokens > BODY_TOKENS:
        message = f"the body has {lines:,} lines and about {tokens:,} tokens"
        hint = f"stay under {BODY_LINES} lines and {BODY_TOKENS:,} tokens; move detail into references/"
        yield Diagnostic("long-body", "note", skill.file, None, message, hint)


def _changelog(skill: Skill) -> Iterator[Diagnostic]:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in [*re.findall(r"\d{1,18}", version)[:3], 0, 0, 0][:3]]

    if not skill.version or not (file := next((f for f in skill.files if f.lower() == "changelog.md"), None)):
        return
    text = read_text(skill.root / file)
    newest = max(re.finditer(RELEASE, text), key=lambda release: numbers(release[1]), default=None)
    if newest and numbers(newest[1]) != numbers(skill.version):
        place = f"{file}:{line_at(text, newest.start())}"
        message = f"the version is {skill.version}, but the newest entry of {place} is {newest[1]}"
        key = "version" if "version" in skill.frontmatter else "metadata"
        yield _at(skill, key, "version-mismatch", "warning", message, "update whichever is behind")
