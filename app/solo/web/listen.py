"""Opens the listening sockets. It needs no web stack, so a busy port is reported at once."""

import errno
import socket
from dataclasses import dataclass
from ipaddress import ip_address

from solo.errors import SoloError

DEFAULT_PORT = 8080
TRIES = 100


@dataclass(frozen=True)
class Listening:
    sockets: list[socket.socket]

    @property
    def port(self) -> int:
        return int(self.sockets[0].getsockname()[1])

    @property
    def loopback(self) -> bool:
        return all(ip_address(each.getsockname()[0]).is_loopback for each in self.sockets)

    @property
    def url(self) -> str:
        address = ip_address(self.sockets[0].getsockname()[0])
        if address.is_unspecified or str(address) == "127.0.0.1":
            return f"http://localhost:{self.port}"
        return f"http://[{address}]:{self.port}" if address.version == 6 else f"http://{address}:{self.port}"


def listen(host: str, port: int | None) -> Listening:
    """With no port, takes the first free one from the default. With 0, any free one."""
    if port is None:
        candidates = list(range(DEFAULT_PORT, DEFAULT_PORT + TRIES))
    else:
        # The port that the system picks for IPv4 may be taken for IPv6.
        candidates = [port] if port else [0] * TRIES
    for candidate in candidates:
        try:
            return Listening(_bind_localhost(candidate) if host == "localhost" else [_bind(host, candidate)])
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise SoloError(f"cannot listen on {host} port {candidate}: {error.strerror}") from None
    raise SoloError(
        f"port {candidates[0]} is in use. Choose another with --port, or --port 0 for any free one."
    )


def _bind_localhost(port: int) -> list[socket.socket]:
    """Both addresses, or another program could answer for `localhost` on the one left free."""
    first = _bind("127.0.0.1", port)
    try:
        return [first, _bind("::1", first.getsockname()[1])]
    except OSError as error:
        if error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):  # IPv6 is switched off
            return [first]
        first.close()
        raise


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    # asyncio sets this only on sockets of its own making. Without it a reply can wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
