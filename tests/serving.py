"""Fixtures that start the installed server and drive it from a real browser."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

PATIENCE = 40


class Server:
    def __init__(self, args, env, cwd):
        self.process = subprocess.Popen(
            [Path(sys.executable).with_name("solo"), *map(str, args)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=os.environ | env,
            cwd=cwd,
            start_new_session=True,
        )
        self._lines = []
        self._ended = False
        self._printed = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.client = httpx.Client(timeout=PATIENCE, trust_env=False, verify=False)

    def _read(self):
        for line in self.process.stdout:
            with self._printed:
                self._lines.append(line)
                self._printed.notify_all()
        with self._printed:
            self._ended = True
            self._printed.notify_all()

    def connect(self):
        self.wait_output("#token=")
        self.link, self.url, self.token = re.search(
            r"((http://\S+)/debug#token=(\S+))", self.output()
        ).groups()
        self.port = urlsplit(self.url).port
        self.client.base_url = self.url
        self.client.headers["Authorization"] = f"Bearer {self.token}"
        self.client.get("/healthz").raise_for_status()

    def output(self):
        return "".join(self._lines)

    def wait_output(self, text):
        with self._printed:
            self._printed.wait_for(lambda: self._ended or text in self.output(), PATIENCE)
        assert text in self.output()

    def state(self):
        return self.client.get("/api/state").raise_for_status().json()

    def wait(self, condition):
        """The first state that meets the condition. It is read again on each event."""
        deadline = time.monotonic() + PATIENCE
        state = None
        with self.client.stream("GET", "/api/events") as events:
            try:
                for line in events.iter_lines():
                    if line.startswith("data:") and condition(state := self.state()):
                        return state
                    if time.monotonic() > deadline:
                        break
            except httpx.ReadTimeout:
                pass
        pytest.fail(f"The state never met the condition: {state}\n{self.output()}")

    def post(self, path, **request):
        response = self.client.post(path, **request)
        assert response.status_code == 202, response.text
        return response

    def run(self, path="/api/run"):
        """Starts an action and gives the state once it has ended."""
        self.post(path)
        return self.wait(lambda state: state["status"] != "running")

    def interrupt(self, how=signal.SIGINT):
        """Signals the whole group, as Ctrl-C does, and gives the exit code."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, how)
        code = self.process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        return code

    def close(self):
        self.client.close()
        try:
            self.interrupt()
        finally:
            self.process.kill()
            self.process.stdout.close()


@pytest.fixture
def serve(tmp_path):
    """Starts `solo --skill-path ROOT` on a free port. A traceback in its output fails the test."""
    servers = []

    def start(root, *args, env=None, port=0):
        server = Server(["--skill-path", root, "--no-open", "--port", port, *args], env or {}, tmp_path)
        servers.append(server)
        server.connect()
        return server

    yield start
    for server in servers:
        server.close()
    for server in servers:
        assert not re.search(r"^Traceback \(most", server.output(), re.MULTILINE), server.output()


@pytest.fixture(scope="module")
def browser():
    # One per module: Playwright keeps an event loop running, which would break asyncio.run elsewhere.
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 500)
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    program = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        if not program and not Path(playwright.chromium.executable_path).exists():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def page(serve, browser):
    """Fails the test on a request to another host, or a console error not in `page.expected_errors`."""
    context = browser.new_context(
        viewport={"width": 1200, "height": 800}, permissions=["clipboard-read", "clipboard-write"]
    )
    page = context.new_page()
    page.expected_errors = []
    errors, hosts = [], set()
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    yield page
    context.close()
    assert [
        text for text in errors if not any(re.search(known, text) for known in page.expected_errors)
    ] == []
    assert hosts <= {None, "localhost", "127.0.0.1", "::1"}
