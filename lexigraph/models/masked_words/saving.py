"""Writing a trained model as a folder that works outside its workspace."""

import json
import logging
import shutil
from dataclasses import asdict
from pathlib import Path

from lexigraph.core.graph import Graph
from lexigraph.core.paths import writing_output
from lexigraph.core.schema import FILL_EDGES, READ_EDGES
from lexigraph.index.index import FixedIndex, Index
from lexigraph.index.rejected import Rejected
from lexigraph.index.text import Text
from lexigraph.models.masked_words.files import FINE_TUNED_BASELINE, GRAPH_FOLDER, MODEL_CARD
from lexigraph.models.masked_words.paper.model import load_network
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.text.hub import as_recorded

log = logging.getLogger(__name__)

SAVED_EDGES = tuple(dict.fromkeys(FILL_EDGES + READ_EDGES))
_REJECTED_FILE = "rejected.json"
_CARD = """\
---
pipeline_tag: fill-mask
tags: [lexigraph]
---

# A Lexigraph masked-word model

Its base is `{base}`. Load it with `lexigraph.MaskFiller(FOLDER)` in Python.

{in_transformers}
{holds_text}"""
HOLDS_TEXT = "This folder holds your documents' text and the graph, which its answers cite. Share it as you would them."


def save(run: Path, settings: MGBertSettings, index: Index | None, folder: Path) -> None:
    """`index` is what the model reads, if it reads any."""
    loss = _lost_in_transformers(settings)
    with writing_output(folder) as draft:
        shutil.copytree(run, draft, ignore=shutil.ignore_patterns(FINE_TUNED_BASELINE, GRAPH_FOLDER))
        if not (draft / "config.json").exists():
            load_network(as_recorded(run, settings.base)).save(draft)
        if index:
            save_index(index, draft)
        card = _CARD.format(
            base=Path(settings.base).name if Path(settings.base).is_absolute() else settings.base,
            in_transformers=loss or "Plain `transformers` gives the same answers from this folder.",
            holds_text=f"\n{HOLDS_TEXT}\n" if index else "",
        )
        (draft / MODEL_CARD).write_text(card, "utf-8")
    for warning in filter(None, [loss, index and HOLDS_TEXT]):
        log.warning("%s", warning)


def save_index(index: Index, folder: Path) -> None:
    index.graph(SAVED_EDGES).write(folder / GRAPH_FOLDER, "zstd")
    index.text.save(folder)
    if index.rejected:
        (folder / _REJECTED_FILE).write_text(json.dumps(asdict(index.rejected)))


def load_index(folder: Path) -> FixedIndex:
    file = folder / _REJECTED_FILE
    rejected = Rejected(**json.loads(file.read_text())) if file.exists() else None
    return FixedIndex(Graph.load(folder / GRAPH_FOLDER), Text.load(folder), rejected)


def _lost_in_transformers(settings: MGBertSettings) -> str | None:
    if not settings.has_graph_layer:
        return (
            "Plain `transformers` reads this folder as the untouched base model. "
            "Only Lexigraph applies what was learned from the graph."
        )
    if settings.has_prior or settings.dynamic:
        return (
            "Plain `transformers` reads only the fine-tuned weights of this folder, without the ranker or the "
            "sentence attention, so its answers differ from Lexigraph's."
        )
    return None
