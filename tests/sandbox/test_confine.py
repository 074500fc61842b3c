import os
import shutil
import socket
import subprocess
import sys
import tempfile

import pytest

from solo.errors import SoloError
from solo.sandbox import macos
from solo.sandbox.confine import interactive
from solo.sandbox.request import Policy
from tests.sandbox.bench import linux_only


@pytest.mark.parametrize(
    "command",
    [
        "echo x > ../mine/new",
        "echo x >> ../mine/file",
        "echo x > ../mine/file",
        "rm ../mine/file",
        "mv ../mine/file .",
        "touch new; mv new ../mine/file",
        "mkdir ../mine/folder",
        "mkfifo ../mine/pipe",
        "ln -s file ../mine/link",
        "ln -s ../mine/file link; echo x > link",
        "ln ../mine/file link && echo x > link",
    ],
)
def test_files_outside_cannot_be_changed(confined, command):
    (mine := confined.folder / "mine").mkdir()
    (mine / "file").write_text("precious")
    assert confined.run(command).exit_code != 0
    assert {path.name: path.read_text() for path in mine.iterdir()} == {"file": "precious"}
    assert confined.run(command, writable=(mine,)).exit_code == 0


def test_each_command_gets_its_own_rules(confined):
    other, file = confined.folder / "other", confined.folder / "file"
    file.touch()
    assert confined.run("echo x > ../file", writable=(file, other)).exit_code == 0
    for _ in range(2):
        other.mkdir()
        assert confined.run("mkdir -p a; touch a/b; mv a/b ../other", writable=(file, other)).exit_code == 0
        shutil.rmtree(other)
    assert confined.run("echo x > ../file").exit_code != 0


def test_hidden_folders_cannot_be_read(confined):
    keys = confined.folder / "keys"
    (keys / "inner").mkdir(parents=True)
    (keys / "key").write_text("swordfish")
    (confined.folder / "open").write_text("open\n")
    (confined.folder / "link").symlink_to(keys)
    command = (
        "cat ../open; echo own > ../keys/inner/f; cat ../keys/inner/f ../keys/key ../link/key 2>/dev/null"
    )
    confined.run(command, hidden=(keys,), writable=(keys / "inner",))
    assert confined.output == "open\nown\n"
    confined.run("cat ../keys/key 2>/dev/null", hidden=(keys,), writable=(confined.folder,))
    assert confined.output == ""


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize(("family", "host"), [(socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")])
def test_offline_reaches_neither_tcp_nor_udp(confined, family, host, kind):
    try:
        with socket.socket(family) as trial:
            trial.bind((host, 0))
    except OSError:
        pytest.skip(f"this machine has no {host}")
    with socket.socket(family, kind) as listener:
        listener.bind((host, 0))
        if kind == socket.SOCK_STREAM:
            listener.listen()
        address = listener.getsockname()[:2]
        code = f"import socket; s = socket.socket({family:d}, {kind:d}); s.connect({address}); s.send(b'x')"
        assert confined.python(code, network=False).exit_code == 1
        assert confined.python(code, network=True).exit_code == 0


def test_one_port_may_stay_open(confined):
    with socket.create_server(("127.0.0.1", 0)) as allowed, socket.create_server(("127.0.0.1", 0)) as other:
        port = allowed.getsockname()[1]

        def reach(listener, kind):
            code = f"import socket; socket.socket(type={kind:d}).connect({listener.getsockname()})"
            return confined.python(code, network=False, port=port)

        if error := reach(allowed, socket.SOCK_STREAM).error:
            pytest.skip(error)
        assert reach(allowed, socket.SOCK_STREAM).exit_code == 0
        assert reach(other, socket.SOCK_STREAM).exit_code == 1
        assert reach(allowed, socket.SOCK_DGRAM).exit_code == 1


@linux_only
def test_offline_has_no_io_uring(confined):
    code = "import ctypes as c; c.CDLL(None, use_errno=True).syscall(425, 0, 0); exit(c.get_errno())"
    assert confined.run([sys.executable, "-c", code], network=False).exit_code == 38


def test_offline_keeps_unix_sockets(confined):
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{short}/s")
        listener.listen()
        code = f"import socket; socket.socket(socket.AF_UNIX).connect('{short}/s')"
        assert confined.python(code, network=False).exit_code == 0


def test_interactive_is_confined_and_leaves_solo_free(confined, capfd):
    policy, env = Policy((confined.work,), True), {"PATH": os.defpath}
    assert interactive(["sh", "-c", "touch in ../out; pwd; exit 4"], confined.work, env, policy) == 4
    assert capfd.readouterr().out == f"{confined.work}\n"
    assert ((confined.work / "in").exists(), (confined.folder / "out").exists()) == (True, False)
    subprocess.run(["touch", confined.folder / "out"], check=True)
    with pytest.raises(SoloError, match="cannot start no-such-shell"):
        interactive(["no-such-shell"], confined.work, env, policy)


def test_the_macos_profile(tmp_path):
    odd, keys = tmp_path / 'a") (allow default', tmp_path / "keys"
    (tmp_path / "link").symlink_to(odd)
    argv = macos.wrap(["/bin/sh", "-c", "x"], [f"{tmp_path}/link", f"{keys}/own"], False, 8123, [str(keys)])
    assert argv[:2] == ["/usr/bin/sandbox-exec", "-p"]
    parameters = [f"-DWRITABLE_0={odd}", f"-DWRITABLE_1={keys}/own", f"-DHIDDEN_0={keys}"]
    assert argv[3:] == [*parameters, "--", "/bin/sh", "-c", "x"]
    rules = argv[2].split("\n")
    assert rules[:3] == ["(version 1)", "(allow default)", "(deny file-write*)"]
    assert rules[4:] == [
        '(allow file-write* (subpath (param "WRITABLE_0")))',
        '(allow file-write* (subpath (param "WRITABLE_1")))',
        '(deny file-read-data (subpath (param "HIDDEN_0")))',
        '(allow file-read-data (subpath (param "WRITABLE_1")))',
        "(deny network*)",
        "(allow network* (local unix-socket) (remote unix-socket))",
        '(allow network-outbound (remote tcp "localhost:8123"))',
    ]
    assert "network" not in macos.wrap(["x"], [], True, None, [])[2]
