"""Installs come from wheels that the tests make, never from a registry."""

import functools
import os
import shutil
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from solo.engine.install import dependencies, environment, install
from solo.errors import SoloError
from solo.sandbox.client import Sandbox
from solo.skill.load import load_skill
from tests.sandbox.bench import make_wheel

INLINE = '# /// script\n# dependencies = [\n#   "otherlib",\n# ]\n# ///\nimport otherlib\n'
PYTHON = Path(sys.base_prefix, "bin")


@pytest.fixture
def build(tmp_path):
    sandbox, wheels = Sandbox(tmp_path / "state"), tmp_path / "wheels"
    make_wheel(wheels, "otherlib", 7)

    def build(root, installer="uv", started=lambda handle: None):
        env = {"PATH": f"{PYTHON}:{os.defpath}", "HOME": str(tmp_path)}
        if installer == "pip":
            env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
        elif uv := shutil.which("uv"):
            env |= {
                "PATH": f"{env['PATH']}:{Path(uv).parent}",
                "UV_OFFLINE": "1",
                "UV_FIND_LINKS": str(wheels),
            }
        else:
            pytest.skip("needs uv")
        return install(load_skill(root), sandbox, env, tmp_path / "install.log", started)

    yield build
    sandbox.close()


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_dependencies(make_skill, saved):
    files = {
        "scripts/requirements.txt": "one>=1  # why\n\n# none\n-r more.txt\n",
        "scripts/more.txt": "two \\\n  ; python_version > '3'\n-r requirements.txt\n",
        "scripts/go.py": INLINE,
        "assets/app/requirements.txt": "not-ours\n",
        "dev-requirements.txt": "not-ours\n",
    }
    root = make_skill("Text.", {name: saved(text) for name, text in files.items()})
    assert dependencies(load_skill(root)) == ("one>=1", "two ; python_version > '3'", "otherlib")


def test_nothing_declared(make_skill, build):
    root = make_skill("Text.", {"go.py": "# /// script\n# dependencies = []\n# ///\n"})
    assert (dependencies(load_skill(root)), environment(load_skill(root))) == ((), None)
    with pytest.raises(SoloError, match="has no requirements"):
        build(root)


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_install_is_private_and_cached(make_skill, build, installer, solo_home):
    wheel = "./vendor/tinylib-1.0-py3-none-any.whl"
    root = make_skill("Text.", {"requirements.txt": f"\ufeff{wheel}\r\n".encode(), "go.py": INLINE})
    make_wheel(root / "vendor")
    before = sorted(root.rglob("*"))
    assert environment(load_skill(root)) is None
    venv = build(root, installer)
    code = "import tinylib as a, otherlib as b, sys; print(a.ANSWER, b.ANSWER, sys.prefix)"
    assert subprocess.check_output([venv / "bin/python3", "-I", "-c", code], text=True) == f"42 7 {venv}\n"
    assert venv.is_relative_to(solo_home)
    assert sorted(root.rglob("*")) == before
    assert build(root, installer, started=pytest.fail) == venv
    (root / "requirements.txt").write_text(f"# a remark\n{wheel}\n")
    assert environment(load_skill(root)) == venv
    (root / "requirements.txt").write_text("")
    assert environment(load_skill(root)) is None


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_after_installing_uv_run_works_offline(make_skill, solo, tmp_path):
    root = make_skill("```bash\nuv run go.py\n```\n", {"go.py": INLINE})
    wheel = make_wheel(tmp_path / "index/otherlib", "otherlib")
    (wheel.parent / "index.html").write_text(f'<a href="{wheel.name}">{wheel.name}</a>')
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "index")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as index:
        threading.Thread(target=index.serve_forever, args=(0.01,)).start()
        result = solo(
            "run", root, "--install", "--env", f"UV_DEFAULT_INDEX=http://127.0.0.1:{index.server_port}"
        )
        index.shutdown()
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_package_built_from_the_skill_is_outdated_by_an_edit(make_skill, build):
    backend = """
        import shutil
        def build_wheel(folder, *_, **__):
            return shutil.copy("tinylib-1.0-py3-none-any.whl", folder).rpartition("/")[2]
    """
    project = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    root = make_skill(
        "Text.", {"requirements.txt": "./lib", "lib/backend.py": backend, "lib/pyproject.toml": project}
    )
    make_wheel(root / "lib")
    assert build(root) == environment(load_skill(root))
    (root / "lib/backend.py").write_text("")
    assert environment(load_skill(root)) is None


def test_a_failed_or_stopped_install_leaves_nothing(make_skill, build):
    root = make_skill("Text.", {"requirements.txt": "absentlib\n"})
    with pytest.raises(SoloError, match=r"failed: .*absentlib"):
        build(root)
    with pytest.raises(SoloError, match="it was stopped"):
        build(root, started=lambda handle: handle.stop())
    assert environment(load_skill(root)) is None


@pytest.mark.parametrize(
    ("line", "message"),
    [("dependencies = [one]", r"go.py:2: .*TOML.*line 3"), ('dependencies = "one"', "a list")],
)
def test_broken_metadata_is_named(make_skill, build, line, message):
    root = make_skill("Text.", {"go.py": f"import os\n# /// script\n# {line}\n# ///\n"})
    assert dependencies(load_skill(root))[0].startswith("go.py:2: ")
    with pytest.raises(SoloError, match=message):
        build(root)
