"""One open skill: its stores, its state and what the user has given it. `Runner` adds the ways to run it."""

import functools
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from solo.engine.cleanup import prune, remove
from solo.engine.document import document
from solo.engine.environment import values_of
from solo.engine.lane import Lane
from solo.engine.options import Options, layered, recall, remember
from solo.engine.plan import Plan
from solo.engine.reader import Reader
from solo.engine.revision import Revision
from solo.engine.state import Event, Reloaded, State, reduce
from solo.errors import SoloError, UnknownStep
from solo.history.database import History
from solo.history.records import Purpose, Run
from solo.home import skill_folder, state_folder
from solo.sandbox.client import Sandbox
from solo.secrets import mask
from solo.skill.model import Skill
from solo.workspace.store import Store

Listener = Callable[[Event, State], None]


class Session:
    def __init__(
        self,
        root: Path,
        options: Options | None = None,
        listener: Listener | None = None,
        edit: Callable[[Skill], Skill] | None = None,
        run: Run | None = None,
    ) -> None:
        """`edit` changes the skill after it is read. `run` is an earlier run to go on with."""
        self.root = root
        self._listener = listener
        self._lock = threading.RLock()
        self._run = run
        self._closed = False
        options = options or Options()
        with ExitStack() as stack:
            self.history = History()
            stack.callback(self.history.close)
            if options.isolated:
                (state_folder() / "tmp").mkdir(exist_ok=True)
                self.folder = Path(tempfile.mkdtemp(dir=state_folder() / "tmp"))
                stack.callback(remove, self.folder)
            else:
                self.folder = skill_folder(root)
            (self.folder / "logs").mkdir(parents=True, exist_ok=True)
            self.store = Store(self.folder / "store")
            stack.callback(self.store.close)
            sandbox = functools.cache(lambda: self._closing.enter_context(closing(Sandbox(self.folder))))
            self.lane = Lane(self.store, self.folder / "slots", sandbox, run.slot if run else None)
            # A pre-check on save must neither wait for the run's workspace nor undo its files.
            self.check_lane = Lane(self.store, self.folder / "checks", sandbox)
            stack.callback(self.lane.close)
            stack.callback(self.check_lane.close)

            saved = Options() if options.isolated else recall(self.history.inputs(root))
            earlier = recall(run.options) if run else Options()
            # An upload stood in for a missing file: once the project has that file, the real one is meant.
            project = options.project or earlier.project or root
            files = {name: file for name, file in saved.files.items() if not (project / name).exists()}
            saved = replace(saved, files=files)
            # A new run keeps the earlier one's inputs, which the user sees, but not its environment.
            self.given = layered(saved, Options(values=earlier.values, files=earlier.files), options)
            options = layered(saved, earlier, options)
            self._reader = Reader(root, options, self.history, self.store, edit)
            revision = self._reader.first(options)
            self.state = State(revision)
            if run:
                self.state = State(replace(revision, added=run.added), self.history.latest(root, run.id))
            self._closing = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        with self._closing:
            if self.state.results and not self._closed:
                self.prune()
        self._closed = True

    def prune(self) -> None:
        if not self.options.isolated:
            prune(self.history, self.store, self.root, self.state.results.values())

    @property
    def skill(self) -> Skill:
        return self.state.revision.skill

    @property
    def options(self) -> Options:
        return self.state.revision.options

    @property
    def secrets(self) -> tuple[str, ...]:
        return self.state.revision.secrets

    @property
    def confined(self) -> bool:
        return self.lane.sandbox.confined

    def document(self) -> dict[str, Any]:
        return document(self.state)

    def plan(self, id: str) -> Plan:
        if id not in self.state.plans:
            ids = list(self.state.plans)
            known = ", ".join(ids if len(ids) < 12 else [*ids[:5], "…", *ids[-2:]])
            hint = f"Its steps: {known}." if ids else ""
            raise UnknownStep(f"{self.skill.name} has no step {id}. {hint}")
        return self.state.plans[id]

    def refuse_unknown(self, values: Iterable[str]) -> None:
        """Takes the names of inputs."""
        revision = self.state.revision
        names = revision.input_names
        if (unknown := set(values) - names) and not revision.problem:
            known = f"Its inputs: {', '.join(sorted(names))}." if names else "It has none."
            raise SoloError(f"{self.skill.name} has no input {min(unknown)!r}. {known}")

    def emit(self, event: Event) -> None:
        with self._lock:
            self.state = reduce(self.state, event)
            if self._listener:
                self._listener(event, self.state)

    def read(self, fresh: bool = False) -> Revision:
        """The current revision, or the one that the files on disk now make. `adopt` puts it in force."""
        return self._reader.again(self.state.revision, self.options, fresh)

    def adopt(self, revision: Revision) -> bool:
        """Returns whether it was a save."""
        with self._lock:
            current = self.state.revision
            if revision is not current:
                same = revision.added is current.added
                self.emit(Reloaded(revision if same else replace(revision, added=current.added)))
            return revision.number != current.number

    def reload(self) -> bool:
        return self.adopt(self.read(fresh=True))

    def configure(self, change: Callable[[Options], Options]) -> None:
        """Changes what the user has given, for the run in hand and for later ones."""
        with self._lock:
            self.use(change(self.options))
            self.given = change(self.given)
            if self._run:
                self.record_run()

    def use(self, options: Options) -> None:
        if options != self.options:
            if options.project not in (None, self.options.project):
                raise SoloError("The project cannot change while the skill is open.")
            options = replace(options, project=self.options.project)
            self.adopt(self._reader.again(self.state.revision, options))

    def record_run(self, new: Purpose | None = None) -> int:
        """Saves the run in hand, or begins a new one. Returns its id."""
        with self._lock:
            run = self._run
            if new or not run:
                purpose: Purpose = "test" if self.options.isolated else new or "main"
                run = Run(0, purpose, self.lane.workspace.slot, {}, ())
            added = tuple(
                replace(step, command=mask(step.command, self.secrets)) for step in self.state.revision.added
            )
            shell = values_of(self.state.revision.allowed)
            options = remember(replace(self.options, shell=shell), self.secrets)
            run = replace(run, options=options, added=added)
            if run != self._run:
                self._run = run = self.history.save_run(run)
            return run.id

    @property
    def run_id(self) -> int:
        return self._run.id if self._run else self.record_run()
