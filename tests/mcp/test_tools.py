"""`solo tools`, against real servers on the official SDK."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = str(Path(__file__).with_name("notes_server.py"))
NOTES = {"command": sys.executable, "args": [PROGRAM], "env": {"PREFIX": "${PREFIX:->}"}}
TABLE = """
# repeater

## Description

Repeats a text with `mcp__notes__repeat`.

## Parameters

| name | type | required | description |
|---|---|---|---|
{rows}
"""


def config(**servers):
    return {".mcp.json": json.dumps({"mcpServers": servers})}


@pytest.fixture
def remote():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, PROGRAM, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as server:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            server.kill()


def test_nothing_starts_on_load(solo, make_skill, tmp_path):
    marker = tmp_path / "marker"
    root = make_skill("Use mcp__notes__repeat.", config(notes={"command": "touch", "args": [str(marker)]}))
    assert solo("steps", root, "--allow-write", tmp_path).returncode == 0
    assert not marker.exists()
    assert solo("tools", root, "--allow-write", tmp_path).returncode == 1
    assert marker.exists()


def test_lists_tools_and_checks_those_named(solo, make_skill):
    body = "Use mcp__notes__repeat and mcp__notes__*.\nThen `mcp__notes__archiv`.\nThen mcp__nots__repeat."
    result = solo("tools", make_skill(body, config(notes=NOTES)))
    assert result.returncode == 1
    assert "repeat(text: string, times?: integer, case?: string, quoted?: boolean)" in result.stdout
    assert "SKILL.md:7: error[mcp-unknown-tool] server notes has no tool archiv" in result.stdout
    assert "did you mean archive?" in result.stdout
    assert "SKILL.md:8: error[mcp-unknown-server]" in result.stdout
    assert result.stdout.count("error[") == 2


def test_a_call_is_a_step_that_replays_on_its_first_files(solo, make_skill):
    root = make_skill("Archives notes.", config(notes=NOTES) | {"my note.txt": "plans"})
    result = solo("tools", root, "--call", "archive", "--arg", "path=my note.txt", "--json")
    (step,) = json.loads(result.stdout)["steps"]
    assert (result.returncode, step["id"], step["status"]) == (1, "mcp-1", "failed")
    assert "the note has no title" in step["error_line"]
    assert {"path": "my note.txt", "kind": "deleted"} in step["changes"]

    (root / "my note.txt").write_text("# plans")
    result = solo("replay", root, "mcp-1", "--json")
    assert (result.returncode, json.loads(result.stdout)["steps"][0]["preview"].strip()) == (0, "plans")
    assert not (root / "archived.txt").exists()


def test_a_tool_skill_runs_the_tool_that_it_names(solo, make_skill):
    rows = "| text | string | yes | A |\n| times | integer | no | B |\n| quoted | boolean | no | C |"
    root = make_skill("Text.", config(notes=NOTES) | {"SKILL.md": TABLE.format(rows=rows)})
    values = ["--set", "text=-$(1) <a>", "--set", "times=2", "--set", "quoted=true"]
    result = solo("run", root, *values, "--json")
    assert json.loads(result.stdout)["steps"][0]["preview"].strip() == "'>-$(1) <a>-$(1) <a>'"


def test_a_table_that_disagrees_with_the_tool_is_reported(solo, make_skill):
    rows = "| words | string | yes | What |\n| times | string | no | How often |"
    root = make_skill("Text.", config(notes=NOTES) | {"SKILL.md": TABLE.format(rows=rows)})
    found = json.loads(solo("tools", root, "--json").stdout)["diagnostics"]
    assert [each["message"] for each in found if each["code"] == "mcp-schema"] == [
        "the tool requires text, which the table lacks",
        "the table has words, which the tool lacks (it takes text, times, case, quoted)",
        "times is string in the table, but integer in the tool",
    ]


def test_each_way_to_fail_is_explained(solo, make_skill, remote):
    def http(path, key="${KEY}", type="http"):
        return {
            "type": type,
            "url": remote + path,
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
        }

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cases = {
            "http": (http("/mcp"), None),
            "sse": (http("/sse", type="sse"), None),
            "unset": (http("/mcp", "${OTHER_KEY}"), "refused the credentials (401 Unauthorized)"),
            "bare": (http("/sse", None, "sse"), "wants credentials (401"),
            "oauth": (http("/oauth", None), "needs an OAuth sign-in"),
            "lost": (http("/elsewhere"), "answered 404"),
            "down": (
                {"type": "http", "url": f"http://127.0.0.1:{closed.getsockname()[1]}"},
                "not be reached",
            ),
            "absent": ({"command": "no-such-program"}, "failed to start: no-such-program: No such file"),
            "crash": ({"command": "sh", "args": ["-c", "echo 配置 $KEY >&2; exit 3"]}, "failed to start"),
        }
        root = make_skill("Text.", config(**{name: entry for name, (entry, _) in cases.items()}))
        result = solo("tools", root, "--env", "KEY=right-key-123456", "--json")
    servers = {server["name"]: server for server in json.loads(result.stdout)["servers"]}
    for name, (_, words) in cases.items():
        assert words in servers[name]["error"] if words else len(servers[name]["tools"]) == 2, servers[name]
    assert "OTHER_KEY is not set" in servers["unset"]["warnings"][0]
    assert servers["crash"]["stderr"].startswith("配置 ")
    assert "right-key-123456" not in result.stdout + result.stderr
