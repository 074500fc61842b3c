import csv
import io
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solo.history.output import as_authored, plain


def test_history_lists_and_exports_the_same_records(solo, make_contract):
    root = make_contract("echo one", "-x 2>/dev/null || exit 4")
    solo("run", root)
    solo("replay", root, "1")
    attempts = json.loads(solo("history", root, "--json").stdout)["attempts"]
    assert [each["step_id"] for each in attempts] == ["1", "2", "1", "pre-1"]
    assert {(each["cause"], each["skill_version"], each["revision"]) for each in attempts} == {
        ("cli", "1.0.0", 1)
    }
    table = list(csv.DictReader(io.StringIO(solo("history", "demo", "--csv").stdout)))
    assert [(row["command"], row["exit_code"]) for row in table[:2]] == [
        ("echo one", "0"),
        ("'-x 2>/dev/null || exit 4", "4"),
    ]
    assert len(solo("history", "--limit", "2").stdout.splitlines()) == 2
    assert json.loads(solo("history", "--totals", "day", "--json").stdout)["totals"][0]["attempts"] == 4


def test_a_disabled_skill_is_refused_everywhere_and_it_is_on_record(solo, make_contract):
    root = make_contract("true")
    solo("control", "disable", "--skill", "demo", "--reason", "bad release")
    for args in (["run", root], ["run", root, "--step", "1"], ["replay", root, "1"], ["shell", root, "1"]):
        refused = solo(*args)
        assert (refused.returncode, "disabled: bad release" in refused.stderr) == (2, True)
    solo("control", "enable", "--skill", root)
    assert solo("run", root).returncode == 0
    notes = json.loads(solo("history", root, "--json").stdout)["notes"]
    assert [note["kind"] for note in notes] == ["control", *["refused"] * 4, "control"]


def test_a_rate_limit_holds_across_processes_that_start_together(solo, make_contract):
    root = make_contract("true")
    solo("control", "rate-limit", "--skill", "demo", "--limit", "2", "--window", "600")
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: solo("run", root), range(4)))
    assert sorted(run.returncode for run in runs) == [0, 0, 2, 2]
    assert "rate limit of 2 runs in 600 s" in "".join(run.stderr for run in runs)
    solo("control", "rate-limit", "--skill", "demo", "--limit", "0")
    assert solo("run", root).returncode == 0


def test_a_newer_format_is_refused_and_left_alone(solo, solo_home):
    with closing(sqlite3.connect(solo_home / "history.db")) as db:
        db.execute("PRAGMA user_version = 99")
    before = (solo_home / "history.db").read_bytes()
    assert "upgrade solo" in solo("history").stderr
    assert (solo_home / "history.db").read_bytes() == before


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"\x1b[31mred\x1b[0m\n", "red\n"),
        (b"\r1/3\r2/3\r3/3\r\ndone", "3/3\ndone"),
        (b"a\xffb", "a\ufffdb"),
        (b"\x1b]8;;http://x\x07link\x1b]8;;\x07", "link"),
    ],
)
def test_plain_text(data, text):
    assert plain(data) == text


@given(st.binary() | st.text("\x1b[]0;m\r\n\x07a").map(str.encode))
def test_plain_text_holds_no_control(data):
    assert not {"\x1b", "\r", "\x07", "\0"} & set(plain(data))


def test_only_a_tracebacks_places_are_shown_as_the_authors():
    text = 'File "/copy/a.py", line 2\n at f (/copy/b.js:3:1)\nwrote /copy/c.txt'
    assert as_authored(text, {"/copy": "/mine"}) == text.replace("/copy", "/mine", 2)
