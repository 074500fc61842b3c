"""Every hint comes from a real failing process, run by the engine."""

import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

from solo.engine.hints import error_line
from tests.sandbox.bench import skip_unless_confined

PYTHON = Path(sys.base_prefix, "bin")
ARGPARSE = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--output')\np.parse_args()\n"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs node")
needs_dash = pytest.mark.skipif(not shutil.which("dash"), reason="needs dash")


@pytest.fixture
def fail(make_contract, make_skill, open_skill, monkeypatch):
    """Runs one declared step, or with `derived` one step under bash, and returns its attempt."""
    monkeypatch.setenv("PATH", f"{PYTHON}:{os.environ['PATH']}")

    def fail(command, files=None, derived=False, **options):
        root = (
            make_skill(f"```bash\n{command}\n```\n", files)
            if derived
            else make_contract(command, files=files)
        )
        runner = open_skill(root, **options)
        runner.run_steps(["1"], "test")
        attempt = runner.state.results[next(step.key for step in runner.skill.steps if step.id == "1")]
        assert attempt.failed
        return attempt

    return fail


def says(attempt, code, words=""):
    assert attempt.hint_code == code, (attempt.hint, attempt.log.read_text())
    assert words in (attempt.hint or "")


@pytest.mark.parametrize(
    ("command", "script", "code", "words"),
    [
        ("ls; no-such-tool x", "", "command-not-found", "`no-such-tool` is not on"),
        ("./data/go", "#!/usr/bin/env no-such-tool\n", "command-not-found", "`no-such-tool`"),
        ("./data/go", "#!/opt/none/python3\n", "bad-interpreter", "#!/usr/bin/env python3"),
        ("./data/go", "echo hi\n", "not-executable", "chmod +x data/go"),
        ("./data/go", b"#!/bin/sh\r\necho hi\r\n", "crlf", "data/go has Windows"),
        ("./data/go", b"#!/usr/bin/env python3\r\nprint(1)\r\n", "crlf", "data/go has Windows"),
        ("bash data/go", b"#!/bin/bash\r\nset -e\r\nexit 0\r\n", "crlf", "data/go has Windows"),
        ("python3 data/go", b"#!/usr/bin/env python3\r\nexit(1)\r\n", None, ""),
        (
            "python3 data/go",
            "import subprocess\nsubprocess.run(['no-tool'])",
            "command-not-found",
            "`no-tool`",
        ),
        ("python3 data/go", "import no_mod.x", "missing-module", f"{PYTHON}/python3 has no module no_mod"),
        ("python3 data/go", "exit('Run: pip install no-mod')", "missing-module", "no-mod"),
        ("python3 data/go --ouput=x", f"#!/x\n{ARGPARSE}", "unknown-flag", "--ouput. Did you mean --output?"),
        (
            "python3 data/go --zzz",
            f"#!/x\n{ARGPARSE}",
            "unknown-flag",
            "data/go does not accept --zzz. It accepts",
        ),
        ("ls --zzz", "", "unknown-flag", "--zzz"),
        ("python3 data/go", "input('Go on? ')", "prompt", "--stdin"),
        ("python3 data/go", "import json, sys\njson.load(sys.stdin)", "prompt", "--stdin"),
        ("./data/go", "#!/bin/bash\nset -e\nread -p 'Go on? ' answer\n", "prompt", "--stdin"),
        ("./data/go", "#!/bin/sh\nread answer </dev/tty\n", "prompt", "terminal"),
        (
            "python3 data/go",
            "import os\nos.environ['NOT_ANYWHERE']",
            "unset-variable",
            "--env NOT_ANYWHERE=VALUE",
        ),
        ("python3 data/go", "{}['cdn_url']", None, ""),
        ("cat data/go | grep absent", "", None, ""),
    ],
)
def test_causes(fail, command, script, code, words):
    says(fail(command, {"data/go": script}), code, words)
    if not command.startswith("python3"):  # bash words its errors in its own way
        says(fail(f"set -e; {command}", {"data/go": script}, derived=True), code, words)


def test_a_script_called_by_its_bare_name(fail):
    says(
        fail("true; xargs -0 env go-now </dev/null", {"bin/go-now": "#!/bin/sh\n"}),
        "command-not-found",
        "bin/go-now",
    )


def test_a_module_that_only_solo_has(fail):
    says(fail("python3 -S -c 'import yaml'"), "missing-module", "(pyyaml) to the skill's requirements.txt")


def test_a_declared_module_needs_only_installing(fail):
    says(
        fail("python3 -c 'import no_mod'", {"requirements.txt": "no-mod\n"}),
        "missing-module",
        "Pass --install",
    )


def test_a_module_that_the_skill_ships(fail):
    says(fail("python3 -c 'import helper'", {"lib/helper.py": ""}), "import-path", "The skill ships it")


