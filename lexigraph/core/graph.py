"""A graph in memory: one Arrow table for each node label and edge type."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather

from lexigraph.core.schema import EDGES, NODES, OPTIONAL_COLUMNS, EdgeType, NodeType

if TYPE_CHECKING:
    from scipy import sparse


def node_schema(node: NodeType) -> pa.Schema:
    return pa.schema([(column, pa.string()) for column in node.columns])


def edge_schema(edge: EdgeType, endpoint: str = "string") -> pa.Schema:
    """Endpoints are node keys (`string`) on the way in and out of a database, and row numbers in a `Graph`."""
    return pa.schema([("start", endpoint), ("end", endpoint), *edge.columns.items()])


def edge_table(name: str, source: str, start: Any, end: Any, **properties: Any) -> pa.Table:
    """Edges of one source, from columns."""
    columns = {"start": start, "end": end}
    columns |= {key: pa.array(values, EDGES[name].properties[key]) for key, values in properties.items()}
    return with_optional_columns(name, pa.table({**columns, "source": pa.repeat(source, len(start))}))


def with_optional_columns(name: str, edges: pa.Table) -> pa.Table:
    """Edges with their columns in the schema's order, and nulls for an optional one that they lack."""
    edge = EDGES[name]
    for column in OPTIONAL_COLUMNS.get(name, ()):
        if column not in edges.column_names:
            edges = edges.append_column(column, pa.nulls(len(edges), edge.properties[column]))
    return edges.select(edge_schema(edge).names)


def without_unused_columns(name: str, edges: pa.Table) -> pa.Table:
    """Edges without the optional columns in which none of them has a value."""
    unused = [column for column in OPTIONAL_COLUMNS.get(name, ()) if edges[column].null_count == len(edges)]
    return edges.drop_columns(unused)


def strength(edges: pa.Table) -> np.ndarray:
    """The score that ranks edges for people. Raw PMI puts one-off pairs first, so it is scaled by √count."""
    columns = edges.column_names
    if "weight" in columns:
        return numbers(edges, "weight") * (np.sqrt(numbers(edges, "count")) if "count" in columns else 1)
    if "count" in columns:
        return numbers(edges, "count").astype(float)
    return 1 / (1 + numbers(edges, "rank", 0)) if "rank" in columns else np.ones(len(edges))


def numbers(edges: pa.Table, column: str, missing: int = 1) -> np.ndarray:
    """A numeric column. An edge added by Cypher may lack the property, and then counts as `missing`."""
    return edges[column].fill_null(missing).to_numpy()


def among(column: pa.Array | pa.ChunkedArray, keys: Any) -> np.ndarray:
    """Which strings of a column are in `keys`, an Arrow array or any collection."""
    keys = keys if isinstance(keys, pa.Array | pa.ChunkedArray) else pa.array(list(keys), pa.string())
    return pc.is_in(column, keys).to_numpy(zero_copy_only=False)


def first_by_key(table: pa.Table, key: str) -> pa.Table:
    """The first row of each key, sorted by key."""
    keys = pc.unique(table[key]).drop_null().sort()
    return table.take(pc.index_in(keys, table[key].combine_chunks()))


