"""Training on an exported graph, with no database."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from lexigraph.core.errors import InputError, require_known_settings
from lexigraph.core.graph import Graph
from lexigraph.core.paths import writing_output
from lexigraph.ingest.files import existing
from lexigraph.ingest.vectors import read_vectors
from lexigraph.models.imputation import train as kg2vec
from lexigraph.models.imputation.backbone.lexicon import Lexicon
from lexigraph.models.imputation.backbone.texts import Sentences
from lexigraph.models.imputation.imputer import Imputer
from lexigraph.models.imputation.settings import EDGE_TYPES, KG2VecSettings
from lexigraph.models.masked_words import train as mgbert
from lexigraph.models.masked_words.filler import MaskFiller
from lexigraph.models.masked_words.lexicon.corpus_terms import CorpusTerms
from lexigraph.models.masked_words.lexicon.sources import Text
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.operations.kinds import setting_names
from lexigraph.store.export.learnable import without_terms
from lexigraph.store.export.subgraph import Subgraph
from lexigraph.store.export.tensors import from_dgl
from lexigraph.text.pieces import Pieces
from lexigraph.vectors.table import Features


def train_mgbert(
    graph: Any, folder: str | Path, sentences: Sequence[str], dev: Sequence[str] = (), **settings: Any
) -> MaskFiller:
    """Train into a new folder, on a DGL export or a `Subgraph`. The graph must not have counted `dev`."""
    require_known_settings(settings, setting_names(MGBertSettings))
    chosen = MGBertSettings(**settings)
    whole, _ = _whole(graph)
    plain, _ = without_terms(whole, None)
    text = Text.unnamed(list(sentences))
    with writing_output(folder) as draft:
        draft.mkdir()
        report = mgbert.train(
            plain, CorpusTerms.of(whole), text, Text.unnamed(list(dev)), Pieces(chosen.base), chosen, draft
        )
    return MaskFiller(folder, report=report, device=chosen.device)


def train_kg2vec(
    graph: Any, folder: str | Path, vectors: str | Path | None = None, *, sentences: Sequence[str] = (), **settings: Any
) -> Imputer:
    """Train into a new folder, on a DGL export or a `Subgraph`. The table is a vector file, else its word features.

    An export has no text, so the contexts of words come from `sentences`.
    """
    require_known_settings(settings, setting_names(KG2VecSettings))
    chosen = KG2VecSettings(**settings)
    plain, features = _unpack(graph, keep=EDGE_TYPES)
    documents = [f"sentence {number}" for number in range(1, len(sentences) + 1)]
    lexicon = Lexicon(plain, Sentences(pa.array(sentences, pa.string()), pa.array(documents, pa.string())))
    if vectors is not None:
        table, _ = read_vectors(existing(vectors))
    elif features is not None:
        table = features.table(lexicon.words)
    else:
        raise InputError("The graph has no vectors. Export it with `vectors=NAME`, or pass a vector file.")
    with writing_output(folder) as draft:
        draft.mkdir()
        report = kg2vec.train(lexicon, table, chosen, draft)
    return Imputer(Path(folder), lexicon, table, report=report, device=chosen.device)


def _unpack(graph: Any, keep: Sequence[str] = ()) -> tuple[Graph, Features | None]:
    return without_terms(*_whole(graph), keep)


def _whole(graph: Any) -> tuple[Graph, Features | None]:
    return (graph, graph.features) if isinstance(graph, Subgraph) else from_dgl(graph)
