import os
import sys

import pytest

from solo.engine.requirements import Prober, satisfies
from solo.sandbox.client import Sandbox
from solo.skill.model import Requirement
from solo.skill.requirements import read_constraint, read_requirement


@pytest.fixture
def sandbox(tmp_path):
    sandbox = Sandbox(tmp_path / "state")
    yield sandbox
    sandbox.close()


@pytest.fixture
def check(sandbox, tmp_path):
    prober = Prober(sandbox.run, tmp_path / "state")
    env = {"PATH": f"{tmp_path}/bin:{tmp_path}/manager/shims:.:{os.defpath}", "HOME": str(tmp_path)}

    def check(text, project=None, **more):
        wanted = read_requirement(text, 1) if isinstance(text, str) else text
        return prober.check([wanted], env | more, project)[0]

    return check


@pytest.fixture
def tool(tmp_path):
    def make(name, script, folder="bin"):
        path = tmp_path / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    return make


@pytest.mark.parametrize(
    ("text", "version", "met"),
    [
        ("x >= 3.9", "3.11.7", True),
        ("x >= 18.0.0", "18", True),
        ("x >= 18.0.1", "18", False),
        ("x > 18.0.0", "18.0.0", False),
        ("x == 18", "18.2.1", True),
        ("x == 18.3", "18.2.1", False),
        ("x <= 18", "18.2.1", True),
        ("x < 18", "18.0.0", False),
        ("x < 18", "nonsense", False),
        ("x-3.8+", "v3.9.0-rc1", True),
        ("java >= 8", "1.8.0", True),
        ("java >= 1.8", "17.0.2", True),
        ("java >= 11", "1.8.0", False),
    ],
)
def test_versions(text, version, met):
    wanted = read_requirement(text, 1)
    assert satisfies(wanted.names[0], version, wanted) is met


@pytest.mark.parametrize(
    ("text", "program", "script", "variable", "found"),
    [
        ("nodejs >= 18.0.0", "node", "echo v20.20.2", "NODE_VERSION", "20.20.2"),
        ("python", "python3", "echo Python 3.11.7", "PYTHON_VERSION", "3.11.7"),
        (
            "maven-3.8+",
            "mvn",
            "echo 'WARNING: 1.2 is old'; echo Apache Maven 3.9.6",
            "MAVEN_VERSION",
            "3.9.6",
        ),
        ("golang >= 1.20", "go", '[ "$1" = version ] && echo go version go1.22.1', "GO_VERSION", "1.22.1"),
        ("java >= 17", "java", """echo 'openjdk version "21" 2023-09-19' >&2""", "JAVA_VERSION", "21"),
        ("my-tool >= 1", "my-tool", "echo my-tool 2.0", "MY_TOOL_VERSION", "2.0"),
        ("pyenv >= 1", "pyenv", "echo pyenv 2.4.0", None, "2.4.0"),
        ("bash >= 4", "bash", "echo GNU bash, version 5.2.15", None, "5.2.15"),
    ],
)
def test_the_version_is_found(check, tool, text, program, script, variable, found):
    tool(program, script)
    finding = check(text)
    assert (finding.met, finding.variable, finding.found) == (True, variable, found)


def test_unmet_tools_say_why(check, tool):
    assert check("absent-tool").message == "absent-tool: absent-tool is not on PATH; install it"
    tool("node", "echo v16.1.0")
    tool("mute", "echo 'usage: mute 1.0' >&2; exit 2")
    for text, words in [("nodejs >= 18", "is version 16.1.0"), ("mute >= 1", "gave no version (usage")]:
        assert not check(text).met
        assert words in check(text).message
    assert check("nodejs >= 16", NODE_VERSION="17.0.0").met
    overridden = check("nodejs >= 16", NODE_VERSION="14.0.0")
    assert (overridden.met, "NODE_VERSION is set to '14.0.0'" in overridden.message) == (False, True)


def test_any_one_name_is_enough(check, tool):
    tool("second", "true")
    assert check(Requirement("either", "tool", ("first", "second"))).met


def test_a_probe_is_kept_until_its_program_changes(check, tool):
    tool("node", "echo 1.$$")
    first = check("node").found
    assert check("node >= 1").found == first
    tool("node", "echo 22.0.0")
    assert check("node").found == "22.0.0"


def test_a_shim_follows_its_manager_and_the_project(check, tool, tmp_path):
    default, project = tmp_path / "manager/version", tmp_path / "project"
    tool("python3", f"cat .python-version 2>/dev/null || cat {default}", "manager/shims")
    tool("black", "echo 'black: command not found' >&2; exit 127", "manager/shims")
    project.mkdir()
    for file, version in [(default, "3.9.1"), (default, "3.12.10"), (project / ".python-version", "3.10.2")]:
        file.write_text(version)
        assert check("python", project).found == version
    assert not check("black").met


def test_a_skill_cannot_have_programs_run(check, tool, sandbox, tmp_path, monkeypatch):
    own = tool("own", "echo 1.0", "skill")
    monkeypatch.chdir(own.parent)
    assert not check("own >= 1").met
    assert not check(Requirement("own", "tool", (str(own),), ">=", "1")).met
    tool("deploy", "echo 1.0")
    assert (check("deploy").met, check("deploy").found) == (True, None)
    tool("reboot", "echo 1.0")
    assert "does not run" in check("reboot >= 1").message
    tool("nosy", f'touch {tmp_path}/marker 2>/dev/null; [ "$*" = --version ] && echo "${{API_KEY:-1.0}}"')
    assert check("nosy >= 1", API_KEY="9.9.9.9.9").found == "1.0"
    assert (tmp_path / "marker").exists() is not sandbox.confined


def test_variables(check, monkeypatch):
    assert "--env DEPLOY_TOKEN=VALUE" in check("DEPLOY_TOKEN").message
    monkeypatch.setenv("DEPLOY_TOKEN", "swordfish")
    assert not check("DEPLOY_TOKEN").met
    assert check("DEPLOY_TOKEN").message.endswith("--env DEPLOY_TOKEN")
    passed = check("DEPLOY_TOKEN", DEPLOY_TOKEN="swordfish")
    assert passed.met
    assert "swordfish" not in repr(passed)


def test_the_machine(check, tmp_path):
    assert check(read_constraint(f"target-os: {sys.platform}", 1)).met
    assert not check(read_constraint("target-os: windows", 1)).met
    assert check(read_constraint("min-ram: 1MB", 1)).met
    assert not check(read_constraint("min-ram: 900TB", 1)).met
    assert check("dns-resolver: internal").met
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh/id_ed25519.pub").touch()
    assert not check("ssh-key").met
    (tmp_path / ".ssh/id_ed25519").touch()
    assert check("ssh-key").met
