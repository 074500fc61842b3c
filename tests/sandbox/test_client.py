import os
import subprocess
import threading

import psutil
import pytest

from solo.sandbox import processes
from tests.sandbox.bench import linux_only, running_in, until

STUBBORN = """
trap '' TERM HUP INT
sleep 300 &
setsid sleep 300 &
(setsid sh -c 'env -i sleep 300 >/dev/null 2>&1 &' &)
sh -c 'kill -STOP $$' &
(while :; do sleep 300 & sleep 0.05; done) &
touch ready
wait
"""


@pytest.mark.parametrize(
    ("command", "code"), [("true", 0), ("exit 3", 3), ("kill -9 $$", 137), ("kill 0", 143)]
)
def test_exit_codes(bench, command, code):
    outcome = bench.run(command)
    assert (outcome.ending, outcome.exit_code, outcome.leftovers) == ("exited", code, ())


def test_a_command_inherits_nothing(bench, monkeypatch):
    bench.run(["env"], env={"ONLY": "这个"})
    assert {line.partition("=")[0] for line in bench.output.splitlines()} - {processes.MARKER} == {
        "PATH",
        "ONLY",
    }
    assert "ONLY=这个" in bench.output
    bench.run(
        "umask; pwd; cat; yes | head -1; for n in 3 4 5 6 7 8 9; do (: >&$n) 2>/dev/null && echo $n; done"
    )
    assert bench.output == f"0022\n{bench.work}\ny\n"


def test_stdin(bench):
    (bench.folder / "in").write_text("answer\n")
    bench.run("read word; echo got $word", stdin=bench.folder / "in")
    assert bench.output == "got answer\n"


@pytest.mark.parametrize(
    ("argv", "cause"),
    [(["no-such-program"], "no-such-program: not found on PATH"), (["echo", "a\0b"], "null byte")],
)
def test_a_command_that_cannot_start_is_an_outcome(bench, argv, cause):
    outcome = bench.run(argv)
    assert outcome.ending == "error"
    assert cause in outcome.error
    assert bench.run("true").exit_code == 0


def test_a_missing_folder_is_named(bench):
    bench.work.rmdir()
    assert f"{bench.work}: No such file" in bench.run("true").error


@linux_only
def test_stop_from_another_thread_ends_every_child(bench):
    handle = bench.start(STUBBORN)
    until((bench.work / "ready").exists)
    assert handle.wait(0) is None
    threading.Thread(target=handle.stop).start()
    assert handle.wait().ending == "stopped"
    assert running_in(bench.work) == []
    next_one = bench.start("sleep 0.1")
    handle.stop()
    assert next_one.wait().exit_code == 0


def test_a_command_may_clean_up_after_sigterm(bench):
    handle = bench.start("trap 'echo tidied; exit' TERM; touch ready; while :; do sleep 0.02; done")
    until((bench.work / "ready").exists)
    handle.stop()
    assert handle.wait().ending == "stopped"
    assert bench.output.endswith("tidied\n")


def test_a_stop_that_comes_too_late_harms_nothing(bench):
    for _ in range(50):
        bench.start("true").stop()
        assert bench.run("true").ending == "exited"


def test_leftovers_are_named_without_their_secrets(bench):
    command = "sh -c 'touch ready; sleep 300; :' swordfish & until [ -e ready ]; do sleep 0.01; done"
    outcome = bench.run(command, secrets=("swordfish",))
    assert outcome.exit_code == 0
    assert "sh -c touch ready; sleep 300; : ***" in outcome.leftovers
    assert running_in(bench.work) == []


def test_a_killed_supervisor_is_replaced(bench):
    assert bench.run("kill $PPID; kill -INT $PPID; kill -HUP $PPID").exit_code == 0
    outcome = bench.run("sleep 300 & kill -9 $PPID; wait")
    assert (outcome.ending, running_in(bench.work)) == ("error", [])
    assert "supervisor" in outcome.error
    assert bench.run("true").exit_code == 0


def test_the_supervisor_does_not_grow(bench):
    bench.run("echo $PPID")
    supervisor = psutil.Process(int(bench.output))
    files, memory = supervisor.num_fds(), supervisor.memory_info().rss
    for number in range(100):
        bench.run("echo a; echo b >&2" if number % 3 else ["no-such-program"], network=bool(number % 2))
    bench.run("head -c 100000000 /dev/zero", secrets=("swordfish",))
    assert bench.log.stat().st_size == 100_000_000
    bench.log.unlink()
    assert supervisor.num_fds() == files
    assert supervisor.memory_info().rss - memory < 8 << 20
    until(lambda: supervisor.num_threads() == 2)
    bench.sandbox.close()
    assert not supervisor.is_running()


@pytest.mark.skipif(not os.path.exists("/bin/ps"), reason="needs ps")
def test_without_proc_a_marker_finds_the_children():
    nobody = 2**22 + os.getpid()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={processes.MARKER: str(nobody)}) as child:
        assert until(lambda: processes.from_ps(nobody)) == {child.pid: "cat"}
