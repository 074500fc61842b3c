"""The official client drives `solo mcp`."""

import asyncio
import os
from contextlib import asynccontextmanager

import psutil
from mcp import Client, StdioServerParameters

from tests.conftest import SOLO

GREETER = """
# 问候

## 描述

向某人问好。

## 输入参数

| 参数名 | 类型 | 必填 | 说明 |
|---|---|---|---|
| name | string | 是 | 姓名 |
| times | integer | 否 | 次数 |
"""
GREET = """
import argparse, sys
parser = argparse.ArgumentParser()
parser.add_argument("--name", required=True)
parser.add_argument("--times", type=int, default=1)
args = parser.parse_args()
print("greeting", file=sys.stderr)
print(f"你好 {args.name}" * (2 // args.times))
"""


@asynccontextmanager
async def connected(*args):
    parameters = StdioServerParameters(command=SOLO, args=["mcp", *map(str, args)], env=dict(os.environ))
    async with Client(parameters) as client:
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


def test_a_failure_a_fix_and_a_replay(make_contract, make_skill, tmp_path):
    script = "import os\nos.rename('data/in.txt', 'data/out.txt')\nprint({'url': 'fixed'}['link'])\n"
    root = make_contract(
        "echo slow", "python3 scripts/go.py", files={"scripts/go.py": script}, name="served/demo"
    )
    root.joinpath("SKILL.md").write_text(root.joinpath("SKILL.md").read_text().replace("served/demo", "demo"))
    outside = make_skill("```bash\necho hi\n```", name="outside")

    async def main():
        async with connected(tmp_path / "served") as client:
            assert [skill["name"] for skill in (await call(client, "validate"))["skills"]] == ["demo"]
            listed = await call(client, "list_steps", skill="demo")
            assert [step["id"] for step in listed["steps"]] == ["pre-1", "1", "2", "post-1"]
            assert (await call(client, "run"))["steps"][2]["error_line"] == "KeyError: 'link'"
            assert f'File "{root}/scripts/go.py"' in (await call(client, "read_output", step="2"))["text"]
            assert (await call(client, "replay", step=2))["steps"][2]["error_line"] == "KeyError: 'link'"

            (root / "scripts/go.py").write_text(script.replace("link", "url"))
            replayed = await call(client, "replay", skill=str(root), step="2")
            assert (replayed["status"], replayed["steps"][2]["status"]) == ("partial", "passed")
            assert (await call(client, "read_output", step="2", start=2))["text"] == "xed\n"

            for arguments, words in [
                ({"skill": str(outside)}, "Name one of"),
                ({"steps": ["7"]}, "no step 7"),
                ({"values": {"typo": 1}}, "no input 'typo'"),
            ]:
                refusal = await client.call_tool("run", arguments)
                assert refusal.is_error
                assert words in refusal.content[0].text

    asyncio.run(main())


def test_a_tool_skill_is_a_typed_tool(make_skill, tmp_path):
    make_skill("Text.", {"SKILL.md": GREETER, "scripts/main.py": GREET}, name="greet")
    make_skill("Only prose.", name="prose")

    async def main():
        async with connected(tmp_path) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert tools.keys() == {"validate", "list_steps", "run", "replay", "read_output", "greet"}
            assert tools["greet"].input_schema["required"] == ["name"]
            assert tools["greet"].input_schema["properties"]["times"]["type"] == "integer"
            for arguments, failed, words in [
                ({"name": "$(id) 'x'", "times": 2}, False, "你好 $(id) 'x'\n"),
                ({"name": "a", "times": "2"}, True, "not of type 'integer'"),
                ({}, True, "'name' is a required property"),
                ({"name": "a", "times": 0}, True, "ZeroDivisionError"),
            ]:
                result = await client.call_tool("greet", arguments)
                text = result.content[0].text
                assert (result.is_error, words in text if failed else words == text) == (failed, True), text

    asyncio.run(main())


def test_cancelling_a_request_stops_its_step(make_contract, tmp_path):
    started = tmp_path / "started"
    os.mkfifo(started)
    root = make_contract({"command": f"echo $$ > {started}; exec sleep 100", "timeout": 100})

    async def main():
        async with connected(root, "--allow-write", tmp_path) as client:
            running = asyncio.ensure_future(call(client, "run"))
            step = psutil.Process(int(await asyncio.to_thread(started.read_text)))
            running.cancel()
            await asyncio.to_thread(step.wait, 30)
            assert (await call(client, "list_steps"))["skill"]["name"] == "demo"

    asyncio.run(main())
