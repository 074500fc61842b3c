"""The ways to run a skill. The panel, the CLI, tests and MCP all come through here."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from solo.engine import install, resume
from solo.engine.attempt import Attempter
from solo.engine.checks import probe, require
from solo.engine.environment import unset, values_of
from solo.engine.lane import Halt
from solo.engine.plan import ADDED, CONTRACT, Intent, Plan, walk
from solo.engine.session import Session
from solo.engine.state import JobFinished, JobStarted, Reloaded, RunStarted, Skipped
from solo.errors import SoloError
from solo.history import control
from solo.history.records import Attempt, Purpose
from solo.secrets import mask
from solo.skill.model import Step
from solo.workspace.rebase import Conflict


class Runner(Session):
    """One job at a time, in the caller's thread. `stop` may come from any other."""

    def run(self, cause: str, network: bool = True, paid: bool = True) -> None:
        """Runs afresh: the checks and every ready step. `network=False` leaves declared steps offline too."""
        self.use(self.given)
        with self.job(cause):
            self._new_run("main")
            require(self, self.lane, cause, network)
            self._walk(self._span(), Intent(cause, network, paid))
            if not any(plan.step.key in self.state.results for plan in self._span()):
                raise Halt(_nothing_ready(self.state.revision.plans))

    def run_steps(self, ids: Sequence[str], cause: str, network: bool = True) -> None:
        """Runs only these, on fresh files. `network=False` says that the user did not pick them."""
        plans = [self.filled(id) for id in ids]
        with self.job(cause):
            self._new_run("steps")
            probe(self, self.lane)
            self._walk(plans, Intent(cause, network, paid=network), named=plans)

    def replay(self, id: str, cause: str, live: bool = False) -> None:
        plan = self.filled(id)
        with self.job(cause):
            probe(self, self.lane)
            self._walk([plan], Intent(cause, live=live), named=[plan])

    def run_from(self, id: str, cause: str) -> None:
        plan = self.filled(id)
        with self.job(cause):
            probe(self, self.lane)
            self._walk(self._span(first=plan), Intent(cause), named=[plan])

    def run_to(self, id: str, cause: str) -> None:
        plan = self.filled(id)
        with self.job(cause):
            require(self, self.check_lane, cause, network=True)
            self._walk(self._span(resume.before(self.state, plan), plan), Intent(cause), named=[plan])

    def resume(self, edited: set[str], cause: str) -> None:
        """What a save does under --auto-run. It empties `edited` once the affected steps begin."""
        first = None if self.state.revision.problem else resume.after_save(self.state, edited)
        if first is None:
            self.check(cause)
            return
        with self.job(cause):
            require(self, self.check_lane, cause, network=True)
            if not self.lane.stopping:
                edited.clear()
            self._walk(self._span(first), Intent(cause, paid=False))

    def add_step(self, step: Step, cause: str) -> Attempt:
        """Runs a command that a model chose, or a call of an MCP tool, as a step like any other."""
        added = self.state.revision.added
        number = 1 + sum(each.kind == step.kind for each in added)
        id = f"{'ask' if step.kind == 'agent' else step.kind}-{number}"
        step = replace(step, id=id, key=f"{id}-{os.urandom(4).hex()}")
        self._set_added(sorted([*added, step], key=lambda each: each.kind))
        self.replay(id, cause)
        if step.key not in self.state.results:
            raise SoloError(self.state.ending.problem or "Stopped.")
        return self.state.results[step.key]

    def clear_added(self, kind: str) -> None:
        self._set_added(step for step in self.state.revision.added if step.kind != kind)

    def install(self, cause: str) -> None:
        revision = self.state.revision
        if self.options.internet is False and not revision.python:
            raise SoloError("Installing needs the network, and --no-internet is on.")
        if not revision.dependencies:
            raise SoloError(f"{self.skill.name} has no requirements.txt and no inline script metadata.")
        with self.job(cause, "installing"):
            env = values_of(revision.shell | revision.passed)
            log = self.folder / "install.log"
            python = install.install(self.skill, self.lane.sandbox, env, log, self.lane.adopt)
            self.emit(Reloaded(replace(self.state.revision, python=python)))

    def check(self, cause: str) -> None:
        """What a start or a save does: probes the requirements and runs the pre-checks, beside any job."""
        allowed = not self.state.revision.problem and not control.is_disabled(self.history, self.skill.name)
        # The user has not vouched for a skill that they have never run.
        network = any(self.history.last_run(self.root, purpose, resume.OWN) for purpose in ("main", "steps"))
        with suppress(Halt):
            require(self, self.check_lane, cause, network, pre_checks=allowed)

    def report(self, problem: str) -> None:
        """Shows a failure that no job has shown."""
        if not self.state.activity and self.state.ending == JobFinished():
            self.emit(JobFinished(problem=mask(problem, self.secrets)))

    def stop(self) -> None:
        self.lane.stop()
        self.check_lane.stop()

    @contextmanager
    def job(self, cause: str, activity: str = "running") -> Iterator[None]:
        """Admits one start of the skill, and shows it as running. A job within a job is part of it."""
        if self.state.activity:
            with suppress(Halt):
                yield
            return
        self.admit(cause)
        self.lane.reset()
        self.check_lane.reset()
        self.emit(JobStarted(activity))
        ending = JobFinished()
        try:
            self.record_run()
            yield
        except Halt as halt:
            ending = JobFinished(problem=halt.args[0] if halt.args else None)
        except (SoloError, OSError) as error:
            ending = JobFinished(problem=str(error), offer="run" if isinstance(error, Conflict) else None)
            raise
        except KeyboardInterrupt:
            self.lane.interrupted = self.lane.stopping = True
        finally:
            self.emit(JobFinished(cancelled=True) if self.lane.stopping else ending)
        if self.lane.interrupted or self.check_lane.interrupted:
            raise KeyboardInterrupt

    def admit(self, cause: str, count: bool = True) -> None:
        """Raises if the skill may not start. With `count`, the start goes against its rate limit."""
        self.refuse_if_broken()
        control.admit(self.history, self.skill.name, cause, count)
        if names := unset(self.options):
            raise SoloError(f"{names[0]} is not set in your shell. Pass it with --env {names[0]}=VALUE.")
        if self.options.internet is False and not self.confined:
            raise SoloError(f"--no-internet cannot be enforced here: {self.lane.sandbox.why_not}")

    def refuse_if_broken(self) -> None:
        if self.state.revision.problem:
            raise SoloError(f"Nothing can run until this is mended: {self.state.revision.problem}")

    def filled(self, id: str) -> Plan:
        """The step's plan, if it can run."""
        self.refuse_if_broken()
        plan = self.plan(id)
        if plan.resolved.unfilled:
            flags = " ".join(f"--set {shlex.quote(f'{name}=VALUE')}" for name in plan.resolved.unfilled)
            message = f"Step {id} cannot run yet: {plan.resolved.reason}. Pass {flags}"
            raise SoloError(mask(message, self.secrets))
        return plan

    def _new_run(self, purpose: Purpose) -> None:
        self.record_run(purpose)
        self.emit(RunStarted())

    def _set_added(self, steps: Iterable[Step]) -> None:
        self.emit(Reloaded(replace(self.state.revision, added=tuple(steps))))
        self.record_run()

    def _span(self, first: Plan | None = None, last: Plan | None = None) -> list[Plan]:
        """The steps and post-checks from one to another. Added steps span only their own kind."""
        anchor = last or first
        kinds = (anchor.step.kind,) if anchor and anchor.step.kind in ADDED else resume.OWN
        keys = [plan.step.key for plan in self.state.revision.plans]
        start = keys.index(first.step.key) if first else 0
        end = keys.index(last.step.key) + 1 if last else None
        plans = self.state.revision.plans[start:end]
        return [plan for plan in plans if plan.step.kind in kinds or plan is anchor]

    def _walk(self, plans: Iterable[Plan], intent: Intent, named: Iterable[Plan] = ()) -> None:
        """Runs `plans` in the skill's order. A step that is not ready runs only if it is `named`."""
        wanted, picked = {plan.step.key for plan in plans}, {plan.step.key for plan in named}
        for plan, trail in walk(self.state.revision.plans, lambda key: self.state.results.get(key)):
            step = plan.step
            if not wanted or self.lane.stopping:
                return
            if step.key not in wanted:
                continue
            wanted.remove(step.key)
            # A derived step that runs in bulk may hide a deploy.
            chosen = intent.network and (step.kind in CONTRACT or step.key in picked)
            attempter = Attempter(self, self.lane, plan, trail, intent._replace(network=chosen))
            if attempter.resolved.readiness != "ready" and step.key not in picked:
                self.emit(Skipped(self.state.revision.number, plan))
            elif attempter.run().failed and step.on_failure == "abort" and step.kind != "post":
                raise Halt


def _nothing_ready(plans: Sequence[Plan]) -> str:
    if not plans:
        return "This skill has no commands to run."
    return "No step is ready to run unasked. Give one what it needs, or name it."
