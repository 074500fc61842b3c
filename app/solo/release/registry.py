"""Uploads an archive by HTTP PUT, as generic artifact repositories expect."""

import hashlib
import os
import re
from urllib.parse import quote

import httpx

from solo.errors import SoloError
from solo.release.archive import Archive, Refused

TOKEN = "SOLO_REGISTRY_TOKEN"
USER = "SOLO_REGISTRY_USER"
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def publish(archive: Archive, registry: str, skip_existing: bool = False) -> tuple[str, bool]:
    """Returns the archive's URL, and whether anything was uploaded."""
    url = _address(archive, registry)
    checksum = f"{archive.sha256}  {archive.file_name}\n".encode()
    try:
        with _client(httpx.URL(url)) as client:
            published, has_checksum = _digest(client, url), _digest(client, f"{url}.sha256") is not None
            taken = f"{archive.name} {archive.version} is already published at {url}"
            if published != archive.sha256 and (published or has_checksum):
                raise Refused(f"{taken}, with other contents. Raise the version in SKILL.md.")
            if has_checksum:
                if skip_existing:
                    return url, False
                raise Refused(f"{taken}, with the same contents. Raise the version, or pass --skip-existing.")
            # An upload that was cut off between the two files is finished by the next one.
            if not published:
                _put(client, url, archive.data)
            _put(client, f"{url}.sha256", checksum)
    except httpx.TransportError as error:
        raise SoloError(f"Cannot reach {registry}: {error or type(error).__name__}") from None
    return url, True


def _address(archive: Archive, registry: str) -> str:
    try:
        base = httpx.URL(registry)
    except httpx.InvalidURL:
        base = httpx.URL()
    if base.scheme not in ("http", "https") or not base.host or base.userinfo or base.query or base.fragment:
        raise SoloError(
            "--registry takes a URL such as https://files.example.com/skills, with no query and no password. "
            f"Put the token in {TOKEN}."
        )
    if not re.fullmatch(r"\w[\w.+-]*", archive.version or ""):
        raise Refused(
            f'{archive.name} needs a version to be published: put `version: "1.0.0"` under `metadata:` in '
            "SKILL.md. It may hold letters, digits, dots, + and -."
        )
    return f"{str(base).rstrip('/')}/" + quote(f"{archive.name}/{archive.version}/{archive.file_name}")


def _client(url: httpx.URL) -> httpx.Client:
    token, user = os.environ.get(TOKEN, "").strip(), os.environ.get(USER)
    local = url.host in LOOPBACK
    if token and url.scheme == "http" and not local:
        raise SoloError(f"{TOKEN} would travel to {url.host} unencrypted. Use an https:// URL.")
    if not (token.isascii() and token.isprintable()):
        raise SoloError(f"{TOKEN} holds a line break or another character that a header cannot carry.")
    return httpx.Client(
        auth=(user, token) if user and token else None,
        headers={"Authorization": f"Bearer {token}"} if token and not user else None,
        follow_redirects=False,
        trust_env=not local,  # a proxy would see a plain-text token
        timeout=60,
    )


def _digest(client: httpx.Client, url: str) -> str | None:
    """Only a 404 means that the place is free."""
    with client.stream("GET", url) as response:
        if response.status_code == 404:
            return None
        _require_success(response)
        digest = hashlib.sha256()
        for chunk in response.iter_bytes():
            digest.update(chunk)
        return digest.hexdigest()


def _put(client: httpx.Client, url: str, data: bytes) -> None:
    headers = {"If-None-Match": "*", "Content-Type": "application/octet-stream"}
    response = client.put(url, content=data, headers=headers)
    if response.status_code == 412:
        raise Refused(f"Someone else published {url} a moment ago. Raise the version in SKILL.md.")
    _require_success(response)


def _require_success(response: httpx.Response) -> None:
    if response.is_success:
        return
    advice = ""
    if response.is_redirect:
        advice = " solo follows no redirect, so that the token goes nowhere else. Give the final URL."
    elif response.status_code in (401, 403):
        advice = f" Set {TOKEN} to a token that may read and write there."
    request = response.request
    raise SoloError(
        f"{request.method} {request.url} gave {response.status_code} {response.reason_phrase}.{advice}"
    )
