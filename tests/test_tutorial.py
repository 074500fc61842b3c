"""Carries out docs/tutorial.md from top to bottom."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from solo.testing.match import like
from tests.conftest import SOLO
from tests.release.nginx import TOKEN, registry

PAGE = Path(__file__).parent.parent / "docs/tutorial.md"


class Reader:
    def __init__(self, folder, env, serve, page):
        self.folder, self.env, self.serve, self.page = folder, env, serve, page
        self.server = None

    def shell(self, script):
        done = subprocess.run(
            ["sh", "-c", script], cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def sh(self, script):
        if opens := re.fullmatch(r"solo --skill-path (\S+)\n", script):
            self.server = self.serve(self.folder / opens[1])
            self.page.goto(self.server.link)
        else:
            self.shell(script)

    def console(self, transcript):
        for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript):
            printed = self.shell(command)
            assert like(expected, printed), printed

    def diff(self, patch):
        name, old, new = re.fullmatch(r"--- (.*)\n-(.*)\n\+(.*)\n", patch).groups()
        text, revision = (self.folder / name).read_text(), self.server.state()["revision"]
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))
        self.server.wait(lambda state: state["revision"] > revision)

    def text(self, expected):
        def shown(state):
            step = state["steps"][2]
            return state["status"] != "running" and like(expected, step["error_line"] or step["preview"])

        self.server.wait(shown)

    def click(self, name):
        button = self.page.get_by_role("button", name=name, exact=True)
        if button.get_attribute("data-dialog"):
            button.click()
            return
        with self.page.expect_response(lambda response: response.request.method == "POST") as answer:
            button.click()
        assert answer.value.ok


def test_the_tutorial(tmp_path, serve, page):
    if not (shutil.which("curl") and shutil.which("unzip")):
        pytest.skip("the tutorial needs curl and unzip")
    with registry(tmp_path / "registry") as url:
        env = {"REGISTRY": f"{url}/skills", "SOLO_REGISTRY_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}
        env["PATH"] = f"{Path(SOLO).parent}:{os.environ['PATH']}"
        reader = Reader(tmp_path, os.environ | env, serve, page)
        for token in MarkdownIt().parse(PAGE.read_text()):
            if token.type == "fence":
                getattr(reader, token.info)(token.content)
            for name in re.findall(r"[Cc]lick \*\*(.+?)\*\*", token.content):
                reader.click(name)
    assert (tmp_path / "downloaded/word-count/tests/solo.yaml").read_text().count("saved run 1") == 1
    assert os.access(tmp_path / "downloaded/word-count/scripts/count.py", os.X_OK)