@needs_node
def test_node(fail):
    attempt = fail("""node -e "require('@no/pkg/sub')" """)
    says(attempt, "missing-package", "the package @no/pkg.")
    assert attempt.error_line == "Error: Cannot find module '@no/pkg/sub'"


@needs_dash
@pytest.mark.parametrize(
    "command",
    [
        "[[ -f x ]]",
        "source data/in.txt",
        "a=(1 2)",
        "cat <<< x",
        "echo ${HOME//a/b}",
        "[ a == a ]",
        "set -o bad",
    ],
)
def test_bashisms(fail, command):
    says(fail(command), "bashism", "POSIX sh")


@pytest.mark.parametrize(
    "command",
    [
        "cat conf/a.json",
        "test -f conf/a.json",
        "cd data; cat ../conf/a.json",
        """python3 -c 'open("conf/a.json")'""",
    ],
)
def test_a_file_outside_the_scope(fail, command):
    says(fail(command, {"conf/a.json": "{}"}), "outside-scope", 'Add "conf/a.json" to `scope`')


@pytest.mark.parametrize("command", ["rm data/in.txt; cat data/in.txt", "cat conf/absent.json"])
def test_other_missing_files_are_not_blamed_on_the_scope(fail, command):
    says(fail(command), None)


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("python3 data/go.py", "import os\nos.environ['DEPLOY_TOKEN']"),
        ("python3 data/go.py", "import os\nos.getenv('DEPLOY_TOKEN') or exit('Log in first.')"),
        ("python3 data/go.py", "exit('DEPLOY_TOKEN is required')"),
        ('test -n "$DEPLOY_TOKEN"', ""),
    ],
)
def test_a_variable_that_was_not_passed(fail, monkeypatch, command, script):
    monkeypatch.setenv("DEPLOY_TOKEN", "swordfish")
    attempt = fail(command, {"data/go.py": script})
    says(attempt, "unpassed-variable", "--env DEPLOY_TOKEN")
    assert attempt.hint_variable == "DEPLOY_TOKEN"


def test_the_token_of_solo_is_never_offered(fail, monkeypatch):
    monkeypatch.setenv("SOLO_TOKEN", "swordfish")
    says(fail('test -n "$SOLO_TOKEN"'), None)


@pytest.mark.parametrize("derived", [False, True], ids=["sh", "bash"])
@pytest.mark.parametrize(
    "command",
    ["echo x > ~/new", "touch ~/new", "mkdir -p ~/new/deep", """python3 -c "open('$HOME/new', 'w')" """],
)
def test_a_denied_write(fail, tmp_path, monkeypatch, derived, command):
    skip_unless_confined(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    attempt = fail(f"set -e; {command}", derived=derived)
    says(attempt, "denied-write", f"a write to {tmp_path}/new")
    assert attempt.hint.endswith(
        f"$TRAESKILL_TMP and $TRAESKILL_OUTPUT. To allow it, pass --allow-write {tmp_path}."
    )


def test_a_write_to_the_skill(fail, tmp_path):
    skip_unless_confined(tmp_path)
    says(fail('touch "$SKILL_DIR/x"'), "denied-write", "read-only for declared steps")


@pytest.mark.parametrize(
    "command",
    [
        """python3 -c "import urllib.request as r; r.urlopen('URL')" """,
        pytest.param("curl -s URL", marks=pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")),
        pytest.param("""node -e "fetch('URL')" """, marks=needs_node),
    ],
)
@pytest.mark.parametrize("internet", [False, True])
def test_the_network(fail, tmp_path, command, internet):
    skip_unless_confined(tmp_path)
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{refusing.getsockname()[1]}/"
        says(fail(command.replace("URL", url), internet=internet), None if internet else "network")


def test_a_timeout(fail):
    says(
        fail({"command": "sleep 30", "timeout": 1}), "timeout", "1 s. If it needs longer, raise its `timeout`"
    )


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ("", None),
        ("one\ntwo\n\n", "two"),
        ("Error: no input\ncleaning up\n", "Error: no input"),
        (
            'Traceback (most recent call last):\n  File "a", line 1\n    x\napp.Oops: why\nmore\n',
            "app.Oops: why",
        ),
        ("a.js:1\n  throw e\n  ^\n\nTypeError: x\n    at f (a.js:1:1)\n\nNode.js v20.1.0\n", "TypeError: x"),
        ("usage: go [-h]\ngo: error: the input is required\n", "go: error: the input is required"),
        ("ls: unrecognized option '--z'\nTry 'ls --help' for more.\n", "ls: unrecognized option '--z'"),
        ("npm error code E1\nnpm error No script\nnpm error A complete log is in x\n", "npm error No script"),
        ("开始\n错误：找不到文件\n结束\n", "错误：找不到文件"),
        ("x" * 200_000, "x" * 300),
    ],
    ids=range(10),
)
def test_error_line(output, line):
    assert error_line(output) == line
