import threading
from contextlib import ExitStack

import pytest

from solo.engine.options import Options
from solo.errors import SoloError
from solo.live.live import Live
from tests.engine.reading import edit, statuses, steps


@pytest.fixture
def start():
    with ExitStack() as stack:
        yield lambda root, **flags: stack.enter_context(Live(root, Options(), **flags))


def until(live, test):
    changed = threading.Event()
    unsubscribe = live.subscribe(changed.set)
    while not test(live.document()):
        assert changed.wait(30), live.document()
        changed.clear()
    unsubscribe()
    return live.document()


def settled(live, revision=1):
    return until(
        live, lambda state: state["revision"] >= revision and state["status"] not in ("idle", "running")
    )


def test_start_and_save_run_the_pre_check_and_no_step(start, mover):
    live = start(mover)
    until(live, lambda state: state["steps"][0]["status"] == "passed")
    assert live.document()["status"] == "idle"
    (mover / "data/in.txt").unlink()
    state = until(live, lambda state: state["steps"][0]["status"] == "failed")
    assert (state["revision"], state["steps"][0]["cause"]) == (2, "saved data/in.txt")
    assert statuses(live) == "idle idle idle idle"


def test_run_on_save_resumes_at_the_fix(start, mover):
    live = start(mover, auto_run=True)
    assert settled(live)["status"] == "failed"
    first = steps(live)["1"]["attempt"]
    edit(mover / "scripts/move.py", "nmae", "name")
    state = until(live, lambda state: state["status"] == "partial")
    assert state["summary"] == "3 passed, 1 reused from before your edit"
    assert (steps(live)["1"]["attempt"], steps(live)["2"]["cause"]) == (first, "saved scripts/move.py")


def test_a_save_stops_the_running_step(start, make_contract):
    root = make_contract("echo up; sleep 30")
    live = start(root)
    live.run()
    until(live, lambda state: state["steps"][1]["preview"] == "up\n")
    (root / "data/in.txt").write_text("two")
    assert until(live, lambda state: state["revision"] == 2)["steps"][1]["status"] == "cancelled"


def test_a_broken_save_keeps_the_last_good_steps(start, make_contract):
    root = make_contract("echo one")
    live = start(root)
    edit(root / "SKILL.md", "timeout: 30", "timeout: [")
    state = until(live, lambda state: state["revision"] == 2)
    assert state["problem"].startswith("SKILL.md:")
    assert steps(live)["1"]["command"] == "echo one"
    with pytest.raises(SoloError, match="Nothing can run"):
        live.replay("1")
    edit(root / "SKILL.md", "timeout: [", "timeout: 30")
    live.replay("1")
    assert settled(live, 3)["steps"][1]["preview"] == "one\n"


def test_a_slow_pre_check_blocks_no_replay(start, make_contract):
    live = start(make_contract("echo one", pre=["sleep 30"]))
    until(live, lambda state: state["steps"][0]["status"] == "running")
    live.replay("1")
    assert [step["status"] for step in settled(live)["steps"]] == ["running", "passed", "idle"]


def test_a_new_action_takes_over_but_a_refused_one_does_not(start, make_skill):
    live = start(make_skill("```bash\nsleep 30\necho two\necho <name>\n```"))
    live.replay("1")
    with pytest.raises(SoloError):
        live.replay("3")
    assert statuses(live) == "running idle idle"
    live.replay("2")
    settled(live)
    assert statuses(live) == "cancelled passed idle"


def test_a_watch_path_reloads_and_stales(start, make_contract, tmp_path):
    (tmp_path / "lib").mkdir()
    live = start(make_contract("true"), watch_paths=[tmp_path / "lib"])
    live.run()
    settled(live)
    (tmp_path / "lib/helper.py").write_text("x = 1")
    assert until(live, lambda state: state["revision"] == 2)["reload"]["changed"] == ["helper.py"]
    assert statuses(live) == "passed*"


