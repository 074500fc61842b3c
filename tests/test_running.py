"""What steps, signals and full disks can do to a run, through the installed command."""

import json
import os
import pty
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import SOLO
from tests.sandbox.bench import (
    WITHOUT_LANDLOCK,
    linux_only,
    make_wheel,
    running_in,
    skip_unless_confined,
    until,
)

PYTHON = Path(sys.base_prefix, "bin/python3")


def step_of(stdout, id="1"):
    return next(step for step in json.loads(stdout)["steps"] if step["id"] == id)


def logs(home):
    return b"".join(path.read_bytes() for path in sorted(home.glob("skills/*/logs/*.log")))


@pytest.fixture
def run_one(solo, make_contract):
    def run(step, *flags, env=None, **skill):
        result = solo("run", make_contract(step, **skill), "--json", *flags, env=env)
        assert "Traceback" not in result.stderr
        return step_of(result.stdout)

    return run


@pytest.fixture
def background():
    started = []

    def start(*args, prefix=()):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([*prefix, SOLO, *args], text=True, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@linux_only
@pytest.mark.parametrize("launcher", ["", "setsid"])
def test_nothing_survives_a_timeout(run_one, solo_home, launcher):
    step = run_one({"command": f"trap '' TERM; {launcher} sh -c 'sleep 30; touch late' & wait", "timeout": 1})
    assert (step["status"], step["changes"], running_in(solo_home)) == ("timed_out", [], [])


def test_a_background_process_ends_with_its_step(run_one, solo_home):
    step = run_one("sleep 300 & echo up")
    assert (step["status"], step["exit_code"], step["preview"].strip()) == ("passed", 0, "up")
    assert "sleep 300" in step["notes"][0]
    assert running_in(solo_home) == []


@pytest.mark.parametrize("source", ["", "</dev/tty"])
def test_a_prompt_fails_at_once_even_on_a_terminal(make_contract, source):
    root = make_contract(f"printf 'Go on? '; read x {source}")
    controller, terminal = pty.openpty()
    code = "import os, sys; fd = os.dup(1); os.login_tty(0); os.dup2(fd, 1); os.execv(SOLO, sys.argv)"
    try:
        argv = [sys.executable, "-c", f"SOLO = {SOLO!r}; {code}", "run", root, "--json"]
        step = step_of(subprocess.run(argv, stdin=terminal, stdout=subprocess.PIPE).stdout)
    finally:
        os.close(terminal)
        os.close(controller)
    assert (step["status"], step["preview"][:7]) == ("failed", "Go on? ")
    assert step["hint"]


@pytest.mark.parametrize(
    ("command", "stored", "preview"),
    [
        ("head -c 200000 /dev/zero | tr '\\0' x", b"x" * 200_000, "x" * 200),
        (r"printf 'a\377b'", b"a\xffb", "a\ufffdb"),
        (r"printf '\344\270'; sleep 0.1; printf '\255'", "中".encode(), "中"),
        (r"printf '\r%s/3' 1 2 3", b"\r1/3\r2/3\r3/3", "3/3"),
        (r"printf '\033[31mred\033[0m'", b"\x1b[31mred\x1b[0m", "red"),
        ("printf '</script><b>x</b>'", b"</script><b>x</b>", "</script><b>x</b>"),
    ],
    ids=["long line", "bad byte", "split character", "progress", "colour", "markup"],
)
def test_odd_output(run_one, solo_home, command, stored, preview):
    assert run_one(command)["preview"] == preview
    assert logs(solo_home) == stored


def test_much_output_is_whole_though_nobody_reads_it_meanwhile(make_contract, background, solo_home):
    process = background("run", make_contract("seq 2000000"))
    expected = "".join(f"{number}\n" for number in range(1, 2_000_001)).encode()
    until(lambda: sum(path.stat().st_size for path in solo_home.glob("skills/*/logs/*.log")) >= len(expected))
    process.communicate()
    assert (process.returncode, logs(solo_home) == expected) == (0, True)


def test_secrets_are_masked_before_they_are_stored_or_sent(solo, make_contract, solo_home, tmp_path):
    (tmp_path / ".env").write_text('SIGNING_KEY="upper-half-1\nlower-half-2"\n')
    root = make_contract(
        'printf sword; sleep 0.1; echo fish9; echo "$SIGNING_KEY" >&2; echo $DB_URL $TOKEN [$UNPASSED_KEY]',
        'env; touch "name-$API_KEY"; rm name-*; echo "error: bad $API_KEY"; no-$API_KEY',
    )
    env = {"API_KEY": "swordfish9", "UNPASSED_KEY": "never-passed-3"}
    flags = [
        "--env",
        "API_KEY",
        "--env-file",
        ".env",
        "--env",
        "DB_URL=pg://me:db-pass-4@db",
        "--env",
        "TOKEN=1",
    ]
    results = [solo(*args, env=env) for args in [("run", root, *flags), ("run", root, *flags, "--json")]]
    assert step_of(results[1].stdout)["preview"].split() == ["***", "***", "***", "1", "[]"]
    results += [solo("history", root, "--json"), solo("replay", root, "2", *flags, env=env)]
    stored = [path.read_bytes() for path in solo_home.rglob("*") if path.is_file()]
    everything = b"\0".join([*stored, *((result.stdout + result.stderr).encode() for result in results)])
    secrets = [b"swordfish9", b"upper-half-1", b"lower-half-2", b"db-pass-4", b"never-passed-3"]
    assert [secret for secret in secrets if secret in everything] == []


@linux_only
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_nothing_outlives_solo(solo, make_contract, background, solo_home, how):
    root = make_contract(
        "echo done", "trap '' TERM INT HUP; (setsid sleep 300 &); sleep 300 & echo ready; wait"
    )
    process = background("run", root)
    until(lambda: b"ready" in logs(solo_home))
    os.killpg(process.pid, how)  # as a terminal sends it
    _, errors = process.communicate()  # the supervisor holds stderr until it has gone too
    assert (running_in(solo_home), "Traceback" in errors) == ([], False)
    if how == signal.SIGINT:
        assert process.returncode == 130
    attempts = json.loads(solo("history", root, "--json").stdout)["attempts"]
    statuses = {attempt["step_id"]: attempt["status"] for attempt in attempts}
    assert (statuses["1"], statuses["2"]) in [("passed", "cancelled"), ("passed", "interrupted")]
    assert solo("replay", root, "1").returncode == 0


def test_sigkill_during_a_checkpoint(solo, make_contract, background, solo_home):
    root = make_contract(
        "echo kept > a", "seq 1000 | split -l 1 -a 3", 'cat a; test "$(cat x* | wc -l)" = 1000'
    )
    process = background("run", root)
    until(
        lambda: (
            sum(len(files) for store in solo_home.glob("skills/*/store") for *_, files in os.walk(store)) > 50
        )
    )
    process.kill()
    process.communicate()
    assert solo("replay", root, "2").returncode == 0
    assert step_of(solo("replay", root, "3", "--json").stdout, "3")["status"] == "passed"
    assert solo("run", root).returncode == 0


@pytest.mark.parametrize("step", ["yes", "head -c 9000000 /dev/zero > big"], ids=["log", "file"])
def test_a_disk_that_takes_no_more(solo, make_contract, background, solo_home, step):
    root = make_contract("echo fine", f'test -z "$BIG" || {step}')
    assert solo("run", root).returncode == 0
    process = background("run", root, "--env", "BIG=1", prefix=["sh", "-c", 'ulimit -f 4000; exec "$0" "$@"'])
    _, errors = process.communicate()
    assert (process.returncode, "Traceback" in errors, running_in(solo_home)) == (1, False, [])
    assert solo("run", root, "--env", "BIG=").returncode == 0


@linux_only
@pytest.mark.parametrize(
    "step", ["yes", "cat /dev/zero > big", "head -c 5000000 /dev/urandom > fits-only-once"]
)
def test_a_full_disk(make_contract, solo_home, step):
    namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=8m none "$SOLO_HOME"'
    if not shutil.which("unshare") or subprocess.run([*namespace, mount], capture_output=True).returncode:
        pytest.skip("cannot mount a small disk")
    root = make_contract("echo fine", f'test -z "$BIG" || {step}')
    script = f"""{mount}; "$0" run "$1" --env BIG=1 >/dev/null; echo $?
        "$0" run "$1" --env BIG= >/dev/null; echo $?"""
    result = subprocess.run([*namespace, script, SOLO, root], capture_output=True, text=True)
    assert "Traceback" not in result.stderr
    assert result.stdout.split() in (["1", "0"], ["2", "0"])


def test_two_processes_on_one_skill(make_contract, background, tmp_path):
    (meeting := tmp_path / "meeting").mkdir()
    wait = f"touch {meeting}/$ME; until [ -e {meeting}/a ] && [ -e {meeting}/b ]; do sleep 0.01; done"
    root = make_contract("echo $ME >> data/in.txt", wait, "cat data/in.txt")
    both = {
        me: background("run", root, "--json", "--env", f"ME={me}", "--allow-write", meeting) for me in "ab"
    }
    for me, process in both.items():
        assert step_of(process.communicate()[0], "3")["preview"].split() == ["one", me]
        assert process.returncode == 0


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        (
            "git",
            "git init -q . && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm one",
        ),
        (
            "npm",
            "npm pack ./data/lib && npm install --offline --no-audit lib-1.0.0.tgz && ls node_modules/lib",
        ),
        ("pip", "pip install --no-index --target lib data/*.whl && test -f lib/tinylib.py"),
        ("uv", f"uv venv -p {PYTHON} && uv pip install data/*.whl && .venv/bin/python -c 'import tinylib'"),
        ("sh", f"{PYTHON} -c 'import multiprocessing as m, os; os.openpty(); m.Pool(2).map(abs, [1, 2])'"),
        ("bash", "bash -c 'cat <(echo a) <<< b > \"$(mktemp)\" 2>/dev/null'"),
    ],
    ids=["git", "npm", "pip", "uv", "multiprocessing", "bash"],
)
def test_tools_work_inside_the_sandbox(run_one, tmp_path, tool, command):
    skip_unless_confined(tmp_path)
    own = os.path.dirname(sys.executable)  # steps do not get solo's own environment
    if not shutil.which(tool, path=os.pathsep.join(each for each in os.get_exec_path() if each != own)):
        pytest.skip(f"needs {tool}")
    make_wheel(tmp_path / "demo/data")
    step = run_one(
        command, "--no-internet", files={"data/lib/package.json": '{"name": "lib", "version": "1.0.0"}'}
    )
    assert step["status"] == "passed", step["error_line"]


