"""The panel's model views. The model packages are imported on first use, to keep the server's start quick."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from solo.agent.reports import load_report, spent, winners
from solo.engine.recording import provider_variables
from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.web.actions import accepted
from solo.web.deps import LiveDep
from solo.web.panel.view import Section, View

if TYPE_CHECKING:
    from solo.agent.choice import Choice

SHOWN_CALLS = 50
router = APIRouter(prefix="/api")


class Picked(BaseModel):
    """A caller never names an address, since the key would follow it."""

    model: str = ""
    host: Literal["claude-code", "codex", "gemini", "openclaw"] = "claude-code"

    def choice(self) -> "Choice":
        from solo.agent.choice import Choice

        return Choice(model=self.model.strip() or None, host=self.host)


class TriggersBody(Picked):
    heuristic: bool = False


class AskBody(Picked):
    prompt: Annotated[str, Field(max_length=100_000)]


@router.post("/triggers")
def triggers(live: LiveDep, body: TriggersBody = TriggersBody()) -> Response:  # noqa: B008 (never changed)
    from solo.agent.triggers import Trial

    def job(runner: Runner) -> None:
        model = None if body.heuristic else body.choice().connect(provider_variables(runner.options))
        trial = Trial(runner.state.revision.latest, body.choice(), model)
        with runner.job("triggers", "checking triggers"):
            trial.run(runner.history, lambda: runner.lane.stopping)

    live.submit(job)
    return accepted(live)


@router.post("/ask")
def ask(live: LiveDep, body: AskBody) -> Response:
    from solo.agent.ask import Conversation

    def job(runner: Runner) -> None:
        if not runner.confined:
            raise SoloError("There is no sandbox here, so each command needs your approval: use `solo ask`.")
        model = body.choice().connect(provider_variables(runner.options))
        Conversation(runner, body.prompt, body.choice(), model, approve=lambda command: False).run()

    live.submit(job)
    return accepted(live)


def _common(view: View, kind: Literal["triggers", "ask"]) -> dict[str, object]:
    from solo.agent.choice import NO_MODEL, Choice
    from solo.lint.hosts import HOSTS

    variables = provider_variables(view.live.runner.options)
    report = load_report(view.live.runner.skill.root, kind)
    return {
        "report": report,
        "spent": report and report["model"] and spent(report),
        "hosts": HOSTS,
        "default_model": Choice().find_model(variables),
        "no_model": None if Choice().find_provider(variables) else NO_MODEL,
    }


def _triggers(view: View) -> Mapping[str, object]:
    from solo.agent.prompts import read_queries
    from solo.lint.view import listing_line

    skill = view.live.runner.state.revision.latest
    values = _common(view, "triggers") | {"winners": winners, "line": lambda host: listing_line(skill, host)}
    try:
        return values | {"queries": read_queries(skill)[1], "problem": None}
    except SoloError as error:
        return values | {"queries": [], "problem": str(error)}


def _ask(view: View) -> Mapping[str, object]:
    from solo.agent.prompts import read_evals

    values = _common(view, "ask") | {"steps": {step["key"]: step for step in view.document["steps"]}}
    try:
        return values | {"evals": read_evals(view.live.runner.skill), "problem": None}
    except SoloError as error:
        return values | {"evals": [], "problem": str(error)}


def _calls(view: View) -> Mapping[str, object]:
    from solo.models.calls import load_calls
    from solo.models.prices import dollars

    calls = load_calls(view.attempt.recording) if view.attempt else []
    return {"calls": calls[:SHOWN_CALLS], "more": len(calls[SHOWN_CALLS:]), "dollars": dollars}


TRIGGERS = Section("Triggers", "agent/triggers.html", _triggers)
ASK = Section("Ask", "agent/ask.html", _ask)
CALLS = Section(
    "Model calls",
    "agent/calls.html",
    _calls,
    lambda view: bool(view.attempt and view.attempt.recording.exists()),
)
