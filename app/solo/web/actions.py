"""Routes that act, and answer once the state shows it. Callers name steps and give values, never commands."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, Query, Request, Response

from solo.live.live import Live
from solo.web.deps import LiveDep
from solo.web.replies import encode, reply

router = APIRouter(prefix="/api")


async def _body(request: Request) -> bytes:
    return await request.body()


Upload = Annotated[bytes, Depends(_body)]


def accepted(live: Live) -> Response:
    document = live.document()
    return reply({"revision": document["revision"], "status": document["status"]}, 202)


@router.post("/run")
def run(live: LiveDep) -> Response:
    live.run()
    return accepted(live)


@router.post("/stop")
def stop(live: LiveDep) -> Response:
    live.stop()
    return accepted(live)


@router.post("/install")
def install(live: LiveDep) -> Response:
    live.install()
    return accepted(live)


@router.post("/steps/{id}/replay")
def replay(live: LiveDep, id: str, call_model: Annotated[bool, Query(alias="live")] = False) -> Response:
    live.replay(id, live=call_model)
    return accepted(live)


@router.post("/steps/{id}/run-to")
def run_to(live: LiveDep, id: str) -> Response:
    live.run_to(id)
    return accepted(live)


@router.post("/steps/{id}/run-from")
def run_from(live: LiveDep, id: str) -> Response:
    live.run_from(id)
    return accepted(live)


@router.post("/steps/{id}/allow-network")
def allow_network(live: LiveDep, id: str) -> Response:
    live.allow_network(id)
    return accepted(live)


@router.post("/steps/{id}/stdin")
def set_stdin(live: LiveDep, id: str, data: Upload) -> Response:
    live.set_stdin(id, data)
    return accepted(live)


@router.delete("/steps/{id}/stdin")
def clear_stdin(live: LiveDep, id: str) -> Response:
    live.set_stdin(id, None)
    return accepted(live)


@router.post("/auto-run")
def set_auto_run(live: LiveDep, on: Annotated[bool, Body(embed=True)]) -> Response:
    live.set_auto_run(on)
    return accepted(live)


@router.post("/values")
def set_values(live: LiveDep, values: dict[str, str | bool | int | float]) -> Response:
    texts = {name: value if isinstance(value, str) else encode(value) for name, value in values.items()}
    live.set_values(texts)
    return accepted(live)


@router.post("/variables/{name}")
def pass_variable(live: LiveDep, name: str) -> Response:
    live.pass_variable(name)
    return accepted(live)


@router.post("/files/{name:path}")
def add_file(live: LiveDep, name: str, data: Upload) -> Response:
    live.add_file(name, data)
    return accepted(live)


@router.delete("/files/{name:path}")
def remove_file(live: LiveDep, name: str) -> Response:
    live.add_file(name, None)
    return accepted(live)
