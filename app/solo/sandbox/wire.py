"""Messages between solo and its supervisor. Both run the same interpreter, so marshal is enough."""

import marshal
import os

TYPE_CHECKING = False  # importing `typing` would cost each supervisor memory
if TYPE_CHECKING:
    from typing import Any

STOP = "stop"


def send(fd: int, message: "Any") -> None:
    body = marshal.dumps(message)
    write_all(fd, len(body).to_bytes(4) + body)


def receive(fd: int) -> "Any":
    """Raises EOFError when the other side has gone."""
    return marshal.loads(_read(fd, int.from_bytes(_read(fd, 4))))


def write_all(fd: int, data: bytes) -> None:
    while data:
        data = data[os.write(fd, data) :]


def _read(fd: int, size: int) -> bytes:
    data = b""
    while len(data) < size:
        chunk = os.read(fd, size - len(data))
        if not chunk:
            raise EOFError
        data += chunk
    return data
