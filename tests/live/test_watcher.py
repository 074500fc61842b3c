import itertools
import os
import queue
import shutil
import time

import pytest

from solo.live import watcher


@pytest.fixture
def watch(tmp_path, monkeypatch):
    """Watches a folder, with no poll unless asked. Returns a queue of each new text that a callback read."""
    started = []
    monkeypatch.setattr(watcher, "POLL_SECONDS", 1000)

    def start(file, root=None):
        seen, last = queue.Queue(), []

        def on_change():
            text = file.read_text() if file.exists() else None
            if last[-1:] != [text]:
                last.append(text)
                seen.put(text)
            if text == "raise":
                raise ValueError("bad")

        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("start")
        started.append(watcher.Watcher([root or file.parent], on_change, seen.put))
        started[-1].start()
        assert seen.get(timeout=10) == "start"
        return lambda: seen.get(timeout=10)

    yield start
    for one in started:
        one.close()


def test_a_file_is_not_reported_while_absent_or_half_written(watch, tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "ABSENT_SECONDS", 10)
    file = tmp_path / "a"
    reported = watch(file)
    file.rename(tmp_path / "a~")
    time.sleep(0.05)
    with file.open("w") as slow:
        for piece in ("one ", "two ", "three"):
            slow.write(piece)
            slow.flush()
            time.sleep(0.06 if os.uname().sysname == "Linux" else 0)
    assert reported() == "one two three"


def test_a_file_that_stays_open_or_absent_is_reported_in_the_end(watch, tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "OPEN_SECONDS", 0.1)
    reported = watch(tmp_path / "a")
    with open(tmp_path / "a", "ab", buffering=0) as log:
        log.write(b"ed")
        assert reported() == "started"
    (tmp_path / "a").unlink()
    assert reported() is None


def test_new_and_recreated_folders_are_watched(watch, tmp_path):
    file = tmp_path / "skill/deep/er/a"
    reported = watch(file, tmp_path / "skill")
    for folder in ("skill/deep", "skill"):
        shutil.rmtree(tmp_path / folder)
        assert reported() is None
        file.parent.mkdir(parents=True)
        for text in ("back", "edited"):
            (tmp_path / "draft").write_text(text)
            (tmp_path / "draft").rename(file)
            assert reported() == text


@pytest.mark.parametrize("target", ["far", "far/a"])
def test_saves_behind_a_link_send_events(watch, tmp_path, target):
    (tmp_path / "skill").mkdir()
    (tmp_path / "skill/link").symlink_to(tmp_path / target)
    (tmp_path / "skill/loop").symlink_to(".")
    reported = watch(tmp_path / "far/a", tmp_path / "skill")
    for text in "123":
        (tmp_path / "draft").write_text(text)
        (tmp_path / "draft").rename(tmp_path / "far/a")
        assert reported() == text


def test_the_poll_finds_what_sends_no_event(watch, tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "POLL_SECONDS", 0.1)
    (tmp_path / "skill").mkdir()
    reported = watch(tmp_path / "unwatched/a", tmp_path / "skill")
    (tmp_path / "unwatched/a").unlink()
    assert reported() is None


def test_a_glance_finds_silent_saves_when_rescans_are_far_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(time, "thread_time", itertools.count(step=10).__next__)  # each rescan costs 10 s
    (tmp_path / "skill").mkdir()
    (tmp_path / "skill/a").touch()
    os.link(tmp_path / "skill/a", tmp_path / "elsewhere")
    sizes = queue.Queue()
    one = watcher.Watcher(
        [tmp_path / "skill"], lambda: sizes.put((tmp_path / "skill/a").stat().st_size), print
    )
    one.start()
    try:
        for size in range(1, 6):
            os.truncate(tmp_path / "elsewhere", size)
            assert size in iter(lambda: sizes.get(timeout=10), None)
    finally:
        one.close()


def test_watching_survives_a_failed_reload_and_an_odd_name(watch, tmp_path):
    reported = watch(tmp_path / "a")
    (tmp_path / "a").write_text("raise")
    assert (reported(), reported()) == ("raise", "A reload failed: bad")
    if os.uname().sysname == "Linux":
        (tmp_path / os.fsdecode(b"\xff")).mkdir()
    for text in "12":
        (tmp_path / "a").write_text(text)
        assert reported() == text
