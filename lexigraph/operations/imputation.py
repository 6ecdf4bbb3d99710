"""Imputation in a workspace: export, train, record, reload."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lexigraph.core.advice import Action, Message
from lexigraph.core.disk import scratch_folder
from lexigraph.core.errors import InputError
from lexigraph.core.graph import among
from lexigraph.core.memory import release_memory
from lexigraph.core.paths import user_path
from lexigraph.index.names import Names
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.reader import read_corpus
from lexigraph.ingest.corpus.splits import spool
from lexigraph.ingest.files import existing, read_lines
from lexigraph.models.device import find_device
from lexigraph.models.imputation.imputer import Imputer
from lexigraph.models.imputation.missing import MissingWord
from lexigraph.models.imputation.saved import SavedRun
from lexigraph.models.imputation.settings import KG2VecSettings
from lexigraph.models.imputation.train import train as train_model
from lexigraph.models.report import Report
from lexigraph.operations import runs
from lexigraph.operations.naming import source_files
from lexigraph.store.storage import Snapshot, Storage
from lexigraph.store.vectors import load_vectors
from lexigraph.text.tokens import phrase_keys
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
        recorded = asdict(settings) | {"vectors": name, "exclude": len(settings.exclude)}
        return runs.record(storage, KIND, draft, recorded, inputs, report)


def _train_into(
    draft: Path, storage: Storage, vectors: str | None, settings: KG2VecSettings
) -> tuple[str, runs.Inputs, Report]:
    """The name of the vector table, the sources that were read, and the report."""

    def export(now: Snapshot) -> tuple[str, VectorTable, Lexicon, runs.Inputs]:
        name = runs.pick_source(now, "vectors", vectors).name
        table = load_vectors(now.folder("vectors", name))
        corpora = {source.name for source in now.catalog.sources().values() if source.kind == "corpus"}
        lexicon = Lexicon(now.index)
        return (
            name,
            table,
            lexicon,
            runs.Inputs.of(
                now, lexicon.graph.sources() | corpora | {name}, None if settings.preset == "paper" else KIND
            ),
        )

    name, table, lexicon, inputs = storage.read(export)
    release_memory()
    graph = lexicon.graph
    if len(graph.edges["DEFINED_AS"]) and not len(graph.edges["OVERLAPS"]):
        log.warning(
            Message("The graph has no OVERLAPS edges. To train on them, first add them with ", Action("link"), ".")
        )
    return name, inputs, train_model(lexicon, table, settings, draft)


def load(storage: Storage, now: Snapshot, name: str) -> Imputer:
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
    return Imputer(
        now.folder("runs", name), storage.read_index, table, name, runs.report_of(run), protected=source_files(now)
    )


def saved_settings(folder: Path) -> KG2VecSettings:
    return SavedRun.read(folder, find_device("cpu")).settings


def text_and_terms(storage: Storage, corpus: str | Path) -> tuple[list[str], list[MissingWord]]:
    """The sentences of a corpus source or path, without its test split, and its terms."""

    def stored(now: Snapshot) -> tuple[list[str], pa.Table]:
        index = now.index
        terms = index.terms.filter(among(index.terms["source"], [str(corpus)]))
        return index.text.where(index.text.is_from([str(corpus)])).texts, terms

    sentences, terms = storage.read(stored)
    if not sentences:
        if not user_path(corpus).exists():
            raise InputError(
                f"`{corpus}` is neither a corpus source nor a path. List the sources with ", Action("status"), "."
            )
        splits = read_corpus([existing(corpus)])
        documents = splits["train"] + splits["dev"]
        sentences = [sentence for document in documents for sentence in document]
        terms = _find_terms(documents, storage.read_index(lambda index: index.names)) if documents else terms
    return sentences, [MissingWord(row["term"], row["count"], (), tuple(row["variants"])) for row in terms.to_pylist()]


def _find_terms(documents: list[list[str]], names: Names) -> pa.Table:
    """As an ingest finds them. In a short text nearly any phrase is mined, so one must recur or be a name."""
    from lexigraph.ingest.counting.scheduling import Scheduler
    from lexigraph.ingest.terms.layer import derive_terms

    with scratch_folder() as folder:
        text = spool((("train", Document.of(sentences, "")) for sentences in documents), folder)
        terms = derive_terms(text, names, "text", Scheduler()).terms
    is_name = [key in names.spellings for key in phrase_keys(terms["term"].to_pylist())]
    return terms.filter((terms["count"].to_numpy() > 1) | np.array(is_name, bool))
