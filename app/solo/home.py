"""Where solo keeps its state: never in a skill or a project."""

import hashlib
import os
from contextlib import suppress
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
    """Holds one skill's checkpoints, workspaces, logs and installed packages."""
    return state_folder() / "skills" / hashlib.sha256(bytes(skill_root)).hexdigest()[:12]


def salt() -> str:
    """Goes into any digest of a secret, so that an exported history cannot be used to guess one."""
    path = state_folder() / "salt"
    # A link is made whole or not at all, whichever process is first.
    with suppress(FileExistsError):
        path.symlink_to(os.urandom(16).hex())
    return os.readlink(path)
