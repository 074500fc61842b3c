"""The values behind the Skill and History tabs."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

from solo.history.records import Attempt
from solo.web.panel import contents, problems
from solo.web.panel.render import render
from solo.web.panel.tree import tree
from solo.web.panel.view import View

HISTORY_PAGE = 300
TREND = 20
NOTES = 20


def skill(view: View) -> Mapping[str, object]:
    from solo.web.panel import prose

    runner, path = view.live.runner, view.query.get("path", "")
    read, source = runner.skill, runner.state.revision.source
    markers: dict[int, str] = defaultdict(str)
    for step in view.document["steps"]:
        if step["line"]:
            markers[step["line"] - read.body_line] += render("marker.html", step=step)

    def link(name: str) -> str | None:
        return view.link(tab="skill", path=f"skill/{name}") if name in read.files else None

    file = contents.show(runner, path, source)
    return {
        "metadata": read.frontmatter,
        # With no steps, this is the front page, and it shows the problems too.
        **({} if view.document["steps"] else problems.diagnostics(view)),
        "listing": tree(view, source, ["skill"]),
        "path": path,
        "file": file,
        "prose": "" if file else prose.as_html(view.mask(read.body), markers, link, read.contract),
    }


def history(view: View) -> Mapping[str, object]:
    found = list(islice(view.attempts(before=view.number("before") or None), HISTORY_PAGE + 1))
    runs: dict[int, list[Attempt]] = defaultdict(list)
    trends: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in found[:HISTORY_PAGE]:
        runs[attempt.run].insert(0, attempt)
        if len(trends[attempt.step_key]) < TREND:
            trends[attempt.step_key].append(attempt)
    return {
        "runs": runs,
        "trends": [(step, trends[step["key"]]) for step in view.document["steps"] if step["key"] in trends],
        "older": found[HISTORY_PAGE - 1].id if found[HISTORY_PAGE:] else None,
        "notes": list(islice(view.live.runner.history.notes(view.document["skill"]["name"]), NOTES)),
    }
