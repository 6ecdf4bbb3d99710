"""Writing the graph to Neo4j."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from lexigraph.core.errors import StoreError
from lexigraph.core.graph import Graph
from lexigraph.core.progress import Advance, stage
from lexigraph.core.schema import CONCEPT, DOCUMENT, EDGES, NODES, EdgeType, NodeType
from lexigraph.store.change import GraphChange
from lexigraph.store.engine import Engine, Query, Rows
from lexigraph.store.integrity.damage import Damage
from lexigraph.store.neo4j import loads
from lexigraph.store.neo4j.connection import Connection
from lexigraph.store.neo4j.loads import OWNER
from lexigraph.store.neo4j.user_query import run_user_query
from lexigraph.store.neo4j.view import Neo4jView
from lexigraph.store.records import Load, State

NODES_A_BATCH = 20_000
EDGES_A_BATCH = 10_000
EDGES_A_STRIP = 200_000
_REVISED = (CONCEPT, DOCUMENT)
"""The nodes whose properties a later load may change. A definition's id is a hash of its properties."""
_OURS_ALONE = {label: node for label, node in NODES.items() if not node.owned}
"""Other tools often keep Document nodes in the same database. Ours are told from theirs by `_load`."""

_CLAIM = f"MERGE (o:{OWNER} {{key: 'owner'}}) ON CREATE SET o.workspace = $workspace RETURN o.workspace"
_IN_BATCHES = f"IN TRANSACTIONS OF {NODES_A_BATCH} ROWS"
# A batch may commit and still be retried. The owner node, locked first, remembers the last batch, so it runs once.
# It also remembers the load in progress, so a batch from a killed writer that arrives after the tidying does nothing.
_ONCE = (
    f"MATCH (o:{OWNER} {{workspace: $workspace}}) SET o.writing = true REMOVE o.writing "
    "WITH o WHERE o.load = $load AND o.batch < $batch SET o.batch = $batch"
)


def _tiles(edges: pa.Table) -> Iterator[pa.RecordBatch]:
    """Batches that are tiles of the adjacency matrix. A transaction pays for each node that it touches."""
    edges = edges.sort_by("start")
    for at in range(0, len(edges), EDGES_A_STRIP):
        yield from edges.slice(at, EDGES_A_STRIP).sort_by("end").to_batches(EDGES_A_BATCH)


