"""Starting Streamlit so that it stays private."""

import ipaddress
import json
import os
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import psutil

from lexigraph.process import collect_less_often

WRITES = "LEXIGRAPH_UI_WRITES"
LARGEST_UPLOAD_MB = 2_000
_SETTINGS = {
    "server.showEmailPrompt": False,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": LARGEST_UPLOAD_MB,
    "server.enableAgentApi": False,
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "viewer",
    "client.showErrorDetails": "none",
    "client.showErrorLinks": "false",
    "client.disableDataExport": True,  # Its CSV would let a spreadsheet run a word as a formula.
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,  # With torch loaded, a collection takes longer than a page.
    "theme.light.primaryColor": "#3b5bdb",
    "theme.dark.primaryColor": "#5c7cfa",
    "theme.baseFontSize": 15,
}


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


def configure(
    address: str, port: int | None, browser: bool, writes: bool | None, hosts: Sequence[str] = ()
) -> tuple[list[str], bool]:
    """Streamlit's flags, and whether visitors may write. `hosts` are further names that they may reach it by."""
    settings = _SETTINGS | {"server.address": address, "server.headless": not browser}
    flags = [f"--{name}={value}" for name, value in settings.items()]
    if port:
        flags.append(f"--server.port={port}")
    # A web page could otherwise reach the app by pointing its own name at this machine.
    flags += [f"--server.allowedHosts={host}" for host in (*local_names(address), *hosts)]
    if writes is None:
        writes = is_loopback(address)
    return flags, writes


if __name__ == "__main__":
    collect_less_often()

    from streamlit import net_util
    from streamlit.web import cli

    # Streamlit asks outside services for this machine's addresses, and has no setting against it.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    flags, writable = configure(**json.loads(sys.argv[1]))
    os.environ[WRITES] = "1" if writable else ""
    cli.main(["run", str(Path(__file__).with_name("app.py")), *flags], prog_name="streamlit")
