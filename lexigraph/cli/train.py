"""`lexigraph train`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Json, WorkspaceOption, given

app = Typer(help="Train a model on the graph, and score it beside its baselines.")

Preset = Annotated[str, Option(help="default, or paper for the published model.")]


@app.command()
def kg2vec(
    vectors: Annotated[str | None, Option(help="The vector table. Default: the only one.")] = None,
    preset: Preset = "default",
    exclude: Annotated[Path | None, Option(help="Words, one a line, whose vectors are never read.")] = None,
    epochs: int | None = None,
    held_out: Annotated[int | None, Option(help="Known words to hold out for scoring. Default: 6000.")] = None,
    encoder: Annotated[str | None, Option(help="A sentence encoder that reads the definitions too.")] = None,
    refine: Annotated[bool, Option("--refine", help="Make --refine the default for this run.")] = False,
    seed: int = 0,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Train the model that imputes vectors."""
    settings = given(
        preset=preset, exclude=exclude, epochs=epochs, held_out=held_out, encoder=encoder, refine=refine, seed=seed
    )
    with lexigraph.Workspace(workspace) as ws:
        model = ws.train_kg2vec(vectors, **settings)
    output.print_report(model.report, as_json, run=model.name)


@app.command()
def mgbert(
    corpus: Annotated[str | None, Option(help="The corpus source. Default: the only one.")] = None,
    preset: Preset = "default",
    base: Annotated[str | None, Option(help="A Hub model or a folder. Default: the corpus's.")] = None,
    prior_tokens: Annotated[int | None, Option(help="Dev tokens read for the prior. Default: 90000.")] = None,
    epochs: Annotated[int | None, Option(help="Also fine-tune, with the paper's graph layer.")] = None,
    max_steps: Annotated[int | None, Option(help="Stop fine-tuning after this many steps.")] = None,
    graphs: Annotated[str | None, Option(help="Letters from K (knowledge), P (PMI), T (TF-IDF).")] = None,
    dynamic: Annotated[float | None, Option(help="Sentence attention's share. 0 is the paper's base variant.")] = None,
    lambda_k: float | None = None,
    lambda_p: float | None = None,
    lambda_t: float | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    precision: Annotated[str | None, Option(help="auto, fp32 or bf16.")] = None,
    checkpoint_seconds: Annotated[float | None, Option(help="Time between checkpoints. Default: 300.")] = None,
    compare: Annotated[bool, Option(help="Also fine-tune the plain base model for the same steps.")] = True,
    seed: int = 0,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Train the model that predicts masked words."""
    settings = given(preset=preset, base=base, epochs=epochs, max_steps=max_steps, compare=compare, seed=seed)
    settings |= given(graphs=graphs, dynamic=dynamic, lambda_k=lambda_k, lambda_p=lambda_p, lambda_t=lambda_t)
    settings |= given(batch_size=batch_size, learning_rate=learning_rate, prior_tokens=prior_tokens)
    settings |= given(precision=precision, checkpoint_seconds=checkpoint_seconds)
    with lexigraph.Workspace(workspace) as ws:
        model = ws.train_mgbert(corpus, **settings)
    output.print_report(model.report, as_json, run=model.name)
