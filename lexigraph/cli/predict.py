"""Commands that ask a trained model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Json, RunOption, WorkspaceOption

app = Typer()


@app.command()
def impute(
    word: Annotated[list[str] | None, Argument(help="Words or quoted phrases.")] = None,
    words: Annotated[Path | None, Option(help="A file of words, one a line.")] = None,
    definition: Annotated[str | None, Option(help="What the word means.")] = None,
    top: Annotated[int, Option(help="Nearest known words to show.")] = 10,
    run: RunOption = None,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Give vectors to words that the table lacks."""
    asked = [*(word or []), *(lexigraph.read_lines(words) if words else [])]
    if not asked:
        raise lexigraph.InputError("No word was given. Give words, or a file with `--words`.")
    with lexigraph.Workspace(workspace) as ws:
        answers = ws.kg2vec(run).impute_all(asked, definition, top)
    if as_json:
        output.print_json(answers)
        return
    for answer in answers:
        output.say(answer.message or f"{answer.word}: {', '.join(near.word for near in answer.neighbors)}")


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
