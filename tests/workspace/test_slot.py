import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solo.errors import SoloError
from solo.workspace.slot import Workspace
from solo.workspace.store import Store
from solo.workspace.tree import EMPTY, diff
from tests.workspace.trees import picture, python, sh

NAMES = st.sampled_from(["a", "b", "a b", "-n\n", "数据", "a.b"])
ACTIONS = st.tuples(
    st.sampled_from(
        ["write", "write", "folder", "folder", "link", "fifo", "remove", "chmod", "move", "touch"]
    ),
    st.lists(NAMES, min_size=1, max_size=3).map("/".join),
    st.binary(max_size=3),
    st.sampled_from([0o000, 0o400, 0o500, 0o644, 0o755, 0o1777]),
)


def act(folder, verb, name, data, mode):
    path = folder / name
    with suppress(OSError):
        if verb in ("write", "folder", "link", "fifo"):
            path.parent.mkdir(parents=True, exist_ok=True)
        match verb:
            case "write" if not path.is_fifo():
                path.write_bytes(data)
            case "folder":
                path.mkdir()
            case "link":
                path.symlink_to("a")
            case "fifo":
                os.mkfifo(path)
            case "remove":
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
            case "chmod":
                path.chmod(mode)
            case "move":
                path.rename(folder / "b")
            case "touch":
                os.utime(path, ns=(mode, mode))


@given(st.lists(st.lists(ACTIONS, max_size=8), min_size=1, max_size=5), st.randoms())
def test_any_checkpoint_restores_exactly_from_any_other(steps, random):
    with tempfile.TemporaryDirectory() as home:
        store = Store(Path(home, "store"))
        seen = []
        with closing(Workspace(store, Path(home, "slots"))) as workspace:
            workspace.checkpoint()
            for actions in steps:
                for action in actions:
                    act(workspace.work, *action)
                seen.append((picture(workspace.root), workspace.checkpoint()))
                assert picture(workspace.root) == seen[-1][0]
            for expected, checkpoint in random.sample(seen, len(seen)):
                untouched = random.random() < 0.5
                for action in [] if untouched else random.choice(steps):
                    act(workspace.work, *action)
                workspace.restore(checkpoint, trust=untouched)
                assert picture(workspace.root) == expected
                assert workspace.checkpoint() is checkpoint
        later = Store(Path(home, "store"))
        with closing(Workspace(later, Path(home, "slots"))) as workspace:
            for expected, checkpoint in seen:
                workspace.restore(later.load(checkpoint.id))
                assert picture(workspace.root) == expected


def test_changes_are_listed_without_noise(workspace):
    before = workspace.checkpoint()
    sh(workspace.work, "mkdir -p empty full/deep; echo >full/deep/x; touch SKILL.md; chmod -x scripts/go.sh")
    sh(workspace.work, "rm -r data; echo >data")
    assert diff(before, workspace.checkpoint()) == [
        ("work/data", "modified"),
        ("work/data/in.txt", "deleted"),
        ("work/empty", "created"),
        ("work/full/deep/x", "created"),
        ("work/scripts/go.sh", "modified"),
    ]


def test_same_size_rewrites_that_keep_their_time_are_seen(workspace, store):
    path = workspace.work / "n"
    for number in range(100, 300):
        path.write_text(str(number))
        os.utime(path, ns=(1, 1))
        assert store.blob(workspace.checkpoint().entries["work/n"].digest).read_text() == str(number)


