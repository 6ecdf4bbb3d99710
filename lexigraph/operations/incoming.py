"""A knowledge graph, a glossary or a vector table that has been read in full, and is not yet in the workspace."""

import hashlib
from dataclasses import dataclass

import pyarrow as pa

from lexigraph.core.graph import Graph, without_unused_columns
from lexigraph.store.records import Source
from lexigraph.vectors.table import VectorTable

_ROWS_A_DIGEST = 100_000


@dataclass(frozen=True)
class Incoming:
    """A knowledge graph has `claims`, and a vector table only `vectors`."""

    source: Source
    graph: Graph | None = None
    claims: pa.Table | None = None
    vectors: VectorTable | None = None

    def fingerprint(self) -> str:
        """A digest of the content. It tells when something that was derived from the source is stale."""
        digest = hashlib.sha256()
        if self.graph:
            edges = [without_unused_columns(name, table) for name, table in self.graph.edges.items()]
            for table in filter(None, [*self.graph.nodes.values(), *edges]):
                for batch in table.to_batches(_ROWS_A_DIGEST):
                    digest.update(pa.concat_batches([batch]).serialize())
        if self.vectors is not None:
            digest.update("\n".join(self.vectors.words).encode())
            digest.update(self.vectors.matrix.data)
        return digest.hexdigest()[:16]
