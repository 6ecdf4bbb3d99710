"""Starting Streamlit so that it stays private."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from lexigraph.addresses import is_loopback, local_names
from lexigraph.process import collect_less_often, keep_memory_level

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
    keep_memory_level()

    from streamlit import net_util
    from streamlit.web import cli

    # Streamlit asks outside services for this machine's addresses, and has no setting against it.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    flags, writable = configure(**json.loads(sys.argv[1]))
    os.environ[WRITES] = "1" if writable else ""
    cli.main(["run", str(Path(__file__).with_name("app.py")), *flags], prog_name="streamlit")
