"""What editors, steps and file systems do to a watched skill, through the installed command."""

import os
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import httpx
import psutil
import pytest

from tests.conftest import SOLO

linux = pytest.mark.skipif(os.uname().sysname != "Linux", reason="needs inotify")


def body(word):
    return f"---\nname: demo\ndescription: Says a word. Use when testing.\n---\n\n```bash\necho {word}\n```\n"


def says(word):
    return lambda state: [step["command"] for step in state["steps"]] == [f"echo {word}"]


def reloads_since(server, root, revision):
    """Counts reloads by making one more save, which must come after any that are still on their way."""
    (root / "SKILL.md").write_text(body("last"))
    return server.wait(says("last"))["revision"] - revision - 1


def save_by_rename(file, text):
    file.with_suffix(".new").write_text(text)
    time.sleep(0.02)
    file.with_suffix(".new").rename(file)


def save_as_vim(file, text):
    file.with_name(".SKILL.md.swp").write_text(text)
    file.with_name("4913").touch()
    file.with_name("4913").unlink()
    backup = file.rename(f"{file}~")
    time.sleep(0.05)
    file.write_text(text)
    backup.unlink()


def save_as_jetbrains(file, text):
    Path(f"{file}___jb_tmp___").write_text(text)
    old = file.rename(f"{file}___jb_old___")
    time.sleep(0.05)
    Path(f"{file}___jb_tmp___").rename(file)
    old.unlink()


def save_slowly(file, text):
    with file.open("wb", buffering=0) as stream:
        for line in text.encode().splitlines(keepends=True):
            time.sleep(0.03)
            stream.write(line)


@pytest.mark.parametrize(
    "save", [save_by_rename, save_as_vim, save_as_jetbrains, pytest.param(save_slowly, marks=linux)]
)
def test_each_save_is_one_reload(serve, make_skill, save):
    root = make_skill(body("start"))
    server = serve(root)
    first = server.state()["revision"]
    for word in ("one", "two", "three"):
        save(root / "SKILL.md", body(word))
        server.wait(says(word))
    assert reloads_since(server, root, first) == 3
    assert "error" not in server.output()


def test_a_step_that_writes_a_log_does_not_reload(serve, make_skill):
    root = make_skill(body("start").replace("echo start", "date >> out.log"))
    server = serve(root, "--auto-run")
    first = server.wait(lambda state: state["status"] == "passed")["revision"]
    assert server.run()["steps"][0]["changes"] == [{"path": "out.log", "kind": "created"}]
    assert reloads_since(server, root, first) == 0
    assert not (root / "out.log").exists()


