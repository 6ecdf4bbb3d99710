"""Results as JSON values. The command line prints them, and the service sends them."""

from __future__ import annotations

import math
from dataclasses import asdict, is_dataclass
from typing import Any

import lexigraph


def plain(value: Any, wording: lexigraph.Wording) -> Any:
    """Dicts, lists and scalars. A number that JSON lacks becomes None."""
    if isinstance(value, lexigraph.Message):
        return value.worded(wording)
    if is_dataclass(value) and not isinstance(value, type):
        return plain(asdict(value), wording)
    if isinstance(value, dict):
        return {key: plain(item, wording) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, wording) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.tolist() if hasattr(value, "tolist") else value


def of_filled(answer: lexigraph.Filled) -> dict[str, Any]:
    return asdict(answer, dict_factory=lambda fields: _present(dict(fields)))


def of_imputation(answer: lexigraph.Imputation) -> dict[str, Any]:
    """An item of evidence has only the citation that it has."""
    fields = asdict(answer)
    return fields | {"evidence": list(map(_present, fields["evidence"]))}


def of_annotated(marked: lexigraph.Annotated) -> dict[str, Any]:
    mentions = list(map(of_span, marked.mentions))
    return _present({"document": marked.document, "text": marked.text, "mentions": mentions})


def of_span(span: lexigraph.Span) -> dict[str, Any]:
    """`asdict` copies deeply, and would take longer than the matching."""
    place = {"start": span.start, "end": span.end}
    meaning = {"term": span.term, "concepts": span.concepts, "long_form": span.long_form}
    return place | meaning | _present({"inferred": span.inferred})


def of_status(status: lexigraph.Status) -> dict[str, Any]:
    return asdict(status) | {"runs": [asdict(run) | {"stale": run.name in status.stale} for run in status.runs]}


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
