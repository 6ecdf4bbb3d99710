"""`lexigraph fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Contact, Json, WorkspaceOption

app = Typer()


@app.command()
def fetch(
    word: Annotated[list[str] | None, Argument(help="Words or quoted phrases.")] = None,
    words: Annotated[Path | None, Option(help="A file of words, one a line.")] = None,
    contact: Contact = None,
    refresh: Annotated[bool, Option("--refresh", help="Ask again for words that are in the cache.")] = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Add definitions from Wikipedia and Wiktionary, live."""
    with lexigraph.Workspace(workspace) as ws:
        found = ws.fetch(
            [*(word or []), *(lexigraph.read_lines(words) if words else [])], contact=contact, refresh=refresh
        )
    if as_json:
        output.print_json(found)
    else:
        output.print_table(
            {"word": f.word, "site": f.site, "definitions": len(f.definitions), "from": f.url or f.note} for f in found
        )
