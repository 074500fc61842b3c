import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def links(folder):
    return {
        str(path.relative_to(folder)): path.resolve()
        for path in folder.glob(".*/skills/*")
        if path.is_symlink()
    }


def test_link_twice_then_undo_by_name(solo, make_skill, home):
    root = make_skill("Text.")
    assert solo("link", root).returncode == 0
    assert "already there" in solo("link", root).stdout
    assert links(home) == {".claude/skills/demo": root, ".agents/skills/demo": root}
    assert solo("link", "demo", "--undo", cwd=home).returncode == 0
    assert links(home) == {} and (root / "SKILL.md").exists()


def test_one_host_in_a_project(solo, make_skill, home, tmp_path):
    root = make_skill("Text.")
    solo("link", root, "--host", "trae", "--project", tmp_path)
    assert (links(tmp_path), links(home)) == ({".trae/skills/demo": root}, {})


@pytest.mark.parametrize("kind", ["folder", "dangling link"])
def test_nothing_else_is_overwritten_or_removed(solo, make_skill, home, kind):
    root, taken = make_skill("Text."), home / ".agents/skills/demo"
    taken.parent.mkdir(parents=True)
    taken.mkdir() if kind == "folder" else taken.symlink_to("gone")
    done = solo("link", root)
    assert done.returncode == 2 and str(taken) in done.stderr
    assert "left alone" in solo("link", root, "--undo").stdout
    assert list(home.glob(".*/skills/*")) == [taken]


def test_undo_never_removes_the_skill_itself(solo, make_skill, home):
    root = make_skill("Text.", name="home/.claude/skills/demo")
    solo("link", root)
    solo("link", root, "--undo")
    assert (root / "SKILL.md").exists() and links(home) == {}