def test_inputs_and_results_survive_a_restart_but_secrets_do_not(start, make_skill, solo_home):
    root = make_skill("```bash\ncat - notes.txt && echo <name>\necho <api_key>\n```")
    with Live(root, Options()) as live:
        live.set_values({"name": "a b; touch x", "api_key": "sk-0123456789abcdef"})
        live.set_stdin("1", b"piped ")
        live.add_file("notes.txt", b"uploaded ")
        live.run()
        assert "sk-0123" not in str(settled(live))
    live = start(root)
    assert steps(live)["1"]["preview"] == "piped uploaded a b; touch x\n"
    assert (steps(live)["1"]["stale"], steps(live)["1"]["readiness"]) == (False, "ready")
    assert steps(live)["2"]["readiness"] == "needs_input"
    assert not any(b"sk-0123" in path.read_bytes() for path in solo_home.rglob("*") if path.is_file())
    live.set_values({"name": "other"})
    assert steps(live)["1"]["stale"]


def test_only_a_variable_that_the_skill_asks_for_can_be_passed(start, make_contract, monkeypatch):
    monkeypatch.setenv("DEPLOY_ZONE", "north")
    monkeypatch.setenv("OTHER", "private")
    live = start(make_contract("echo $DEPLOY_ZONE", requires=["DEPLOY_ZONE"]))
    with pytest.raises(SoloError, match="does not ask for OTHER"):
        live.pass_variable("OTHER")
    live.pass_variable("DEPLOY_ZONE")
    live.run()
    assert settled(live)["steps"][1]["preview"] == "north\n"


def test_a_restart_inherits_no_secret_and_no_env_file(start, solo, make_contract, monkeypatch, tmp_path):
    root = make_contract('echo "$MODE [$API_TOKEN] [$FILED]"')
    (tmp_path / "vars.env").write_text("FILED=1")
    solo("run", root, "--env", "API_TOKEN=dummy-value", "--env", "MODE=fast", "--env-file", "vars.env")
    (tmp_path / "vars.env").unlink()
    monkeypatch.setenv("API_TOKEN", "the-real-one")
    live = start(root)
    assert statuses(live) == "passed*"
    live.replay("1")
    assert settled(live)["steps"][1]["preview"] == "fast [] []\n"


def test_run_all_keeps_the_inputs_on_show(start, solo, make_skill):
    root = make_skill("```bash\necho <name>\n```")
    solo("run", root, "--set", "name=bob")
    live = start(root)
    live.run()
    assert settled(live)["steps"][0]["preview"] == "bob\n"


def test_an_upload_never_hides_the_real_file_from_a_later_run(solo, make_skill):
    root = make_skill("```bash\ncat data.txt\n```")
    with Live(root, Options()) as live:
        live.add_file("data.txt", b"uploaded")
    run = solo("run", root)
    assert ("uploaded" in run.stdout, "inputs from the panel: data.txt" in run.stderr) == (True, True)
    (root / "data.txt").write_text("the real one")
    assert "the real one" in solo("run", root).stdout


def test_stop_ends_a_probe(start, make_contract, monkeypatch, tmp_path):
    (tmp_path / "node").write_text("#!/bin/sh\nsleep 60")
    (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")
    live = start(make_contract("true", requires=["nodejs >= 18.0.0"]))
    live.stop()
    assert live.document()["requirements"] == []  # left to itself, the probe would have timed out and said so


def test_a_changed_secret_stales(start, make_skill):
    live = start(make_skill('```bash\ntest "$API_KEY" = right-key-123\n```'))
    live.set_values({"API_KEY": "right-key-123"})
    live.run()
    assert settled(live)["status"] == "passed"
    live.set_values({"API_KEY": "wrong-key-456"})
    assert statuses(live) == "passed*"


def test_a_skill_that_starts_broken_has_its_files_once_mended(start, make_contract):
    root = make_contract("cat data/in.txt")
    edit(root / "SKILL.md", "timeout: 30", "timeout: [")
    live = start(root, auto_run=True)
    edit(root / "SKILL.md", "timeout: [", "timeout: 30")
    until(live, lambda state: state["status"] == "passed")
    assert not any(attempt.failed for attempt in live.runner.history.attempts(root))


def test_a_start_over_the_rate_limit_stops_nothing(start, solo, make_contract):
    solo("control", "rate-limit", "--skill", "demo", "--limit", "1", "--window", "600")
    live = start(make_contract("sleep 30"))
    live.replay("1")
    with pytest.raises(SoloError, match="rate limit"):
        live.replay("1")
    assert statuses(live) == "running"