@pytest.fixture
def serve_by_shell(tmp_path):
    """Runs a shell line that starts "$@" with its output in `log`. Gives a way to wait for a state."""
    processes = []

    def until(probe):
        deadline = time.monotonic() + 40
        while not (result := probe()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return result

    def start(line, root, log):
        command = ["sh", "-c", line, "-", SOLO, "--skill-path", root, "--no-open", "--port", "0"]
        processes.append(subprocess.Popen(command, start_new_session=True))
        words = until(
            lambda: log.exists() and [word for word in log.read_text().split() if "#token=" in word]
        )
        url, token = words[0].split("/debug#token=")
        request = {"headers": {"Authorization": f"Bearer {token}"}, "trust_env": False, "timeout": 40}
        return lambda condition: until(
            lambda: condition(state := httpx.get(f"{url}/api/state", **request).json()) and state
        )

    yield start
    for process in processes:
        family = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()
        psutil.wait_procs(family, timeout=2)


@pytest.mark.parametrize("line", ['exec "$@" > {} 2>&1', '"$@" 2>&1 | tee {} > /dev/null'])
def test_solos_own_output_does_not_reload(serve_by_shell, make_skill, line):
    root = make_skill(body("start"))
    wait = serve_by_shell(line.format(shlex.quote(str(root / "solo.log"))), root, root / "solo.log")
    first = wait(says("start"))["revision"]
    for count, word in enumerate(("one", "two", "three"), 1):
        (root / "SKILL.md").write_text(body(word))
        state = wait(says(word))
        assert (state["revision"], state["reload"]["changed"]) == (first + count, ["SKILL.md"])


def test_a_storm_of_files_ends_on_the_final_state(serve, make_contract):
    # A check that overlapped another reload's would find the first one's lock.
    root = make_contract("ls data | wc -l; cat data/in.txt", pre=["mkdir lock && sleep 0.05"])
    server = serve(root, "--auto-run")
    for number in range(300):
        (root / f"data/{number}.txt").write_text("x")
        time.sleep(0.01)
    (root / "data/in.txt").write_text("nearly")
    server.wait(lambda state: state["status"] == "running" or "nearly" in state["steps"][1]["preview"])
    (root / "data/in.txt").write_text("final")
    state = server.wait(
        lambda state: "final" in state["steps"][1]["preview"] and state["status"] != "running"
    )
    assert (state["status"], state["steps"][1]["preview"].split()) == ("passed", ["301", "final"])
    assert "File exists" not in server.output()


def test_a_deleted_skill_is_missing_and_then_back(serve, make_skill):
    root = make_skill(body("start"))
    server = serve(root)
    shutil.rmtree(root)
    state = server.wait(lambda state: state["broken"])
    assert says("start")(state) and any("missing" in each["code"] for each in state["diagnostics"])
    make_skill(body("back"))
    state = server.wait(says("back"))
    assert not state["broken"] and reloads_since(server, root, state["revision"]) == 0


def test_an_edit_behind_a_link_and_a_chmod_are_noticed(serve, make_skill, tmp_path):
    root = make_skill(body("start"), {"go.txt": "go"})
    (root / "SKILL.md").rename(tmp_path / "real.md")
    (root / "SKILL.md").symlink_to(tmp_path / "real.md")
    server = serve(root)
    (tmp_path / "real.md").write_text(body("behind"))
    server.wait(says("behind"))
    (root / "go.txt").chmod(0o755)
    assert server.wait(lambda state: "go.txt" in state["reload"]["changed"])["reload"]["count"] == 1


def test_a_change_that_sends_no_event_is_noticed(serve, make_skill, tmp_path):
    # A write through a hard link in another folder is as silent as one on a network mount.
    root = make_skill(body("start"))
    os.link(root / "SKILL.md", tmp_path / "other")
    server = serve(root)
    for word in ("quiet", "still"):
        (tmp_path / "other").write_text(body(word))
        assert says(word)(server.wait(says(word)))


@linux
def test_a_virtualenv_is_not_watched(serve, make_skill):
    files = {".venv/pyvenv.cfg": "", "docs/a": ""} | {f".venv/lib/{number}/a": "" for number in range(500)}
    root = make_skill(body("start"), files)
    server = serve(root)
    assert reloads_since(server, root, server.state()["revision"]) == 0
    descriptors = Path(f"/proc/{server.process.pid}/fdinfo")
    watches = subprocess.run(["grep", "-rsh", "^inotify", descriptors], capture_output=True).stdout
    assert len(watches.splitlines()) == 2


def test_at_the_watch_limit_solo_polls_and_says_so(serve_by_shell, make_skill, tmp_path):
    # The limit is lowered in a private namespace, for this one process.
    limited = "unshare -Ur sh -c 'echo 2 > /proc/sys/user/max_inotify_watches && exec \"$@\"' -"
    if subprocess.run(f"{limited} true", shell=True, capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    root, log = make_skill(body("start"), {f"docs/{number}/a": "" for number in range(5)}), tmp_path / "log"
    wait = serve_by_shell(f'exec {limited} "$@" > {shlex.quote(str(log))} 2>&1', root, log)
    assert "limit" in wait(lambda state: "Polling" in str(state["notices"]))["notices"][0]
    (root / "SKILL.md").write_text(body("polled"))
    wait(says("polled"))


@pytest.mark.parametrize("above", ["node_modules/pkg", ".claude/skills", ".cache/.git"])
def test_ignore_rules_apply_only_below_the_skill(serve, make_skill, above):
    root = make_skill(body("start"), name=f"{above}/demo")
    server = serve(root)
    assert reloads_since(server, root, server.state()["revision"]) == 0
