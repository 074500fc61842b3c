"""Starting and stopping the server."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from tests.conftest import SOLO


def ask_and_never_read(server, path):
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.connect(("127.0.0.1", server.port))
    client.sendall(
        f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n\r\n".encode()
    )
    assert client.recv(12) == b"HTTP/1.1 200"
    return client


def test_a_busy_port_is_a_one_line_error_and_its_holder_is_left_alone(solo, make_skill):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        result = solo("--skill-path", make_skill("Text."), "--port", port)
        assert (result.returncode, result.stdout) == (2, "")
        assert result.stderr.startswith(f"error: port {port} is in use.")
        assert result.stderr.count("\n") == 1
        socket.create_connection(("127.0.0.1", port)).close()


def test_a_busy_default_port_is_passed_over_aloud(make_skill):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        program = f"import solo.web.listen as l, solo.cli.main as m; l.DEFAULT_PORT = {port}; m.main()"
        with subprocess.Popen(
            [sys.executable, "-c", program], cwd=make_skill("Text."), stdout=subprocess.PIPE
        ) as solo:
            notice, address = solo.stdout.readline().decode(), solo.stdout.readline().decode()
            solo.terminate()
    assert notice.startswith(f"Port {port} is in use, so solo took ")
    assert f"http://localhost:{notice.split()[-1][:-1]}/debug" in address


def test_the_port_can_be_taken_again_at_once(serve, make_skill):
    first = serve(make_skill("Text."))
    with ask_and_never_read(first, "/api/events"):
        first.interrupt()
        assert serve(make_skill("Text."), port=first.port).state()["skill"]["name"] == "demo"


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_stop_and_signals_work_though_clients_never_read(serve, make_contract, how, code):
    server = serve(make_contract("seq 2000000; trap '' TERM; echo waiting; sleep 60 & wait"))
    server.post("/api/run")
    server.wait(lambda state: state["steps"][1]["output_bytes"] > 14_888_896)
    with ExitStack() as clients:
        for path in ["/api/steps/1/output", *["/api/events"] * 7]:
            clients.enter_context(ask_and_never_read(server, path))
        lines = server.client.get("/api/steps/1/output").text.split()
        assert (len(lines), lines[-2]) == (2_000_001, "2000000")
        assert server.post("/api/stop").json()["status"] == "cancelled"
        server.post("/api/run")
        server.wait(lambda state: state["steps"][1]["output_bytes"] > 14_888_896)
        children = psutil.Process(server.process.pid).children(recursive=True)
        assert server.interrupt(how) == code
    assert psutil.wait_procs(children, timeout=5)[1] == []
    assert "Error" not in server.output()


def test_from_a_terminal_the_browser_opens_and_is_not_given_the_token(make_skill, tmp_path):
    opened = tmp_path / "opened"
    os.mkfifo(opened)
    browser = make_skill("Text.", {"browser": f'#!/bin/sh\necho "$@" > {opened}\n'}) / "browser"
    terminal, end = os.openpty()
    command = [SOLO, "--skill-path", browser.parent, "--port", "0"]
    with subprocess.Popen(command, stdout=end, env=os.environ | {"BROWSER": str(browser)}) as solo:
        url = opened.read_text()
        solo.terminate()
    os.close(terminal)
    os.close(end)
    assert url.startswith("http://localhost:")
    assert url.endswith("/debug\n")


def test_the_command_imports_no_web_stack_until_it_serves():
    program = (
        "import sys, solo.cli.serve; print({'fastapi', 'uvicorn', 'httpx', 'rich', 'mcp'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
