"""Where solo keeps its state: never in a skill or a project."""

import hashlib
import os
from pathlib import Path


def state_folder() -> Path:
    folder = os.environ.get("SOLO_HOME")
    if not folder:
        from platformdirs import user_state_dir

        folder = user_state_dir("solo")
    path = Path(folder).expanduser().resolve()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.chmod(0o700)
    return path


def skill_folder(skill_root: Path) -> Path:
    """Holds one skill's checkpoints, workspaces, logs and uploads."""
    return state_folder() / "skills" / hashlib.sha256(bytes(skill_root)).hexdigest()[:12]
