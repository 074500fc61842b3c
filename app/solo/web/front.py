"""The routes that hold nothing of the skill. A browser fetches them while FastAPI is still loading."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from solo.web.guard import PAGES
from solo.web.panel.render import render
from solo.web.replies import reply


def create_front(others: ASGIApp) -> Starlette:
    static = StaticFiles(directory=Path(__file__).parents[1] / "static")
    routes = [Route(path, _page) for path in PAGES]
    front = Starlette(routes=[*routes, Route("/healthz", _health), Mount("/static", static)])
    front.router.default = others
    return front


async def _page(request: Request) -> Response:
    return HTMLResponse(render("page.html", token=request.state.token))


async def _health(request: Request) -> Response:
    return reply({"status": "ok"})
