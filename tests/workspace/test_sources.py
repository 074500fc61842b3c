import os
import shutil
import subprocess
import sys

import pytest

from solo.errors import SoloError
from solo.workspace import listing
from solo.workspace.sources import Sources, edits
from solo.workspace.store import Store
from tests.workspace.trees import picture, sh

GIT = "git -c user.name=T -c user.email=t@example.com -c protocol.file.allow=always"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def work(checkpoint):
    return sorted(path[5:] for path in checkpoint.entries if path.startswith("work/"))


@pytest.mark.parametrize(
    "script",
    [
        "touch SKILL.md",
        "cp SKILL.md x; mv x SKILL.md",
        "mkdir .git; echo >.git/index",
        "touch SKILL.md~ .SKILL.md.swp 4913 .#a '#a#' a___jb_tmp___ .DS_Store",
        "mkdir __pycache__ target; touch __pycache__/a.pyc target/CACHEDIR.TAG",
        "mkfifo pipe",
    ],
)
def test_what_is_not_a_save(sources, root, script):
    before = sources.scan()
    sh(root, script)
    assert sources.scan() is before
    assert edits(before, sources.scan(fresh=True)) == []


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo two >data/in.txt", ["data/in.txt"]),
        ("chmod +x data/in.txt", ["data/in.txt"]),
        ("mv data info", ["data/in.txt", "info/in.txt"]),
        ("mkdir empty; touch sediment", ["empty", "sediment"]),
    ],
)
def test_what_is_a_save(sources, root, script, expected):
    before = sources.scan()
    sh(root, script)
    assert edits(before, sources.scan()) == expected


def test_git_is_refreshed_only_by_a_fresh_scan(sources, root):
    sh(root, "mkdir -p data/.git; echo 1 >data/.git/HEAD")
    first = sources.scan()
    sh(root, "echo 2 >data/.git/HEAD; echo two >data/in.txt")
    assert sources.scan().entries["work/data/.git/HEAD"] == first.entries["work/data/.git/HEAD"]
    assert sources.scan(fresh=True).entries["work/data/.git/HEAD"] != first.entries["work/data/.git/HEAD"]
    sh(root, "rm -r data")
    assert work(sources.scan()) == ["SKILL.md", "scripts", "scripts/go.sh"]


def test_a_later_process_finds_the_same_checkpoint(sources, store, root):
    assert sources.scan() == Sources(Store(store.folder), root).scan()


def test_the_copy_is_writable_and_a_virtualenv_is_linked(sources, root, workspace):
    sh(root, "mkdir -p env/bin node_modules/x; touch env/pyvenv.cfg env/CACHEDIR.TAG; chmod 444 data/in.txt")
    workspace.restore(sources.scan())
    assert (workspace.work / "data/in.txt").stat().st_mode & 0o777 == 0o644
    assert (workspace.work / "env").readlink() == root / "env"
    assert (workspace.work / "node_modules/x").is_dir()


def test_no_link_leads_out_of_the_copy(sources, root, workspace, tmp_path):
    sh(tmp_path, "mkdir lib; echo 1 >lib/a; echo 1 >file; ln -s . lib/again; ln -s ../demo lib/back")
    links = {
        "near": "data/in.txt",
        "absolute": root / "data/in.txt",
        "roundabout": "../demo/data/in.txt",
        "far": tmp_path / "file",
        "lib": "../lib",
        "loop": "loop",
        "dangling": "nothing",
        "gone": tmp_path / "nothing",
        "up": "..",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    expected = picture(tmp_path)
    before = sources.scan()
    workspace.restore(before)
    assert sh(workspace.work, "cat near absolute roundabout far lib/again/a") == "one\n" * 3 + "1\n" * 2
    for name in ("near", "loop", "dangling"):
        assert os.readlink(workspace.work / name) == links[name]
    sh(workspace.work, "for f in * lib/a lib/back/x up/file; do (echo x >$f) || true; done")
    assert picture(tmp_path) == expected
    sh(tmp_path, "echo 2 >lib/a; echo 2 >file")
    assert edits(before, sources.scan()) == ["far", "lib/a"]


@needs_git
@pytest.mark.parametrize(
    ("script", "project"),
    [
        ("true", "main"),
        (f"{GIT} -C main worktree add -q ../tree", "tree"),
        (f"git init -q top; {GIT} -C top submodule -q add ../main sub", "top/sub"),
    ],
)
def test_git_in_the_copy_leaves_the_original_alone(store, root, workspace, tmp_path, script, project):
    sh(tmp_path, f"git init -q main; cd main; echo 1 >a; git add a; {GIT} commit -qm first; cd ..; {script}")
    expected = picture(tmp_path)
    workspace.restore(Sources(store, root, tmp_path / project).scan())
    log = sh(workspace.work, f"echo 2 >a; {GIT} commit -qam second; git status -s; git log --format=%s")
    assert log == "second\nfirst\n"
    assert picture(tmp_path) == expected


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        (["src/**/*"], "src src/a.js src/b.ts src/deep src/deep/site.json"),
        (["./src/*.{js,ts}", "site.json"], "site.json src src/a.js src/b.ts"),
        (["src", "!src/deep/**", "!src/*.ts"], "src src/a.js"),
        (["**/*.json"], "site.json src src/deep src/deep/site.json"),
        (["alias/*.js"], "alias alias/a.js"),
    ],
)
def test_scope_narrows_the_project_but_not_the_skill(sources, root, scope, expected):
    sh(root, "mkdir -p src/deep; touch src/a.js src/b.ts src/deep/site.json site.json; ln -s src alias")
    checkpoint = sources.scan(scope)
    assert [
        path for path in work(checkpoint) if "alias" in scope[0] or "alias" not in path
    ] == expected.split()
    assert "skill/scripts/go.sh" in checkpoint.entries and sources.notice is None


