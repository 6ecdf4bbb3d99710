"""Imputation in a workspace: export, train, record, reload."""

import gc
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lexigraph.core.advice import Action, Message
from lexigraph.core.disk import scratch_folder
from lexigraph.core.errors import InputError
from lexigraph.core.memory import release_memory
from lexigraph.ingest.files import read_lines
from lexigraph.models.device import find_device
from lexigraph.models.imputation.backbone.lexicon import Lexicon
from lexigraph.models.imputation.imputer import Imputer
from lexigraph.models.imputation.saved import SavedRun
from lexigraph.models.imputation.settings import EDGE_TYPES, KG2VecSettings
from lexigraph.models.imputation.train import train as train_model
from lexigraph.models.report import Report
from lexigraph.operations import runs
from lexigraph.operations.imputation_text import corpus_sentences
from lexigraph.operations.naming import source_files
from lexigraph.store.export import cache
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.storage import Snapshot, Storage
from lexigraph.store.vectors import load_vectors
from lexigraph.vectors.table import VectorTable

log = logging.getLogger(__name__)

KIND = "kg2vec"


def train(storage: Storage, vectors: str | None, options: dict[str, Any]) -> str:
    options = dict(options)
    exclude = options.pop("exclude", ())
    if isinstance(exclude, str | Path):
        exclude = read_lines(exclude)
    settings = KG2VecSettings(exclude=tuple(exclude), **options)
    find_device(settings.device)  # Refused before the export, which is slow.

    with scratch_folder() as draft:
        name, inputs, report = _train_into(draft, storage, vectors, settings)
        # Recording a run exports the graph again, so the one that it learned from must be gone by then.
        gc.collect()
        release_memory()
        recorded = asdict(settings) | {"vectors": name, "exclude": len(settings.exclude)}
        return runs.record(storage, KIND, draft, recorded, inputs, report)


def _train_into(
    draft: Path, storage: Storage, vectors: str | None, settings: KG2VecSettings
) -> tuple[str, runs.Inputs, Report]:
    """The name of the vector table, the sources that were read, and the report."""

    def export(now: Snapshot) -> tuple[str, VectorTable, Lexicon, runs.Inputs]:
        name = runs.pick_source(now, "vectors", vectors).name
        graph = pull(now.graph, Selection(EDGE_TYPES))
        table = load_vectors(now.folder("vectors", name))
        corpora = {source.name for source in now.catalog.sources().values() if source.kind == "corpus"}
        lexicon = Lexicon(graph, corpus_sentences(now))
        return name, table, lexicon, runs.Inputs.of(now, graph.sources() | corpora | {name})

    name, table, lexicon, inputs = storage.read(export)
    release_memory()
    graph = lexicon.graph
    if len(graph.edges["DEFINED_AS"]) and not len(graph.edges["OVERLAPS"]):
        log.warning(
            Message("The graph has no OVERLAPS edges. To train on them, first add them with ", Action("link"), ".")
        )
    return name, inputs, train_model(lexicon, table, settings, draft)


def load(storage: Storage, now: Snapshot, name: str) -> Imputer:
    """A run's weights with today's graph, so that words defined after training can be imputed."""
    run = now.catalog.runs()[name]
    vectors = run.settings["vectors"]
    source = now.catalog.sources().get(vectors)
    if source is None or source.fingerprint != run.sources[vectors]:
        raise InputError(
            f"The vectors `{vectors}` have changed since `{name}` was trained. Train again with ",
            Action("train kg2vec"),
            ".",
        )
    table = load_vectors(now.folder("vectors", vectors))
    lexicon = Lexicon(cache.exported(now, EDGE_TYPES), corpus_sentences(now))
    return Imputer(now.folder("runs", name), lexicon, table, name, runs.report_of(run), protected=source_files(now))


def saved_settings(folder: Path) -> KG2VecSettings:
    return SavedRun.read(folder, find_device("cpu")).settings
