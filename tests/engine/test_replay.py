import contextlib

import pytest

from solo.engine.resume import last_run
from solo.errors import SoloError
from tests.engine.reading import edit, statuses, steps


def test_a_step_that_moved_a_file_fails_the_same_way_again(mover, open_skill):
    runner = open_skill(mover)
    runner.run("test")
    assert statuses(runner) == "passed failed idle idle"
    runner.replay("2", "test")
    step = steps(runner)["2"]
    assert (step["number"], step["exit_code"], step["error_line"]) == (2, 1, "KeyError: 'nmae'")
    assert step["changes"] == [
        {"path": "build/in.txt", "kind": "deleted"},
        {"path": "build/moved.txt", "kind": "created"},
    ]
    assert f'File "{mover}/scripts/move.py"' in step["preview"] or len(step["preview"]) == 200


def test_fix_replay_and_walk_on_is_partial_until_a_full_run(mover, open_skill):
    before = {path: path.read_bytes() for path in mover.rglob("*") if path.is_file()}
    runner = open_skill(mover)
    runner.run("test")
    first = steps(runner)["1"]["attempt"]
    edit(mover / "scripts/move.py", "nmae", "name")
    assert runner.reload()
    assert statuses(runner) == "passed* failed* idle idle"
    for id in ("2", "3", "4"):
        runner.replay(id, "test")
    document = runner.document()
    assert statuses(runner) == "passed* passed passed passed"
    assert steps(runner)["1"]["attempt"] == first
    assert (document["status"], document["offers"]) == ("partial", ["run"])
    assert document["summary"].startswith("3 passed, 1 reused from before your edit")
    runner.run("test")
    assert runner.document()["status"] == "passed"
    edit(mover / "scripts/move.py", '"name"', '"nmae"')
    assert {path: path.read_bytes() for path in mover.rglob("*") if path.is_file()} == before


def test_a_step_clicked_first_runs_alone_and_offers_the_steps_before(mover, open_skill):
    edit(mover / "scripts/move.py", "nmae", "name")
    runner = open_skill(mover)
    runner.replay("4", "test")
    step = steps(runner)["4"]
    assert step["status"] == "failed"
    assert "steps 1–3 have not run" in step["notes"]
    assert [offer["action"] for offer in step["offers"]] == ["run_to"]
    runner.run_to("4", "test")
    assert statuses(runner) == "passed passed passed passed"


def test_passes_out_of_order_are_not_a_pass(make_contract, open_skill):
    runner = open_skill(make_contract("true", "echo 2"))
    for id in ("pre-1", "2", "1", "post-1"):
        runner.replay(id, "test")
    assert runner.document()["status"] == "partial"


def test_a_result_built_on_a_stale_one_stays_stale_when_that_is_redone(make_contract, open_skill):
    root = make_contract("cp data/in.txt a", "touch b", "cat a")
    runner = open_skill(root)
    runner.run("test")
    (root / "data/in.txt").write_text("two\n")
    runner.reload()
    for id in ("1", "3", "2"):
        runner.replay(id, "test")
    assert steps(runner)["3"]["preview"] == "one\n"
    assert statuses(runner) == "passed passed passed*"


def test_editing_a_file_that_a_step_changed_needs_a_full_run(make_contract, open_skill):
    root = make_contract("echo more >> data/in.txt", "cat data/in.txt")
    runner = open_skill(root)
    runner.run("test")
    (root / "data/in.txt").write_text("edited\n")
    runner.reload()
    with pytest.raises(SoloError, match=r"data/in.txt.*full run"):
        runner.replay("2", "test")
    assert runner.document()["offers"] == ["run"]
    runner.run("test")
    assert steps(runner)["2"]["preview"] == "edited\nmore\n"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("# Demo", "# Demo\n\nMore prose.", "passed passed passed"),
        ("echo two", "echo 2", "passed passed* passed*"),
        ("echo three", "echo 3", "passed passed passed*"),
    ],
)
def test_what_an_edit_of_the_text_stales(make_contract, open_skill, old, new, expected):
    root = make_contract("echo one", "echo two", "echo three")
    runner = open_skill(root)
    runner.run("test")
    edit(root / "SKILL.md", old, new)
    assert runner.reload()
    assert statuses(runner) == expected


