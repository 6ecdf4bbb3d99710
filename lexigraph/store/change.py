"""What one write does to the graph, and what that means for its tables. Both engines follow these rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import Graph, among, endpoints
from lexigraph.core.schema import NodeType

EDGE_KEY = ["start", "end", "source"]
"""The columns that name an edge to remove."""


@dataclass(frozen=True)
class GraphChange:
    """A write removes the edges of the source that it replaces and those in `removed`, and then adds `added`.

    `removed` has a table of `EDGE_KEY` for some edge types. A node of `added` that exists takes the new properties.
    A node that loses its last edge is deleted, but one that a source owns goes with that source, or when
    it is one of `documents_gone`. `loses_no_word` says that each word of a deleted Word is still in some text.
    """

    added: Graph = field(default_factory=lambda: Graph.from_keys({}))
    removed: Mapping[str, pa.Table] = field(default_factory=dict)
    documents_gone: Sequence[str] = ()
    loses_no_word: bool = False

    @property
    def is_empty(self) -> bool:
        return not self.added.counts() and not any(map(len, self.removed.values()))

    def plus(self, other: "GraphChange") -> "GraphChange":
        removed = dict(self.removed)
        for name, edges in other.removed.items():
            removed[name] = pa.concat_tables([removed[name], edges]) if name in removed else edges
        return GraphChange(self.added.plus(other.added), removed, [*self.documents_gone, *other.documents_gone])

    def split(self, name: str, edges: pa.Table, replaced: str | None) -> tuple[pa.Table, pa.Table]:
        """The old edges of one type that stay, and the ends of those that go."""
        going = among(edges["source"], [replaced] if replaced else [])
        if name in self.removed:
            going |= matching(edges, self.removed[name], EDGE_KEY)
        return edges.filter(~going), edges.select(["start", "end"]).filter(going)

    def nodes_after(
        self,
        node: NodeType,
        old: pa.Table,
        replaced: str | None,
        kept: Mapping[str, pa.Table],
        gone: Mapping[str, pa.Table],
    ) -> pa.Table:
        """All nodes of one label after the write. `kept` and `gone` are what `split` gave for each edge type."""
        new = self.added.nodes[node.label]
        merged = pa.concat_tables([old.filter(~among(old[node.key], new[node.key])), new])
        keys = merged[node.key]
        if node.owned:
            let_go = among(merged["source"], [replaced] if replaced else []) & ~among(keys, new[node.key])
            let_go |= among(keys, self.documents_gone)
        else:
            let_go = among(keys, _distinct_ends(gone, node))
        if not let_go.any():
            return merged
        linked_rows = np.zeros(len(new), bool)
        for rows in endpoints(self.added.edges, node):
            linked_rows[rows.to_numpy()] = True
        has_an_edge = among(keys, _distinct_ends(kept, node)) | among(keys, new[node.key].filter(linked_rows))
        return merged.filter(has_an_edge | ~let_go)


def matching(edges: pa.Table, wanted: pa.Table, columns: list[str]) -> np.ndarray:
    """Which rows of `edges` equal a row of `wanted` in these columns."""
    numbered = edges.select(columns).append_column("row", pa.array(np.arange(len(edges))))
    rows = numbered.join(wanted.select(columns), columns, join_type="left semi")["row"].to_numpy()
    found = np.zeros(len(edges), bool)
    found[rows] = True
    return found


def _distinct_ends(edges: Mapping[str, pa.Table], node: NodeType) -> pa.Array:
    parts = [pc.unique(ends) for ends in endpoints(edges, node)]
    return pa.concat_arrays([pa.array([], pa.string()), *parts])
