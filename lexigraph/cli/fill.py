"""`lexigraph search`, `lexigraph fill` and `lexigraph save`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import lexigraph
from lexigraph import replies
from lexigraph.cli import output
from lexigraph.cli.options import Device, Json, RunOption, WorkspaceOption

app = Typer()

SHOWN_EVIDENCE = 2  # More do not fit a terminal's line. JSON has them all.


@app.command()
def fill(
    text: Annotated[str | None, Argument(help="A question, or a text with one or more [MASK].")] = None,
    file: Annotated[Path | None, Option(help="A file of such texts, one a line.")] = None,
    top: Annotated[int, Option(help="Predictions to show.")] = 5,
    candidates: Annotated[str | None, Option(help="Compare only these words or phrases: a,b,c.")] = None,
    baseline: Annotated[bool, Option("--baseline", help="Answer with the untouched base model.")] = False,
    pieces: Annotated[bool, Option("--pieces", help="Only single tokens of the vocabulary.")] = False,
    read: Annotated[bool, Option(help="Look the answer up in the sources first.")] = True,
    reader: Annotated[str | None, Option(help="Another extractive question-answering model to read with.")] = None,
    add_word: Annotated[list[str] | None, Option(help="A new word to read and propose: WORD[=DEFINITION].")] = None,
    precision: Annotated[str, Option(help="auto, fp32, bf16, or int8 for speed on a CPU.")] = "auto",
    model: Annotated[Path | None, Option(help="A folder from `lexigraph save`, in place of a run.")] = None,
    device: Device = "auto",
    run: RunOption = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Answer a question or fill gaps from your sources, and cite them."""
    if (text is None) == (file is None):
        raise lexigraph.InputError('Give either a sentence such as "A [MASK] barks." or `--file`.')
    texts = lexigraph.read_gapped_lines(file) if file else [text or ""]
    words = None if candidates is None else [word.strip() for word in candidates.split(",") if word.strip()]
    with lexigraph.Workspace(workspace) as ws:
        if model or add_word:
            trained = lexigraph.MaskFiller(model, device=device) if model else ws.mgbert(run, device=device)
        if add_word:
            trained = ws.add_words(trained, _definitions(add_word))
        filler = trained if model or add_word else ws.filler(run, device=device)
        answers = filler.fill_all(
            texts,
            top,
            candidates=words,
            baseline=baseline,
            pieces=pieces,
            precision=precision,
            read=read,
            reader=reader,
        )
    for answer in answers:
        if as_json:
            output.print_json(replies.of_filled(answer))
        else:
            _print(answer)


def _definitions(entries: list[str]) -> dict[str, str | None]:
    """Each entry is WORD or WORD=DEFINITION."""
    definitions = {}
    for entry in entries:
        word, _, definition = entry.partition("=")
        definitions[word.strip()] = definition.strip() or None
    return definitions


def _print(answer: "lexigraph.Filled") -> None:
    """A table of answers, and under it the sentences and paths that it cites by number."""
    citations: dict[str, int] = {}
    rows = []
    for prediction in answer.predictions:
        shown = [_in_brief(reason, citations) for reason in prediction.evidence[:SHOWN_EVIDENCE]]
        row = {
            "word": prediction.word,
            "basis": prediction.basis,
            "share": prediction.share,
            "probability": prediction.probability,
        }
        evidence = " ".join(filter(None, [prediction.note, ", ".join(shown)]))
        rows.append(row | {"base": prediction.base_probability, "evidence": evidence})
    if answer.note:
        output.say(answer.note)
    output.say(answer.text)
    if rows:
        output.print_table(rows)
    for citation, number in citations.items():
        output.say(f"[{number}] {citation}")


def _in_brief(reason: "lexigraph.Reason", citations: dict[str, int]) -> str:
    brief = f"{reason.relation} `{reason.word}` {reason.effect:+.1f}"
    if reason.gap is not None:
        brief = f"gap {reason.gap + 1}: {brief}"
    if not (reason.sentence or reason.path):
        return brief
    citation = ": ".join(filter(None, [reason.document, reason.sentence or reason.path]))
    return f"{brief} [{citations.setdefault(citation, len(citations) + 1)}]"


@app.command()
def search(
    text: Annotated[list[str], Argument(help="Some words, or a question.")],
    top: Annotated[int, Option(help="How many results.")] = 10,
    device: Device = "auto",
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Find the passages, definitions and facts that best fit a text."""
    with lexigraph.Workspace(workspace) as ws:
        found = ws.search(" ".join(text), top, device=device)
    if as_json:
        output.print_json(found)
    elif not found:
        output.warn("No source has any of those words.")
    for number, result in enumerate([] if as_json else found, 1):
        output.say(f"{number}. [{result.document}] {result.text}")


@app.command()
def save(folder: Path, run: RunOption = None, workspace: WorkspaceOption = None, as_json: Json = False) -> None:
    """Save a masked-word model or a tuned encoder as a folder that works outside the workspace."""
    with lexigraph.Workspace(workspace) as ws:
        ws.save(folder, run)
    output.result({"path": str(folder)}, f"Wrote {folder}.", as_json)
