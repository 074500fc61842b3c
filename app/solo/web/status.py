"""Routes that read the current state."""

import asyncio
from collections.abc import Mapping

from fastapi import APIRouter, Request, Response

from solo.secrets import mask
from solo.web.deps import FeedDep, LiveDep
from solo.web.events import state_events
from solo.web.replies import reply, stream

router = APIRouter()
STEP_FIELDS = ("id", "kind", "title", "command", "line", "working_dir", "timeout", "on_failure", "retries")


@router.get("/api/state")
def state(live: LiveDep) -> Response:
    return reply(live.document())


@router.get("/api/events")
async def events(feed: FeedDep) -> Response:
    return stream(state_events(feed))


@router.get("/debug/skill")
def metadata(live: LiveDep) -> Response:
    skill = live.runner.skill
    parsed = {
        "name": skill.name,
        "description": skill.description,
        "version": skill.version,
        "path": skill.root,
        "contract": skill.contract,
        "frontmatter": skill.frontmatter,
        "requirements": [vars(requirement) for requirement in skill.requirements],
        "parameters": skill.parameters,
        "model": skill.model and vars(skill.model),
        "steps": [{name: getattr(step, name) for name in STEP_FIELDS} for step in skill.steps],
        "files": sorted(skill.files),
        "diagnostics": [vars(diagnostic) for diagnostic in skill.diagnostics],
    }
    return reply(_masked({**skill.frontmatter, **parsed}, live.runner.secrets))


def _masked(data: object, secrets: tuple[str, ...]) -> object:
    if isinstance(data, Mapping):
        return {name: _masked(value, secrets) for name, value in data.items()}
    if isinstance(data, list | tuple):
        return [_masked(value, secrets) for value in data]
    return mask(data, secrets) if isinstance(data, str) else data


@router.get("/metrics")
async def metrics(request: Request, live: LiveDep) -> Response:
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

    from solo.web.metrics import Metrics

    app, skill = request.app.state, live.runner.skill
    if not hasattr(app, "metrics"):
        app.metrics = Metrics(live.runner.history, skill.root, app.started_at)
    text = await asyncio.to_thread(app.metrics.scrape, skill.name)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
