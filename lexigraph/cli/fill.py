"""`lexigraph fill`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Json, RunOption, WorkspaceOption

app = Typer()


@app.command()
def fill(
    text: Annotated[str | None, Argument(help="A sentence with [MASK].")] = None,
    file: Annotated[Path | None, Option(help="A file of such sentences, one a line.")] = None,
    top: Annotated[int, Option(help="Predictions to show.")] = 5,
    baseline: Annotated[bool, Option("--baseline", help="Answer with the untouched base model.")] = False,
    run: RunOption = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Predict masked words."""
    if (text is None) == (file is None):
        raise lexigraph.InputError('Give either a sentence such as "A [MASK] barks." or `--file`.')
    texts = lexigraph.read_lines(file) if file else [text or ""]
    with lexigraph.Workspace(workspace) as ws:
        answers = ws.mgbert(run).fill_all(texts, top, baseline=baseline)
    for answer in answers:
        if as_json:
            output.print_json(answer)
        else:
            output.say(answer.text)
            output.print_table({"word": p.word, "probability": p.probability} for p in answer.predictions)
