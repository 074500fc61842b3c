import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from solo.errors import SoloError
from solo.release.scaffold import installed_source, new_pipeline, new_skill
from tests.conftest import SOLO
from tests.release.nginx import TOKEN, registry

SOURCE = "git+https://git.example.com/it's/solo@v1"


@pytest.mark.parametrize("name", ["word-count", "2048", "字数"])
def test_a_new_skill_validates_clean(solo, name):
    assert solo("init", name).returncode == 0
    (report,) = json.loads(solo("validate", name, "--json").stdout)["skills"]
    assert (report["name"], report["diagnostics"]) == (name, [])


@pytest.mark.parametrize("name", ["Upper", "a_b", "a--b", "-a", "a" * 65, "taken"])
def test_a_bad_or_taken_name_writes_nothing(tmp_path, name):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/mine").touch()
    with pytest.raises(SoloError):
        new_skill(tmp_path / name)
    assert [path.name for path in tmp_path.rglob("*")] == ["taken", "mine"]


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://git.example.com/solo", "git+https://git.example.com/solo@abc123"),
        ("file:///home/me/solo", ""),
    ],
)
def test_a_pipeline_gets_solo_from_where_this_copy_came(tmp_path, monkeypatch, url, source):
    (record := tmp_path / "solo_skills-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: solo-skills\nVersion: 1\n")
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc123"}}
    (record / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert installed_source() == source


def test_actionlint_accepts_the_github_pipeline(tmp_path):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    path = new_pipeline(tmp_path, "github", [tmp_path / "a b", tmp_path / "c"], SOURCE)
    done = subprocess.run(["actionlint", path], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("system", ["github", "gitlab"])
def test_a_pipelines_commands_test_and_publish(solo, tmp_path, system):
    assert solo("init", "demo", "--ci", system, "--solo-source", SOURCE).returncode == 0
    assert solo("init", "demo", "--ci", system).returncode == 2
    root = tmp_path / "demo"
    (path,) = root.rglob("*.yml")
    pipeline = yaml.safe_load(path.read_text())
    if system == "github":
        commands = [
            step["run"] for job in pipeline["jobs"].values() for step in job["steps"] if "run" in step
        ]
        assert SOURCE.replace("'", "''") in pipeline["env"]["SOLO_SOURCE"]
    else:
        commands = [
            *pipeline["default"]["before_script"],
            *pipeline["test"]["script"],
            *pipeline["publish"]["script"],
        ]
        assert pipeline["variables"]["SOLO_SOURCE"] == SOURCE
    assert commands[0].startswith('pip install "${SOLO_SOURCE:?')
    with registry(tmp_path / "registry") as url:
        env = {"SOLO_REGISTRY": f"{url}/skills", "SOLO_REGISTRY_TOKEN": TOKEN, "RUNNER_TEMP": str(tmp_path)}
        env["PATH"] = f"{Path(SOLO).parent}:{os.environ['PATH']}"
        script = "\n".join(command for command in commands if command.startswith("solo"))
        subprocess.run(["sh", "-ec", script], cwd=root, env=os.environ | env, check=True)
    assert (tmp_path / "registry/files/skills/demo/0.1.0/demo.skill").exists()