def test_same_size_rewrites_are_seen_on_a_coarse_clock(tmp_path):
    mounted = ["unshare", "-Urm", "sh", "-ec", 'mount -t ramfs none "$0"; exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"]).returncode:
        pytest.skip("cannot mount a private ramfs here")
    code = """
        workspace.checkpoint()
        for number in range(100, 300):
            (workspace.work / "n").write_text(str(number))
            saved = workspace.checkpoint()
            assert store.blob(saved.entries["work/n"].digest).read_text() == str(number)
            (workspace.work / "n").write_text("xxx")
            workspace.restore(saved)
            assert (workspace.work / "n").read_text() == str(number)
    """
    subprocess.run([*mounted, *python(code, tmp_path)], check=True)


def test_a_large_file_and_a_name_that_is_not_text(workspace, store):
    start = workspace.checkpoint()
    (workspace.out / "big").write_bytes(os.urandom(1000) * 5000)
    with suppress(OSError):  # some file systems refuse such names
        (workspace.out / os.fsdecode(b"\xff\xfe")).write_text("x")
    expected, made = picture(workspace.root), workspace.checkpoint()
    workspace.restore(start)
    workspace.restore(Store(store.folder).load(made.id))
    assert picture(workspace.root) == expected


def test_a_file_past_the_limit_is_refused_and_cleared(workspace):
    start = workspace.checkpoint()
    with open(workspace.work / "sparse", "wb") as file:
        file.truncate(17 << 30)
    with pytest.raises(SoloError, match="16 GiB"):
        workspace.checkpoint()
    workspace.restore(start, trust=True)
    assert not (workspace.work / "sparse").exists()


def test_a_socket_is_cleared(workspace, monkeypatch):
    start = workspace.checkpoint()
    monkeypatch.chdir(workspace.tmp)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("s")
    assert diff(start, workspace.checkpoint()) == [("tmp/s", "created")]
    workspace.restore(start, trust=True)
    assert not os.listdir(workspace.tmp)


@pytest.mark.parametrize("saved", [True, False])
@pytest.mark.parametrize(
    "script",
    [
        "rm -r work/data; ln -s {outside} work/data",
        "rm work/data/in.txt; ln -s {outside}/in.txt work/data/in.txt",
        "rm work/data/in.txt; ln {outside}/in.txt work/data/in.txt",
        "rm -r work; ln -s {outside} work",
        "ln -s {outside} tmp/link",
    ],
)
def test_a_planted_link_leads_nowhere(workspace, tmp_path, script, saved):
    sh(tmp_path, "mkdir outside; echo precious >outside/in.txt; chmod 400 outside/in.txt")
    outside, expected, start = picture(tmp_path), picture(workspace.root), workspace.checkpoint()
    sh(workspace.root, script.format(outside=tmp_path / "outside"))
    if saved:
        workspace.checkpoint()
    workspace.restore(start, trust=saved)
    assert (picture(tmp_path), picture(workspace.root)) == (outside, expected)


def test_the_four_folders_keep_their_inodes_and_come_back(workspace):
    start, inode = workspace.checkpoint(), workspace.work.stat().st_ino
    sh(workspace.root, "rm -r work/* tmp out; echo >out")
    workspace.checkpoint()
    assert workspace.tmp.is_dir() and workspace.out.is_dir()
    workspace.restore(start)
    assert workspace.work.stat().st_ino == inode


def test_folders_too_deep_to_name_do_not_wedge_the_slot(workspace, monkeypatch):
    expected, start = picture(workspace.root), workspace.checkpoint()
    monkeypatch.chdir(workspace.work)
    for _ in range(25):
        os.mkdir("d" * 200)
        os.chdir("d" * 200)
    os.chdir("/")
    with pytest.raises(SoloError, match="too long"):
        workspace.checkpoint()
    workspace.restore(start)
    assert picture(workspace.root) == expected


def test_locked_folders_without_the_powers_of_root():
    code = """
        from tests.workspace.trees import picture, sh
        workspace.close()
        if os.getuid() == 0:
            os.setuid(65534)
        store = Store(home / "mine")
        workspace = Workspace(store, home / "my-slots")
        start = workspace.checkpoint()
        sh(workspace.work, "mkdir -p a/b c; echo 1 >a/b/f; echo 2 >c/g; chmod 0 a/b/f a/b a; chmod 500 c .")
        expected, locked = picture(workspace.root), workspace.checkpoint()
        for trust in (True, False):
            workspace.restore(start, trust)
            assert not os.listdir(workspace.work)
            workspace.restore(locked, trust)
            assert picture(workspace.root) == expected
    """
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o777)
        subprocess.run(python(code, home), check=True, cwd=Path(__file__).parents[2])


def test_each_workspace_has_a_slot_of_its_own(store, tmp_path):
    first, second = Workspace(store, tmp_path), Workspace(store, tmp_path, prefer=0)
    assert (first.slot, second.slot) == (0, 1)
    first.close()
    second.close()
    with closing(Workspace(store, tmp_path, prefer=1)) as third:
        assert third.slot == 1


def test_a_later_process_leaves_matching_files_alone(workspace, store, solo_home):
    start, path = workspace.checkpoint(), workspace.work / "data/in.txt"
    while (
        workspace.checkpoint() is start and path.stat().st_ctime_ns >= os.fstat(workspace._lock).st_ctime_ns
    ):
        pass  # until the file's clock tick is over
    copied = path.stat().st_ctime_ns
    workspace.close()
    later = Store(store.folder)
    with closing(Workspace(later, solo_home / "slots")) as again:
        again.restore(later.load(start.id))
    assert path.stat().st_ctime_ns == copied


def test_a_damaged_copy_is_not_restored_in_silence(workspace, store):
    start = workspace.checkpoint()
    workspace.restore(EMPTY)
    store.blob(start.entries["work/data/in.txt"].digest).write_bytes(b"")
    with pytest.raises(SoloError, match="damaged"):
        workspace.restore(start)
