"""Tells whether the other end of a loopback connection belongs to the user who runs solo."""

import os
import struct
import sys
from contextlib import suppress
from ipaddress import ip_address

Address = tuple[str, int]


def is_own(client: Address, server: Address) -> bool:
    """False wherever the owner cannot be told."""
    return in_kernel_table(client, server) if sys.platform == "linux" else in_own_processes(client, server)


def in_kernel_table(client: Address, server: Address) -> bool:
    # An IPv6 socket can reach an IPv4 address, as Java's do.
    tables = {"tcp6": ""} if ":" in client[0] else {"tcp": "", "tcp6": "::ffff:"}
    for table, prefix in tables.items():
        ends = " ".join(_as_listed(prefix + host, port) for host, port in (client, server))
        with suppress(OSError), open(f"/proc/net/{table}", encoding="ascii") as rows:
            for row in rows:
                if f": {ends} " in row:
                    uid, _, inode = row.split()[7:10]
                    # A socket that its owner has closed has no inode, and is listed as root's.
                    return int(uid) == os.geteuid() and inode != "0"
    return False


def _as_listed(host: str, port: int) -> str:
    words = struct.iter_unpack("=I", ip_address(host).packed)
    return "".join(f"{word:08X}" for (word,) in words) + f":{port:04X}"


def in_own_processes(client: Address, server: Address) -> bool:
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.uids().effective == os.geteuid() and any(
                (each.laddr, each.raddr) == (client, server) for each in process.net_connections("tcp")
            ):
                return True
    return False
