"""Landlock for files and seccomp for the network. Both bind the calling thread and its children, for good.

The three Landlock calls are made directly, because landlockpy adds 5 MiB to each supervisor.
"""

import ctypes
import errno
import os
import struct
from collections.abc import Iterator, Sequence

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _IO_URING_SETUP = 444, 445, 446, 425
_SET_SECCOMP, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 22, 36, 38

_WRITE_FILE, _READ_FILE, _TRUNCATE = 1 << 1, 1 << 2, 1 << 14
_CHANGE_FOLDER = 0x3FF0  # remove, make and move entries of every type
_BIND_TCP, _CONNECT_TCP = 1, 2
_DEVICES = [f"/dev/{name}" for name in ("null", "zero", "full", "tty", "ptmx", "pts", "shm")]

# The audit code of each processor, and its number for socket().
_MACHINES = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198), "riscv64": (0xC00000F3, 198)}

_libc = ctypes.CDLL(None, use_errno=True)


def adopt_orphans() -> None:
    _call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def restrict_files(writable: Sequence[str], hidden: Sequence[str], port: int | None) -> None:
    """With a `port`, TCP is also limited to connecting to it."""
    abi = _landlock_abi()
    if port and abi < 4:
        raise OSError("opening one port to an offline step needs Linux 6.7 or later; pass --internet")
    write = _WRITE_FILE | _CHANGE_FOLDER | (_TRUNCATE if abi >= 3 else 0)
    handled = struct.pack(
        "QQ", write | (_READ_FILE if hidden else 0), _BIND_TCP | _CONNECT_TCP if port else 0
    )
    ruleset = _call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    try:
        for path in (*writable, *_DEVICES):
            _allow(ruleset, path, write)
        if hidden:
            secret = {os.path.realpath(path) for path in hidden}
            for root in ("/", *writable):
                for path in _all_but(os.path.realpath(root), secret):
                    _allow(ruleset, path, _READ_FILE)
        if port:
            _call("syscall", _ADD_RULE, ruleset, 2, struct.pack("QQ", _CONNECT_TCP, port), 0)
        _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _call("syscall", _RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def restrict_network(allow_tcp: bool) -> None:
    """Refuses to make any socket that can leave the machine. Landlock alone misses UDP on most kernels."""
    machine = os.uname().machine
    if machine not in _MACHINES:
        raise OSError(f"solo has no network filter for {machine} processors")
    arch, socket_call = _MACHINES[machine]
    load, mask, equal, at_least, answer = 0x20, 0x54, 0x15, 0x35, 0x06
    allow = (answer, 0, 0, 0x7FFF0000)
    absent, refuse = ((answer, 0, 0, 0x50000 | code) for code in (errno.ENOSYS, errno.ENETUNREACH))
    # Each instruction is (operation, how many to skip if true, how many if false, operand).
    tcp = [
        *[(equal, 1, 0, 2), (equal, 0, 7, 10)],  # AF_INET or AF_INET6
        *[(load, 0, 0, 24), (mask, 0, 0, 0xF), (equal, 0, 4, 1)],  # SOCK_STREAM
        *[(load, 0, 0, 32), (equal, 1, 0, 0), (equal, 0, 1, 6), allow],  # not MPTCP, which Landlock misses
    ]
    filter_calls(
        [
            *[(load, 0, 0, 4), (equal, 1, 0, arch), absent],  # 32-bit programs number their calls otherwise
            *[(load, 0, 0, 0), (at_least, 0, 1, 0x40000000), absent],  # and so do x32 ones
            *[(equal, 0, 1, _IO_URING_SETUP), absent],  # a ring makes sockets without socket()
            *[(equal, 1, 0, socket_call), allow],
            *[(load, 0, 0, 16), (equal, 1, 0, 1), (equal, 0, 1, 16), allow],  # AF_UNIX or AF_NETLINK
            *(tcp if allow_tcp else []),
            refuse,
        ]
    )


def filter_calls(program: Sequence[tuple[int, int, int, int]]) -> None:
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("prctl", _SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)


def _landlock_abi() -> int:
    try:
        abi = _call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError as error:
        raise OSError(f"this kernel or container does not offer Landlock ({error.strerror})") from None
    if abi < 2:
        raise OSError("before Linux 5.19, Landlock stops programs from moving files between folders")
    return abi


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        fd = os.open(path, os.O_PATH)
    except OSError:
        return  # what cannot be reached needs no rule
    try:
        rights = rights if os.path.isdir(fd) else rights & ~_CHANGE_FOLDER
        _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, fd), 0)
    finally:
        os.close(fd)


def _all_but(path: str, hidden: set[str]) -> Iterator[str]:
    """Landlock can only allow, so a folder is hidden by allowing everything around it."""
    if path in hidden or os.path.islink(path):
        return
    if not any(secret.startswith(os.path.join(path, "")) for secret in hidden):
        yield path
    elif os.path.isdir(path) and os.access(path, os.R_OK):
        for name in os.listdir(path):
            yield from _all_but(os.path.join(path, name), hidden)


def _call(function: str, *arguments: int | bytes) -> int:
    result: int = getattr(_libc, function)(
        *(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
    )
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
