import os
import shutil
import subprocess
import textwrap

import pytest

from solo.skill.load import load_skill
from solo.skill.resolve import Context, resolve


@pytest.fixture
def load(make_skill):
    """Loads a body. `files` is a mapping, or the names of empty files."""

    def load(body, files=(), **options):
        return load_skill(
            make_skill(body, files if isinstance(files, dict) else dict.fromkeys(files, ""), **options)
        )

    return load


@pytest.fixture
def fence(load):
    """Loads a skill with one bash block for each text."""

    def fence(*blocks, files=()):
        body = "".join(f"```bash\n{textwrap.dedent(block).strip()}\n```\n\n" for block in blocks)
        return load(f"# Demo\n\n{body}", files)

    return fence


@pytest.fixture
def resolved():
    """Resolves a step. The workspace is the skill's own folder unless `workspace` lists its paths."""

    def resolved(skill, values=None, step=0, workspace=None, variables=(), lacks=()):
        def exists(path):
            return (skill.root / path).exists() if workspace is None else path in workspace

        return resolve(
            skill, skill.steps[step], Context(values or {}, variables, exists, lambda n: n not in lacks)
        )

    return resolved


@pytest.fixture
def bash(tmp_path):
    """Runs a final command in an empty folder, and checks that it stays empty."""
    folder = tmp_path / "run"
    folder.mkdir()

    def bash(command, **env):
        done = subprocess.run(
            [shutil.which("bash"), "-c", command],
            cwd=folder,
            env={"PATH": os.environ["PATH"], **env},
            capture_output=True,
            stdin=subprocess.DEVNULL,
        )
        assert (done.returncode, done.stderr, os.listdir(folder)) == (0, b"", []), command
        return done.stdout.decode()

    return bash
