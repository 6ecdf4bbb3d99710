"""`lexigraph add` and `lexigraph ingest`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, prompt

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Header, Json, WorkspaceOption, given

_LAYOUTS = {
    "lines": "Each line of {files} is a document. To read a file whole, add `--layout prose`.",
    "prose": "Read {files} whole, as prose. If each line is a document, add `--layout lines`.",
}

adding = Typer()
app = Typer(help="Add a source of a kind that you name, with options. Ingesting the same path again replaces it.")

Base = Annotated[str | None, Option(help="The model whose word pieces are counted. Default: BERT's.")]
Name = Annotated[str | None, Option(help="The source's name. Default: from its path.")]
Replace = Annotated[bool, Option("--replace", help="Replace a source of this name that came from another path.")]
DryRun = Annotated[bool, Option("--dry-run", help="Only show how the files are read.")]
Language = Annotated[str, Option(help="The language to keep, from a source that has several.")]
TextColumn = Annotated[str | None, Option(help="The column or JSON field that has the text.")]


@adding.command()
def add(
    paths: Annotated[list[str], Argument(help="Documents, glossaries, ontologies, vector files, or folders of them.")],
    kind: Annotated[str | None, Option(help="corpus, definitions, triples or vectors. Default: judged.")] = None,
    name: Name = None,
    base: Base = None,
    dry_run: DryRun = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Ingest each file or folder as what it is, and link."""

    def ask(path: str, likely: str | None) -> str:
        return prompt(f"Is {path!r} a corpus, definitions, triples or vectors?", likely, err=True).strip().lower()

    with lexigraph.Workspace(workspace) as ws:
        options = given(kind=kind, name=name, base=base, ask=ask if sys.stdin.isatty() else None)
        done = ws.add(paths, dry_run=dry_run, **options)
    if as_json:
        output.print_json(done)
    for one in [] if as_json else done:
        if one.source:
            output.say(f"Took {output.first_of(one.paths)} for {one.what}.")
            show(one.source, as_json=False)
    output.fail_with({f"`{one.paths[0]}` was not added.": one.failure for one in done})


@app.command()
def triples(
    path: Annotated[str, Argument(help="A table, KGX, OBO, RDF, ConceptNet or OpenKE, wn18, or wordnet.")],
    name: Name = None,
    language: Language = "en",
    dry_run: DryRun = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
    header: Header = None,
    head_column: Annotated[str | None, Option(help="A table's column of heads, by name or number.")] = None,
    tail_column: Annotated[str | None, Option(help="Its column of tails.")] = None,
    relation_column: Annotated[str | None, Option(help="Its column of relations.")] = None,
    relation: Annotated[str | None, Option(help="One relation for every row, in place of a column.")] = None,
    head_name_column: Annotated[str | None, Option(help="The heads' names, if the heads are ids.")] = None,
    tail_name_column: Annotated[str | None, Option(help="The tails' names, if the tails are ids.")] = None,
    weight_column: Annotated[str | None, Option(help="A column of numbers, kept as each edge's weight.")] = None,
    property_columns: Annotated[
        list[str] | None, Option("--property-column", help="Another column to keep on each edge. May be repeated.")
    ] = None,
    replace: Replace = False,
) -> None:
    """Add a knowledge graph."""
    options = given(
        replace=replace,
        head_column=head_column,
        tail_column=tail_column,
        relation_column=relation_column,
        relation=relation,
        head_name_column=head_name_column,
        tail_name_column=tail_name_column,
        weight_column=weight_column,
        property_columns=property_columns,
    )
    with lexigraph.Workspace(workspace) as ws:
        show(ws.ingest_triples(path, name, language=language, dry_run=dry_run, header=header, **options), as_json)


