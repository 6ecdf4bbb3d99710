"""Printing results, as JSON or as tables in which users' text stays text."""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict, is_dataclass
from typing import Any

import typer

import lexigraph

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def print_json(value: Any) -> None:
    typer.echo(json.dumps(_plain(value), default=str))


def _plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(asdict(value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.tolist() if hasattr(value, "tolist") else value


def result(value: Any, summary: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        say(summary)


def say(text: str) -> None:
    typer.echo(_escaped(text))


def warn(text: str) -> None:
    typer.echo(_escaped(text), err=True)


def print_table(rows: Iterable[Mapping[str, Any]]) -> None:
    """Columns that are empty in every row are left out."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    columns = [c for c in dict.fromkeys(c for row in rows for c in row) if any(_cell(row.get(c)) for row in rows)]
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(Text(_escaped(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(row.get(column))) for column in columns))
    Console(width=None if sys.stdout.isatty() else 100_000).print(table)


def counts(found: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in found.items())


def print_report(report: lexigraph.Report, as_json: bool, **about: Any) -> None:
    if as_json:
        print_json(about | asdict(report))
        return
    say(", ".join(f"{name}: {_cell(value)}" for name, value in (about | report.details).items()))
    rows = []
    for model, metrics in report.metrics.items():
        cells = {name: f"{value:.2f}" for name, value in metrics.items() if not name.endswith("_interval")}
        for name in cells.keys() & {name.removesuffix("_interval") for name in metrics.keys() - cells.keys()}:
            cells[name] += " [{:.1f}, {:.1f}]".format(*metrics[f"{name}_interval"])
        rows.append({"model": model, **cells})
    print_table(rows)
    for note in report.notes:
        say(note)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else _escaped(str(value))


def _escaped(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