def test_a_later_process_replays_with_the_same_files_and_environment(make_contract, open_skill, monkeypatch):
    root = make_contract("echo made > made", 'echo "$MODE ${#API_TOKEN}"; cat made; rm made')
    first = open_skill(root, env={"MODE": "fast", "API_TOKEN": "t0ken-value"})
    first.run("test")
    first.close()
    edit(root / "SKILL.md", "rm made", "rm made; echo new")
    with pytest.raises(SoloError, match="--env API_TOKEN=VALUE"):
        open_skill(root, last_run(root, "2")).replay("2", "test")
    monkeypatch.setenv("API_TOKEN", "t0ken-value")
    later = open_skill(root, last_run(root, "2"))
    later.replay("2", "test")
    assert steps(later)["2"]["preview"] == "fast 11\nmade\nnew\n"
    assert statuses(later) == "passed passed"


def test_variants_start_from_one_checkpoint(make_skill, open_skill):
    root = make_skill(
        "```bash\nsh scripts/add.sh --to a\nsh scripts/add.sh --to b\n```\n\n```bash\nls out\n```",
        {"scripts/add.sh": 'mkdir out && touch "out/$2"'},
    )
    runner = open_skill(root)
    runner.run("test")
    assert statuses(runner) == "passed passed passed"
    assert steps(runner)["3"]["preview"] == "b\n"
    runner.replay("1", "test")
    runner.replay("3", "test")
    assert steps(runner)["3"]["preview"] == "a\n"


def test_a_derived_step_that_changed_nothing_hides_no_later_change(make_skill, open_skill):
    runner = open_skill(make_skill("```bash\necho hi > note\necho between\ncat note\n```"))
    for id in ("2", "1", "3"):
        runner.replay(id, "test")
    assert steps(runner)["3"]["preview"] == "hi\n"


def test_a_step_that_only_touches_a_file_is_not_undone(make_contract, open_skill):
    runner = open_skill(make_contract("touch -t 200001010000 data/in.txt", "true", "find data -mtime +999"))
    runner.run("test")
    assert steps(runner)["3"]["preview"] == "data/in.txt\n"


def test_a_replay_on_the_files_of_a_deleted_step_says_so(make_skill, open_skill):
    root = make_skill("```bash\ntouch gone\nmkdir kept\nls\n```")
    runner = open_skill(root)
    runner.run("test")
    edit(root / "SKILL.md", "touch gone\n", "")
    runner.reload()
    runner.replay("2", "test")
    assert [offer["action"] for offer in steps(runner)["2"]["offers"]] == ["run_to"]
    runner.run_to("2", "test")
    assert (steps(runner)["2"]["preview"], steps(runner)["2"]["offers"]) == ("SKILL.md\nkept\n", [])


def test_a_requirement_that_is_no_longer_met_ends_the_pass(make_contract, open_skill):
    root = make_contract("true")
    runner = open_skill(root)
    runner.run("test")
    edit(root / "SKILL.md", "- sh\n", "- python >= 99.0\n")
    runner.reload()
    runner.check("test")
    assert runner.document()["summary"] == "1 passed, requires python >= 99.0"
    assert runner.document()["status"] == "partial"


def test_a_step_after_one_that_ran_alone_is_told_so(make_contract, open_skill):
    runner = open_skill(make_contract("echo 1 > x", "echo 2 > y", "cat x y"))
    for id in ("2", "1", "3"):
        runner.replay(id, "test")
    assert "step 2 has not passed" in steps(runner)["3"]["notes"]
    runner.run_to("3", "test")
    assert steps(runner)["3"]["preview"] == "1\n2\n"


def test_a_run_goes_back_to_its_slot_once_that_is_free(make_contract, open_skill):
    root = make_contract("pwd")
    first = open_skill(root)
    first.run("test")
    with contextlib.closing(open_skill(root, last_run(root))) as beside:
        beside.replay("1", "test")
    first.close()
    later = open_skill(root, last_run(root))
    later.replay("1", "test")
    assert steps(later)["1"]["preview"] == steps(first)["1"]["preview"] != steps(beside)["1"]["preview"]
