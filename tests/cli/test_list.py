import json

from tests.lint.host_cases import skill


def test_the_index(solo, make_skill):
    make_skill(skill("metadata:", "  version: 2.10", "  author: 李雷", name="one"), name="all/one")
    make_skill(skill(name=None), name="all/two")
    assert solo("list", "all").stdout.splitlines() == [
        "name  version  author  tokens  errors  verdict           path",
        "one   2.10     李雷    3       0       loads             all/one",
        "two   -        -       3       1       skipped (gemini)  all/two",
    ]


def test_which_installed_copy_wins(solo, make_skill, tmp_path):
    for place in ("home/.claude", "home/.agents", "project/.claude", "project/.agents"):
        make_skill("Text.", name=f"{place}/skills/demo")
    done = solo("list", "--json", cwd=tmp_path / "project", env={"HOME": str(tmp_path / "home")})
    rows = {row["path"].removeprefix(f"{tmp_path}/"): row for row in json.loads(done.stdout)["skills"]}
    assert {path: row["used_by"] for path, row in rows.items()} == {
        "home/.claude/skills/demo": ["claude-code"],
        ".claude/skills/demo": [],
        "home/.agents/skills/demo": ["codex"],
        ".agents/skills/demo": ["codex", "gemini", "openclaw"],
    }
    assert rows[".claude/skills/demo"]["hidden_by"] == {"claude-code": f"{tmp_path}/home/.claude/skills/demo"}


def test_nothing_installed_says_what_to_do(solo, tmp_path):
    assert "solo init" in solo("list", env={"HOME": str(tmp_path)}).stdout
