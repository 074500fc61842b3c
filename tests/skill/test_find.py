import pytest

from solo.errors import SoloError
from solo.skill.find import find_skill, find_skills


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


def test_by_folder_file_or_name(make_skill):
    local, user = make_skill("a", name="skills/a"), make_skill("b", name="home/.claude/skills/b")
    assert [find_skill(each) for each in ("skills/a", "skills/a/SKILL.md", "a", "b")] == [local] * 3 + [user]


@pytest.mark.parametrize(
    ("name", "message"), [(".", "skills/a"), ("nope", "No skill or folder"), ("x/y", "does not exist")]
)
def test_a_miss_says_what_to_do(name, message, make_skill):
    make_skill("a", name="skills/a")
    with pytest.raises(SoloError, match=message):
        find_skill(name)


def test_every_skill_once_through_links_and_loops(make_skill, tmp_path):
    found = [make_skill("a", name=name) for name in (".claude/skills/a", "b", "b/inner")]
    make_skill("a", name="node_modules/c")
    (tmp_path / "link").symlink_to("b")
    (tmp_path / "b/loop").symlink_to("..")
    (tmp_path / "self").symlink_to("self")
    assert find_skills(tmp_path) == found
    assert find_skills(found[1] / "SKILL.md") == [found[1]]
