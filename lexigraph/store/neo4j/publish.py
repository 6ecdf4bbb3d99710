"""Vectors on Word nodes, under a vector index."""

from collections.abc import Sequence

import numpy as np

from lexigraph.core.progress import stage
from lexigraph.store.neo4j.engine import Neo4jEngine
from lexigraph.store.neo4j.loads import OWNER

INDEX = "word_embedding"
_BATCH = 1_000


def publish(engine: Neo4jEngine, space: str, words: Sequence[str], vectors: np.ndarray, imputed: np.ndarray) -> None:
    """Set `embedding` and `imputed` on words. One index holds one `space`, so vectors of another are removed first."""
    engine.require_owned()
    connection = engine.connection
    if connection.write(f"MATCH (o:{OWNER}) RETURN o.space") != [space]:
        connection.write(f"MATCH (o:{OWNER}) REMOVE o.space")
        connection.write(f"DROP INDEX {INDEX} IF EXISTS")
        connection.write_in_batches(
            "MATCH (w:Word) WHERE w.imputed IS NOT NULL CALL (w) { REMOVE w.embedding, w.imputed } IN TRANSACTIONS"
        )
        connection.write(f"MATCH (o:{OWNER}) SET o.space = $space", space=space)
    with stage("Publishing vectors", len(words)) as advance:
        for at in range(0, len(words), _BATCH):
            part = slice(at, at + _BATCH)
            connection.write(
                "UNWIND range(0, size($words) - 1) AS i MERGE (w:Word {text: $words[i]}) ON CREATE SET w._load = 0 "
                "SET w.imputed = $imputed[i] WITH w, i "
                "CALL db.create.setNodeVectorProperty(w, 'embedding', $vectors[i])",
                words=list(words[part]),
                vectors=vectors[part].tolist(),
                imputed=imputed[part].tolist(),
            )
            advance(len(words[part]))
    with stage("Indexing vectors"):
        connection.write(
            f"CREATE VECTOR INDEX {INDEX} IF NOT EXISTS FOR (w:Word) ON w.embedding OPTIONS {{indexConfig: "
            f"{{`vector.dimensions`: {vectors.shape[1]}, `vector.similarity_function`: 'cosine'}}}}"
        )
        connection.write(f"CALL db.awaitIndex('{INDEX}', 86400)")
