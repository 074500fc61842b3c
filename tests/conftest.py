import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.serving"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SOLO = str(Path(sys.executable).with_name("solo"))


@pytest.fixture(autouse=True)
def solo_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SOLO_HOME", str(home))
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE_", "OPENAI_", "OLLAMA_")):
            monkeypatch.delenv(name)
    for name in ("PYTHONUNBUFFERED", "SOLO_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def make_skill(tmp_path):
    """Writes a skill folder. A body with no frontmatter gets one; a file with a shebang is executable."""

    def make(body, files=None, name="demo"):
        root = tmp_path / name
        text = textwrap.dedent(body).lstrip("\n")
        if not text.startswith("---"):
            text = f"---\nname: {root.name}\ndescription: Does a demo job. Use when testing.\n---\n\n{text}"
        for path, content in {"SKILL.md": text, **(files or {})}.items():
            data = content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)
            if data.startswith(b"#!"):
                (root / path).chmod(0o755)
        return root

    return make


@pytest.fixture
def make_contract(make_skill):
    """Writes a contract skill. A step is a command, or a dict of its fields."""
    import yaml

    def make(*steps, files=None, pre=("true",), post=("true",), name="demo", **frontmatter):
        def checks(commands):
            return [{"command": command, "expected_exit_code": 0} for command in commands]

        def dump(data):
            return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=10_000)

        head = {
            "name": name,
            "description": "Does a demo job. Use when testing.",
            "author": "Tests",
            "version": "1.0.0",
            "trigger": ["do the demo", "run the demo", "demo it"],
            "scope": ["data/**"],
            "requires": ["sh"],
        } | frontmatter
        rows = [{"command": step} if isinstance(step, str) else step for step in steps]
        rows = [row | {"working_dir": ".", "timeout": 30} | row for row in rows]
        text = (
            f"---\n{dump(head)}---\n\n# Demo\n\n## Execution\n{dump({'steps': rows})}\n"
            f"## Validation\n{dump({'pre_check': checks(pre), 'post_check': checks(post)})}"
        )
        return make_skill(text, {"data/in.txt": "one\n"} | (files or {}), name)

    return make


@pytest.fixture
def solo(tmp_path):
    """Runs the installed command."""

    def run(*args, env=None, cwd=tmp_path, input=""):
        return subprocess.run(
            [SOLO, *map(str, args)],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=cwd,
            env=os.environ | (env or {}),
            input=input,
            timeout=100,
        )

    return run


@pytest.fixture
def mover(make_contract):
    """Step 2 moves a file and then fails on a wrong key: changing `nmae` to `name` in its script mends it."""
    script = """
        import json, os
        os.rename("build/in.txt", "build/moved.txt")
        print(json.load(open("data/site.json"))["nmae"])
    """
    return make_contract(
        "mkdir build && cp data/in.txt build/ && echo built",
        "python3 scripts/move.py",
        {"command": "cat moved.txt", "working_dir": "build"},
        "cp build/moved.txt $TRAESKILL_OUTPUT/",
        files={"scripts/move.py": script, "data/site.json": '{"name": "mover"}'},
        pre=["test -f data/in.txt"],
        post=["test -s $TRAESKILL_OUTPUT/moved.txt"],
    )
