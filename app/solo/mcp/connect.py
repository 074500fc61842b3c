"""Connects to one MCP server, and says in plain words why that failed. It runs inside a step's sandbox."""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Any, TextIO

import httpx2
from mcp import Client, ConnectionClosedError, StdioServerParameters, Tool, stdio_client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from solo.errors import SoloError
from solo.skill.servers import FILE, Server

START_SECONDS = 30  # what hosts allow
VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


def expand(server: Server) -> tuple[Server, list[str]]:
    """Fills in `${VAR}` and `${VAR:-default}`. An unset one stays as written, as under a host."""
    known = {"CLAUDE_PLUGIN_ROOT": str(server.folder), "CLAUDE_PROJECT_DIR": os.getcwd(), **os.environ}
    unset: list[str] = []

    def value(match: re.Match[str]) -> str:
        name, default = match.groups()
        if default is not None:
            return known.get(name) or default
        if name not in known and name not in unset:
            unset.append(name)
        return known.get(name, match[0])

    expanded = replace(
        server,
        command=VARIABLE.sub(value, server.command),
        url=VARIABLE.sub(value, server.url),
        args=tuple(VARIABLE.sub(value, arg) for arg in server.args),
        env={name: VARIABLE.sub(value, text) for name, text in server.env.items()},
        headers={name: VARIABLE.sub(value, text) for name, text in server.headers.items()},
    )
    return expanded, unset


def explain_unset(server: Server, name: str) -> str:
    return f"{name} is not set, so server {server.name} gets the text ${{{name}}}. Pass it with --env {name}."


@asynccontextmanager
async def connect(server: Server, errors: TextIO) -> AsyncIterator[Client]:
    """`errors` receives a stdio server's stderr."""
    # The SDK folds every HTTP failure into one error, so the replies are watched here.
    replies: list[httpx2.Response] = []
    started = False
    try:
        async with asyncio.timeout(START_SECONDS) as deadline, AsyncExitStack() as stack:
            transport = await _transport(server, errors, replies, stack)
            client = await stack.enter_async_context(Client(transport))
            deadline.reschedule(None)
            started = True
            yield client
    except Exception as error:
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        if isinstance(cause, SoloError):
            raise cause from None
        raise SoloError(f"server {server.name} {_explain(server, cause, replies, started)}") from None


async def list_tools(client: Client) -> list[Tool]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


async def _transport(
    server: Server, errors: TextIO, replies: list[httpx2.Response], stack: AsyncExitStack
) -> Any:
    async def note(response: httpx2.Response) -> None:
        # A healthy HTTP server may refuse the optional GET stream.
        if response.request.method == "POST" or server.type == "sse":
            replies[:] = [response]

    def http(headers: Any = None, timeout: Any = None, auth: Any = None) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(headers=server.headers, timeout=None, event_hooks={"response": [note]})

    if server.type == "sse":
        return sse_client(server.url, httpx_client_factory=http)
    if server.type == "http":
        return streamable_http_client(server.url, http_client=await stack.enter_async_context(http()))
    env = {name: value for name, value in os.environ.items() if name != "SOLO_PYTHON"} | dict(server.env)
    parameters = StdioServerParameters(
        command=server.command, args=list(server.args), env=env, cwd=server.folder
    )
    return stdio_client(parameters, errors)


def _explain(server: Server, error: BaseException, replies: list[httpx2.Response], started: bool) -> str:
    if replies and not replies[0].is_success:
        return _explain_reply(server, replies[0])
    if isinstance(error, TimeoutError):
        return f"did not answer within {START_SECONDS} s, which is all that a host allows."
    if isinstance(error, httpx2.TransportError):
        return f"could not be reached: {str(error) or type(error).__name__}. Check its `url` in {FILE}."
    if isinstance(error, OSError) and not started:
        return f"failed to start: {server.command}: {error.strerror}. Check its `command` in {FILE}."
    if isinstance(error, ConnectionClosedError) and server.type == "stdio":
        return "exited during the request." if started else "failed to start: it exited before it answered."
    return f"failed: {error}"


def _explain_reply(server: Server, reply: httpx2.Response) -> str:
    status = f"{reply.status_code} {reply.reason_phrase}"
    if reply.status_code not in (401, 403):
        return f"answered {status}. Check its `url` and `type` in {FILE}."
    offers_oauth = "resource_metadata" in reply.headers.get("www-authenticate", "")
    if offers_oauth and "authorization" not in reply.request.headers:
        return (
            f"needs an OAuth sign-in ({status}), which solo does not do. Get an access token, add "
            f'"headers": {{"Authorization": "Bearer ${{TOKEN}}"}} to {FILE} and pass it with --env TOKEN.'
        )
    if names := ", ".join(server.headers):
        return f"refused the credentials ({status}). Check the value of {names} in {FILE}."
    return f"wants credentials ({status}). Give them under `headers` in {FILE}."
