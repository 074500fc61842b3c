import pytest

from solo.errors import SoloError
from solo.mcp import schema
from solo.mcp.connect import expand
from solo.skill.servers import read_servers, split_name

GOOD = """{
  "mcpServers": {
    "笔记": {"command": "${RUNNER:-node}", "args": ["${DIR}/a.js", "$DIR", "${UNSET}"],
             "env": {"A": "${DIR}"}}
  }
}
"""


@pytest.mark.parametrize("saved", [GOOD, "\ufeff" + GOOD.replace("\n", "\r\n")])
def test_variables_expand_and_an_unset_one_stays(tmp_path, monkeypatch, saved):
    monkeypatch.setenv("DIR", r"/a\1")
    (tmp_path / ".mcp.json").write_bytes(saved.encode())
    servers, faults = read_servers(tmp_path)
    server, unset = expand(servers["笔记"])
    assert (server.command, server.args, server.env) == (
        "node",
        (r"/a\1/a.js", "$DIR", "${UNSET}"),
        {"A": r"/a\1"},
    )
    assert (unset, faults) == (["UNSET"], [])


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (b'{"mcpServers": {\n"a": {"url": "http://localhost"}}}', 2, "no `type`"),
        (b'{"mcpServers": {\n"a": {"command": "x", "args": "y"}}}', 2, "list of strings"),
        (b'{"mcpServers": {\n"a": {"command": "x", "env": {"N": 1}}}}', 2, "`env` must map"),
        (b'{"mcpServers": {\n"a": {"type": ["ws"]}}}', 2, "stdio, http or sse"),
        (b'{"mcpServers": {\n"a": {}}}', 2, "`command` must be"),
        (b'{"mcpServers": {\n\n// a comment\n}}', 3, "not valid JSON"),
        (b'{\n"\xb1\xca": 1}', 2, "not UTF-8"),
        (b"[]", 1, "expected"),
        (b"[" * 100_000, 1, "cannot be read"),
        (b" " * 2**21, 1, "limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_name_their_line(tmp_path, text, line, words):
    (tmp_path / ".mcp.json").write_bytes(text)
    servers, (fault,) = read_servers(tmp_path)
    assert (servers, fault.line) == ({}, line)
    assert words in fault.message


def test_names_split_at_the_configured_server():
    assert split_name("mcp__a__b__c", ["a", "a__b"]) == ("a__b", "c")
    assert split_name("mcp__my_app__do__it", ["my.app"]) == ("my.app", "do__it")
    assert split_name("mcp__a__", ["a"]) == split_name("mcp__a", []) == ("a", "")


def test_values_take_their_types_from_the_schema():
    optional = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    tool = {"properties": {"id": {"type": "string"}, "n": optional, "tags": {"type": "array"}, "on": {}}}
    values = schema.arguments(["--id", "007", "--on", "--n=-1", '--tags=["a=b"]'], tool)
    assert values == {"id": "007", "on": True, "n": -1, "tags": ["a=b"]}
    schema.check(values, tool)
    with pytest.raises(SoloError, match=r"tags: 'a' is not of type 'array'; it has no parameter tag "):
        schema.check(schema.arguments(["--tags=a", "--tag=a"], tool), tool)
