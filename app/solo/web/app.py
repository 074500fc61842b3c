"""Puts the routes together, and gives every refusal one shape."""

import sqlite3

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from solo.errors import SoloError, UnknownStep
from solo.live.live import Live
from solo.web import actions, attempts, status
from solo.web.feed import Feed
from solo.web.panel import routes as panel
from solo.web.replies import refusal

MAX_BODY = 100 * 2**20


def create_app(live: Live, feed: Feed, started_at: float) -> FastAPI:
    app = FastAPI(openapi_url=None, max_body_size=MAX_BODY)
    app.state.live, app.state.feed, app.state.started_at = live, feed, started_at
    for module in (panel, status, actions, attempts):
        app.include_router(module.router)
    for kind in (SoloError, HTTPException, RequestValidationError, OSError, sqlite3.Error):
        app.add_exception_handler(kind, _explain)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        # FastAPI's own reply repeats the input, which may be a secret.
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        return refusal(422, "; ".join(problems))
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, UnknownStep):
        return refusal(404, str(error))
    return refusal(409 if isinstance(error, SoloError) else 500, str(error))