def test_the_users_files_are_out_of_reach_unless_allowed(run_one, tmp_path):
    skip_unless_confined(tmp_path)
    original = tmp_path / "demo/data/in.txt"
    step = run_one(f"echo ruined > {original}")
    assert (step["status"], step["confined"], original.read_text()) == ("failed", True, "one\n")
    assert "denied a write" in step["hint"]
    assert run_one(f"echo asked > {original}", "--allow-write", original.parent)["status"] == "passed"
    assert original.read_text() == "asked\n"


def test_no_internet(run_one, tmp_path):
    skip_unless_confined(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = f'{PYTHON} -c "import socket; socket.create_connection({listener.getsockname()})"'
        assert run_one(command)["status"] == "passed"
        assert "network" in run_one(command, "--no-internet")["hint"]


@linux_only
def test_without_confinement_steps_run_in_the_copy_and_say_so(make_contract, background):
    root = make_contract("rm data/in.txt")

    def run(*flags):
        process = background("run", root, *flags, prefix=WITHOUT_LANDLOCK)
        return "".join(process.communicate()), process.returncode

    output, code = run()
    assert (code, "not confined" in output, (root / "data/in.txt").exists()) == (0, True, True)
    assert step_of(run("--json")[0])["confined"] is False
    output, code = run("--no-internet")
    assert (code, "Landlock" in output) == (2, True)


def test_replay_after_a_restart_and_an_edit(solo, make_contract):
    show = 'echo "$PWD $COLOUR $(cat in.txt) $(cat)"'
    steps = ["echo two > data/in.txt", {"command": f"{show}; rm in.txt; exit 1", "working_dir": "data"}]
    root = make_contract(*steps)
    first = step_of(
        solo("run", root, "--json", "--env", "COLOUR=red", "--stdin", "-", input="typed").stdout, "2"
    )
    make_contract(steps[0], steps[1] | {"command": f"{show}; rm in.txt"})
    again = step_of(solo("replay", root, "2", "--json").stdout, "2")
    assert first["preview"].strip().endswith("/data red two typed")
    assert (first["status"], again["status"], again["preview"]) == ("failed", "passed", first["preview"])
