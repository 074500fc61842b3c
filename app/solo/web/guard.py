"""Decides who may use the server. It wraps the whole app and denies by default."""

import asyncio
import re
import secrets
from dataclasses import dataclass
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from solo.web.peer import is_own
from solo.web.replies import refusal

PAGES = ("/", "/debug")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([0-9.]+)|localhost)(?::[0-9]+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    token: str
    loopback: bool  # only then does the socket's owner say who is calling

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http":
            await (await self._refuse(scope) or self.app)(scope, receive, send_with_headers)

    async def _refuse(self, scope: Scope) -> Response | None:
        headers, path = Headers(scope=scope), scope["path"]
        reading = scope["method"] in ("GET", "HEAD")
        page = reading and path in PAGES
        if not _is_local_name(headers.get("host", "")):
            return refusal(403, "Open solo as localhost or by its IP address.")
        if _is_from_another_page(headers) and not (page and _is_link(headers)):
            return refusal(403, "Other pages may not call solo.")
        if reading and (path == "/healthz" or path.startswith("/static/")):
            return None
        trusted = self._has_token(headers) or (
            self.loopback and await asyncio.to_thread(is_own, scope["client"], scope["server"])
        )
        if not trusted and not page:
            return refusal(
                401,
                "Send `Authorization: Bearer TOKEN`. The token is in the link that solo printed.",
                {"WWW-Authenticate": "Bearer"},
            )
        scope["state"] = {"token": self.token if trusted else ""}
        return None

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), self.token.encode())


def _is_local_name(host: str) -> bool:
    """Any other name could be pointed at this machine by whoever owns it."""
    match = HOST.fullmatch(host)
    try:
        return match is not None and bool(ip_address(match[1] or match[2] or "::1"))
    except ValueError:
        return False


def _is_from_another_page(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    own = f"http://{headers['host']}".lower()
    return headers.get("origin", own).lower() != own


def _is_link(headers: Headers) -> bool:
    mode, destination = headers.get("sec-fetch-mode"), headers.get("sec-fetch-dest", "document")
    return (mode, destination) == ("navigate", "document")
