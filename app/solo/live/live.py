"""A skill that stays open: it reloads on every save, and runs one job at a time for any caller."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from solo.engine.document import document
from solo.engine.options import Options
from solo.engine.resume import last_run
from solo.engine.runner import Runner
from solo.engine.session import Listener
from solo.engine.state import Attempted, Event, JobStarted, State
from solo.errors import SoloError
from solo.history.records import Run
from solo.live import inputs
from solo.live.task import Task
from solo.live.watcher import Watcher

CLICK = "click"


class Live:
    def __init__(
        self,
        root: Path,
        options: Options,
        watch_paths: Sequence[Path] = (),
        auto_run: bool = False,
        listener: Listener | None = None,
    ) -> None:
        self.auto_run = auto_run
        self._listener = listener
        self._subscribers: tuple[Callable[[], None], ...] = ()
        self._notices: tuple[str, ...] = ()
        self._cached: tuple[tuple[object, ...], dict[str, Any]] | None = None
        self._lock = threading.RLock()  # held while a save or an action is taken up
        self._job = self._checks = Task(lambda: None)
        self._edited: set[str] = set()  # saved, but not yet seen by an automatic run
        self._closed = self._resuming = False

        options = replace(options, watch_paths=tuple(watch_paths))
        self.runner = Runner(root, options, self._on_event, run=_run_to_show(root, options))
        paths = [root, options.project or root, *watch_paths, *options.files.values()]
        folders = [path for path in paths if path.is_dir()]
        self._watcher = Watcher(folders, self._on_change, self._on_notice)

    def __enter__(self) -> Self:
        self.runner.lane.open()
        self._watcher.start()
        if self.runner.options.install and not self.runner.state.revision.python:
            self.submit(lambda runner: runner.install("start"))
            self._job.join()
        if self.auto_run and not self.runner.state.revision.problem:
            self._start(lambda runner: runner.run("start", paid=False))
        else:
            self._check("start")
        return self

    def __exit__(self, *error: object) -> None:
        self._closed = True
        self.runner.stop()
        self._watcher.close()
        self.stop()
        self.runner.close()

    def document(self) -> dict[str, Any]:
        """Shared between callers, who must not change it."""
        state, cached = self.runner.state, self._cached
        key = (state, self.auto_run, self._notices)
        if cached and all(old is new for old, new in zip(cached[0], key, strict=True)):
            return cached[1]
        data = document(state)
        data |= {"auto_run": key[1], "notices": [*data["notices"], *key[2]]}
        self._cached = key, data
        return data

    def busy(self) -> bool:
        """Whether a job is running, or a save is about to start one."""
        return self._resuming or self.runner.state.activity is not None

    def subscribe(self, callback: Callable[[], None]) -> Callable[[], None]:
        """`callback` is called from any thread after each change. Returns the function that ends that."""

        def unsubscribe() -> None:
            self._subscribers = tuple(each for each in self._subscribers if each is not callback)

        self._subscribers += (callback,)
        return unsubscribe

    def run(self) -> None:
        with self._lock:
            self._take_up(fresh=True)
            self.stop()
            self._edited.clear()
            self._start(lambda runner: runner.run(CLICK), Attempted).wait()

    def replay(self, id: str, live: bool = False) -> None:
        self._start_step(id, partial(Runner.replay, live=live), with_checks=id.startswith("pre-"))

    def run_from(self, id: str) -> None:
        self._start_step(id, Runner.run_from, with_checks=id.startswith("pre-"))

    def run_to(self, id: str) -> None:
        self._start_step(id, Runner.run_to, with_checks=True)

    def install(self) -> None:
        self.submit(lambda runner: runner.install(CLICK))

    def stop(self) -> None:
        with self._lock:
            self._checks.halt(self.runner.stop)
            self._job.halt(self.runner.stop)

    def submit(self, job: Callable[[Runner], object], until: type = JobStarted) -> None:
        """Starts `job` in place of the running one, on the latest files.

        Returns at its first event of type `until`, or at its end. An error before then is raised here.
        """
        with self._lock:
            self._take_up(fresh=True)
            self._start(job, until).wait()

    def set_auto_run(self, on: bool) -> None:
        self.auto_run = on
        self._notify()

    def set_values(self, values: dict[str, str]) -> None:
        self._give(inputs.values(values))

    def set_stdin(self, id: str, data: bytes | None) -> None:
        self._give(inputs.stdin(self.runner, id, data))

    def add_file(self, name: str, data: bytes | None) -> None:
        """None takes the file away again."""
        self._give(inputs.file(name, data))

    def allow_network(self, id: str) -> None:
        self._give(inputs.online(self.runner, id))

    def pass_variable(self, name: str) -> None:
        self._give(inputs.variable(self.runner, name))

    def _give(self, change: inputs.Change) -> None:
        with self._lock:
            self._sync()
            inputs.apply(self.runner, change)

    def _take_up(self, fresh: bool) -> None:
        """Readies a request. One that will be refused must not stop the running job."""
        self._sync(fresh, follow=False)
        self.runner.admit(CLICK, count=False)

    def _start_step(self, id: str, action: Callable[[Runner, str, str], None], with_checks: bool) -> None:
        with self._lock:
            self._take_up(fresh=False)
            self.runner.filled(id)
            if with_checks:
                self.stop()
            self._start(lambda runner: action(runner, id, CLICK), Attempted).wait()

    def _start(self, job: Callable[[Runner], object], until: type | None = None) -> Task:
        # A pre-check that a save began goes on beside the new job.
        self._job.halt(self.runner.lane.stop if self._checks.is_alive() else self.runner.stop)

        def work() -> None:
            try:
                job(self.runner)
            finally:
                self._resuming = False
            self.runner.prune()

        self._job = Task(work, until, self._on_failure)
        self._job.start()
        return self._job

    def _check(self, cause: str) -> None:
        self.runner.check_lane.reset()
        self._checks = Task(lambda: self.runner.check(cause), on_failure=self._on_failure)
        self._checks.start()

    def _on_change(self) -> None:
        with self._lock:
            self._sync()

    def _sync(self, fresh: bool = False, follow: bool = True) -> None:
        """Takes up a save, if there has been one. `follow` lets it start an automatic run."""
        runner = self.runner
        revision = runner.read(fresh)
        if self._closed or revision.number == runner.state.revision.number:
            runner.adopt(revision)
            return
        self.stop()
        self._resuming = self.auto_run and follow
        runner.adopt(revision)
        self._edited.update(revision.edited)
        more = f" and {len(revision.changed) - 3} more" if revision.changed[3:] else ""
        cause = f"saved {', '.join(revision.changed[:3])}{more}" if revision.changed else "reloaded"
        if self._resuming:
            runner.check_lane.reset()
            self._start(lambda runner: runner.resume(self._edited, cause))
        else:
            self._check(cause)

    def _on_event(self, event: Event, state: State) -> None:
        if threading.current_thread() is self._job:
            self._job.saw(event)
            self._resuming = False
        if self._listener:
            self._listener(event, state)
        self._notify()

    def _on_failure(self, error: Exception) -> None:
        """Nobody is waiting for this error, so the panel has to show it."""
        expected = isinstance(error, SoloError | OSError)
        self.runner.report(str(error) if expected else f"solo failed: {error!r}")

    def _on_notice(self, notice: str) -> None:
        self._notices = (notice,)
        self._notify()

    def _notify(self) -> None:
        for callback in self._subscribers:
            callback()


def _run_to_show(root: Path, options: Options) -> Run | None:
    """The last run on this project, with its inputs. Secrets and permissions need this start's flags."""
    run = last_run(root)
    if not run or Path(run.options["project"] or root) != (options.project or root):
        return None
    names = ("values", "files", "stdin", "step_stdin", "online", "timeout")
    kept = {name: run.options[name] for name in names}
    env = {name: value for name, value in run.options["env"].items() if value is not None}
    withheld = [*run.options["withheld"], *run.options["env"].keys() - env.keys()]
    return replace(run, options=kept | {"env": env, "withheld": withheld})
