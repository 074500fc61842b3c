import socket

import pytest

from solo.engine.options import Options
from solo.skill.load import load_skill
from solo.testing.checklist import ITEMS
from solo.testing.rehearsal import Rehearsal


def judge(name, root, **options):
    base = Rehearsal(load_skill(root), Options(**options))
    if name in ("paths", "offline") and not base.result.confined:
        pytest.skip("this system offers no sandbox")
    status, evidence = ITEMS[name](base)
    return status, "\n".join(evidence)


def assert_fails(name, root, words, **options):
    status, evidence = judge(name, root, **options)
    assert status == "failed", evidence
    assert words in evidence


def test_paths_fails_on_a_path_of_this_machine(make_contract, tmp_path):
    assert_fails("paths", make_contract(f"cat {tmp_path}/demo/data/in.txt"), "a folder of this machine")


@pytest.mark.parametrize("ending", ["", " || true"])
def test_paths_fails_on_a_write_elsewhere(make_contract, tmp_path, ending):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    root = make_contract(f"echo x > {elsewhere}/x{ending}")
    assert_fails("paths", root, "elsewhere/x", allow_write=(elsewhere,))


def test_a_partial_run_does_not_pass(make_skill):
    root = make_skill("```sh\necho ready\n```\n```sh\ncat <file>\n```")
    assert_fails("paths", root, "partial run: nothing ran step 2")


def test_least_privilege_fails_when_pre_check_needs_no_file(make_contract):
    assert_fails("least privilege", make_contract("true"), "passes on an empty workspace")


def test_offline_fails_unless_the_network_is_declared(make_contract):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        files = {"data/call.py": f"import socket; socket.create_connection({listener.getsockname()})"}
        assert_fails("offline", make_contract("python3 data/call.py", files=files), "step 1")
        declared = make_contract("python3 data/call.py", files=files, requires=["dns-resolver: internal"])
        assert judge("offline", declared)[0] == "not applicable"


def test_timeouts_fails_without_a_margin(make_contract):
    assert_fails("timeouts", make_contract({"command": "sleep 0.7", "timeout": 1}), "less than 1.5 times")


def test_timeouts_fails_when_the_run_needs_a_step_that_may_be_skipped(make_contract):
    root = make_contract({"command": "touch cache", "on_failure": "skip"}, "cat cache")
    assert_fails("timeouts", root, "forced to time out, step 2 (cat cache) failed")


def test_environment_fails_when_any_version_will_do(make_contract):
    assert_fails(
        "environment", make_contract("true", requires=["python"]), "step 1 started with --env PYTHON"
    )


@pytest.mark.parametrize(
    ("command", "words"),
    [('install -m 600 data/in.txt "$TRAESKILL_OUTPUT/a b.txt"', "has mode 600"), ("true", "has no a b.txt")],
)
def test_outputs_fails_on_a_wrong_mode_or_a_missing_file(make_contract, command, words):
    post = ['test -f "$TRAESKILL_OUTPUT/a b.txt" || true', "test ! -e $TRAESKILL_OUTPUT/debug.log"]
    root = make_contract(command, post=post)
    assert_fails("outputs", root, words)
    assert "debug.log" not in judge("outputs", root)[1]


def test_logs_is_only_advice(make_contract, solo):
    root = make_contract("echo built", pre=["test -f data/in.txt"])
    done = solo("--skill-path", root, "--test-mode")
    assert done.returncode == 0, done.stdout
    assert "failed         logs (advice only)" in done.stdout
    assert "step pre-1 failed and printed no cause" in done.stdout
    assert "step 1 printed no line with INFO:" in done.stdout


def test_a_failed_item_fails_the_release(make_contract, solo):
    done = solo("--skill-path", make_contract("true"), "--test-mode")
    assert done.returncode == 1
    assert "demo is not ready to release: least privilege failed." in done.stdout
    assert "not applicable logs (advice only)" in done.stdout  # silence is no evidence of good logs
