"""Training on an exported graph, with no database."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lexigraph.core.errors import InputError, require_known_settings
from lexigraph.core.graph import Graph
from lexigraph.core.paths import writing_output
from lexigraph.core.schema import FILL_EDGES, IMPUTE_EDGES
from lexigraph.index.index import FixedIndex
from lexigraph.index.text import Text
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.ingest.files import existing
from lexigraph.ingest.vectors import read_vectors
from lexigraph.models.imputation import train as kg2vec
from lexigraph.models.imputation.imputer import Imputer
from lexigraph.models.imputation.settings import KG2VecSettings
from lexigraph.models.masked_words import train as mgbert
from lexigraph.models.masked_words.filler import MaskFiller
from lexigraph.models.masked_words.learning import TrainingData
from lexigraph.models.masked_words.saving import save_index
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.operations.kinds import setting_names
from lexigraph.store.export.changing import restricted
from lexigraph.store.export.learnable import without_terms
from lexigraph.store.export.subgraph import Subgraph
from lexigraph.store.export.tensors import from_dgl
from lexigraph.text.pieces import Pieces
from lexigraph.vectors.table import Features


def train_mgbert(
    graph: Any, folder: str | Path, sentences: Sequence[str], dev: Sequence[str] = (), **settings: Any
) -> MaskFiller:
    """Train into a new folder, on a DGL export or a `Subgraph`. The graph must not have counted `dev`.

    Our model's folder holds the graph and the sentences, from which it answers.
    """
    require_known_settings(settings, setting_names(MGBertSettings))
    chosen = MGBertSettings(**settings)
    index = FixedIndex(restricted(_whole(graph)[0], FILL_EDGES), Text.of_sentences(sentences, dev))
    with writing_output(folder) as draft:
        draft.mkdir()
        report = mgbert.train(TrainingData(index), Pieces(chosen.base), chosen, draft)
        if chosen.has_prior:
            save_index(index, draft)
    return MaskFiller(folder, report=report, device=chosen.device)


def train_kg2vec(
    graph: Any, folder: str | Path, vectors: str | Path | None = None, *, sentences: Sequence[str] = (), **settings: Any
) -> Imputer:
    """Train into a new folder, on a DGL export or a `Subgraph`. The table is a vector file, else its word features.

    An export has no text, so the contexts of words come from `sentences`.
    """
    require_known_settings(settings, setting_names(KG2VecSettings))
    chosen = KG2VecSettings(**settings)
    plain, features = without_terms(*_whole(graph), keep=IMPUTE_EDGES)
    index = FixedIndex(plain, Text.of_sentences(sentences))
    lexicon = Lexicon(index)
    if vectors is not None:
        table, _ = read_vectors(existing(vectors))
    elif features is not None:
        table = features.table(lexicon.words)
    else:
        raise InputError("The graph has no vectors. Export it with `vectors=NAME`, or pass a vector file.")
    with writing_output(folder) as draft:
        draft.mkdir()
        report = kg2vec.train(lexicon, table, chosen, draft)
    return Imputer(Path(folder), index.read, table, report=report, device=chosen.device)


def _whole(graph: Any) -> tuple[Graph, Features | None]:
    return (graph, graph.features) if isinstance(graph, Subgraph) else from_dgl(graph)
