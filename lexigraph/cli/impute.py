"""`lexigraph impute`."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

import lexigraph
from lexigraph import replies
from lexigraph.cli import output
from lexigraph.cli.options import Contact, Device, Json, Refine, RunOption, VectorsOption, WorkspaceOption

app = Typer()

# About two lines of a terminal each. `--json` has the rest.
SHOWN_EVIDENCE = 8
SHOWN_WORDS_SET_ASIDE = 20
SHOWN_CITATIONS = 2


@app.command()
def impute(
    word: Annotated[list[str] | None, Argument(help="Words or quoted phrases.")] = None,
    words: Annotated[Path | None, Option(help="A file of words, one a line.")] = None,
    missing: Annotated[
        str | None, Option(help="A corpus source or path: impute its words and terms that the table lacks.")
    ] = None,
    min_count: Annotated[int, Option(help="With --missing, the fewest times that a word must occur.")] = 1,
    definition: Annotated[list[str] | None, Option(help="What the word means. Repeat for more.")] = None,
    prefer: Annotated[list[str] | None, Option(help="A source whose definitions win over the table's rows.")] = None,
    example: Annotated[list[str] | None, Option(help="A sentence that has the word. Repeat for more.")] = None,
    fetch: Annotated[bool, Option("--fetch", help="First fetch unknown words from Wikimedia.")] = False,
    contact: Contact = None,
    out: Annotated[Path | None, Option(help="Write the vectors as a word2vec file: binary if named .bin.")] = None,
    binary: Annotated[bool | None, Option("--binary/--text", help="The format of --out, whatever its name.")] = None,
    whole_table: Annotated[bool, Option("--whole-table", help="Write the table's own rows to --out too.")] = False,
    refine: Refine = None,
    top: Annotated[int, Option(help="Nearest known words to show.")] = 10,
    space: Annotated[
        Literal["table", "field"] | None,
        Option(help="The table's space, or the field's. Default: table, if there is one."),
    ] = None,
    vectors: VectorsOption = None,
    device: Device = "auto",
    run: RunOption = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Give vectors to terms: in a table's space, or in the field's own."""
    asked = list(word or [])
    if words:
        asked += lexigraph.read_lines(words)
    if not (asked or missing or whole_table):
        raise lexigraph.InputError("No word was given. Give words, `--words FILE` or `--missing CORPUS`.")
    if (definition or example) and len(asked) != 1:
        raise lexigraph.InputError(
            f"`--definition` and `--example` describe one word, and {len(asked)} were given. Quote a phrase, "
            "or ingest a glossary."
        )
    if not out and (whole_table or binary is not None):
        raise lexigraph.InputError("`--whole-table`, `--binary` and `--text` need a file to write. Add `--out FILE`.")
    with lexigraph.Workspace(workspace) as ws:
        if out:
            ws.require_free(out, inputs=[path for path in (words, missing) if path])
        model = ws.imputer(space, run, vectors, prefer=prefer or (), device=device)
        if refine and isinstance(model, lexigraph.FieldSpace):
            raise lexigraph.InputError("`--refine` is for a table's rows. Leave it out.")
        lacking = ws.missing_words(missing, min_count=min_count, model=model) if missing else []
        if fetch:
            all_words = [*asked, *(found.word for found in lacking)]
            if unknown := asked if isinstance(model, lexigraph.FieldSpace) else model.lacks(all_words):
                ws.fetch(unknown, contact=contact)
    typed = "\n".join(definition) if definition else None
    requests = [lexigraph.Request(text, typed, tuple(example or ())) for text in asked]
    requests += [lexigraph.Request(found.word, examples=found.examples) for found in lacking]
    counts = {found.word: {"count": found.count} for found in lacking}
    if not requests and not out:
        output.warn(f"The table has every word of `{missing}`.")

    if out:
        for found in lacking:  # A program that reads the file may ask for any spelling that the text has.
            requests += [lexigraph.Request(variant, examples=found.examples) for variant in found.variants]
        done = model.export(out, requests, whole_table=whole_table, binary=binary, refine=refine)
        rows = []
        for at, request in enumerate(requests):
            confidence = done.confidence[at]
            stated = None if math.isnan(confidence) else float(confidence)
            about = {"word": request.word, "written": bool(done.found[at]), "known": bool(done.rows[at] >= 0)}
            about |= {"set_aside": at in done.set_aside, "confidence": stated}
            rows.append(about | counts.get(request.word, {}))
        _report_export(rows, out, whole_table, as_json)
        return
    answers = model.impute_all(requests, top=top, refine=refine)
    if as_json:
        output.print_json([replies.of_imputation(answer) | counts.get(answer.word, {}) for answer in answers])
        return
    for answer in answers:
        _show(answer)


def _report_export(rows: list[dict[str, Any]], out: Path, whole_table: bool, as_json: bool) -> None:
    left_out = [row["word"] for row in rows if not row["written"]]
    if left_out:
        output.warn(f"No evidence, so no vector, for {len(left_out)} word(s): {output.listed(left_out)}")
    if set_aside := [row["word"] for row in rows if row["set_aside"]]:
        shown = output.listed(set_aside, SHOWN_WORDS_SET_ASIDE)
        output.warn(f"The field's sense was written, and not the table's, for {len(set_aside)} word(s): {shown}")
    known = sum(row["known"] for row in rows)
    imputed = len(rows) - len(left_out) - known
    table = ", and the table" if whole_table else ""
    output.result(rows, f"Wrote {out}: {imputed} imputed, {known} known{table}.", as_json)


def _show(answer: lexigraph.Imputation) -> None:
    if answer.vector is None:
        output.say(answer.message)
        return
    if answer.confidence is None:
        output.say(answer.word)
    else:
        output.say(f"{answer.word} (confidence {answer.confidence:.2f})")
    if answer.message:
        output.say(f"  {answer.message}")
    if answer.neighbors:
        nearest = [f"{near.word} {near.similarity:.2f}" for near in answer.neighbors]
        output.say(f"  nearest: {', '.join(nearest)}")
    if answer.terms:
        output.say(f"  your terms: {', '.join(f'{near.word} {near.similarity:.2f}' for near in answer.terms)}")
    if answer.evidence:
        evidence = [f"{item.word} ({item.kind}) {item.weight:.2f}" for item in answer.evidence[:SHOWN_EVIDENCE]]
        output.say(f"  evidence: {', '.join(evidence)}")
    paths = dict.fromkeys(item.path for item in answer.evidence if item.path)
    sentences = dict.fromkeys(f"[{item.document}] {item.sentence}" for item in answer.evidence if item.sentence)
    for citation in [*list(paths)[:SHOWN_CITATIONS], *list(sentences)[:SHOWN_CITATIONS]]:
        output.say(f"    {citation}")
