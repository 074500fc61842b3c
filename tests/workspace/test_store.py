import hashlib
import os
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from solo.errors import SoloError
from solo.workspace.slot import Workspace
from solo.workspace.store import Store
from solo.workspace.tree import EMPTY, Entry
from tests.workspace.trees import picture, python


def save_file(store, base, name, data):
    with store.writing():
        return store.save(base, {name: Entry(0o100644, store.put(data), len(data), 0)})


def assert_no_corrupt_blob(store):
    for blob in store.folder.glob("*/blobs/*/*"):
        assert hashlib.sha256(blob.read_bytes()).hexdigest().startswith(blob.name)


def test_a_small_change_to_a_big_table_stores_little(store):
    big = store.save(EMPTY, {f"work/{n}": Entry(0o40755, "", 0, 0) for n in range(5000)})
    size = store.size()
    save_file(store, big, "work/x", b"x")
    assert store.size() - size < 300


def test_long_histories_load_and_prune_to_a_short_chain(store):
    last = EMPTY
    for number in range(200):
        last = save_file(store, last, "work/x", b"%d" % number)
    assert store.prune([])
    assert len(list(store.folder.glob("*/checkpoints/*"))) < 25
    assert Store(store.folder).load(last.id).entries == last.entries


def test_prune_keeps_what_is_named_or_in_use(store):
    named, dropped = (save_file(store, EMPTY, "work/x", data).id for data in (b"named", b"x" * 10_000))
    in_use = save_file(store, EMPTY, "work/x", b"in use")
    assert store.prune([named, "unknown"])
    assert store.size() < 1000
    for id, data in ((named, b"named"), (in_use.id, b"in use")):
        assert store.blob(store.load(id).entries["work/x"].digest).read_bytes() == data
    with pytest.raises(SoloError, match="no longer kept"):
        store.load(dropped)


def test_prune_stands_back_for_other_users_and_writers(store):
    other = Store(store.folder)
    assert not store.prune([]) and not other.prune([]) and not store.prune([])
    other.close()
    with store.writing():
        assert not store.prune([])
    assert store.prune([])


def test_threads_share_a_store_while_it_is_pruned(store, tmp_path):
    def work(name):
        with closing(Workspace(store, tmp_path)) as workspace:
            start = workspace.checkpoint()
            for number in range(40):
                (workspace.work / name).write_text(str(number))
                made = workspace.checkpoint()
                workspace.restore(start)
                store.prune([])
                workspace.restore(store.load(made.id))
                assert (workspace.work / name).read_text() == str(number)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, "abc"))


def test_a_kill_in_mid_checkpoint_harms_nothing(workspace, store, solo_home):
    expected, start = picture(workspace.root), workspace.checkpoint()
    workspace.close()
    code = """
        for number in range(40):
            (workspace.work / str(number)).write_bytes(os.urandom(1000) * 1500)
        workspace.checkpoint()
        sys.stdin.read()
    """
    with subprocess.Popen(python(code, solo_home), stdin=subprocess.PIPE) as process:
        while process.poll() is None and len(list(store.folder.glob("*/blobs/*/*"))) < 8:
            pass
        process.kill()
    assert_no_corrupt_blob(store)
    with closing(Workspace(store, solo_home / "slots")) as again:
        again.restore(start)
        assert (again.slot, picture(again.root)) == (0, expected)
    assert store.prune([]) and store.size() < 10_000


@pytest.mark.parametrize("size", [50_000, 3_000_000])
def test_a_write_that_runs_out_of_room_leaves_nothing(workspace, store, size):
    data = os.urandom(size)
    (workspace.work / "x").write_bytes(data)
    before, limits = store.size(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size // 2, limits[1]))
    try:
        with pytest.raises(SoloError, match="Cannot save a checkpoint"):
            workspace.checkpoint()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert store.size() == before
    assert store.blob(workspace.checkpoint().entries["work/x"].digest).read_bytes() == data
