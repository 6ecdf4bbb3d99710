"""Commands that move data out of a workspace, or into a new one."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.graph import show_status
from lexigraph.cli.options import Database, Device, Json, Neo4jOption, RunOption, WorkspaceOption

app = Typer()


@app.command()
def export(
    out: Annotated[Path, Argument(help="A file, or a new folder for scipy and parquet.")],
    format: Annotated[
        Literal["dgl", "pyg", "scipy", "parquet", "graphml", "csv", "skos", "synonyms", "spacy"],
        Option(case_sensitive=False, help="The last four write the glossary, and the others the graph."),
    ],
    around: Annotated[list[str] | None, Option(help="A seed word. Repeat for more. Default: the whole graph.")] = None,
    hops: Annotated[int, Option(help="Steps from the seed words.")] = 1,
    relation: Annotated[list[str] | None, Option(help="An edge type or concept relation. Repeat for more.")] = None,
    source: Annotated[list[str] | None, Option(help="Only this source's edges. Repeat for more.")] = None,
    min_weight: Annotated[float | None, Option(help="The least weight, for edges that have one.")] = None,
    top: Annotated[int | None, Option(help="Each node's strongest edges of each type.")] = None,
    vectors: Annotated[
        str | None, Option(help="A vector table to give words features, or a run or `field` to give all nodes some.")
    ] = None,
    device: Device = "auto",
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Write the graph, a part of it, or the glossary, for another tool."""
    if format in ("csv", "skos", "synonyms", "spacy"):
        if around or relation or top or vectors or min_weight is not None:
            raise lexigraph.InputError(
                f"`--format {format}` writes whole glossaries. Choose among them with `--source`."
            )
        with lexigraph.Workspace(workspace) as ws:
            counts = {"entries": len(ws.export(out, format, sources=source))}
        output.result(
            {"path": str(out), "format": format, "counts": counts}, f"Wrote {out}: {output.counts(counts)}.", as_json
        )
        return
    with lexigraph.Workspace(workspace) as ws:
        ws.require_free(out)
        graph = ws.subgraph(
            around,
            hops,
            relations=relation,
            sources=source,
            min_weight=min_weight,
            top=top,
            vectors=vectors,
            device=device,
        )
    graph.save(out, format)
    summary = f"Wrote {out}: {output.counts(graph.counts()) or 'no nodes'}."
    output.result({"path": str(out), "format": format, "counts": graph.counts()}, summary, as_json)


@app.command()
def publish(
    vectors: Annotated[str | None, Option(help="The vector table, or `field`. Default: the only table.")] = None,
    words: Annotated[Path | None, Option(help="A file of words, one a line. Default: the graph's words.")] = None,
    impute: Annotated[bool, Option("--impute", help="Also publish imputed vectors for words that lack one.")] = False,
    run: RunOption = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Put vectors on Neo4j's Word nodes, under a vector index."""
    asked = lexigraph.read_lines(words) if words else None
    with lexigraph.Workspace(workspace) as ws:
        done = ws.publish_vectors(vectors, asked, impute=impute, run=run)
    summary = f"Published {done['pretrained']} pretrained and {done['imputed']} imputed vectors to {done['index']}."
    output.result(done, summary, as_json)


@app.command()
def dump(folder: Path, workspace: WorkspaceOption = None, as_json: Json = False) -> None:
    """Back the whole workspace up into a new folder."""
    with lexigraph.Workspace(workspace) as ws:
        ws.dump(folder)
    output.result({"path": str(folder)}, f"Wrote {folder}.", as_json)


@app.command()
def restore(
    folder: Path,
    neo4j: Neo4jOption = None,
    database: Database = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Load a dump into a new or empty workspace, on either engine."""
    with lexigraph.Workspace(workspace) as ws:
        if neo4j:
            ws.init(neo4j, database)
        ws.restore(folder)
        show_status(ws.status(), as_json)
