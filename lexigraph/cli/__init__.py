"""The `lexigraph` command."""

import logging
import os
import sys
from typing import Any

import typer
from typer.core import TyperGroup

import lexigraph
from lexigraph.cli import (
    evaluate,
    fetch,
    fill,
    graph,
    impute,
    ingest,
    neo4j,
    output,
    serve,
    terms,
    train,
    transfer,
    upkeep,
)
from lexigraph.cli.options import WorkspaceOption
from lexigraph.cli.progress import ProgressBars
from lexigraph.cli.wording import worded
from lexigraph.process import NOT_ON_WINDOWS, collect_less_often

_SECTIONS = {
    "Start": ("demo", "ui", "serve"),
    "Bring data in": ("add", "ingest", "sync", "define", "reject", "fetch", "link", "remove"),
    "Ask": ("search", "similar", "show", "terms", "abbreviations", "mentions", "annotate", "neighbors", "cypher"),
    "Use the models": ("train", "fill", "impute", "evaluate", "update"),
    "Take data out": ("export", "save", "publish", "dump"),
    "Look after the workspace": ("status", "init", "check", "repair", "restore", "neo4j"),
}


class _InSections(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(100)) for name in names])


app = typer.Typer(
    cls=_InSections, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.add_typer(serve.app)
app.add_typer(ingest.adding)
app.add_typer(ingest.app, name="ingest", no_args_is_help=True)
app.add_typer(fetch.app)
app.add_typer(graph.app)
app.add_typer(terms.app)
app.add_typer(train.app, name="train", no_args_is_help=True)
app.add_typer(impute.app)
app.add_typer(fill.app)
app.add_typer(evaluate.app, name="evaluate", no_args_is_help=True)
app.add_typer(upkeep.app)
app.add_typer(transfer.app)
app.add_typer(neo4j.app, name="neo4j", no_args_is_help=True)


@app.callback()
def root(workspace: WorkspaceOption = None) -> None:
    """One word graph from your text, dictionaries and knowledge graphs, and two models that use it."""
    if workspace:
        os.environ["LEXIGRAPH_WORKSPACE"] = str(workspace)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = worded(record.msg) if isinstance(record.msg, lexigraph.Message) else record.getMessage()
        output.warn(text)


def _restart_in_utf8() -> None:
    """Under an ASCII locale, Python turns accented arguments into text that no library takes as a path or a word."""
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        os.environ["PYTHONUTF8"] = "1"  # For the processes that a command starts.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def main(arguments: list[str] | None = None) -> None:
    if sys.platform == "win32":
        sys.exit(f"Error: {NOT_ON_WINDOWS}")
    if arguments is None:  # The process is ours.
        _restart_in_utf8()
        collect_less_often()
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own keeps what finished threads freed.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)  # type: ignore[union-attr]
    log = logging.getLogger("lexigraph")
    handler = _Warnings(logging.WARNING)
    log.addHandler(handler)
    try:
        with lexigraph.report_progress(ProgressBars()):
            app(arguments, prog_name="lexigraph")
    except lexigraph.LexigraphError as error:
        output.warn(f"Error: {worded(error.message)}")
        sys.exit(1)
    finally:
        log.removeHandler(handler)
