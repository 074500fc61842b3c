"""`solo ask`, against a stand-in API whose tool calls the tests script."""

import json
import threading

import pytest

from solo.agent.ask import Conversation, was_run
from solo.agent.choice import Choice
from solo.engine.runner import Runner
from solo.skill.model import Step
from solo.testing.save import save_case
from tests.models.standin import KEY, Fail, Say

BODY = """
    Read references/style.md, then:

    ```bash
    python3 scripts/build.py notes.txt
    ```

    ```bash
    sh scripts/check.sh
    ```
"""
FILES = {
    "scripts/build.py": "import os, sys\nos.rename(sys.argv[1], 'built.txt')\nraise SystemExit('broken')\n",
    "scripts/check.sh": "true\n",
    "references/style.md": "Be brief.\n",
}
LOAD = Say("", [("load_skill", {"name": "demo"})])


def bash(*commands):
    return Say("", [("bash", {"command": command}) for command in commands])


def read(*paths):
    return Say("", [("read_file", {"path": path}) for path in paths])


def told(api):
    """What the model was last told, per tool call."""
    return [block["content"] for block in api.requests[-1]["messages"][-1]["content"]]


@pytest.fixture
def root(make_skill):
    return make_skill(BODY, FILES)


@pytest.mark.parametrize("provider", ["claude", "openai"])
def test_a_models_command_is_a_step_that_replays_after_a_fix(api, solo, root, provider):
    build = 'python3 "$SKILL_DIR/scripts/build.py" mine.txt'
    api.replies = [
        LOAD,
        read("$SKILL_DIR/references/style.md"),
        bash("echo hi > mine.txt", build),
        Say("Oh."),
    ]
    result = solo("ask", root, "Build my notes", "--json", env=api.env(provider))
    document = json.loads(result.stdout)
    report = document["ask"]
    assert result.returncode == 1
    assert (report["ending"], report["loaded"], report["files_read"]) == (
        "answered",
        True,
        ["references/style.md"],
    )
    assert [step["command"] for step in report["skipped_steps"]] == ["sh scripts/check.sh"]
    assert [(s["id"], s["status"]) for s in document["steps"][2:]] == [
        ("ask-1", "passed"),
        ("ask-2", "failed"),
    ]
    assert all(
        text in str(api.requests[-1]) for text in ("Read references", "Be brief.", "broken", "exit code 1")
    )

    (root / "scripts/build.py").write_text("import sys\nprint('read', open(sys.argv[1]).read())\n")
    replay = solo("replay", root, "ask-2")
    assert (replay.returncode, "read hi" in replay.stdout, len(api.requests)) == (0, True, 4)


def test_the_summary_says_when_the_skill_was_not_loaded(api, solo, root):
    api.replies = [Say("No need.\x1b]0;title\x07")]
    result = solo("ask", "Hello", cwd=root, env=api.env())
    assert (result.returncode, "\x1b" in result.stdout) == (1, False)
    assert (
        "model: No need.\n\nSkill loaded: no\nFiles read: none\nDocumented steps skipped: 2 of 2"
        in result.stdout
    )