@app.command()
def corpus(
    paths: Annotated[list[str], Argument(help="Files, folders, globs, NLTK corpora, or cola, sst2, brown or wordnet.")],
    name: Name = None,
    dev: Annotated[Path | None, Option(help="Dev text. Default: a tenth of the corpus is held out.")] = None,
    test: Annotated[Path | None, Option(help="Test text, kept only for scoring.")] = None,
    window: Annotated[int, Option(help="Tokens in a PMI window.")] = 20,
    base: Base = None,
    max_edges: Annotated[int | None, Option(help="Keep only each word's strongest edges.")] = None,
    text_column: TextColumn = None,
    scheduler: Annotated[str | None, Option(help="Count on the Dask cluster at this address.")] = None,
    dry_run: DryRun = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
    id_column: Annotated[str | None, Option(help="The column or JSON field that has each document's id.")] = None,
    header: Header = None,
    layout: Annotated[
        str | None, Option(help="A text file is `lines`, a document each, or `prose`. Default: judged.")
    ] = None,
    append: Annotated[bool, Option("--append", help="Add the new documents to the source, and keep its own.")] = False,
    replace: Replace = False,
) -> None:
    """Add a corpus: its documents, terms and abbreviations, and the statistics of its word pieces."""
    options = given(dev=dev, test=test, window=window, base=base, max_edges=max_edges, text_column=text_column)
    options |= given(header=header, layout=layout, append=append, replace=replace)
    with lexigraph.Workspace(workspace) as ws:
        show(
            ws.ingest_corpus(paths, name, scheduler=scheduler, dry_run=dry_run, id_column=id_column, **options), as_json
        )


@app.command()
def definitions(
    path: Annotated[str, Argument(help="A glossary, a wiki dump or extract, wiktionary, or wordnet.")],
    name: Name = None,
    word_column: Annotated[str | None, Option(help="The column or JSON field that has the words.")] = None,
    text_column: TextColumn = None,
    language: Language = "en",
    dry_run: DryRun = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
    header: Header = None,
    replace: Replace = False,
) -> None:
    """Add a dictionary or glossary."""
    options = given(word_column=word_column, text_column=text_column, language=language, dry_run=dry_run)
    with lexigraph.Workspace(workspace) as ws:
        show(ws.ingest_definitions(path, name, header=header, replace=replace, **options), as_json)


@app.command()
def vectors(
    path: Annotated[str, Argument(help="A GloVe or word2vec file, glove, numberbatch, or a Hub model.")],
    name: Name = None,
    limit: Annotated[int | None, Option(help="Read only the first rows.")] = None,
    language: Language = "en",
    dry_run: DryRun = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
    replace: Replace = False,
) -> None:
    """Add a table of word vectors."""
    with lexigraph.Workspace(workspace) as ws:
        show(ws.ingest_vectors(path, name, limit=limit, language=language, dry_run=dry_run, replace=replace), as_json)


def show(source: "lexigraph.Source", as_json: bool) -> None:
    if as_json:
        output.print_json(source)
        return
    output.say(f"{source.name}: {output.counts(source.counts)}")
    for line in remarks(source):
        output.say(line)
    for corpus_name, counts in source.details.get("linked", {}).items():
        output.say(f"{corpus_name}: {output.counts(counts)}")
    if "sample" in source.details:
        output.print_table(source.details["sample"])
        output.say("This was a dry run, so nothing was stored.")


def remarks(source: "lexigraph.Source") -> list[str]:
    details = source.details
    found = []
    if "read" in details:
        found.append(f"Read {details['read']:,} entries as {details['format']}, and kept {details['kept']:,}.")
    if "appended" in details:
        found.append(f"Appended {details['appended']:,} new document{'' if details['appended'] == 1 else 's'}.")
    if "columns" in details:
        used = "; ".join(f"{role.replace('_', ' ')} from {label}" for role, label in details["columns"].items())
        found.append(f"Columns: {used}.")
    if "unused_columns" in details:
        found.append(f"Columns that were not used: {', '.join(details['unused_columns'])}.")
    if "first_row_as_data" in details:
        first_row = details["first_row_as_data"]
        found.append(f"The first row ({first_row}) was read as data. If it names the columns, add `--header`.")
    for layout, files in details.get("layouts", {}).items():
        found.append(_LAYOUTS[layout].format(files="1 text file" if files == 1 else f"{files:,} text files"))
    if details.get("skipped"):
        reasons = ", ".join(f"{reason} ({count:,})" for reason, count in details["skipped"].items())
        found.append(f"Skipped: {reasons}.")
    for reason, names in details.get("skipped_files", {}).items():
        found.append(f"{reason.capitalize()}: {output.first_of(names)}.")
    for edge_type, cap in details.get("caps", {}).items():
        found.append(f"{edge_type} keeps each word's {cap} strongest edges.")
    return found
