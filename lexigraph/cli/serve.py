"""Commands that start a server: the app, or the service for other programs."""

import json
import os
import sys
from typing import Annotated

from typer import Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Json, WorkspaceOption, given
from lexigraph.cli.progress import ProgressBars, ProgressLines

app = Typer()

Port = Annotated[int | None, Option(min=1, max=65535, help="Default: 8501, or the next free one.")]
AllowHost = Annotated[
    list[str] | None,
    Option(envvar="LEXIGRAPH_ALLOW_HOST", help="Another name that visitors reach it by. May be repeated."),
]


@app.command()
def demo(
    ui: Annotated[bool, Option(help="Open the app, and train behind it. Otherwise, train first.")] = True,
    base: Annotated[str | None, Option(help="The base model. Default: bert-base-uncased.")] = None,
    port: Port = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Build a workspace from WordNet, and open the app while both models train."""
    progress = ProgressBars() if sys.stderr.isatty() else ProgressLines()
    with lexigraph.Workspace(workspace) as ws, lexigraph.report_progress(progress):
        lexigraph.build_demo(ws, train=not ui, **given(base=base))
        if ui:
            lexigraph.Training(ws).finish_demo(**given(base=base))
        found = ws.status()
    if as_json:
        output.print_json(found)
    else:
        output.say(f"The demo is ready in {ws.path}: {output.counts(found.nodes | found.edges)}.")
        output.say('Try: lexigraph fill "A [MASK] is a young dog."')
        output.say("Or see a term's meanings, with sentences that use it: lexigraph show violin")
    if ui:
        open_app(port=port, workspace=ws.path)


@app.command("ui")
def open_app(
    address: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = None,
    browser: Annotated[bool, Option(help="Open a browser, where there is a desktop.")] = True,
    writes: Annotated[
        bool | None,
        Option("--allow-writes/--read-only", help="Whether visitors may ingest and train. Default: on loopback only."),
    ] = None,
    workspace: WorkspaceOption = None,
    allow_host: AllowHost = None,
) -> None:
    """Open the app."""
    lexigraph.import_extra("streamlit.logger", "ui").set_log_level("error")  # A component warns outside a session.
    lexigraph.import_extra("streamlit_cytoscape", "ui")
    desktop = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    options: dict[str, object] = {
        "address": address,
        "port": port,
        "browser": bool(browser and desktop),
        "writes": writes,
    }
    options["hosts"] = allow_host or []
    os.environ["LEXIGRAPH_WORKSPACE"] = str(lexigraph.Workspace(workspace).path)
    sys.stdout.flush()
    os.execv(sys.executable, [sys.executable, "-P", "-m", "lexigraph.ui.server", json.dumps(options)])


@app.command()
def serve(
    address: Annotated[
        str | None, Option(help="Default: 127.0.0.1. One that others can reach needs LEXIGRAPH_TOKEN.")
    ] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="Default: 8000. With 0, any free one.")] = None,
    mcp: Annotated[
        bool, Option("--mcp", help="Offer tools to assistants: on standard input and output, or with a port at /mcp.")
    ] = False,
    allow_host: AllowHost = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Answer other programs and assistants, read-only."""
    for module in ("fastapi_offline", "uvicorn", *(["mcp"] if mcp else [])):
        lexigraph.import_extra(module, "serve")
    from lexigraph.service import starting

    def announce(url: str) -> None:
        tools = f", and assistants connect to {url}/mcp" if mcp else ""
        output.say(f"Serving at {url} (read-only). The routes are listed at {url}/docs{tools}.")

    with lexigraph.Workspace(workspace) as ws:
        if mcp and address is None and port is None:
            starting.on_stdio(ws)
        else:
            starting.on_http(ws, announce, with_tools=mcp, **given(address=address, port=port, hosts=allow_host))
