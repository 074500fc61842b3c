"""Reads and writes history. One connection, which any thread may use."""

import functools
import getpass
import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from solo.errors import SoloError
from solo.history.records import Attempt, Note, Purpose, Run, read_attempt
from solo.history.schema import connect
from solo.home import state_folder
from solo.skill.model import Step, StepKind

PAGE = 100


class History:
    def __init__(self) -> None:
        self._path = state_folder() / "history.db"
        self._db = connect(self._path)
        self._lock = threading.RLock()
        for attempt in self._attempts("status = 'running'"):
            if not _still_running(attempt):
                self.update(attempt.but(status="cancelled", notes=("interrupted: solo was killed",)))

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def query(self, sql: str, *values: object) -> list[Any]:
        # A file's name need not be UTF-8, which SQLite's text must be.
        values = tuple(
            v.encode(errors="backslashreplace").decode() if isinstance(v, str) else v for v in values
        )
        with self._lock:
            try:
                return self._db.execute(sql, values).fetchall()
            except sqlite3.DatabaseError as error:
                raise SoloError(f"cannot use the history in {self._path}: {error}") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._db:
            self.query("BEGIN IMMEDIATE")
            yield

    def add(self, attempt: Attempt) -> Attempt:
        """Returns the attempt with its id."""
        row = (attempt.run, attempt.skill, attempt.step_key, attempt.kind, attempt.status, attempt.started_at)
        sql = "INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
        return attempt.but(id=self.query(sql, *row, json.dumps(vars(attempt)))[0][0])

    def update(self, attempt: Attempt) -> None:
        sql = "UPDATE attempts SET status = ?, data = ? WHERE id = ?"
        self.query(sql, attempt.status, json.dumps(vars(attempt)), attempt.id)

    def attempt(self, id: int) -> Attempt | None:
        return next(self._attempts("id = ?", id), None) if id.bit_length() < 64 else None

    def attempts(
        self,
        skill: Path | None = None,
        step_key: str | None = None,
        before: int | None = None,
        since: float = 0,
    ) -> Iterator[Attempt]:
        """Newest first, read a page at a time: take what you need with `islice`."""
        tests = {"skill = ?": skill and str(skill), "step_key = ?": step_key, "started_at >= ?": since}
        tests = {test: value for test, value in tests.items() if value is not None}
        sql = f"SELECT id, data FROM attempts WHERE {' AND '.join(tests)} AND id < ? ORDER BY id DESC LIMIT ?"
        size = 25
        while rows := self.query(sql, *tests.values(), before or 2**63 - 1, size):
            yield from (read_attempt(*row) for row in rows)
            before, size = rows[-1][0], PAGE

    def latest(self, skill: Path, run: int) -> dict[str, Attempt]:
        """Each step's last finished attempt in a run, by step key."""
        ids = """SELECT max(id) FROM attempts
                 WHERE skill = ? AND run = ? AND status != 'running' GROUP BY step_key"""
        return {attempt.step_key: attempt for attempt in self._attempts(f"id IN ({ids})", str(skill), run)}

    def _attempts(self, where: str, *values: object) -> Iterator[Attempt]:
        rows = self.query(f"SELECT id, data FROM attempts WHERE {where}", *values)
        return (read_attempt(*row) for row in rows)

    def save_run(self, run: Run) -> Run:
        """Returns the run with its id; a new one has id 0."""
        added = json.dumps([_step_fields(step) for step in run.added])
        sql = "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?) RETURNING id"
        rows = self.query(sql, run.id or None, run.purpose, run.slot, json.dumps(run.options), added)
        return replace(run, id=rows[0][0])

    def last_run(self, skill: Path, purpose: Purpose, kinds: Sequence[StepKind]) -> Run | None:
        """The run in which a step of one of these kinds last ran."""
        sql = f"""SELECT runs.* FROM attempts JOIN runs ON runs.id = run
                  WHERE skill = ? AND purpose = ? AND kind IN ({", ".join("?" * len(kinds))})
                  ORDER BY attempts.id DESC LIMIT 1"""
        for id, _, slot, options, added in self.query(sql, str(skill), purpose, *kinds):
            steps = tuple(Step(**row) for row in json.loads(added))
            return Run(id, purpose, slot, json.loads(options), steps)
        return None

    def known_steps(self, skill: Path) -> list[Step]:
        """The steps last seen, so that their keys survive edits made while solo was not running."""
        return [Step(**row) for row in self._recall(skill, "steps") or ()]

    def save_known_steps(self, skill: Path, steps: Sequence[Step]) -> None:
        self._store(skill, "steps", [_step_fields(step) for step in steps])

    def inputs(self, skill: Path) -> Mapping[str, Any]:
        return self._recall(skill, "inputs") or {}

    def save_inputs(self, skill: Path, inputs: Mapping[str, Any]) -> None:
        self._store(skill, "inputs", inputs)

    def _recall(self, skill: Path, column: str) -> Any:
        rows = self.query(f"SELECT {column} FROM skills WHERE path = ?", str(skill))
        return json.loads(rows[0][0]) if rows else None

    def _store(self, skill: Path, column: str, value: object) -> None:
        sql = f"""INSERT INTO skills (path, {column}) VALUES (?, ?)
                  ON CONFLICT (path) DO UPDATE SET {column} = ?"""
        text = json.dumps(value)
        self.query(sql, str(skill), text, text)

    def note(self, skill_name: str, kind: str, text: str, usage: Iterable[Mapping[str, Any]] = ()) -> None:
        row = (time.time(), user(), skill_name, kind, text, json.dumps(list(usage)))
        self.query("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)

    def notes(self, skill_name: str | None = None, since: float = 0) -> Iterator[Note]:
        """Newest first."""
        sql = "SELECT * FROM notes WHERE skill_name = coalesce(?, skill_name) AND at >= ? ORDER BY id DESC"
        for _, at, who, name, kind, text, usage in self.query(sql, skill_name, since):
            yield Note(at, who, name, kind, text, tuple(json.loads(usage)))


@functools.cache
def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's arbitrary user has no name
        return str(os.getuid())


def _step_fields(step: Step) -> dict[str, Any]:
    return {name: getattr(step, name) for name in ("id", "key", "kind", "title", "command", "timeout")}


def _still_running(attempt: Attempt) -> bool:
    import psutil

    try:
        process = psutil.Process(attempt.pid)
        # A process younger than the attempt has only inherited the number.
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= attempt.started_at + 1
    except psutil.Error:
        return False
