"""Printing results, as JSON or as tables in which users' text stays text."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import typer

import lexigraph
from lexigraph import replies
from lexigraph.cli.wording import CommandLineWording, worded

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_PIPE_WIDTH = 100_000
"""Wide enough that a row never folds when another program reads it."""


def print_json(value: Any) -> None:
    typer.echo(json.dumps(replies.plain(value, CommandLineWording()), default=str))


def print_json_lines(values: Iterable[Any]) -> None:
    """One object a line, for values that are plain already."""
    for value in values:
        sys.stdout.write(json.dumps(value) + "\n")


def result(value: Any, summary: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        say(summary)


def say(text: str) -> None:
    typer.echo(_escaped(text))


def warn(text: str) -> None:
    """A database's message may have several lines."""
    typer.echo("\n".join(map(_escaped, text.split("\n"))), err=True)


def print_table(rows: Iterable[Mapping[str, Any]]) -> None:
    """Columns that are empty in every row are left out."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    every_column = dict.fromkeys(column for row in rows for column in row)
    columns = [column for column in every_column if any(_cell(row.get(column)) for row in rows)]
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(Text(_escaped(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(row.get(column))) for column in columns))
    Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH).print(table)


def listed(items: Sequence[str], most: int | None = None) -> str:
    """Separated by semicolons, since names may have commas."""
    shown = "; ".join(items[:most])
    others = len(items) - len(items[:most])
    return f"{shown}; and {others:,} more" if others else shown


def counts(found: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in found.items())


def print_report(report: lexigraph.Report, as_json: bool, **about: Any) -> None:
    if as_json:
        print_json(about | asdict(report))
        return
    say(", ".join(f"{name}: {_cell(value)}" for name, value in (about | report.details).items()))
    print_table({"model": model} | _scores(metrics) for model, metrics in report.metrics.items())
    for note in report.notes:
        say(note)


def _scores(metrics: Mapping[str, Any]) -> dict[str, str]:
    """A cell for each score, with its interval if it has one."""
    cells = {}
    for name, value in metrics.items():
        if name.endswith("_interval"):
            continue
        cells[name] = f"{value:.2f}"
        if f"{name}_interval" in metrics:
            low, high = metrics[f"{name}_interval"]
            cells[name] += f" [{low:.1f}, {high:.1f}]"
    return cells


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else _escaped(str(value))


def _escaped(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def first_of(names: list[str], most: int = 20) -> str:
    more = f", and {len(names) - most:,} more, which `--json` lists" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def fail_with(failures: dict[str, lexigraph.Message | None]) -> None:
    """Say each failure after its fact. If there is any, the command exits with 1."""
    for fact, failure in failures.items():
        if failure:
            warn(f"Error: {fact} {worded(failure)}")
    if any(failures.values()):
        raise typer.Exit(1)
