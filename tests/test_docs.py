"""The manual names every command, flag and route, and its examples run."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

from solo.cli.main import solo as group

REPO = Path(__file__).parents[1]
PAGES = sorted([*REPO.glob("README*.md"), *REPO.glob("docs/*.md")])
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def commands(parent=group, words=("solo",)):
    for name in parent.list_commands(click.Context(parent)):
        command = parent.get_command(click.Context(parent), name)
        yield " ".join([*words, name]), command
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))


def examples(page):
    """The solo command lines in a page's shell fences."""
    blocks = re.findall(r"^```(?:sh|bash|console)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    lines = [line.removeprefix("$ ") for block in blocks for line in block.replace("\\\n", " ").splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("solo ")]


def test_every_command_and_flag_is_documented():
    missing = []
    for name, command in commands():
        options = [param for param in command.params if isinstance(param, click.Option)]
        flags = [
            flag for option in options for flag in (*option.opts, *option.secondary_opts) if "--" in flag
        ]
        missing += [text for text in (name, *flags) if not re.search(re.escape(text) + r"(?![\w-])", MANUAL)]
    assert missing == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_use_real_commands_and_flags_and_links_lead_somewhere(page):
    known = dict(commands())
    wrong = []
    for words in examples(page):
        names = [" ".join(["solo", *words[:count]]) for count in (2, 1)]
        name = "solo serve" if words[0].startswith("-") else next(name for name in names if name in known)
        flags = {flag for param in known[name].params for flag in (*param.opts, *param.secondary_opts)}
        used = {word.partition("=")[0] for word in words if word.startswith("--")}
        wrong += used - flags - {"--help", "--version"}
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert wrong + [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md", "docs/commands.md"])
def test_examples_run(page, solo, tmp_path):
    """The panel's command is run by the server's tests, and the tutorial by its own."""
    shutil.copytree(REPO / "skills", tmp_path / "skills")
    runnable = [words for words in examples(REPO / page) if not words[0].startswith("-")]
    assert runnable
    for words in runnable:
        result = solo(*words)
        assert result.returncode == 0, (words, result.stdout, result.stderr)
