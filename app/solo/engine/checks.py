"""What must hold before a skill's steps run: its requirements, then its pre-checks."""

from solo.engine.attempt import Attempter
from solo.engine.environment import values_of
from solo.engine.lane import Halt, Lane
from solo.engine.plan import Intent, Trail
from solo.engine.session import Session
from solo.engine.state import Probed
from solo.secrets import mask


def probe(session: Session, lane: Lane) -> str:
    """Returns what is unmet, in words."""
    state, revision = session.state, session.state.revision
    env, requirements = values_of(revision.shell | revision.passed), revision.skill.requirements
    findings = lane.prober.check(requirements, env, revision.project) if requirements else ()
    if (findings, lane.sandbox.confined) != (state.findings, state.confined):
        session.emit(Probed(revision.number, findings, lane.sandbox.confined))
    return mask(" ".join(finding.message for finding in findings if not finding.met), revision.secrets)


def require(session: Session, lane: Lane, cause: str, network: bool, pre_checks: bool = True) -> None:
    """Raises Halt unless the steps may run."""
    checks = [plan for plan in session.state.revision.plans if plan.step.kind == "pre" and pre_checks]
    if (unmet := probe(session, lane)) and session.skill.contract:
        raise Halt(unmet)
    intent = Intent(cause, network, paid=False)
    for plan in checks:
        if lane.stopping or Attempter(session, lane, plan, Trail(), intent).run().status != "passed":
            raise Halt
