"""The names by which a server on this machine may be reached."""

import ipaddress
import socket
from contextlib import suppress
from itertools import chain

import psutil


def is_loopback(address: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(address).is_loopback
    return address.lower() == "localhost"


def local_names(address: str) -> list[str]:
    """What a browser may call this machine. On every interface, those are its own name and addresses too."""
    names = ["localhost", "127.0.0.1", "::1", address]
    if address in ("0.0.0.0", "::"):
        interfaces = chain.from_iterable(psutil.net_if_addrs().values())
        own = [entry.address for entry in interfaces if entry.family in (socket.AF_INET, socket.AF_INET6)]
        names += [socket.gethostname(), *(entry.partition("%")[0] for entry in own)]
    return list(dict.fromkeys(names))
