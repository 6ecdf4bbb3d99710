"""`lexigraph train`: a command for each registered kind of model."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated, Any

from typer import Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Json, WorkspaceOption, given

app = Typer(help="Train a model on the graph, and score it beside its baselines.")


def _command(kind: lexigraph.ModelKind) -> Callable[..., None]:
    def train(workspace: WorkspaceOption, as_json: Json, **settings: Any) -> None:
        with lexigraph.Workspace(workspace) as ws:
            model = ws.train(kind.name, **given(**settings))
        output.print_report(model.report, as_json, run=model.name)

    parameters = [_parameter(option) for option in kind.options]
    if kind.trains_on:
        source = lexigraph.ModelOption(kind.trains_on, str, f"The {kind.trains_on} source. Default: the only one.")
        if kind.takes_several:
            source = lexigraph.ModelOption(kind.trains_on, list[str], f"{source.help} Repeat it for several.")
        parameters.insert(0, _parameter(source))
    parameters.append(Parameter("workspace", Parameter.KEYWORD_ONLY, default=None, annotation=WorkspaceOption))
    parameters.append(Parameter("as_json", Parameter.KEYWORD_ONLY, default=False, annotation=Json))
    train.__signature__ = Signature(parameters)  # type: ignore[attr-defined]  # Typer reads the flags from it.
    return train


def _parameter(option: lexigraph.ModelOption) -> Parameter:
    if option.default is False:  # Named outright, a flag gets no `--no-...` twin.
        flag = Option("--" + option.name.replace("_", "-"), help=option.help)
    else:
        flag = Option(help=option.help)
    annotation = Annotated[option.type, flag]  # type: ignore[name-defined]
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=option.default, annotation=annotation)


for registered in lexigraph.MODEL_KINDS.values():
    app.command(registered.name, help=registered.help)(_command(registered))
