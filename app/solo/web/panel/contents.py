"""One file, or two versions of it, read from the checkpoint store and made safe to show."""

import base64
import mimetypes
from collections.abc import Iterator
from stat import S_ISLNK, S_ISREG, filemode
from typing import NamedTuple
from urllib.parse import urlencode

from solo.engine.runner import Runner
from solo.secrets import Masker
from solo.web.panel import diffs
from solo.workspace.tree import Checkpoint, Entry, is_folder

TEXT_BYTES = 500_000
IMAGE_BYTES = 5_000_000
IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/bmp", "image/svg+xml")


class Version(NamedTuple):
    size: int
    mode: str
    text: str | None = None  # None unless it is text
    cut: bool = False
    image: str | None = None
    download: str | None = None


class Contents(NamedTuple):
    path: str
    old: Version | None
    new: Version | None
    lines: list[diffs.Line]


def show(runner: Runner, path: str, checkpoint: Checkpoint) -> Contents | None:
    version = _version(runner, checkpoint, path)
    if version is None or is_folder(checkpoint.entries[path]):
        return None
    return Contents(path, None, version, diffs.listing(version.text or ""))


def compare(runner: Runner, path: str, before: Checkpoint, after: Checkpoint) -> Contents:
    old, new = _version(runner, before, path), _version(runner, after, path)
    texts = [version.text if version else "" for version in (old, new)]
    return Contents(path, old, new, [] if None in texts else diffs.compare(texts[0] or "", texts[1] or ""))


def chunks(runner: Runner, entry: Entry, size: int = TEXT_BYTES) -> Iterator[bytes]:
    """A file's bytes with secrets masked. A secret is never split between two chunks."""
    masker = Masker(runner.secrets)
    with runner.store.blob(entry.digest).open("rb") as file:
        while data := file.read(size):
            yield masker.feed(data) + (b"" if file.peek(1) else masker.flush())


def _version(runner: Runner, checkpoint: Checkpoint, path: str) -> Version | None:
    entry = checkpoint.entries.get(path)
    if entry is None:
        return None
    version = Version(entry.size, filemode(entry.mode))
    if S_ISLNK(entry.mode):
        return version._replace(text=f"→ {entry.digest}")
    if not S_ISREG(entry.mode):
        return version

    kind = mimetypes.guess_type(path)[0]
    is_image = kind in IMAGES and entry.size <= IMAGE_BYTES
    data = next(chunks(runner, entry, IMAGE_BYTES if is_image else TEXT_BYTES), b"")
    return version._replace(
        text=None if b"\0" in data else data[:TEXT_BYTES].decode("utf-8-sig", "replace"),
        cut=entry.size > TEXT_BYTES,
        # A data: address has no origin, so an SVG cannot reach the panel even if opened in a tab of its own.
        image=f"data:{kind};base64,{base64.b64encode(data).decode()}" if is_image else None,
        download="/panel/file?" + urlencode({"checkpoint": checkpoint.id, "path": path}, errors="replace"),
    )
