import socket
import sys

import pytest

from solo.errors import SoloError
from solo.web import listen, peer


@pytest.fixture
def holder():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder


@pytest.fixture
def bind():
    opened = []

    def bind(host, port):
        opened.append(listen.listen(host, port))
        return opened[-1]

    yield bind
    for listening in opened:
        for each in listening.sockets:
            each.close()


def test_a_busy_default_port_gives_way_to_a_later_one(holder, bind, monkeypatch):
    busy = holder.getsockname()[1]
    monkeypatch.setattr(listen, "DEFAULT_PORT", busy)
    listening = bind("localhost", None)
    assert busy < listening.port < busy + listen.TRIES
    assert listening.loopback
    assert {each.getsockname()[1] for each in listening.sockets} == {listening.port}
    socket.create_connection(holder.getsockname()).close()


def test_a_port_held_on_either_loopback_address_is_busy(bind):
    if len(bind("localhost", 0).sockets) == 1:
        pytest.skip("IPv6 is switched off")
    with pytest.raises(SoloError, match="is in use"):
        bind("localhost", bind("::1", 0).port)


def test_an_address_of_no_interface_is_explained():
    with pytest.raises(SoloError, match=r"cannot listen on 192\.0\.2\.77"):
        listen.listen("192.0.2.77", 0)


@pytest.mark.parametrize("lookup", [peer.is_own, peer.in_own_processes])
def test_a_connection_is_ours_until_we_close_it(holder, lookup):
    server = holder.getsockname()
    with socket.create_connection(server) as connection:
        client = connection.getsockname()
        assert lookup(client, server)
        assert not lookup(client, ("127.0.0.2", server[1]))
    # The kernel goes on listing it, as root's.
    assert not lookup(client, server)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the kernel's table")
def test_ipv6_sockets_are_found_too(bind):
    listening = bind("localhost", 0)
    if len(listening.sockets) == 1:
        pytest.skip("IPv6 is switched off")
    for target, seen_as in (("::1", "::1"), ("::ffff:127.0.0.1", "127.0.0.1")):
        with socket.socket(socket.AF_INET6) as connection:
            connection.connect((target, listening.port))
            assert peer.is_own((seen_as, connection.getsockname()[1]), (seen_as, listening.port))
