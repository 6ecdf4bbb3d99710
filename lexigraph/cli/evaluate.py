"""`lexigraph evaluate`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Device, Json, Refine, RunOption, VectorsOption, WorkspaceOption, given

app = Typer(help="Score a run beside its baselines.")

Encoder = Annotated[bool, Option(help="Add a row for the sentence encoder all-MiniLM-L6-v2 alone.")]


@app.command()
def similarity(
    file: Annotated[Path, Argument(help="Two words and a score in each row.")],
    refine: Refine = None,
    encoder: Encoder = True,
    space: Annotated[Literal["table", "field"], Option(help="The table's space, or the field's.")] = "table",
    vectors: VectorsOption = None,
    run: RunOption = None,
    device: Device = "auto",
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Spearman and Pearson on word pairs."""
    with lexigraph.Workspace(workspace) as ws:
        pairs = lexigraph.read_pairs(file)
        if space == "field":
            output.print_report(ws.field(run, device=device).evaluate_similarity(pairs), as_json)
            return
        model = ws.kg2vec(run, vectors, device=device)
        report = model.evaluate_similarity(pairs, refine=refine, **_encoder_option(encoder))
    output.print_report(report, as_json, run=model.name)


@app.command()
def links(
    run: RunOption = None, device: Device = "auto", workspace: WorkspaceOption = None, as_json: Json = False
) -> None:
    """How often the workspace's own hidden synonyms and definitions find their concept, and new terms their parent."""
    with lexigraph.Workspace(workspace) as ws:
        output.print_report(ws.field(run, device=device).evaluate_links(), as_json)


@app.command()
def recovery(
    words: Annotated[
        Path | None, Option(help="Words that the run had in --exclude. Default: its held-out ones.")
    ] = None,
    encoder: Encoder = True,
    vectors: VectorsOption = None,
    run: RunOption = None,
    device: Device = "auto",
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """How often a hidden word's true vector is among the 10 nearest to its imputed one."""
    with lexigraph.Workspace(workspace) as ws:
        asked = lexigraph.read_lines(words) if words else None
        model = ws.kg2vec(run, vectors, device=device)
        report = model.evaluate_recovery(asked, **_encoder_option(encoder))
    output.print_report(report, as_json, run=model.name)


def _encoder_option(wanted: bool) -> dict[str, Any]:
    return {} if wanted else {"encoder": None}


@app.command()
def cloze(
    file: Annotated[Path | None, Argument(help="Sentences to mask. Default: the run's own corpus.")] = None,
    corpus: Annotated[str | None, Option(help="Score on this corpus source.")] = None,
    split: Annotated[str | None, Option(help="dev or test. Default: test if there is one.")] = None,
    masks: Annotated[int, Option(help="Masks to score.")] = 2_000,
    terms: Annotated[bool, Option("--terms", help="Hide whole terms: a PubTator file's, or the model's own.")] = False,
    context: Annotated[str, Option(help="With --terms: sentence, or the whole document.")] = "sentence",
    ablations: Annotated[bool, Option(help="With --terms: also fit a ranker without each kind of evidence.")] = True,
    run: RunOption = None,
    device: Device = "auto",
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Hits@k on masked tokens or terms. Sentences that occur in train are left out."""
    with lexigraph.Workspace(workspace) as ws:
        report = ws.evaluate_cloze(
            file,
            corpus=corpus,
            split=split,
            masks=masks,
            run=run,
            device=device,
            terms=terms,
            context=context,
            ablations=ablations,
        )
    output.print_report(report, as_json)


@app.command()
def probe(
    file: Annotated[Path, Argument(help="Prompts with answers: hypernym cloze, or Ettinger's CPRAG, ROLE or NEG.")],
    run: RunOption = None,
    device: Device = "auto",
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Hits@k on a diagnostic set."""
    with lexigraph.Workspace(workspace) as ws:
        probes = lexigraph.read_probes(file)
        model = ws.mgbert(run, device=device)
    output.print_report(model.evaluate_probes(probes), as_json, run=model.name)


@app.command()
def paper(
    budget: Annotated[float, Option(help="1 is ten epochs and 10,000 masks for each model and seed.")] = 0.01,
    seeds: int = 3,
    corpus: Annotated[list[str] | None, Option(help="A corpus source. Default: cola, sst2 and brown.")] = None,
    row: Annotated[list[str] | None, Option(help="Run only this row, such as BERT. It can be repeated.")] = None,
    base: Annotated[str | None, Option(help="Default: the corpus's base model.")] = None,
    device: Device = "auto",
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """The MG-BERT paper's Tables 1 to 3."""
    with lexigraph.Workspace(workspace) as ws:
        chosen = given(corpora=corpus or None, rows=row or None, base=base)
        reports = ws.paper_tables(**chosen, budget=budget, seeds=seeds, device=device)
    if as_json:
        output.print_json(reports)
        return
    for report in reports:
        output.print_report(report, as_json)
