"""Load and pull rates for Brown's PMI edges on both engines, beside the usual way of doing each on Neo4j."""

import os
import secrets
import socket
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import Inputs
from lexigraph import LocalNeo4j, Workspace
from lexigraph.core.graph import Graph
from lexigraph.core.schema import EDGES
from lexigraph.store.change import GraphChange
from lexigraph.store.neo4j.connection import Connection
from lexigraph.store.neo4j.engine import EDGES_A_BATCH
from lexigraph.store.settings import Settings
from lexigraph.store.storage import Storage


def load(storage: Storage, graph: Graph) -> None:
    with storage.writing("benchmark") as write:
        write.change_graph(GraphChange(graph))


def pull(storage: Storage) -> int:
    return len(storage.read(lambda now: now.graph.edges(EDGES["PMI"])))


def load_maps(connection: Connection, graph: Graph) -> None:
    """The peer's nodes have a label of their own, under the same kind of constraint."""
    connection.write("UNWIND $words AS text MERGE (:Peer {text: text})", words=graph.keys("Word").to_pylist())
    for at in range(0, len(graph.edges["PMI"]), EDGES_A_BATCH):
        connection.write(
            "UNWIND $rows AS row MATCH (a:Peer {text: row.start}) MATCH (b:Peer {text: row.end}) "
            "CREATE (a)-[:PEER {weight: row.weight, count: row.count, source: row.source}]->(b)",
            rows=graph.keyed("PMI", at, EDGES_A_BATCH).to_pylist(),
        )


def pull_rows(connection: Connection) -> int:
    query = "MATCH (a:Peer)-[e:PEER]->(b:Peer) RETURN a.text, b.text, e.weight, e.count, e.source"
    return connection.read(query, lambda result: sum(1 for _ in result))


def engines(inputs: Inputs) -> None:
    with Workspace(inputs.brown()) as workspace:
        graph = workspace.subgraph(relations="PMI")
    edges = len(graph.edges["PMI"])
    print(f"{edges:,} edges, {os.cpu_count()} cores")

    def rate(name: str, work: Callable[[], int | None]) -> float:
        start = time.perf_counter()
        assert work() in (None, edges)
        found = edges / (time.perf_counter() - start)
        print(f"{name:40}{found:12,.0f} edges/s", flush=True)
        return found

    os.environ |= {"NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": secrets.token_hex(8)}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        embedded = Workspace(Path(folder, "embedded"))._storage
        rate("embedded load", lambda: load(embedded, graph))
        rate("embedded pull", lambda: pull(embedded))
        server = LocalNeo4j(Path(folder, "server"))
        uri = server.start(port).uri
        try:
            remote, peer = Workspace(Path(folder, "remote"))._storage, Connection(uri)
            remote.create(Settings(neo4j=uri))
            peer.write("CREATE CONSTRAINT FOR (n:Peer) REQUIRE n.text IS UNIQUE")
            # Ours goes first each time, so the peer gets the warmer server.
            loads = rate("Neo4j load", lambda: load(remote, graph))
            pulls = rate("Neo4j pull", lambda: pull(remote))
            loads /= rate("Neo4j load, UNWIND over a list of maps", lambda: load_maps(peer, graph))
            pulls /= rate("Neo4j pull, a row an edge", lambda: pull_rows(peer))
            print(f"Neo4j: ours loads {loads:.1f}x and pulls {pulls:.1f}x as fast")
            remote.close()
            peer.close()
        finally:
            server.stop()