def test_reads_stay_inside_the_skill_and_workspace(api, solo, root, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("private words")
    paths = [
        str(outside),
        "../../../../outside.txt",
        "$SKILL_DIR/../../outside.txt",
        "link",
        "up/outside.txt",
    ]
    api.replies = [bash(f"ln -s {outside} link; ln -s {tmp_path} up; echo new > made"), read(*paths, "made")]
    solo("ask", root, "Go", env=api.env())
    assert "private words" not in str(api.requests)
    assert told(api)[-1] == "new\n"


def test_commands_get_no_key_network_or_credential_folder(api, solo, root, tmp_path):
    (tmp_path / "home/.ssh").mkdir(parents=True)
    (tmp_path / "home/.ssh/id").write_text("private words")
    connect = f"exec 3<>/dev/tcp/127.0.0.1/{api.server_port}"
    api.replies = [bash("cat ~/.ssh/id", connect, "touch ~/marker", "env | rev")]
    result = solo("ask", root, "Go", "--json", env=api.env() | {"HOME": str(tmp_path / "home")})
    if not json.loads(result.stdout)["confined"]:
        pytest.skip("this system has no sandbox")
    assert ["exit code 1" in text for text in told(api)] == [True, True, True, False]
    assert not any(secret in str(api.requests) for secret in ("private words", KEY[::-1]))

    api.replies = [bash(connect)]
    solo("ask", root, "Go", "--internet", env=api.env())
    assert told(api) == ["(exit code 0.)"]


def test_without_a_sandbox_each_command_needs_approval(api, root, monkeypatch):
    monkeypatch.setattr(Runner, "confined", False)
    api.replies = [bash("echo yes", "echo no")]
    with Runner(root) as runner:
        Conversation(
            runner, "Go", Choice(), Choice().connect(api.env()), lambda command: "yes" in command
        ).run()
        assert [attempt.command for attempt in runner.state.results.values()] == ["echo yes"]
    assert "did not approve" in told(api)[1]


@pytest.mark.parametrize(("flags", "calls"), [(["--max-turns", "3"], 3), (["--max-cost", "0.003"], 2)])
def test_turns_and_cost_are_capped(api, solo, root, flags, calls):
    api.answer = lambda request: LOAD
    result = solo("ask", root, "Go", *flags, env=api.env())
    assert (result.returncode, len(api.requests), flags[0] in result.stderr) == (1, calls, True)


def test_faulty_tool_calls_are_answered_and_a_cut_off_command_does_not_run(api, solo, root):
    api.replies = [
        Say("", [("bash", {}), ("fly", {})]),
        Say("", [("bash", {"command": "rm -r"})], cut_off=True),
    ]
    document = json.loads(solo("ask", root, "Go", "--json", env=api.env()).stdout)
    assert ["needs `command`" in told(api)[0], "no such tool" in told(api)[1]] == [True, True]
    assert (document["ask"]["ending"], len(document["steps"])) == ("limit", 2)


def test_no_key_or_an_api_error_is_a_set_up_error(api, solo, root):
    api.replies = [Fail(401)]
    for env, advice in [({}, "set ANTHROPIC_API_KEY"), (api.env(), "check ANTHROPIC_API_KEY")]:
        result = solo("ask", root, "Go", env=env)
        assert (result.returncode, advice in result.stderr) == (2, True)


def test_stop_does_not_wait_for_the_model(api, root):
    released = threading.Event()
    with Runner(root) as runner:
        api.answer = lambda request: runner.stop() or (released.wait(60) and Fail(400))
        report = Conversation(runner, "Go", Choice(), Choice().connect(api.env()), bool).run()
    released.set()
    assert report["ending"] == "cancelled"


@pytest.mark.parametrize(
    ("documented", "command", "same"),
    [
        ("python scripts/db.py add <name>", 'cd x && python3 "$SKILL_DIR"/scripts/db.py add Ann', True),
        ("python scripts/db.py add <name>", "python scripts/db.py list", False),
        ("python scripts/db.py in.csv", "python scripts/db.py mine.csv", True),
        ("python scripts/db.py in.csv", "cat scripts/db.py", False),
        ("# Look\ngit status --short", "git status", True),
        ("git status", "git log", False),
    ],
)
def test_a_documented_step_counts_as_run_whatever_its_arguments(documented, command, same):
    scripts = ("scripts/db.py",) if "db.py" in documented else ()
    assert was_run(Step("1", "k", "derived", "", documented, scripts=scripts), [command]) == same


def test_a_prompted_run_is_saved_as_a_test_that_needs_no_model(api, solo, root):
    api.replies = [LOAD, bash("echo one > made.txt", 'sh "$SKILL_DIR/scripts/check.sh" && cat made.txt')]
    with Runner(root) as runner:
        Conversation(runner, "Go", Choice(), Choice().connect(api.env()), bool).run()
        save_case(runner)
    assert solo("test", root).returncode == 0
    (root / "scripts/check.sh").write_text("false\n")
    assert solo("test", root).returncode == 1
