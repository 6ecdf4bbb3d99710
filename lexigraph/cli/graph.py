"""Commands that manage and read the graph."""

import json
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option, Typer

import lexigraph
from lexigraph import replies
from lexigraph.cli import ingest, output
from lexigraph.cli.options import Database, Json, Neo4jOption, WorkspaceOption, given

app = Typer()


@app.command()
def init(
    neo4j: Neo4jOption = None, database: Database = None, workspace: WorkspaceOption = None, as_json: Json = False
) -> None:
    """Create a workspace."""
    with lexigraph.Workspace(workspace) as ws:
        show_status(ws.init(neo4j, database).status(), as_json)


@app.command()
def define(
    word: Annotated[str, Argument(help="A word or a phrase.")],
    text: Annotated[str | None, Argument(help="Its definition.")] = None,
    synonym: Annotated[list[str] | None, Option(help="Another name for it. May be repeated.")] = None,
    parent: Annotated[list[str] | None, Option(help="What it is a kind of. May be repeated.")] = None,
    replace: Annotated[bool, Option("--replace", help="Drop the definitions that you gave it before.")] = False,
    delete: Annotated[bool, Option("--delete", help="Take back this definition, synonym or parent.")] = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Give a term a definition, synonyms or parents."""
    with lexigraph.Workspace(workspace) as ws:
        source = ws.define(word, text, synonyms=synonym or (), parents=parent or (), replace=replace, delete=delete)
    ingest.show(source, as_json)


@app.command()
def reject(
    terms: Annotated[list[str] | None, Argument(help="Put a phrase in quotes. With none, they are listed.")] = None,
    undo: Annotated[bool, Option("--undo", help="Bring them back.")] = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Take terms out of every list, tag and answer."""
    with lexigraph.Workspace(workspace) as ws:
        rejected = ws.reject(terms or (), undo=undo)
    output.result({"rejected": rejected}, f"Rejected terms: {'; '.join(rejected) or 'none'}.", as_json)


@app.command()
def link(
    min_overlap: Annotated[float | None, Option(help="The least Jaccard overlap. Default: 0.1.")] = None,
    max_edges: Annotated[int | None, Option(help="The strongest edges to keep a word. Default: 10.")] = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Match the corpora's terms with concepts and definitions, and compute OVERLAPS edges."""
    with lexigraph.Workspace(workspace) as ws:
        ingest.show(ws.link(**given(min_overlap=min_overlap, max_edges=max_edges)), as_json)


@app.command()
def remove(
    name: str,
    kind: Annotated[str | None, Option(help="source or run, if both have the name.")] = None,
    document: Annotated[list[str] | None, Option(help="Only this document of a corpus. May be repeated.")] = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Remove a source, a run, or documents of a corpus."""
    with lexigraph.Workspace(workspace) as ws:
        ws.remove(name, kind=kind, document=document or None)
    if document:
        output.result({"removed": document, "from": name}, f"Removed {', '.join(document)} from {name}.", as_json)
    else:
        output.result({"removed": name}, f"Removed {name}.", as_json)


@app.command()
def status(workspace: WorkspaceOption = None, as_json: Json = False) -> None:
    """Show the sources, the graph's size and the runs."""
    with lexigraph.Workspace(workspace) as ws:
        show_status(ws.status(), as_json)


@app.command()
def neighbors(
    word: str,
    relation: Annotated[str | None, Option(help="Only this relation: PMI, OVERLAPS, synonym, hypernym, ...")] = None,
    top: Annotated[int, Option(help="Neighbours for each relation.")] = 10,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Show a word's strongest neighbours."""
    with lexigraph.Workspace(workspace) as ws:
        found = ws.neighbors(word, relation, top)
    if not found:
        output.warn(f"`{word}` has no neighbours" + (f" under `{relation}`." if relation else "."))
    if as_json:
        output.print_json(found)
    else:
        hidden = {"of": None, "via": None}
        output.print_table(asdict(neighbor) | hidden for neighbor in found)


@app.command()
def cypher(
    query: Annotated[str, Argument(help="One Cypher statement.")],
    param: Annotated[list[str] | None, Option(help="A parameter as name=value. JSON values keep their type.")] = None,
    write: Annotated[bool, Option("--write", help="Allow the statement to change the graph.")] = False,
    max_rows: Annotated[int, Option(help="The most rows to return.")] = 10_000,
    timeout: Annotated[float, Option(help="Seconds before the query is stopped.")] = 30,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Run a Cypher query, read-only by default."""
    parameters = dict(map(_parameter, param or []))
    with lexigraph.Workspace(workspace) as ws:
        rows = ws.cypher(query, parameters, write=write, max_rows=max_rows, timeout=timeout)
    if as_json:
        output.print_json(rows)
    else:
        output.print_table(rows)
    if rows.truncated:
        output.warn(f"The result was cut at {max_rows} rows. Raise `--max-rows` for more.")


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals or not name:
        raise lexigraph.InputError(f"`--param {text}` has no value. Write it as name=value.")
    if value in ("null", "NaN", "Infinity"):  # JSON has a meaning for these, but here they are words.
        return name, value
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def show_status(found: "lexigraph.Status", as_json: bool) -> None:
    if as_json:
        output.print_json(replies.of_status(found))
        return
    if found.engine is None:
        output.say(f"There is no workspace at {found.path} yet. Start with `lexigraph add` or `lexigraph demo`.")
        return
    output.say(f"{found.path} ({found.engine} graph, format {found.format})")
    output.say(f"Nodes: {output.counts(found.nodes)}")
    output.say(f"Edges: {output.counts(found.edges)}")
    stale = {name: f"stale: {reason}" for name, reason in found.stale.items()}
    for source in found.sources:
        output.say(f"{source.kind} {source.name}: {output.counts(source.counts)}")
        for line in ingest.remarks(source):
            output.say(f"  {line}")
        if source.name in stale:
            output.say(f"  {stale[source.name]}; run `lexigraph link`")
    output.print_table(_run_row(run, stale.get(run.name)) for run in found.runs)


def _run_row(run: "lexigraph.Run", state: str | None) -> dict[str, Any]:
    return {
        "run": run.name,
        "preset": run.settings.get("preset"),
        "sources": ", ".join(run.sources),
        "trained": run.created,
        "state": state,
    }
