import json
import subprocess
import sys

import pytest

from tests.engine.reading import edit


def test_run_replay_fix_replay(solo, mover):
    run = solo("run", mover)
    assert run.returncode == 1
    assert f'File "{mover}/scripts/move.py"' in run.stdout
    assert "failed: 1 failed, 1 passed, 2 not run" in run.stdout
    assert "KeyError" in solo("replay", mover, "2").stdout
    edit(mover / "scripts/move.py", "nmae", "name")
    assert solo("replay", "2", cwd=mover).returncode == 0
    replay = solo("replay", "--skill-path", mover, "3", "--json")
    document = json.loads(replay.stdout)
    assert (replay.returncode, document["status"], document["steps"][3]["preview"]) == (0, "partial", "one\n")


def test_run_lists_the_files_made_and_saves_them(solo, mover, tmp_path):
    edit(mover / "scripts/move.py", "nmae", "name")
    run = solo("run", mover, "--output-dir", "saved", "--output", "stdout.txt")
    assert run.returncode == 0
    name, place = run.stdout.splitlines()[-1].split()
    assert name == "$TRAESKILL_OUTPUT/moved.txt"
    assert (tmp_path / place).read_text() == (tmp_path / "saved/moved.txt").read_text() == "one\n"
    assert (tmp_path / "stdout.txt").read_text() == "built\nmover\none\n"


def test_steps_and_dry_run_execute_nothing(solo, make_contract, tmp_path):
    root = make_contract(f"touch {tmp_path}/ran", pre=[f"touch {tmp_path}/ran"])
    for args in (["steps"], ["run", "--dry-run"]):
        document = json.loads(solo(*args, root, "--json", "--allow-write", tmp_path).stdout)
        assert [(step["id"], step["status"]) for step in document["steps"]] == [
            ("pre-1", "idle"),
            ("1", "idle"),
            ("post-1", "idle"),
        ]
    assert not (tmp_path / "ran").exists()


def test_inputs_files_and_stdin_are_asked_for_by_flag_and_kept_for_replay(solo, make_skill, tmp_path):
    root = make_skill(
        "```bash\npython3 scripts/show.py data/rows.csv <label>\n```",
        {"scripts/show.py": "import sys; print(open(sys.argv[1]).read(), sys.argv[2:], sys.stdin.read())"},
    )
    nothing = solo("run", root)
    assert nothing.returncode == 1
    assert "--step 1 --set label=VALUE" in nothing.stdout
    (tmp_path / "rows.csv").write_text("a,b")
    flags = ["--set", "label=a b; touch x", "--file", "rows.csv", "--stdin", "-"]
    expected = "a,b ['a b; touch x'] piped\n"
    assert expected in solo("run", root, "--step", "1", *flags, input="piped").stdout
    assert expected in solo("replay", root, "1").stdout


def test_shell_starts_where_the_step_did_and_leaves_the_checkpoints(solo, mover):
    solo("run", mover, "--env", "MODE=fast")
    shell = solo("shell", mover, "2", input="ls build; echo $MODE; rm -r build; exit 7")
    assert (shell.stdout, shell.returncode) == ("in.txt\nfast\n", 7)
    assert "KeyError" in solo("replay", mover, "2").stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["run", "nowhere"], "nowhere"),
        (["run", "demo", "--step", "9"], "no step 9"),
        (["run", "demo", "--set", "x=1"], "no input 'x'"),
        (["run", "demo", "--env", "NOT_SET_ANYWHERE"], "not set in your shell"),
        (["run", "demo", "--file", "absent.txt"], "absent.txt does not exist"),
        (["replay", "demo"], "Name one step"),
    ],
)
def test_wrong_usage_exits_2_with_one_message(solo, mover, args, message):
    result = solo(*args)
    assert (result.returncode, message in result.stderr, "Traceback" in result.stderr) == (2, True, False)


def test_a_broken_skill_exits_1_with_its_line(solo, make_contract):
    root = make_contract({"command": "true", "on_failure": "shrug"})
    line = (root / "SKILL.md").read_text().splitlines().index("  on_failure: shrug") + 1
    for args in (["run"], ["steps"], ["run", "--step", "1"]):
        result = solo(*args, root)
        assert "Traceback" not in result.stderr
        assert (result.returncode, f"SKILL.md:{line}:" in result.stderr) == (1, True)


@pytest.mark.parametrize("args", [["--help"], ["run"], ["steps"], ["validate"], ["history"], ["list", "."]])
def test_commands_that_need_no_server_import_no_web_stack(mover, args):
    command = [sys.executable, "-X", "importtime", "-m", "solo", *args]
    imports = subprocess.run(command, cwd=mover, capture_output=True, text=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in modules
    assert not modules & {"fastapi", "starlette", "uvicorn", "httpx", "jinja2", "mcp"}


def test_a_replay_from_another_terminal_has_the_runs_environment(solo, make_contract):
    root = make_contract('echo "$TZ $MODE"')
    solo("run", root, "--env", "MODE", env={"TZ": "Asia/Tokyo", "MODE": "fast"})
    assert "\nAsia/Tokyo fast\n" in solo("replay", root, "1", env={"TZ": "UTC"}).stdout


def test_a_secret_inside_another_value_is_neither_shown_nor_stored(solo, make_skill, solo_home):
    root = make_skill("```bash\necho <header>\n```")
    flags = ["--env", "API_TOKEN", "--env", "OPTS=-t hunter2hunter2", "--set", "header=X: hunter2hunter2"]
    result = solo("run", root, *flags, "--json", env={"API_TOKEN": "hunter2hunter2"})
    assert json.loads(result.stdout)["status"] == "passed"
    stored = [path.read_bytes() for path in solo_home.rglob("*") if path.is_file()]
    assert not any(b"hunter2" in data for data in (result.stdout.encode(), *stored))


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are always UTF-8")
def test_a_folder_whose_name_is_not_utf8(solo, mover):
    odd = mover.rename(mover.with_name("caf\udce9"))
    assert "KeyError" in solo("run", odd).stdout
    assert "KeyError" in solo("replay", odd, "2").stdout
    assert len(json.loads(solo("history", odd, "--json").stdout)["attempts"]) == 4


def test_a_replay_asks_again_for_a_secret_input(solo, make_skill):
    root = make_skill("```bash\necho <api-key> > cfg\ncat cfg\n```")
    solo("run", root, "--set", "api-key=hunter2hunter2")
    refused = solo("replay", root, "2")
    assert (refused.returncode, "--set api-key=VALUE" in refused.stderr) == (2, True)
    replay = solo("replay", root, "2", "--set", "api-key=hunter2hunter2")
    assert ("hunter2" in replay.stdout, "passed: 2 passed" in replay.stdout) == (False, True)


def test_a_block_of_several_lines_is_shown_as_several(solo, make_skill):
    root = make_skill("```bash\nNAME=x  # a note\nmkdir $NAME\n```")
    assert "> mkdir $NAME" in solo("steps", root).stdout
    assert "# a note ⏎ mkdir $NAME" in solo("run", root).stdout


def test_a_value_that_names_a_file_beside_the_user_gets_a_hint(solo, make_skill, tmp_path):
    (tmp_path / "rows.csv").touch()
    run = solo("run", make_skill("```bash\nls <path>\n```"), "--step", "1", "--set", "path=rows.csv")
    assert "--file rows.csv" in run.stdout