def test_a_scope_that_matches_nothing_suggests_a_project(sources):
    assert work(sources.scan(["src/**"])) == []
    assert "--project" in sources.notice


def test_limits_apply_before_copying_and_only_within_the_scope(store, root, tmp_path, monkeypatch):
    sh(tmp_path, "mkdir -p big/many big/src; touch big/src/a $(seq -f big/many/%g 30)")
    sources = Sources(store, root, tmp_path / "big")
    monkeypatch.setattr(listing, "MAX_SEARCHED", 20)
    monkeypatch.setattr(listing, "MAX_FILES", 20)
    with pytest.raises(SoloError, match="limit of 20 files"):
        sources.scan()
    assert store.size() == 0
    assert work(sources.scan(["src/**"])) == ["src", "src/a"]
    os.truncate(tmp_path / "big/src/a", 3 << 30)
    with pytest.raises(SoloError, match=r"2 GiB.*--project"):
        sources.scan(["src/**"])


def test_solos_own_folder_in_a_project_is_skipped(root, monkeypatch):
    monkeypatch.setenv("SOLO_HOME", str(root / "state"))
    sources = Sources(Store(root / "state/store"), root)
    assert sources.scan() is sources.scan()
    assert "state" not in work(sources.scan())


def test_added_files_replace_what_is_in_their_way(sources, root, workspace, tmp_path):
    sh(tmp_path, "echo new >file; mkdir -p demo/env; touch demo/env/pyvenv.cfg")
    added = {"data": tmp_path / "file", "env/a/b": tmp_path / "file", "more": root / "scripts"}
    workspace.restore(sources.scan(None, added))
    assert sh(workspace.work, "cat data env/a/b more/go.sh") == "new\nnew\n#!/bin/sh\n"
    assert os.listdir(root / "env") == ["pyvenv.cfg"]
    workspace.restore(sources.scan())
    assert sh(workspace.work, "cat data/in.txt") == "one\n"


@pytest.mark.parametrize("name", ["../x", "/x", "a/../../x", "", "."])
def test_an_added_name_stays_inside(sources, root, name):
    with pytest.raises(SoloError, match="inside the workspace"):
        sources.scan(None, {name: root / "SKILL.md"})


def test_missing_folders(sources, store, root, tmp_path):
    with pytest.raises(SoloError, match=r"Cannot read .*absent"):
        Sources(store, root, tmp_path / "absent").scan()
    sources.scan()
    shutil.rmtree(root)
    assert sorted(sources.scan().entries) == ["out", "skill", "tmp", "work"]


@pytest.mark.parametrize("redirect", ["> out.log", "| cat | tee out.log > /dev/null"])
def test_solos_own_output_is_left_out(root, solo_home, redirect):
    code = """
import os, sys
from pathlib import Path
from solo.workspace.sources import Sources
from solo.workspace.store import Store
print("ready", flush=True)
while not (os.path.exists("out.log") and os.path.getsize("out.log")):
    pass
print(*Sources(Store(Path(sys.argv[1])), Path.cwd()).scan().entries)
"""
    subprocess.run(["sh", "-c", f'"$@" {redirect}', "-", sys.executable, "-c", code, solo_home], cwd=root)
    listed = (root / "out.log").read_text()
    assert "work/SKILL.md" in listed and "out.log" not in listed
