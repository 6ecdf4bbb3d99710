"""Publishing vectors to Neo4j."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from lexigraph.core.advice import Action
from lexigraph.core.errors import InputError
from lexigraph.core.schema import WORD
from lexigraph.operations.runs import pick_run, pick_source
from lexigraph.store.neo4j.engine import Neo4jEngine
from lexigraph.store.neo4j.publish import INDEX, publish
from lexigraph.store.storage import Storage
from lexigraph.store.vectors import load_vectors

if TYPE_CHECKING:
    from lexigraph.models.field.space import FieldSpace
    from lexigraph.models.imputation.imputer import Imputer


def publish_vectors(
    storage: Storage,
    vectors: str | None,
    words: Sequence[str] | None,
    run: str | None,
    load: Callable[[str], "Imputer"] | None,
) -> dict[str, int | str]:
    """`load` gives a run's model, if words that the table lacks are to be imputed."""
    engine = _neo4j(storage)
    with storage.writing("publish") as write:
        now = write.before
        chosen = pick_run(now, "kg2vec", run, vectors) if load else None
        source = pick_source(now, "vectors", chosen.settings["vectors"] if chosen else vectors)
        if words is None:
            words = now.graph.nodes(WORD)["text"].to_pylist()
        words = list(dict.fromkeys(words))
        features = load_vectors(now.folder("vectors", source.name)).features(words)
        matrix = features.matrix
        imputed = np.zeros(len(words), bool)
        if load and chosen:
            guesses = load(chosen.name).vectors(words, refine=False)  # Refined rows would not match the table's.
            imputed = (features.rows < 0) & guesses.found
            imputed[list(guesses.set_aside)] = True
            matrix[imputed] = guesses.vectors[imputed]
        keep = np.flatnonzero((features.rows >= 0) | imputed)
        publish(engine, source.fingerprint, [words[at] for at in keep], matrix[keep], imputed[keep])
    counts = {"pretrained": len(keep) - int(imputed.sum()), "imputed": int(imputed.sum())}
    return {"index": INDEX, **counts, "without_vector": len(words) - len(keep)}


def publish_field(
    storage: Storage, words: Sequence[str] | None, load: Callable[[], "FieldSpace"]
) -> dict[str, int | str]:
    """`words` default to the workspace's own terms and the names of its field's concepts."""
    from lexigraph.models.field.space import field_concepts

    engine = _neo4j(storage)
    if words is None:
        words = storage.read_index(lambda index: [*index.own_terms, *field_concepts(index).names])
    words = list(dict.fromkeys(words))
    space = load()
    matrix = space.vectors(words).vectors
    with storage.writing("publish"):
        publish(engine, space.identity, words, matrix, np.ones(len(words), bool))
    return {"index": INDEX, "pretrained": 0, "imputed": len(words), "without_vector": 0}


def _neo4j(storage: Storage) -> Neo4jEngine:
    engine = storage.engine
    if not isinstance(engine, Neo4jEngine):
        raise InputError(
            "Publishing needs Neo4j, and this workspace is embedded. Save it with ",
            Action("dump"),
            ", and load it into a workspace on Neo4j with ",
            Action("restore"),
            ". Or write vectors to a file with ",
            Action("impute"),
            ".",
        )
    return engine
