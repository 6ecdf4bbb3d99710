"""`lexigraph neo4j`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Json

app = Typer(help="Run a local Neo4j Community server, without Docker.")

Home = Annotated[Path | None, Option(help="The server's folder. Default: LEXIGRAPH_NEO4J_HOME, else a user folder.")]


@app.command()
def start(
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: the last one used, or 7687.")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Start it on loopback. The first start downloads it, and sets its password from NEO4J_PASSWORD."""
    _show(lexigraph.LocalNeo4j(home).start(port), as_json)


@app.command()
def stop(home: Home = None, as_json: Json = False) -> None:
    """Stop it. Its data stays."""
    _show(lexigraph.LocalNeo4j(home).stop(), as_json)


@app.command()
def status(home: Home = None, as_json: Json = False) -> None:
    """Say whether it is running."""
    _show(lexigraph.LocalNeo4j(home).status(), as_json)


def _show(found: "lexigraph.ServerStatus", as_json: bool) -> None:
    state = f"running at {found.uri}" if found.running else "stopped"
    output.result(found, f"Neo4j is {state}. Its folder is {found.home}.", as_json)
