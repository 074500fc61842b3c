"""The fragments that fill the panel's page."""

from pathlib import Path
from stat import S_ISREG
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, StreamingResponse

from solo.engine.state import JobFinished
from solo.errors import SoloError
from solo.web.deps import AttemptDep, FeedDep, LiveDep
from solo.web.panel import agent
from solo.web.panel.contents import chunks
from solo.web.panel.render import render
from solo.web.panel.report import failure_report
from solo.web.panel.sections import TABS
from solo.web.panel.updates import updates
from solo.web.panel.view import View
from solo.web.replies import reply, stream

router = APIRouter()
router.include_router(agent.router)


@router.get("/panel/stream")
async def changes(feed: FeedDep) -> Response:
    return stream(updates(feed))


@router.get("/panel/view")
def fragment(request: Request, live: LiveDep, tab: str = "steps") -> Response:
    view, section = View(live, request.query_params), TABS.get(tab, TABS["steps"])
    return HTMLResponse(render(section.template, view=view, doc=view.document, **section.load(view)))


@router.get("/panel/file")
def file(live: LiveDep, checkpoint: str, path: str) -> Response:
    entry = live.runner.store.load(checkpoint).entries.get(path) if checkpoint.isalnum() else None
    if entry is None or not S_ISREG(entry.mode):
        raise HTTPException(404, "That checkpoint has no such file.")
    # Whatever a step wrote, a browser must save it and never run it.
    headers = {"Content-Disposition": "attachment", "Content-Security-Policy": "sandbox; default-src 'none'"}
    return StreamingResponse(chunks(live.runner, entry), 200, headers, "application/octet-stream")


@router.get("/panel/report/{id}")
def report(live: LiveDep, attempt: AttemptDep) -> Response:
    return PlainTextResponse(failure_report(attempt, live.runner.secrets).encode(errors="replace"))


@router.post("/api/tests")
def save_test(live: LiveDep, name: Annotated[str, Body(embed=True)] = "") -> Response:
    from solo.testing.save import save_case

    if live.runner.state.activity:
        raise SoloError("Wait for the run to end, or stop it, before you save it as a test.")
    saved: list[Path] = []
    live.submit(lambda runner: saved.append(save_case(runner, name)), JobFinished)
    return reply({"path": saved[0], "message": f"Saved in {saved[0]}. Run it with solo test."}, 201)
