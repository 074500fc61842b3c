"""One attempt of one step: restore its files, run it, checkpoint what it left, and record it all."""

import os
import time
from dataclasses import replace

from solo.engine import launch, plan
from solo.engine.environment import Layer, layer, values_of
from solo.engine.lane import Lane
from solo.engine.outcome import with_changes, with_hint, with_outcome, with_output
from solo.engine.recording import recording
from solo.engine.session import Session
from solo.engine.state import Attempted
from solo.errors import SoloError
from solo.history.database import user
from solo.history.records import Attempt, Variable
from solo.sandbox.request import Request
from solo.secrets import mask
from solo.skill.resolve import Resolved
from solo.workspace.tree import Checkpoint


class Attempter:
    """Holds what stays the same over a step's retries."""

    def __init__(
        self, session: Session, lane: Lane, step: plan.Plan, trail: plan.Trail, intent: plan.Intent
    ) -> None:
        self._session, self._lane, self._plan, self._trail = session, lane, step, trail
        self._state = session.state
        self._revision = session.state.revision
        self._start: Checkpoint = launch.starting_files(session, trail)
        self._network = launch.has_network(session, step.step, intent.network)
        self._variables = launch.environment(self._state, lane.workspace, step.step, self._network)
        self._intent = intent
        same = self._start is self._revision.source
        self.resolved: Resolved = step.resolved if same else self._revision.resolve_in(step.step, self._start)

    def run(self) -> Attempt:
        step = self._plan.step
        attempt = self._once(self._intent.cause)
        for retry in range(1, step.retries + 1):
            if not attempt.failed or self._lane.stopping:
                break
            attempt = self._once(f"retry {retry} of {step.retries}")
        return attempt

    def _once(self, cause: str) -> Attempt:
        session = self._session
        attempt = session.history.add(self._describe(cause))
        session.emit(Attempted(attempt))
        ended = None
        try:
            ended = self._execute(attempt)
        except (SoloError, OSError) as error:
            ended = attempt.but(status="failed", error_line=str(error), notes=(f"solo failed: {error}",))
            self._lane.untouched = False
        finally:
            ended = ended or attempt.but(status="cancelled")
            try:
                session.history.update(ended)
            finally:
                session.emit(Attempted(ended))
        return ended

    def _execute(self, attempt: Attempt) -> Attempt:
        session, lane, step, revision = self._session, self._lane, self._plan.step, self._revision
        workspace, options, secrets = lane.workspace, revision.options, revision.secrets
        workspace.restore(self._start, trust=lane.untouched)
        lane.untouched = False

        earlier = self._state.results.get(step.key)
        previous = earlier.recording if earlier else None
        calls_out = options.internet is not False and (self._network or self._intent.paid)
        if self._intent.live:
            options = replace(options, live=True)
        with recording(
            revision.skill, step, options, previous, attempt.recording, network=calls_out, secrets=secrets
        ) as recorder:
            variables = self._variables | layer(recorder.env, "model recorder")
            name, program = launch.shell(step)
            command, env = self.resolved.command, values_of(variables)
            # Any local user can read a process's arguments, so a command with a secret goes another way.
            if command != attempt.command:
                command, env = 'eval "$SOLO_COMMAND"', env | {"SOLO_COMMAND": command}
            request = Request(
                argv=(program, "-c", "--", command, name),
                cwd=workspace.work / step.working_dir,
                env=env,
                timeout=step.timeout,
                log=attempt.log,
                policy=launch.policy(self._state, workspace, step, self._network, recorder.port),
                stdin=self._plan.stdin,
                secrets=secrets,
            )

            def progress() -> None:
                nonlocal attempt
                if (grown := with_output(attempt)) is not attempt:
                    session.emit(Attempted(attempt := grown))

            outcome = lane.execute(request, progress)

        attempt = with_outcome(with_output(attempt), step, outcome)
        if recorder.env:
            attempt = attempt.but(environment=self._shown(variables), usage=recorder.usage)
            attempt = attempt.but(notes=(*attempt.notes, *recorder.notes))
        if attempt.failed:
            attempt = with_hint(attempt, revision, step, request, outcome, workspace.root)
        if step.kind == "pre":
            return attempt
        try:
            after = workspace.checkpoint()
        except SoloError:
            workspace.restore(self._start)  # what the step wrote may be what fills the disk
            raise
        lane.untouched = True
        return with_changes(attempt, self._start, after, secrets)

    def _describe(self, cause: str) -> Attempt:
        session, revision, step, trail = self._session, self._revision, self._plan.step, self._trail
        workspace, secrets, values = self._lane.workspace, revision.secrets, revision.options.values
        confined = self._lane.sandbox.confined
        previous = session.state.results.get(step.key)
        notes = [plan.missing_note(trail)] if trail.missing else []
        if trail.outdated:
            notes.append("an earlier step has changed since it made the files that this one starts from")
        return Attempt(
            id=0,
            run=session.run_id,
            number=previous.number + 1 if previous else 1,
            skill=str(session.root),
            skill_name=revision.skill.name,
            skill_version=revision.skill.version,
            revision=revision.number,
            step_id=step.id,
            step_key=step.key,
            kind=step.kind,
            title=mask(step.title, secrets),
            cause=mask(cause, secrets),
            user=user(),
            pid=os.getpid(),
            started_at=time.time(),
            command=mask(self.resolved.command, secrets),
            rewrites=tuple((mask(old, secrets), mask(new, secrets)) for old, new in self.resolved.rewrites),
            inputs={i.name: mask(values[i.name], secrets) for i in self.resolved.inputs if i.name in values},
            shell=launch.shell(step)[0],
            working_dir=step.working_dir,
            timeout=step.timeout,
            environment=self._shown(self._variables),
            network=self._network or not confined,
            confined=confined,
            folder=str(session.folder),
            places={str(workspace.work): str(revision.project), str(workspace.skill): str(session.root)},
            source=revision.source.id,
            before=self._start.id,
            lineage=plan.lineage(self._plan, trail),
            context=plan.context(self._plan, trail, revision.files),
            missing=trail.missing,
            outdated=trail.outdated,
            notes=(*notes, *([] if confined else ["not confined"])),
        )

    def _shown(self, variables: Layer) -> tuple[Variable, ...]:
        if not (secrets := self._revision.secrets):
            return tuple(variables.values())
        return tuple(each._replace(value=mask(each.value, secrets)) for each in variables.values())
