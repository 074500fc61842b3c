"""Odd skills, and what Claude Code, Codex and Gemini CLI did with each.

`test_hosts.py` holds solo's verdicts to this table, and `scripts/check_hosts.py` holds the real hosts to it.
"""

from pathlib import Path

L, D, S = "loads", "degraded", "skipped"
# Every description that a host should show whole starts with "Alpha" and ends with "omega".
GOOD = "Alpha does a job, omega"


def skill(*fields, name="NAME", description=GOOD):
    head = [f"name: {name}"] * bool(name) + [f"description: {description}"] * bool(description)
    return "\n".join(["---", *head, *fields, "---", "", "Body text.", ""])


# folder: (SKILL.md, the three verdicts)
CASES = {
    "clean": (skill(), (L, L, L)),
    "crlf": (skill().replace("\n", "\r\n"), (L, L, L)),
    "linked-folder": (skill(), (L, L, L)),
    "angle-brackets": (skill(description="Alpha makes <b> tags, omega"), (L, L, L)),
    "colon": (skill(description="Alpha tidies. Steps: trim, omega"), (L, L, L)),
    "flow-metadata": (skill("metadata: {author: me}"), (L, L, L)),
    "argument-hint": (skill("argument-hint: [a] [b]"), (L, L, L)),
    "extra-key": (skill("version: 2.10"), (L, L, L)),
    "other-name": (skill(name="another-name"), (L, L, L)),
    "Upper_Case": (skill(), (L, L, L)),
    "技能": (skill(), (L, L, L)),
    "m" * 64: (skill(), (L, L, L)),
    "n" * 65: (skill(), (L, S, L)),
    "no-name": (skill(name=None), (L, L, S)),
    "number-name": (skill(name="2048"), (L, L, L)),
    "no-description": (skill(description=None), (D, S, S)),
    "null-description": (skill("description:", description=None), (D, S, D)),
    "empty-description": (skill(description='""'), (D, S, D)),
    "list-description": (skill(description="[Alpha, omega]"), (D, S, L)),
    "no-frontmatter": ("# Title\n\nBody text.\n", (D, S, S)),
    "unclosed-frontmatter": (f"---\nname: NAME\ndescription: {GOOD}\n\nBody text.\n", (D, S, S)),
    "description-1024": (skill(description="Alpha" + "字" * 1014 + "omega"), (L, L, L)),
    "description-1025": (skill(description="Alpha" + "字" * 1015 + "omega"), (L, D, L)),
    "description-2000": (skill(description="Alpha" + "x" * 1990 + "omega"), (D, D, L)),
    "folded": (skill(description=">-\n  Alpha does\n  a job, omega"), (L, L, L)),
    "unindented": (skill(description="Alpha does\na job, omega"), (D, S, L)),
    "unclosed-quote": (skill(description=f'"{GOOD}'), (D, S, L)),
    "inner-quotes": (skill(description='"Alpha does "a" job, omega"'), (D, S, L)),
    "bad-yaml": (skill("tags:", "  - a", " b: [c"), (D, S, L)),
    "backtick": (skill(description="`Alpha` does a job, omega"), (L, L, L)),
    "star": (skill(description="**Alpha** does a job, omega"), (L, S, L)),
    "bracket": (skill(description="[Alpha] does a job, omega"), (L, L, L)),
    "half-quoted": (skill(description='"Alpha" does a job, omega'), (D, S, L)),
    "wrapped-colon": (skill(description="Alpha tidies.\n  Steps: trim, omega"), (D, S, L)),
    "colon-then-wrap": (skill(description="Alpha tidies: a\n  trim, omega"), (D, S, L)),
    "broken-flow": (skill("metadata: {a: [b}"), (L, S, L)),
    "nested-colon": (skill("metadata:", "  note: a: b"), (D, L, L)),
    "tab": (skill("metadata:", "\tauthor: me"), (L, S, L)),
    "crlf-colon": (skill(description="Alpha tidies. Steps: trim, omega").replace("\n", "\r\n"), (L, L, L)),
    "duplicate-extra": (skill("version: 1", "version: 2"), (L, L, L)),
    "duplicate-name": (skill("name: NAME"), (L, S, L)),
    "long-dashes": (skill("# -------"), (L, L, L)),
    "later-dashes": (skill("license: a --- b"), (L, L, L)),
    "list-name": (skill(name="[a, b]"), (L, S, L)),
    "comment-when": (skill("when_to_use: For #12 omega"), (D, L, L)),
    "duplicate-key": (skill(f"description: {GOOD}", description="First"), (L, S, L)),
    "scalar-metadata": (skill("metadata: hello"), (L, S, L)),
    "list-metadata": (skill("metadata:", "  - a", "  - b"), (L, S, L)),
    "empty-metadata": (skill("metadata:"), (L, L, L)),
    "nested-metadata": (skill("metadata:", "  tags: [a, b]"), (L, L, L)),
    "bom": ("\ufeff" + skill(), (L, S, L)),
    "blank-line": ("\n" + skill(), (D, S, S)),
    "dashes": (skill(description='"Alpha turns --- into omega"'), (D, L, L)),
    "plain-dashes": (skill(description="Alpha turns --- into omega"), (D, L, L)),
    "comment": (skill(description="Alpha fixes #12 and omega"), (D, D, D)),
    "gbk": (skill(description="Alpha 技能 omega").encode("gbk"), (D, S, D)),
    "utf-16": (skill().encode("utf-16"), (D, S, L)),
    "lower-case": (skill(), (S, S, S)),
    "linked-file": (skill(), (L, S, L)),
    "group/nested": (skill(), (S, L, S)),
}


def write_case(skills: Path, folder: str) -> Path:
    """Writes one case into a host's skills folder. What is linked lives beside that folder."""
    root, outside = skills / folder, skills.parent / "elsewhere" / folder
    content = CASES[folder][0]
    data = content if isinstance(content, bytes) else content.encode()
    home = outside if folder.startswith("linked-") else root
    home.mkdir(parents=True)
    file = home / ("skill.md" if folder == "lower-case" else "SKILL.md")
    file.write_bytes(data.replace(b"NAME", root.name.encode()))
    skills.mkdir(exist_ok=True)
    if folder == "linked-folder":
        root.symlink_to(outside)
    elif folder == "linked-file":
        root.mkdir()
        (root / "SKILL.md").symlink_to(file)
    return root