class Neo4jEngine(Engine):
    name = "neo4j"

    def __init__(self, uri: str, database: str | None, workspace: str) -> None:
        self.connection = Connection(uri, database)
        self._workspace = workspace
        self._batch = 0

    def close(self) -> None:
        self.connection.close()

    def require_free(self) -> None:
        self._refuse_other(self.owners())
        for label in _OURS_ALONE:
            if self.connection.write(f"MATCH (n:{label}) RETURN 1 LIMIT 1"):
                raise StoreError(
                    f"The database at {self.connection.uri} already has {label} nodes, which Lexigraph would mistake "
                    "for its own. Use another database."
                )

    def create(self) -> None:
        self._create_indexes()
        self._refuse_other(self.connection.write(_CLAIM, workspace=self._workspace))

    def upgrade(self, state: State, load: Load) -> None:
        self.require_owned()
        self._create_indexes()

    def _create_indexes(self) -> None:
        keys = {OWNER: "key"} | {label: node.key for label, node in _OURS_ALONE.items()}
        for label, key in keys.items():
            self.connection.write(
                f"CREATE CONSTRAINT lexigraph_{label}_{key} IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE"
            )
        for label, key in (("Concept", "name"), ("Document", "id"), ("Document", "name")):
            self.connection.write(f"CREATE INDEX lexigraph_{label}_{key} IF NOT EXISTS FOR (n:{label}) ON (n.{key})")

    def owners(self) -> list[str]:
        """Asked of a cluster's leader, so that later reads wait for everything it has committed."""
        return self.connection.write(f"MATCH (o:{OWNER}) RETURN o.workspace")

    def source_names(self) -> list[str]:
        return self.connection.write("MATCH ()-[e]->() RETURN DISTINCT e.source")

    def _refuse_other(self, owners: list[str]) -> None:
        if set(owners) - {self._workspace}:
            raise StoreError(
                f"The database at {self.connection.uri} belongs to another Lexigraph workspace. "
                "Use that workspace, or another database."
            )

    def require_owned(self) -> None:
        owners = self.owners()
        self._refuse_other(owners)
        if not owners:
            raise StoreError(
                f"The database at {self.connection.uri} no longer has this workspace's graph. "
                "Start the right server, or restore a dump into a new workspace."
            )

    def view(self, state: State) -> Neo4jView:
        self.require_owned()
        return Neo4jView(self.connection, state.pending)

    def stamp(self) -> str:
        """Neo4j keeps both counts, so they cost no scan."""
        return "-".join(
            str(self.connection.write(f"MATCH {part} RETURN count(x)")[0]) for part in ("(x)", "()-[x]->()")
        )

    def damage(self, state: State) -> list[Damage]:
        """The files are the server's to check. It must only answer, and still have the graph."""
        self.require_owned()
        return []

    def stage(self, state: State, load: Load, change: GraphChange) -> None:
        self.require_owned()
        dropping = [name for name, edges in change.removed.items() if len(edges)]
        begin = f"MATCH (o:{OWNER}) SET o.load = $load, o.batch = 0, o.dropping = $dropping"
        self.connection.write(begin, load=load.number, dropping=dropping)
        self._batch = 0
        graph = change.added
        with stage("Writing the graph", sum(graph.counts().values())) as advance:
            for name in dropping:
                self._mark_edges(EDGES[name], change.removed[name], load)
            for at in range(0, len(change.documents_gone), NODES_A_BATCH):
                query = f"{_ONCE} WITH o UNWIND $ids AS id MATCH (n:Document {{id: id}}) SET n._kept = -$load"
                self._write_batch(query, load, {"ids": list(change.documents_gone[at : at + NODES_A_BATCH])})
            for label, table in graph.nodes.items():
                self._load_nodes(NODES[label], table, load, advance)
            for name in graph.edges:
                self._load_edges(EDGES[name], graph, load, advance)

    def _mark_edges(self, edge: EdgeType, removed: pa.Table, load: Load) -> None:
        start = f"(:{edge.start.label} {{{edge.start.key}: $start[i]}})"
        end = f"(:{edge.end.label} {{{edge.end.key}: $end[i]}})"
        query = (
            f"{_ONCE} WITH o UNWIND range(0, size($start) - 1) AS i "
            f"MATCH {start}-[e:{edge.name} {{source: $source[i]}}]->{end} SET e._drop = $load"
        )
        for batch in removed.to_batches(EDGES_A_BATCH):
            self._write_batch(query, load, batch.to_pydict())

    def _load_nodes(self, node: NodeType, table: pa.Table, load: Load, advance: Advance) -> None:
        """A node that exists gets its new properties as the list `_next`, which settling applies or drops."""
        values = ", ".join(["n._load = $load", *(f"n.{name} = ${name}[i]" for name in node.properties)])
        query = f"UNWIND range(0, size(${node.key}) - 1) AS i MERGE (n:{node.label} {{{node.key}: ${node.key}[i]}}) "
        query += f"ON CREATE SET {values}"
        if node.owned:
            query += " SET n._kept = $load"
        if node in _REVISED:  # A list cannot hold a null, so an empty text stands for it.
            new = ", ".join(f"coalesce(${name}[i], '')" for name in node.properties)
            old = ", ".join(f"coalesce(n.{name}, '')" for name in node.properties)
            query += f" WITH n, [{new}] AS next WHERE next <> [{old}] SET n._next = next"
        for batch in table.to_batches(NODES_A_BATCH):
            self._write_batch(f"{_ONCE} WITH o {query}", load, batch.to_pydict())
            advance(len(batch))

    def _load_edges(self, edge: EdgeType, graph: Graph, load: Load, advance: Advance) -> None:
        """A batch looks each of its nodes up once, and its edges are lists of positions among those nodes."""
        find = " ".join(
            f"CALL () {{ UNWIND range(0, size(${side}_keys) - 1) AS i MATCH (n:{node.label} {{{node.key}: "
            f"${side}_keys[i]}}) WITH n ORDER BY i RETURN collect(n) AS {side}s }}"
            for side, node in (("start", edge.start), ("end", edge.end))
        )
        values = "".join(f"{name}: ${name}[i], " for name in edge.properties)
        query = (
            f"{_ONCE} WITH o {find} WITH starts, ends, size(starts) + size(ends) AS found "
            "CALL (starts, ends, found) { "
            "UNWIND CASE found WHEN size($start_keys) + size($end_keys) THEN range(0, size($start) - 1) END AS i "
            "WITH starts[$start[i]] AS a, ends[$end[i]] AS b, i "
            f"CREATE (a)-[:{edge.name} {{{values}source: $sources[$source[i]], _load: $load}}]->(b) }} RETURN found"
        )
        keys = {"start": graph.keys(edge.start.label), "end": graph.keys(edge.end.label)}
        for batch in _tiles(graph.edges[edge.name]):
            sources = batch["source"].dictionary_encode(null_encoding="encode")
            columns = {"sources": sources.dictionary.to_pylist(), "source": sources.indices.to_numpy().tolist()}
            columns |= {name: batch[name].to_pylist() for name in edge.properties}
            for side, names in keys.items():
                rows, positions = np.unique(batch[side].to_numpy(), return_inverse=True)
                columns |= {side: positions.tolist(), f"{side}_keys": names.take(rows).to_pylist()}
            expected = len(columns["start_keys"]) + len(columns["end_keys"])
            if self._write_batch(query, load, columns) not in ([], [expected]):
                raise StoreError("Another client deleted nodes while the source was loading. Ingest it again.")
            advance(len(batch))

    def _write_batch(self, query: str, load: Load, columns: dict[str, list[object]]) -> list[int]:
        self._batch += 1
        found = self.connection.write(query, workspace=self._workspace, load=load.number, batch=self._batch, **columns)
        if self.connection.write(f"MATCH (o:{OWNER}) RETURN [o.load, o.batch]") != [[load.number, self._batch]]:
            raise StoreError("Another client changed the database's owner while the source was loading.")
        return found

    def curate(self, state: State, load: Load, query: Query) -> Rows:
        self.require_owned()
        # `MATCH (n) DETACH DELETE n` takes the owner node too, so it is put back.
        return run_user_query(self.connection, query, lambda t: t.run(_CLAIM, workspace=self._workspace).consume())

    def settle(self, state: State) -> None:
        self.require_owned()
        load = state.pending
        if load is None:
            return
        close_load = f"MATCH (o:{OWNER}) WHERE abs(o.load) = $load SET o.load = -$load RETURN coalesce(o.dropping, [])"
        staged = self.connection.write(close_load, load=load.number)
        if not staged:
            return
        with stage("Tidying the graph"):
            self._settle_properties(load)
            if load.committed:
                self._delete_replaced(load, dropping=staged[0])
            else:
                self._undo(load, dropping=staged[0])

    def _settle_properties(self, load: Load) -> None:
        for node in _REVISED:
            action = "REMOVE n._next"
            if load.committed:
                values = ", ".join(f"n.{name} = nullIf(n._next[{at}], '')" for at, name in enumerate(node.properties))
                action = f"SET {values} {action}"
            self._for_nodes(node, "n._next IS NOT NULL", action, load)

    def _delete_replaced(self, load: Load, dropping: list[str]) -> None:
        """`dropping` names the edge types that have marked edges."""
        types = list(EDGES) if load.replaces else dropping
        for node in _OURS_ALONE.values() if types else ():
            self._for_nodes(node, loads.unwanted_node(load, node), "SET n._load = -$load", load)
        self._delete_unwanted(load, types)

    def _undo(self, load: Load, dropping: list[str]) -> None:
        for name in dropping:
            self._for_edges(EDGES[name], "e._drop = $load", "REMOVE e._drop", load)
        self._delete_unwanted(load, list(EDGES))

    def _delete_unwanted(self, load: Load, types: list[str]) -> None:
        for name in types:
            self._for_edges(EDGES[name], loads.unwanted_edge(load), "DELETE e", load)
        for node in NODES.values() if types else [DOCUMENT]:
            self._for_nodes(node, loads.unwanted_node(load, node), "DELETE n", load)

    def _for_nodes(self, node: NodeType, condition: str, action: str, load: Load) -> None:
        query = f"MATCH (n:{node.label}) WHERE {condition} CALL (n) {{ {action} }} {_IN_BATCHES}"
        self.connection.write_in_batches(query, **loads.parameters(load))

    def _for_edges(self, edge: EdgeType, condition: str, action: str, load: Load) -> None:
        pattern = f"(:{edge.start.label})-[e:{edge.name}]->(:{edge.end.label})"
        query = f"MATCH {pattern} WHERE {condition} CALL (e) {{ {action} }} {_IN_BATCHES}"
        self.connection.write_in_batches(query, **loads.parameters(load))