def rows_by_key(table: pa.Table, column: str, keys: pa.Array) -> pa.Table:
    """The first row of each of `keys`, in their order. A key that the table lacks has nulls for the rest."""
    rows = table.take(pc.index_in(keys, table[column].combine_chunks()))
    return rows.set_column(table.column_names.index(column), column, keys)


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """`nodes[label]` has a row a node. `edges[type]` has `start` and `end` as row numbers, then the properties."""

    nodes: dict[str, pa.Table]
    edges: dict[str, pa.Table]

    @classmethod
    def from_keys(cls, edges: Mapping[str, pa.Table], nodes: Mapping[str, pa.Table] | None = None) -> Self:
        """Build from edges whose endpoints are keys. Endpoints that `nodes` lacks are added; nodes end up sorted."""
        tables = {}
        for label, node in NODES.items():
            parts = [node_schema(node).empty_table()]
            if nodes and label in nodes:
                parts.append(nodes[label].cast(node_schema(node)))
            parts += [pa.table({node.key: pc.unique(keys)}) for keys in endpoints(edges, node)]
            tables[label] = first_by_key(pa.concat_tables(parts, promote_options="default"), node.key)
        numbered = {}
        for name, edge in EDGES.items():
            table = edge_schema(edge).empty_table()
            if name in edges:
                table = with_optional_columns(name, edges[name]).cast(edge_schema(edge))
            for column, (side, node) in enumerate((("start", edge.start), ("end", edge.end))):
                rows = pc.index_in(table[side], tables[node.label][node.key].combine_chunks())
                table = table.set_column(column, side, rows)
            numbered[name] = table
        return cls(tables, numbered)

    @classmethod
    def from_words(cls, words: pa.Array, edges: Mapping[str, pa.Table]) -> Self:
        """Build from word-to-word edges whose endpoints index `words`. Words without an edge are left out."""
        used = np.zeros(len(words), bool)
        for rows in endpoints(edges, NODES["Word"]):
            used[rows.to_numpy()] = True
        renumber = (np.cumsum(used) - 1).astype(np.int32)
        graph = cls.from_keys({})
        graph.nodes["Word"] = pa.table({"text": words.filter(used)})
        for name, table in edges.items():
            for column, side in enumerate(("start", "end")):
                table = table.set_column(column, side, pa.array(renumber[table[side].to_numpy()]))
            graph.edges[name] = table
        return graph

    @classmethod
    def load(cls, folder: Path) -> Self:
        graph = cls.from_keys({})
        for tables in (graph.nodes, graph.edges):
            for name in tables:
                tables[name] = feather.read_table(folder / name, memory_map=True)
        return graph

    def write(self, folder: Path, compression: str) -> None:
        """A new folder with an Arrow file for each table."""
        folder.mkdir(parents=True)
        for name, table in (self.nodes | self.edges).items():
            feather.write_feather(table.combine_chunks(), folder / name, compression, chunksize=max(len(table), 1))

    def plus(self, other: "Graph") -> "Graph":
        """Both graphs' nodes and edges. A node that both have keeps this one's row."""
        nodes = {}
        for label, node in NODES.items():
            theirs = other.nodes[label]
            new = theirs.filter(~among(theirs[node.key], self.keys(label)))
            nodes[label] = pa.concat_tables([self.nodes[label], new])
        rows = {
            label: pc.index_in(other.keys(label), nodes[label][NODES[label].key].combine_chunks()) for label in NODES
        }
        edges = {}
        for name, edge in EDGES.items():
            theirs = other.edges[name]
            theirs = theirs.set_column(0, "start", rows[edge.start.label].take(theirs["start"]))
            theirs = theirs.set_column(1, "end", rows[edge.end.label].take(theirs["end"]))
            edges[name] = pa.concat_tables([self.edges[name], theirs])
        return Graph(nodes, edges)

    def keys(self, label: str) -> pa.Array:
        return self.nodes[label][NODES[label].key].combine_chunks()

    def ends(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.edges[name]["start"].to_numpy(), self.edges[name]["end"].to_numpy()

    def keyed(self, name: str, offset: int = 0, length: int | None = None) -> pa.Table:
        """Edges of one type, with keys for endpoints."""
        edge = EDGES[name]
        table = self.edges[name].slice(offset, length)
        table = table.set_column(0, "start", self.keys(edge.start.label).take(table["start"]))
        return table.set_column(1, "end", self.keys(edge.end.label).take(table["end"]))

    def matrix(self, name: str, values: np.ndarray | None = None) -> "sparse.csr_array":
        """The adjacency matrix of an edge type, mirrored if the type is symmetric. Parallel edges add up.

        Entries are `values`, else the weight, else the count, else 1.
        """
        from scipy import sparse

        edge = EDGES[name]
        table = self.edges[name]
        if values is None:
            column = next((c for c in ("weight", "count") if c in edge.properties), None)
            values = numbers(table, column) if column else np.ones(len(table))
        shape = (len(self.nodes[edge.start.label]), len(self.nodes[edge.end.label]))
        matrix = sparse.csr_array((values.astype(np.float32), self.ends(name)), shape=shape)
        if edge.symmetric:
            matrix = matrix + matrix.T - sparse.diags_array(matrix.diagonal())
        matrix.eliminate_zeros()
        return matrix

    def sources(self) -> set[str]:
        return {name for table in self.edges.values() for name in pc.unique(table["source"]).drop_null().to_pylist()}

    def counts(self) -> dict[str, int]:
        return {name: len(table) for name, table in (self.nodes | self.edges).items() if len(table)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.counts()})"


def endpoints(edges: Mapping[str, pa.Table], node: NodeType) -> Iterator[pa.ChunkedArray]:
    """Every endpoint column that points at nodes of one label."""
    for name, table in edges.items():
        for side, at in (("start", EDGES[name].start), ("end", EDGES[name].end)):
            if at == node and len(table):
                yield table[side]
