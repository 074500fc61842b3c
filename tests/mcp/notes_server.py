"""A small MCP server on the official SDK. It speaks stdio, or HTTP when given a listening socket."""

import os
import socket
import sys
from pathlib import Path
from typing import Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("notes", log_level="ERROR")


@server.tool()
def repeat(text: str, times: int = 1, case: Literal["same", "upper"] = "same", quoted: bool = False) -> str:
    """Repeats a text."""
    text = os.environ.get("PREFIX", "") + (text.upper() if case == "upper" else text) * times
    return f"'{text}'" if quoted else text


@server.tool()
def archive(path: str) -> str:
    """Moves a note away, then gives its title."""
    text = Path(path).rename("archived.txt").read_text()
    if not text.startswith("# "):
        raise ToolError("the note has no title")
    return text[2:]


def serve_http(listener):
    import uvicorn
    from starlette.responses import Response

    apps = {"/mcp": server.streamable_http_app(), "/sse": server.sse_app()}
    apps["/messages/"] = apps["/sse"]

    async def app(scope, receive, send):
        if scope["type"] == "lifespan":
            reply = apps["/mcp"]
        elif scope["path"] == "/oauth":
            reply = Response(None, 401, {"WWW-Authenticate": 'Bearer resource_metadata="/.well-known/x"'})
        elif dict(scope["headers"]).get(b"authorization") != b"Bearer right-key-123456":
            reply = Response(None, 401)
        else:
            reply = apps.get(scope["path"], Response(None, 404))
        await reply(scope, receive, send)

    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])


if __name__ == "__main__":
    if sys.argv[1:]:
        serve_http(socket.socket(fileno=int(sys.argv[1])))
    else:
        server.run()
