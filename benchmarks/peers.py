"""Installs the peers into benchmarks/.peers, at pinned versions."""

import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).with_name(".peers")
SOLO = Path(sys.executable).with_name("solo")
TILT, TASK, WATCHEXEC = (FOLDER / "conda/bin" / name for name in ("tilt", "task", "watchexec"))
NODEMON = FOLDER / "node/node_modules/.bin/nodemon"
SKILLS_REF, AGNIX = (FOLDER / "python/bin" / name for name in ("agentskills", "agnix"))


def install():
    if not all(path.exists() for path in (TILT, TASK, WATCHEXEC)):
        packages = ["tilt=0.36.3", "go-task=3.51.1", "watchexec=2.5.1"]
        _run("micromamba", "create", "-qy", "-p", FOLDER / "conda", "-c", "conda-forge", *packages)
    if not NODEMON.exists():
        _run("npm", "install", "--no-audit", "--no-fund", "--prefix", FOLDER / "node", "nodemon@3.1.15")
    if not (SKILLS_REF.exists() and AGNIX.exists()):
        _run(sys.executable, "-m", "venv", FOLDER / "python")
        _run(FOLDER / "python/bin/pip", "install", "-q", "skills-ref==0.1.1", "agnix==0.59.3")


def _run(*command):
    if not shutil.which(command[0]):
        sys.exit(f"{command[0]} is needed to install the peers, and is not on PATH.")
    subprocess.run(command, check=True, stdout=sys.stderr)
