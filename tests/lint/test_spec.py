import pytest

from tests.lint.host_cases import skill

# The kinds of input that the reference validator's own tests cover, and a few more.
SPECIFICATION = [
    ("tidy", skill(), []),
    (
        "tidy",
        skill("license: MIT", "allowed-tools: Bash(jq:*) Bash(git:*)", "metadata:", "  version: 1.0"),
        [],
    ),
    ("tidy", skill("compatibility: Needs Python 3.11+"), []),
    ("技能", skill(), []),
    ("мой-навык", skill(), []),
    ("навык", skill(), []),
    ("caf\u00e9", skill(name="cafe\u0301"), []),
    ("MySkill", skill(), ["invalid-name"]),
    ("НАВЫК", skill(), ["invalid-name"]),
    ("-tidy", skill(), ["invalid-name"]),
    ("ti--dy", skill(), ["invalid-name"]),
    ("ti_dy", skill(), ["invalid-name"]),
    ("a" * 70, skill(), ["name-too-long"]),
    ("tidy", skill(name="other"), ["name-mismatch"]),
    ("tidy", skill("colour: red"), ["unknown-key"]),
    ("tidy", skill("model: haiku"), ["host-key"]),
    ("tidy", skill(description="x" * 1100), ["description-too-long"]),
    ("tidy", skill("compatibility: " + "x" * 550), ["compatibility-too-long"]),
    ("tidy", skill(name=None), ["missing-name"]),
    ("tidy", skill(description=None), ["missing-description"]),
    ("tidy", skill("license: [a]"), ["field-type"]),
    ("tidy", "# Only a body\n", ["no-frontmatter"]),
    ("tidy", "---\nname: tidy\ndescription: Tidies.\n", ["unclosed-frontmatter"]),
    ("tidy", skill(name="[tidy"), ["invalid-name", "invalid-yaml", "name-mismatch"]),
    ("tidy", "---\n- a\n- list\n---\n", ["invalid-yaml", "missing-description", "missing-name"]),
]


@pytest.mark.parametrize(("folder", "text", "codes"), SPECIFICATION, ids=lambda value: str(value)[:12])
def test_the_specification(tmp_path, lint, folder, text, codes):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "SKILL.md").write_text(text.replace("NAME", folder), encoding="utf-8")
    assert sorted(d.code for d in lint(tmp_path / folder)) == codes


def test_a_long_description_is_counted_in_characters(lint):
    (found,) = lint(skill(name="demo", description="字" * 1025))
    assert (found.severity, found.line) == ("error", 3)
    assert "1025" in found.message


def test_a_misspelt_key_gets_a_suggestion(lint):
    assert "allowed-tools" in lint(skill("allowed_tools: Bash", name="demo"))[0].hint


def test_a_contract_may_use_its_own_keys_but_needs_a_proper_name(lint, make_contract):
    assert lint(make_contract("true")) == []
    assert [(d.code, d.severity) for d in lint(make_contract("true", name="De_mo"))] == [
        ("invalid-name", "error")
    ]


@pytest.mark.parametrize(
    ("changelog", "codes"),
    [
        ("# Changes\n## [Unreleased]\n## [1.2.0] - 2025-01-02\n## [1.1.0]\n", []),
        ("## v1.0\n## v1.2\n", []),
        ("## 2025-01-02\n- no versions\n", []),
        ("## 2025.01.02\n- a date\n", []),
        ("## 1.10.0 (2025-03-01)\n## 1.2.0\n", ["version-mismatch"]),
        ("### Version 1.1.0\n", ["version-mismatch"]),
    ],
)
def test_the_version_is_held_to_the_changelog(lint, changelog, codes):
    found = lint(skill("metadata:", "  version: 1.2.0", name="demo"), {"CHANGELOG.md": changelog})
    assert [d.code for d in found] == codes
