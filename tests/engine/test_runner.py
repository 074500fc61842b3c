import socket
import sys

import pytest

from solo.engine.resume import last_run
from solo.errors import SoloError, UnknownStep
from solo.skill.model import Step
from tests.engine.reading import statuses, steps


def test_on_failure_skip_goes_on_and_still_passes(make_contract, open_skill):
    runner = open_skill(make_contract({"command": "exit 3", "on_failure": "skip"}, "true"))
    runner.run("test")
    assert (statuses(runner), runner.document()["status"]) == ("failed passed", "passed")


def test_each_retry_starts_from_the_checkpoint(make_contract, open_skill, tmp_path):
    counter = tmp_path / "counter"
    counter.touch()
    command = f"mkdir once && echo >> {counter} && test $(wc -l < {counter}) = 3"
    runner = open_skill(make_contract({"command": command, "on_failure": "retry:2"}), allow_write=(counter,))
    runner.run("test")
    assert (statuses(runner), steps(runner)["1"]["number"]) == ("passed", 3)


def test_a_failed_pre_check_stops_the_run_and_a_failed_post_check_fails_it(make_contract, open_skill):
    early = open_skill(make_contract("true", pre=["false"], name="early"))
    late = open_skill(make_contract("true", post=["false", "true"], name="late"))
    early.run("test")
    late.run("test")
    assert (statuses(early), early.document()["status"]) == ("idle", "failed")
    assert (statuses(late), late.document()["summary"]) == ("passed", "1 check failed, 1 passed")


def test_what_a_pre_check_writes_is_dropped(make_contract, open_skill):
    runner = open_skill(make_contract("test ! -e left", pre=["touch left", "test ! -e left"]))
    runner.run("test")
    assert runner.document()["status"] == "passed"


def test_an_unmet_requirement_stops_the_run(make_contract, open_skill):
    runner = open_skill(make_contract("true", requires=["no-such-tool-here"]))
    runner.run("test")
    document = runner.document()
    assert (document["status"], statuses(runner)) == ("failed", "idle")
    assert "no-such-tool-here" in document["problem"]


def test_a_failed_derived_step_stops_no_other_and_unsafe_ones_are_skipped(make_skill, open_skill):
    runner = open_skill(make_skill("```bash\nls --no-such-flag\ngit push\necho <name>\necho last\n```"))
    runner.run("test")
    assert statuses(runner) == "failed skipped skipped passed"
    with pytest.raises(SoloError, match="--set name=VALUE"):
        runner.replay("3", "test")
    with pytest.raises(UnknownStep, match="1, 2, 3, 4"):
        runner.replay("9", "test")


def test_named_steps_leave_the_last_full_run_alone(mover, open_skill):
    open_skill(mover).run("test")
    full = last_run(mover, "2")
    named = open_skill(mover)
    named.run_steps(["2"], "test")
    assert steps(named)["2"]["error_line"].startswith("FileNotFoundError")
    assert steps(named)["pre-1"]["status"] == "idle"
    assert last_run(mover, "2") == full


def test_the_environment_is_layered_and_never_solos_own(make_contract, open_skill, monkeypatch, tmp_path):
    monkeypatch.setenv("UNLISTED", "hidden")
    monkeypatch.setenv("PASSED", "through")
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:/usr/bin:/bin")
    file = tmp_path / "vars.env"
    file.write_bytes(b"\xef\xbb\xbfexport A=file\r\n\r\n# note\r\nB='file'\r\n")
    root = make_contract('echo "$A $B $PASSED [$UNLISTED] $PATH"')
    runner = open_skill(root, env={"B": "flag", "PASSED": None}, env_files=(file,))
    runner.run("test")
    own = "" if sys.prefix != sys.base_prefix else f"{sys.prefix}/bin:"
    assert steps(runner)["1"]["preview"] == f"file flag through [] {own}/usr/bin:/bin\n"
    origins = {
        name: origin for name, _, origin in runner.history.attempt(steps(runner)["1"]["attempt"]).environment
    }
    assert [origins[name] for name in ("PATH", "SKILL_DIR", "A", "B")] == [
        "shell",
        "solo",
        "--env-file vars.env",
        "--env",
    ]


def test_a_bad_env_file_names_its_line_but_not_its_text(make_contract, open_skill, tmp_path):
    file = tmp_path / "vars.env"
    file.write_text('A=1\n\nTOKEN="unclosed-secret\n')
    with pytest.raises(SoloError, match=r"vars.env:3: expected KEY=VALUE, with any quote closed$"):
        open_skill(make_contract("true"), env_files=(file,))


def test_who_gets_the_network(make_skill, open_skill):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = f"import socket; socket.create_connection({listener.getsockname()!r}).close()"
        root = make_skill("```bash\npython3 scripts/reach.py\n```", {"scripts/reach.py": script})
        runner = open_skill(root)
        if not runner.confined:
            pytest.skip(runner.lane.sandbox.why_not)
        runner.run("test")
        assert [offer["action"] for offer in steps(runner)["1"]["offers"]] == ["allow_network"]
        runner.replay("1", "test")
        assert statuses(runner) == "passed"
        for options, expected in [
            ({"internet": True}, "passed"),
            ({"online": (steps(runner)["1"]["key"],)}, "passed"),
        ]:
            other = open_skill(root, **options)
            other.run("test")
            assert statuses(other) == expected
        cut = open_skill(root, internet=False)
        cut.replay("1", "test")
        assert statuses(cut) == "failed"


def test_added_steps_have_their_own_chain_and_outlive_the_process(make_skill, open_skill):
    root = make_skill("```bash\ntouch own\n```")
    runner = open_skill(root)
    runner.run("test")
    for command in ("echo <(true) > /dev/null; touch theirs", "ls"):
        attempt = runner.add_step(Step("", "", "agent", command, command), "test")
    assert (attempt.step_id, attempt.preview) == ("ask-2", "SKILL.md\ntheirs\n")
    later = open_skill(root, last_run(root, "ask-2"))
    later.replay("ask-2", "test")
    assert steps(later)["ask-2"]["preview"] == attempt.preview


def test_an_isolated_run_leaves_no_files_and_no_run_to_replay(mover, open_skill, solo_home):
    runner = open_skill(mover, isolated=True)
    runner.run("test")
    runner.close()
    assert last_run(mover) is None
    assert not [*solo_home.glob("skills/*"), *solo_home.glob("tmp/*")]
