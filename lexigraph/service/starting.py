"""Running the service until it is stopped."""

import asyncio
import os
import socket
from collections.abc import Callable, Sequence
from contextlib import closing

import lexigraph
from lexigraph.addresses import is_loopback, local_names
from lexigraph.process import keep_memory_level
from lexigraph.service.lanes import Lanes

TOKEN = "LEXIGRAPH_TOKEN"
DEFAULT_ADDRESS = "127.0.0.1"
DEFAULT_PORT = 8000


def on_stdio(workspace: lexigraph.Workspace) -> None:
    from lexigraph.service.tools import serve_on_stdio

    _require_existing(workspace)
    with closing(Lanes(workspace)) as lanes:
        keep_memory_level()
        asyncio.run(serve_on_stdio(lanes))


def on_http(
    workspace: lexigraph.Workspace,
    announce: Callable[[str], None],
    address: str = DEFAULT_ADDRESS,
    port: int = DEFAULT_PORT,
    hosts: Sequence[str] = (),
    with_tools: bool = False,
) -> None:
    """`announce` gets the service's URL, once it listens. `hosts` are further names that clients may reach it by."""
    import uvicorn

    from lexigraph.service.http import build_app

    token = os.environ.get(TOKEN, "").strip() or None
    if not token and not is_loopback(address):
        raise lexigraph.InputError(f"Other machines can reach `{address}`, so the service needs a token. Set {TOKEN}.")
    _require_existing(workspace)
    with _listening(address, port) as listener, closing(Lanes(workspace)) as lanes:
        app = build_app(lanes, [*local_names(address), *hosts], token, with_tools)
        host = f"[{address}]" if ":" in address else address
        announce(f"http://{host}:{listener.getsockname()[1]}")
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=5)
        keep_memory_level()
        uvicorn.Server(config).run([listener])


def _require_existing(workspace: lexigraph.Workspace) -> None:
    if workspace.status().engine is None:
        problem = f"There is no workspace at `{workspace.path}`. Start one with "
        raise lexigraph.InputError(problem, lexigraph.Action("add"), ".")


def _listening(address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except OSError as error:
        problem = f"Cannot listen on port {port} of `{address}` ({error.strerror}). Choose another with "
        raise lexigraph.InputError(problem, lexigraph.Setting("port"), ".") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply's body would wait 40 ms.
    return listener
