"""The page's tabs and the selected step's panes. To add one, write a template and list it here."""

from collections.abc import Mapping

from solo.web.panel import agent, detail, panes, problems, tabs
from solo.web.panel.view import Section, View

PANES = {
    "output": Section("Output", "panes/output.html"),
    "files": Section("Files", "panes/files.html", panes.files),
    "environment": Section("Environment", "panes/environment.html", panes.environment),
    "attempts": Section("Attempts", "panes/attempts.html", panes.attempts),
    "calls": agent.CALLS,
}


def _steps(view: View) -> Mapping[str, object]:
    if not view.step and not view.attempt:
        # If there are steps, a save has just removed the selected one, and the browser will pick another.
        return {"shown": None, **({} if view.document["steps"] else tabs.skill(view))}
    offered = {name: pane for name, pane in PANES.items() if pane.offered(view)}
    name = view.query.get("pane", "")
    pane = offered.get(name, PANES["output"])
    return {**detail.describe(view), "panes": offered, "pane": pane, **pane.load(view)}


TABS = {
    "steps": Section("Steps", "tabs/steps.html", _steps),
    "problems": Section("Problems", "tabs/problems.html", problems.load),
    "skill": Section("Skill", "tabs/skill.html", tabs.skill),
    "history": Section("History", "tabs/history.html", tabs.history),
    "triggers": agent.TRIGGERS,
    "ask": agent.ASK,
}
