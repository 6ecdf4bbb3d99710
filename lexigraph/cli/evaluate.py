"""`lexigraph evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Json, RunOption, WorkspaceOption

app = Typer(help="Score a run beside its baselines.")


@app.command()
def similarity(
    file: Annotated[Path, Argument(help="Two words and a score in each row.")],
    run: RunOption = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Spearman and Pearson on word pairs."""
    with lexigraph.Workspace(workspace) as ws:
        output.print_report(ws.evaluate_similarity(file, run=run), as_json)


@app.command()
def cloze(
    file: Annotated[Path | None, Argument(help="Sentences to mask. Default: the run's own corpus.")] = None,
    corpus: Annotated[str | None, Option(help="Score on this corpus source.")] = None,
    split: Annotated[str | None, Option(help="dev or test. Default: test if there is one.")] = None,
    masks: Annotated[int, Option(help="Masks to score.")] = 2_000,
    run: RunOption = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Hits@k and perplexity on masked tokens. Sentences that occur in train are left out."""
    with lexigraph.Workspace(workspace) as ws:
        output.print_report(ws.evaluate_cloze(file, corpus=corpus, split=split, masks=masks, run=run), as_json)
