"""A graph that has left the database, and the forms that it can take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from lexigraph.core.errors import require_choice
from lexigraph.core.graph import Graph
from lexigraph.core.paths import writing_output
from lexigraph.store.export import folders, graphml, tensors
from lexigraph.vectors.table import Features

WRITERS: dict[str, Callable[[Graph, Features | None, Path], None]] = {
    "dgl": tensors.write_dgl,
    "pyg": tensors.write_pyg,
    "scipy": folders.write_scipy,
    "parquet": folders.write_parquet,
    "graphml": graphml.write_graphml,
}


@dataclass(frozen=True, eq=False, repr=False)
class Subgraph(Graph):
    """Nodes and edges in an order that is the same on both engines, with a vector for each word if asked."""

    features: Features | None = None
    protected: Sequence[tuple[str, str]] = ()  # The files of its sources, which `save` must not replace.

    def to_dgl(self) -> Any:
        """A DGL heterograph. Its attribute `names` has the nodes' texts, and the words behind integer codes."""
        return tensors.to_dgl(self, self.features)

    def to_pyg(self) -> Any:
        """A PyG `HeteroData`. Node texts are lists on the node stores, and `names` has the words behind codes."""
        return tensors.to_pyg(self, self.features)

    def to_scipy(self) -> dict[str, sparse.csr_array]:
        """An adjacency matrix for each edge type that has edges. Rows and columns follow `keys(label)`."""
        return folders.matrices(self)

    @property
    def vectors(self) -> np.ndarray | None:
        return self.features.matrix if self.features else None

    def save(self, path: str | Path, format: str) -> None:
        """Write `dgl`, `pyg` or `graphml` as one file, or `scipy` or `parquet` as a folder."""
        require_choice("format", format, WRITERS)
        with writing_output(path, self.protected) as draft:
            WRITERS[format](self, self.features, draft)
