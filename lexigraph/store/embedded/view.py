"""Reading one Ladybug file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from lexigraph.core.errors import StoreError
from lexigraph.core.graph import edge_schema, node_schema
from lexigraph.core.schema import EdgeType, NodeType
from lexigraph.store.embedded.user_query import open_database, run_isolated
from lexigraph.store.engine import EVERY_EDGE, EdgeFilter, Query, Rows, View, where

_FEW_KEYS = 12
_SHORT_LIST = 200


@contextmanager
def _errors(path: Path) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        # Before its cause, Ladybug may promise that the data is durable, which is untrue of a staged file.
        cause = str(error).rpartition("IO exception: ")[2].partition(" path: ")[0].rstrip(".")
        raise StoreError(f"Cannot use the graph `{path}` ({cause}). Check the free disk space and memory.") from error


class EmbeddedView(View):
    def __init__(self, path: Path, read_only: bool = True) -> None:
        self.path = path
        self._read_only = read_only
        self._is_empty: dict[str, bool] = {}
        with _errors(path):
            self.database = open_database(str(path), read_only)

    def run(self, query: str, threads: int = 0, /, **parameters: Any) -> pa.Table:
        import ladybug

        used = {name: value for name, value in parameters.items() if f"${name}" in query}
        with _errors(self.path), ladybug.Connection(self.database, threads) as connection:
            result: Any = connection.execute(query, used)
            with result:
                return result.get_as_arrow(1 << 20)

    def nodes(self, node: NodeType, keys: Sequence[str] | None = None) -> pa.Table:
        columns = ", ".join(f"n.{column}" for column in node.columns)
        if keys is None:
            table = self.run(f"MATCH (n:{node.label}) RETURN {columns}")
        elif keys:
            query = f"UNWIND $keys AS wanted MATCH (n:{node.label}) WHERE n.{node.key} = wanted RETURN {columns}"
            table = self.run(query, keys=list(dict.fromkeys(keys)))
        else:
            return node_schema(node).empty_table()
        return table.rename_columns(node.columns).cast(node_schema(node))

    def edges(self, edge: EdgeType, only: EdgeFilter = EVERY_EDGE) -> pa.Table:
        schema = edge_schema(edge)
        if self._has_none(edge):
            return schema.empty_table()
        tables = [table.rename_columns(schema.names).cast(schema) for table in self._edge_rows(edge, only)]
        return pa.concat_tables(tables or [schema.empty_table()])

    def _edge_rows(self, edge: EdgeType, only: EdgeFilter) -> list[pa.Table]:
        """A few keys each use the index, a short list a filter, and a long list a join: the fastest at each size."""
        ends = {"start": f"a.{edge.start.key}", "end": f"b.{edge.end.key}"}
        pattern = f"(a:{edge.start.label})-[e:{edge.name}]->(b:{edge.end.label})"
        columns = ", ".join([*ends.values(), *(f"e.{column}" for column in edge.columns)])

        def pull(*conditions: str, first: str = "", **values: Any) -> pa.Table:
            query = f"{first} MATCH {pattern} {where([*conditions, *only.conditions(edge)])} RETURN {columns}"
            return self.run(query, **only.parameters, **values)

        if only.keys is None:
            return [pull()]
        keys = list(dict.fromkeys(only.keys))
        end = ends[only.side]
        if len(keys) <= _FEW_KEYS:
            return [pull(f"{end} = $one", one=key) for key in keys]
        if len(keys) <= _SHORT_LIST:
            return [pull(f"{end} IN $many", many=keys)]
        return [pull(f"{end} = wanted", first="UNWIND $many AS wanted", many=keys)]

    def _has_none(self, edge: EdgeType) -> bool:
        """To search an empty table of edges, Ladybug reads every node. So a file that cannot change is asked once."""
        if self._read_only and edge.name not in self._is_empty:
            self._is_empty[edge.name] = not self.count(edge)
        return self._is_empty.get(edge.name, False)

    def words_from(self, prefix: str, limit: int) -> list[str]:
        query = "MATCH (n:Word) WHERE n.text STARTS WITH $prefix RETURN n.text ORDER BY size(n.text), n.text"
        return self.run(f"{query} LIMIT {limit:d}", prefix=prefix)[0].to_pylist()

    def count(self, kind: NodeType | EdgeType) -> int:
        pattern = f"(x:{kind.label})" if isinstance(kind, NodeType) else f"()-[x:{kind.name}]->()"
        return self.run(f"MATCH {pattern} RETURN count(*)")[0][0].as_py()

    def query(self, query: Query) -> Rows:
        return run_isolated(self.path, query, write=False)


@contextmanager
def opened(path: Path, read_only: bool) -> Iterator[EmbeddedView]:
    """A file that is closed after the block. One that is written to is then complete without its log."""
    view = EmbeddedView(path, read_only)
    try:
        yield view
        if not read_only:
            view.run("CHECKPOINT")
    finally:
        view.database.close()
