"""Commands about a field's terms, and the documents that mention them."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import lexigraph
from lexigraph import replies
from lexigraph.cli import output, term_page
from lexigraph.cli.options import Device, Json, WorkspaceOption

app = Typer()

Corpus = Annotated[str | None, Option(help="Only this corpus. Default: all.")]
Out = Annotated[Path | None, Option(help="Write a CSV file.")]
_ROWS_ON_SCREEN = 50
_ITEMS_IN_A_CELL = 3


@app.command()
def terms(
    corpus: Corpus = None,
    top: Annotated[int | None, Option(help="How many. Default: 50 on screen, and all in JSON or a file.")] = None,
    undefined: Annotated[bool, Option("--undefined", help="Only those with no definition and no concept.")] = False,
    suggest: Annotated[
        bool, Option("--suggest", help="With sentences that could define each, and likely concepts.")
    ] = False,
    out: Out = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """List a corpus's terms, the most typical first."""
    if top is None and not as_json and not out:
        top = _ROWS_ON_SCREEN
    with lexigraph.Workspace(workspace) as ws:
        if out:
            ws.require_free(out)
        found = ws.terms(corpus, top, undefined=undefined, suggest=suggest)
    if suggest and found and not as_json and not out:
        for term in found:
            term_page.print_suggestions(f"{term.term} ({term.count:,})", term.suggestions)
    else:
        _report(found, lexigraph.Term, "terms", out, as_json, without=() if suggest else ("suggestions",))


@app.command()
def abbreviations(
    corpus: Corpus = None, out: Out = None, workspace: WorkspaceOption = None, as_json: Json = False
) -> None:
    """List the short forms that a corpus defines, with their long forms."""
    with lexigraph.Workspace(workspace) as ws:
        if out:
            ws.require_free(out)
        found = ws.abbreviations(corpus)
    _report(found, lexigraph.Abbreviation, "abbreviations", out, as_json)


@app.command()
def show(
    term: Annotated[list[str], Argument(help="A word, a phrase, a short form or an id.")],
    top: Annotated[int, Option(help="How many sentences to cite, and concepts to show.")] = 5,
    suggest: Annotated[bool, Option("--suggest", help="Also its likely synonyms and parents.")] = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Show what a term means, its other names, its place in the ontology, and where it occurs."""
    with lexigraph.Workspace(workspace) as ws:
        page = ws.show(" ".join(term), top, suggest=suggest)
    if as_json:
        output.print_json(page)
    else:
        term_page.print_page(page)


@app.command()
def similar(
    text: Annotated[list[str] | None, Argument(help="A term, a phrase or a description.")] = None,
    file: Annotated[Path | None, Option(help="A file of such texts, one a line.")] = None,
    top: Annotated[int, Option(help="How many for each.")] = 10,
    concepts: Annotated[
        bool, Option("--concepts", help="List concepts, each with the chance that it is meant.")
    ] = False,
    device: Device = "auto",
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """List the workspace's own terms or concepts that are nearest to a text."""
    if bool(file) == bool(text):
        raise lexigraph.InputError("Give either a text or `--file`.")
    texts = lexigraph.read_lines(file) if file else [" ".join(text or ())]
    with lexigraph.Workspace(workspace) as ws:
        space = ws.field(device=device)
        found: list[Any] = space.same_as(texts, top) if concepts else space.similar(texts, top)
    if as_json and file:
        output.print_json_lines(
            {"text": one, "matches": list(map(asdict, own))} for one, own in zip(texts, found, strict=True)
        )
    elif as_json:
        output.print_json(found[0])
    else:
        pairs = zip(texts, found, strict=True)
        output.print_table({"text": one if file else None} | asdict(match) for one, own in pairs for match in own)


@app.command()
def mentions(
    terms: Annotated[list[str], Argument(help="Terms that must all be in the sentence. Put a phrase in quotes.")],
    top: Annotated[int, Option(help="How many sentences.")] = 20,
    corpus: Corpus = None,
    out: Out = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Find the sentences that mention some terms, with their documents."""
    with lexigraph.Workspace(workspace) as ws:
        if out:
            ws.require_free(out)
        found = ws.mentions(terms, top, corpus=corpus)
    if as_json or out or not found:
        _report(found, lexigraph.Mention, "sentences", out, as_json)
    else:
        for line in term_page.cited(found):
            output.say(line)


@app.command()
def annotate(
    text: Annotated[str | None, Argument(help="The text to mark.")] = None,
    file: Annotated[Path | None, Option(help="A document or a folder. A text file is marked line by line.")] = None,
    concepts: Annotated[bool, Option("--concepts", help="Mark only the mentions of concepts.")] = False,
    infer: Annotated[bool, Option("--infer", help="Give other terms the concepts that they likely mean.")] = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Mark the workspace's terms and concepts in a text."""
    if (file is None) == (text is None):
        raise lexigraph.InputError("Give either a text or `--file`.")
    with lexigraph.Workspace(workspace) as ws:
        how = {"concepts": concepts, "infer": infer}
        marked = ws.annotate_file(file, **how) if file else [ws.annotate(text or "", **how)]
    if as_json:
        output.print_json_lines(map(replies.of_annotated, marked))
        return
    rows = []
    for number, one in enumerate(marked, 1):
        place = {"document": one.document, "line": number if file and not one.document else None}
        for span in one.mentions:
            rows.append(
                place | {"text": one.text[span.start : span.end]} | _flat(replies.of_span(span), _ITEMS_IN_A_CELL)
            )
    if rows:
        output.print_table(rows)
    else:
        output.warn("No terms were found.")


def _report(
    found: list[Any], kind: type, what: str, out: Path | None, as_json: bool, without: tuple[str, ...] = ()
) -> None:
    columns = [field.name for field in fields(kind) if field.name not in without]
    rows = [{name: getattr(row, name) for name in columns} for row in found]
    if out:
        lexigraph.write_csv(out, list(map(_flat, rows)), columns)
    if as_json:
        output.print_json(rows)
    elif out:
        output.say(f"Wrote {len(found):,} {what} to {out}.")
    elif found:
        output.print_table(_flat(row, _ITEMS_IN_A_CELL) for row in rows)
    else:
        output.warn(f"No {what} were found.")


def _flat(row: dict[str, Any], most_items: int | None = None) -> dict[str, Any]:
    """A row with each list as one cell, and with only the best of its suggested definitions."""
    if row.get("suggestions"):
        row = row | {"suggestions": [one.text for one in row["suggestions"].definitions[:1]]}
    return {
        name: output.listed(value, most_items) if isinstance(value, list | tuple) else value
        for name, value in row.items()
    }
