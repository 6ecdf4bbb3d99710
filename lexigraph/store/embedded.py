"""The embedded engine, Ladybug.

A reader beside a writer on one Ladybug file sees stale rows and errors, and deleting edges is slow. So a graph file
never changes once it is committed: each write builds the next file, and the catalog says which one is current.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.errors import StoreError
from lexigraph.core.graph import Graph, among, edge_schema, endpoints, first_by_key, node_schema
from lexigraph.core.progress import stage
from lexigraph.core.schema import CONCEPT, EDGES, NODES, EdgeType, NodeType
from lexigraph.store.disk import sync
from lexigraph.store.embedded_query import open_database, run_isolated
from lexigraph.store.engine import EVERY_EDGE, EdgeFilter, Engine, Query, Rows, View, where
from lexigraph.store.records import Load, State

_COPY_ROWS = 2_000_000
_SHORT_LIST = 64


@contextmanager
def _errors(path: Path) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise StoreError(f"Cannot use the graph `{path}` ({error}). Check the free disk space and memory.") from error


class EmbeddedView(View):
    def __init__(self, path: Path, read_only: bool = True) -> None:
        self.path = path
        with _errors(path):
            self.database = open_database(str(path), read_only)

    def run(self, query: str, threads: int = 0, /, **parameters: Any) -> pa.Table:
        import ladybug

        used = {name: value for name, value in parameters.items() if f"${name}" in query}
        with _errors(self.path), ladybug.Connection(self.database, threads) as connection:
            result: Any = connection.execute(query, used)
            with result:
                return result.get_as_arrow(1 << 20)

    def _pull(
        self, pattern: str, key: str, keys: Sequence[str] | None, conditions: list[str], columns: str, **values: Any
    ) -> pa.Table:
        """One key uses the index, a short list a filter, and a long list a join: each is the fastest at its size."""
        unwind = ""
        if keys is not None:
            keys = list(dict.fromkeys(keys))
            values |= {"one": keys[0] if keys else "", "many": keys}
            if len(keys) > _SHORT_LIST:
                unwind, match = "UNWIND $many AS wanted", f"{key} = wanted"
            else:
                match = f"{key} IN $many" if len(keys) > 1 else f"{key} = $one" if keys else "false"
            conditions = [match, *conditions]
        return self.run(f"{unwind} MATCH {pattern} {where(conditions)} RETURN {columns}", **values)

    def nodes(self, node: NodeType, keys: Sequence[str] | None = None) -> pa.Table:
        columns = ", ".join(f"n.{column}" for column in node.columns)
        table = self._pull(f"(n:{node.label})", f"n.{node.key}", keys, [], columns)
        return table.rename_columns(node.columns).cast(node_schema(node))

    def edges(self, edge: EdgeType, only: EdgeFilter = EVERY_EDGE) -> pa.Table:
        ends = {"start": f"a.{edge.start.key}", "end": f"b.{edge.end.key}"}
        pattern = f"(a:{edge.start.label})-[e:{edge.name}]->(b:{edge.end.label})"
        columns = ", ".join([*ends.values(), *(f"e.{column}" for column in edge.columns)])
        table = self._pull(pattern, ends[only.side], only.keys, only.conditions(edge), columns, **only.parameters)
        return table.rename_columns(edge_schema(edge).names).cast(edge_schema(edge))

    def count(self, kind: NodeType | EdgeType) -> int:
        pattern = f"(x:{kind.label})" if isinstance(kind, NodeType) else f"()-[x:{kind.name}]->()"
        return self.run(f"MATCH {pattern} RETURN count(*)")[0][0].as_py()

    def query(self, query: Query) -> Rows:
        return run_isolated(self.path, query, write=False)


class EmbeddedEngine(Engine):
    name = "embedded"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._view: EmbeddedView | None = None

    def _path(self, generation: int) -> Path:
        return self._folder / f"{generation}.lbug"

    def create(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        with self._writing(0) as target:
            _create_tables(target)

    def view(self, state: State) -> EmbeddedView:
        view = self._view
        if view is None or view.path != self._path(state.generation):
            view = self._view = EmbeddedView(self._path(state.generation))
        return view

    def stage(self, state: State, load: Load, graph: Graph) -> None:
        current = self.view(state)
        old = {label: current.nodes(node) for label, node in NODES.items() if len(graph.nodes[label])}
        concepts = _merge_concepts(old.get("Concept"), graph.nodes["Concept"])
        appending = load.replaces is None and concepts is None
        if appending:
            shutil.copyfile(current.path, self._path(load.number))
        with self._writing(load.number) as target, stage("Writing the graph"):
            if appending:
                for label, table in old.items():
                    _copy(target, label, graph.nodes[label].filter(~among(graph.keys(label), table[NODES[label].key])))
            else:
                _rebuild(current, target, load.replaces, graph, concepts)
            for name, table in graph.edges.items():
                for at in range(0, len(table), _COPY_ROWS):
                    _copy(target, name, graph.keyed(name, at, _COPY_ROWS))

    def curate(self, state: State, load: Load, query: Query) -> Rows:
        shutil.copyfile(self._path(state.generation), self._path(load.number))
        rows = run_isolated(self._path(load.number), query, write=True)
        sync(self._path(load.number))
        return rows

    def settle(self, state: State) -> None:
        for path in self._folder.iterdir():
            if path != self._path(state.generation):
                path.unlink()

    def close(self) -> None:
        self._view = None

    @contextmanager
    def _writing(self, generation: int) -> Iterator[EmbeddedView]:
        target = EmbeddedView(self._path(generation), read_only=False)
        try:
            yield target
            target.run("CHECKPOINT")
        finally:
            target.database.close()
        sync(target.path)


def _create_tables(target: EmbeddedView) -> None:
    for label, node in NODES.items():
        columns = ", ".join(f"{column} STRING" for column in node.columns)
        target.run(f"CREATE NODE TABLE {label}({columns}, PRIMARY KEY ({node.key}))")
    for name, edge in EDGES.items():
        columns = ", ".join(f"{column} {kind.upper()}" for column, kind in edge.columns.items())
        target.run(f"CREATE REL TABLE {name}(FROM {edge.start.label} TO {edge.end.label}, {columns})")


def _copy(target: EmbeddedView, table: str, rows: pa.Table) -> None:
    if len(rows):
        # Ladybug reads the columns by position, and takes some names, such as `end`, for keywords.
        rows = rows.combine_chunks().rename_columns([f"c{at}" for at in range(rows.num_columns)])
        # Two threads that grow a key index can deadlock in Ladybug 0.22, so nodes load on one.
        target.run(f"COPY {table} FROM $rows", 1 if table in NODES else 0, rows=rows)


def _merge_concepts(old: pa.Table | None, new: pa.Table) -> pa.Table | None:
    """The stored concepts with the names and glosses that `new` gives them, or None if it changes none."""
    if old is None:
        return None
    update = new.take(pc.index_in(old["id"], new["id"].combine_chunks()))
    merged = pa.table({"id": old["id"]} | {name: pc.coalesce(update[name], old[name]) for name in CONCEPT.properties})
    return None if merged.equals(old) else merged


def _rebuild(current: View, target: EmbeddedView, dropped: str | None, new: Graph, concepts: pa.Table | None) -> None:
    """Copy all nodes, and the edges of every other source. A node goes when the dropped source had its last edge."""
    kept, gone = {}, {}
    for name, edge in EDGES.items():
        table = current.edges(edge)
        dropping = among(table["source"], [dropped] if dropped else [])
        kept[name], gone[name] = table.filter(~dropping), table.select(["start", "end"]).filter(dropping)
    _create_tables(target)
    for label, node in NODES.items():
        table = concepts if label == "Concept" and concepts is not None else current.nodes(node)
        keys = table[node.key]
        table = table.filter(~among(keys, _touched(gone, node)) | among(keys, _touched(kept, node)))
        _copy(target, label, first_by_key(pa.concat_tables([table, new.nodes[label]]), node.key))
    for name, table in kept.items():
        for at in range(0, len(table), _COPY_ROWS):
            _copy(target, name, table.slice(at, _COPY_ROWS))


def _touched(edges: dict[str, pa.Table], node: NodeType) -> pa.Array:
    return pa.concat_arrays([pa.array([], pa.string()), *map(pc.unique, endpoints(edges, node))])
