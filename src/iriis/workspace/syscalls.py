"""The seccomp filter, for the ways out that namespaces leave open.

A Unix socket can be reached through a read-only mount, a virtual machine's host through a vsock,
and the user's keyring from anywhere. io_uring would make sockets unseen.
"""

import errno
import platform
import socket
import struct

from iriis.core.errors import UnavailableError

# The audit code, then socket and socketpair, then add_key, request_key and keyctl.
_MACHINES = {
    "x86_64": (0xC000003E, 41, 53, (248, 249, 250)),
    "aarch64": (0xC00000B7, 198, 199, (217, 218, 219)),
}
_IO_URING_SETUP = 425
_X32 = 0x40000000
_NETLINK = 16

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_CALL, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_VERDICTS = {"allow": 0x7FFF0000, "refuse": 0x00050000 | errno.EPERM}


def seccomp_filter() -> bytes:
    """A classic BPF program."""
    if platform.machine() not in _MACHINES:
        raise UnavailableError("Commands can be confined only on x86-64 and ARM64.")
    architecture, new_socket, new_pair, keyring = _MACHINES[platform.machine()]
    # An operation, its value, and where to go if it holds and if not. By default, onwards.
    program: list[tuple[int, int, str | int, str | int]] = [
        (_LOAD, _ARCHITECTURE, 0, 0),
        (_IF_EQUAL, architecture, 0, "refuse"),
        (_LOAD, _CALL, 0, 0),
        (_IF_AT_LEAST, _X32, "refuse", 0),
        *((_IF_EQUAL, call, "refuse", 0) for call in (*keyring, _IO_URING_SETUP)),
        (_IF_EQUAL, new_socket, 0, 4),
        (_LOAD, _FIRST_ARGUMENT, 0, 0),
        (_IF_EQUAL, socket.AF_INET, "allow", 0),
        (_IF_EQUAL, socket.AF_INET6, "allow", 0),
        (_IF_EQUAL, _NETLINK, "allow", "refuse"),
        # Half of a datagram pair can still send to any address.
        (_IF_EQUAL, new_pair, 0, "allow"),
        (_LOAD, _SECOND_ARGUMENT, 0, 0),
        (_AND, 0xF, 0, 0),
        (_IF_EQUAL, socket.SOCK_STREAM, "allow", 0),
        (_IF_EQUAL, socket.SOCK_SEQPACKET, "allow", "refuse"),
    ]
    ends = {name: len(program) + place for place, name in enumerate(_VERDICTS)}
    program += [(_RETURN, verdict, 0, 0) for verdict in _VERDICTS.values()]

    def skip(target: str | int, place: int) -> int:
        return ends[target] - place - 1 if isinstance(target, str) else target

    return b"".join(
        struct.pack("HBBI", operation, skip(yes, place), skip(no, place), value)
        for place, (operation, value, yes, no) in enumerate(program)
    )
