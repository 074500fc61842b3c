"""Routes that read history: attempts and their output."""

import codecs
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import StreamingResponse

from solo.history.output import CHUNK, read
from solo.history.records import Attempt
from solo.live.live import Live
from solo.web.deps import AttemptDep, LiveDep
from solo.web.logpages import Pages
from solo.web.replies import reply

router = APIRouter(prefix="/api")
PAGES_PER_SEARCH = 512
Format = Literal["text", "plain", "raw"]


def _step(live: Live, id: str) -> dict[str, Any]:
    for step in live.document()["steps"]:
        if step["id"] == id:
            return dict(step)
    raise HTTPException(404, f"There is no step {id}.")


@router.get("/history")
def history(
    live: LiveDep,
    step: str | None = None,
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Response:
    key = None if step is None else _step(live, step)["key"]
    found = live.runner.history.attempts(live.runner.skill.root, key, before)
    return reply({"attempts": [attempt.as_json() for attempt in islice(found, limit)]})


@router.get("/attempts/{id}")
def record(attempt: AttemptDep) -> Response:
    return reply(attempt.as_json())


@router.get("/steps/{id}/output")
def step_output(live: LiveDep, id: str, format: Format = "text") -> Response:
    step, history = _step(live, id), live.runner.history
    earlier = history.attempts(live.runner.skill.root, step["key"])
    attempt = history.attempt(step["attempt"]) if step["attempt"] else next(earlier, None)
    if attempt is None:
        raise HTTPException(404, f"Step {id} has not run.")
    return output(attempt, format)


@router.get("/attempts/{id}/output")
def output(attempt: AttemptDep, format: Format = "text") -> Response:
    pages = _pages(attempt)
    if format == "plain":
        return StreamingResponse(pages.texts(), media_type="text/plain")
    chunks = (read(attempt.log, at, min(CHUNK, pages.size - at)) for at in range(0, pages.size, CHUNK))
    if format == "raw":
        return StreamingResponse(chunks, media_type="application/octet-stream")
    return StreamingResponse(codecs.iterdecode(chunks, "utf-8", "replace"), media_type="text/plain")


@router.get("/attempts/{id}/log")
def log(attempt: AttemptDep, page: int = -1) -> Response:
    pages = _pages(attempt)
    page = pages.count - 1 if page < 0 else min(page, pages.count - 1)
    spans = [
        [text, [*sorted(style.flags), *["stderr"] * stderr], style.fg, style.bg]
        for text, style, stderr in pages.spans(page)
    ]
    flags = {"running": attempt.status == "running", "pruned": pages.size < attempt.output_bytes}
    return reply({"page": page, "pages": pages.count, "size": pages.size, **flags, "spans": spans})


@router.get("/attempts/{id}/search")
def search(
    attempt: AttemptDep,
    q: Annotated[str, Query(min_length=1, max_length=1000)],
    page: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    pages = _pages(attempt)
    end = min(page + PAGES_PER_SEARCH, pages.count)
    matches = list(pages.matches(q, range(page, end)))
    return reply({"matches": matches, "next": end if end < pages.count else None})


def _pages(attempt: Attempt) -> Pages:
    return Pages(attempt.log, attempt.status == "running", attempt.places)
