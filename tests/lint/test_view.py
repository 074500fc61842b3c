import pytest

from solo.lint.view import listing_line, substituted_body, view
from solo.skill.load import load_skill
from tests.lint.host_cases import skill as text_of


def test_listing_lines(make_skill):
    root = make_skill(text_of("when_to_use: When asked.", name="demo", description="|\n  One\n  two"))
    skill = load_skill(root)
    assert listing_line(skill, "claude-code") == "- demo: One two - When asked."
    assert listing_line(skill, "codex") == f"- demo: (file: {root}/SKILL.md)"
    assert "<description>One two</description>" in listing_line(skill, "gemini")


def test_a_long_description_is_cut(make_skill):
    claude, _, gemini, _ = view(load_skill(make_skill(text_of(name="demo", description="x" * 2000)))).listings
    assert (claude.line, claude.cut, gemini.cut) == (f"- demo: {'x' * 1535}…", 465, 0)


def test_claude_code_falls_back_on_the_body(make_skill):
    skill = load_skill(make_skill(text_of(name="demo", description='"never closed')))
    assert listing_line(skill, "claude-code") == "- demo: Body text."


# As observed on Claude Code.
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("$ARGUMENTS; $ARGUMENTS[1]; $0; `$1`; $9", 'aa "b c"; b c; aa; `b c`; $9'),
        ("$1/mo \\$1 $1.50 $1,000 $1K", "b c/mo $1 $1.50 $1,000 $1K"),
        ("$src to $dst", "aa to b c"),
        ("Nothing.", 'Nothing.\n\nARGUMENTS: aa "b c"'),
    ],
)
def test_argument_substitution(make_skill, body, expected):
    root = make_skill(text_of("arguments: [src, dst]", name="demo").replace("Body text.", body))
    assert substituted_body(load_skill(root), 'aa "b c"') == expected


def test_tokens_are_bytes_over_four(make_skill):
    files = {"references/a.md": "字" * 400, "references/unnamed.md": "x"}
    seen = view(load_skill(make_skill("See references/a.md.", files)))
    assert [(level.tokens, level.budget) for level in seen.levels[1:]] == [(5, 5000), (300, None)]
    assert seen.references == {"references/a.md": 300}
