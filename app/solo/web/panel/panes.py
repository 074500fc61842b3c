"""The values behind the panes of the selected step."""

from collections.abc import Mapping, Sequence
from itertools import islice

from solo.engine import launch
from solo.errors import SoloError
from solo.history import output
from solo.history.records import Attempt, Variable
from solo.web.panel import contents, diffs
from solo.web.panel.tree import flat, tree
from solo.web.panel.view import View
from solo.workspace.tree import PARTS, diff

ATTEMPTS = 50
OPEN_DIFFS = 3


def files(view: View) -> Mapping[str, object]:
    runner, attempt = view.live.runner, view.attempt
    try:
        before = runner.store.load(attempt.before) if attempt else runner.state.revision.source
        after = runner.store.load(attempt.after) if attempt and attempt.after else None
    except SoloError as error:
        return {"gone": str(error)}
    side = view.query.get("side", "changes") if after else "before"
    path = view.query.get("path", "")
    if after and side == "changes":
        changes = dict(diff(before, after))
        listing = flat(view, changes.items())
        path = path if path in changes else next((node.path for node in listing.nodes), "")
        file = contents.compare(runner, path, before, after) if path in changes else None
    else:
        checkpoint = after if after and side == "after" else before
        listing = tree(view, checkpoint, PARTS)
        file = contents.show(runner, path, checkpoint)
    return {"gone": None, "side": side, "sided": bool(after), "listing": listing, "path": path, "file": file}


def environment(view: View) -> Mapping[str, object]:
    """What the attempt had; before there is one, what the step would get."""
    variables = view.attempt.environment if view.attempt else _planned_environment(view)
    # What the user passed and what is particular to this skill come first.
    rank = {"solo": 1, "shell": 2}
    ordered = sorted(variables, key=lambda v: (rank.get(v.origin, 0), "SKILL" not in v.name, v.name))
    return {"variables": ordered}


def _planned_environment(view: View) -> Sequence[Variable]:
    runner = view.live.runner
    step = runner.plan((view.step or {})["id"]).step
    lane = runner.check_lane if step.kind == "pre" else runner.lane
    network = launch.has_network(runner, step, chosen=True)
    variables = launch.environment(runner.state, lane.workspace, step, network)
    return [each._replace(value=view.mask(each.value)) for each in variables.values()]


def attempts(view: View) -> Mapping[str, object]:
    listed = list(islice(view.attempts(view.key, view.number("before") or None), ATTEMPTS + 1))
    other = view.recorded("against")
    pair = sorted((other, view.attempt), key=lambda each: each.id) if other and view.attempt else None
    return {
        "attempts": listed[:ATTEMPTS],
        "older": listed[ATTEMPTS - 1].id if listed[ATTEMPTS:] else None,
        "comparison": pair and _comparison(view, *pair),
    }


def _comparison(view: View, old: Attempt, new: Attempt) -> Mapping[str, object]:
    pair = old, new
    texts = [output.as_authored(output.head(each.log, contents.TEXT_BYTES), each.places) for each in pair]
    found = {
        "old": old,
        "new": new,
        "command": diffs.compare(old.command, new.command),
        "output": diffs.compare(*texts),
        "cut": max(old.output_bytes, new.output_bytes) > contents.TEXT_BYTES,
        "pruned": any(output.length(each.log) < each.output_bytes for each in pair),
    }
    runner = view.live.runner
    try:
        before, after = (runner.store.load(each.after or each.before) for each in pair)
    except SoloError as error:
        return found | {"gone": str(error)}
    listing = flat(view, diff(before, after))
    paths = [node.path for node in listing.nodes]
    wanted = {*paths[:OPEN_DIFFS], view.query.get("path")}
    shown = {path: contents.compare(runner, path, before, after) for path in paths if path in wanted}
    return found | {"gone": None, "listing": listing, "files": shown}
