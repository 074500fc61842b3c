"""Ways to look at real folders that share no code with the checkpoints under test."""

import os
import stat
import subprocess
import sys
import textwrap


def picture(folder):
    """Every path's type, mode, content and time. Locked paths are opened for the look and locked again."""
    found = {}
    for path in folder.iterdir():
        status = path.lstat()
        content = None
        if path.is_symlink():
            content = os.readlink(path)
        elif path.is_dir() or path.is_file():
            locked = status.st_mode & 0o500 != 0o500 if path.is_dir() else not status.st_mode & 0o400
            if locked:
                path.chmod(0o700)
            content = picture(path) if path.is_dir() else path.read_bytes()
            if locked:
                path.chmod(stat.S_IMODE(status.st_mode))
        found[path.name] = (stat.filemode(status.st_mode), status.st_mtime_ns, content)
    return found


def sh(folder, script):
    done = subprocess.run(["sh", "-ec", script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def python(code, *args):
    """A command line that runs `code` with `store` and `workspace` open in its first argument."""
    head = """
        import os, sys
        from pathlib import Path
        from solo.workspace.slot import Workspace
        from solo.workspace.store import Store
        home = Path(sys.argv[1])
        store = Store(home / "store")
        workspace = Workspace(store, home / "slots")
    """
    return [sys.executable, "-c", textwrap.dedent(head) + textwrap.dedent(code), *map(str, args)]
