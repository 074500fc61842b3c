"""The history database: SQLite in WAL mode, shared by every solo process of one user."""

import fcntl
import sqlite3
from pathlib import Path

from solo.errors import SoloError

# Item N takes the database from version N to N + 1. Released items never change.
MIGRATIONS = [
    """
    CREATE TABLE skills (path TEXT PRIMARY KEY, steps TEXT NOT NULL DEFAULT '[]',
                         inputs TEXT NOT NULL DEFAULT '{}');
    CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, purpose TEXT NOT NULL, slot INTEGER NOT NULL,
                       options TEXT NOT NULL, added TEXT NOT NULL);
    CREATE TABLE attempts (id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL, skill TEXT NOT NULL,
                           step_key TEXT NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL,
                           started_at REAL NOT NULL, data TEXT NOT NULL);
    CREATE INDEX attempts_by_skill ON attempts (skill);
    CREATE INDEX attempts_by_step ON attempts (skill, step_key);
    CREATE INDEX attempts_running ON attempts (status) WHERE status = 'running';
    CREATE TABLE notes (id INTEGER PRIMARY KEY, at REAL NOT NULL, user TEXT NOT NULL,
                        skill_name TEXT NOT NULL, kind TEXT NOT NULL, text TEXT NOT NULL,
                        usage TEXT NOT NULL);
    CREATE TABLE controls (skill_name TEXT PRIMARY KEY, disabled TEXT, most INTEGER, seconds REAL);
    CREATE TABLE starts (skill_name TEXT NOT NULL, at REAL NOT NULL);
    """,
]


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    # Switching to WAL does not wait for a busy database, so first starts take turns.
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            _upgrade(db)
        except sqlite3.DatabaseError as error:
            db.close()
            raise SoloError(f"cannot open the history in {path}: {error}") from error
    db.execute("PRAGMA synchronous = NORMAL")
    return db


def _upgrade(db: sqlite3.Connection) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise sqlite3.DatabaseError(f"a newer solo wrote it (format {version}); upgrade solo")
    db.execute("PRAGMA journal_mode = WAL")
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")
