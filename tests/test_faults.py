"""After a kill, a full disk or a stopped server, a source is the old one or the new one, whole."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from lexigraph import StoreError, Workspace
from lexigraph.store.catalog import Catalog
from lexigraph.store.neo4j import connection, engine
from tests.samples import KILLER, SYNSETS, contents, write, write_glossary, write_vectors, write_wordnet

# Where to die: the function, the call, and whether the write has committed by then.
POINTS = {
    "embedded": [("embedded.building._copy", 5, False), ("embedded.engine.EmbeddedEngine.settle", 1, True)],
    "neo4j": [
        ("neo4j.engine.Neo4jEngine._write_batch", 5, False),
        ("neo4j.connection.Connection.write_in_batches", 1, True),
        ("neo4j.connection.Connection.write_in_batches", 6, True),
    ],
}


def everything(workspace):
    status = workspace.status()
    return contents(workspace.subgraph()), status.nodes, status.edges, {s.name: s.fingerprint for s in status.sources}


@pytest.fixture
def versions(ws, tmp_path):
    """Two versions of a source named `wn`, and what a workspace with each holds. `ws` is left with the old one."""
    old, new = write_wordnet(tmp_path / "old"), write_wordnet(tmp_path / "new")
    write(new / "data.noun", (new / "data.noun").read_text().replace("kitten", "kitty").replace("barks", "howls"))
    ws.ingest_definitions(write_glossary(tmp_path / "glossary.jsonl"))
    found = {}
    for folder in (new, old):
        ws.ingest_triples(folder, "wn")
        found[folder] = everything(ws)
    assert found[old] != found[new]
    return old, new, found


def stored_counts(workspace):
    """What the database itself holds, hidden or not."""
    (edges,) = workspace.cypher("MATCH ()-[e]->() RETURN count(e) AS n")
    (words,) = workspace.cypher("MATCH (w:Word) RETURN count(w) AS n")
    return edges["n"], words["n"]


def assert_whole(workspace, expected):
    assert everything(workspace) == expected
    assert stored_counts(workspace) == (sum(expected[2].values()), expected[1]["Word"])
    assert len(list(workspace.path.glob("graph/*.lbug"))) <= 1


def kill(workspace, point, call, *command):
    arguments = [sys.executable, "-c", KILLER, f"lexigraph.store.{point}", str(call), "-w", workspace.path, *command]
    assert subprocess.run(arguments).returncode == -signal.SIGKILL


def test_a_killed_replace(ws, versions):
    old, new, found = versions
    for point, call, committed in [("catalog.Catalog.commit", 1, False), *POINTS[ws.status().engine]]:
        kill(ws, point, call, "ingest", "triples", new, "--name", "wn")
        assert_whole(ws, found[new if committed else old])
        ws.ingest_triples(old, "wn")


def test_a_killed_remove(ws, versions):
    old, _, found = versions
    kill(ws, "catalog.Catalog.commit", 1, "remove", "wn")
    assert_whole(ws, found[old])
    kill(ws, *POINTS[ws.status().engine][-1][:2], "remove", "wn")
    assert [source.name for source in ws.status().sources] == ["glossary"] and stored_counts(ws) == (12, 6)


def test_a_killed_vector_ingest_leaves_no_files(embedded, tmp_path):
    embedded.ingest_vectors(write_vectors(tmp_path / "v.txt", ["a"], [[1, 2]]))
    before = embedded.status()
    kill(embedded, "catalog.Catalog.commit", 1, "ingest", "vectors", write_vectors(tmp_path / "v.txt", ["b"], [[3, 4]]))
    assert embedded.status() == before and len(list(embedded.path.glob("vectors/*"))) == 1


def test_a_full_disk(ws, versions, tmp_path):
    """A limit on file size makes real writes fail as they do on a full disk: the graph's, the catalog's, a table's."""
    old, new, found = versions
    table = write_vectors(tmp_path / "v.txt", [f"w{n}" for n in range(3_000)], [[1] * 50] * 3_000)
    limited = (
        "import resource, sys, lexigraph.cli as c; resource.setrlimit(1, (int(sys.argv[1]),) * 2); c.main(sys.argv[2:])"
    )
    ws.close()
    failures = 0
    for limit, command in [
        (200_000, ["vectors", table]),
        *((n, ["triples", new, "--name", "wn"]) for n in (1, 33_000, 200_000)),
    ]:
        arguments = [sys.executable, "-B", "-c", limited, str(limit), "-w", ws.path, "ingest", *command]
        done = subprocess.run(arguments, capture_output=True, text=True)
        if done.returncode:
            failures += 1
            assert done.returncode == 1 and done.stderr.count("Error: ") == 1 and "free" in done.stderr, done.stderr
        assert_whole(ws, found[old if done.returncode else new])
        ws.ingest_triples(old, "wn")
        ws.close()
    assert failures >= 2 and not list(ws.path.glob("vectors/*"))


@pytest.mark.parametrize("ws", ["on_neo4j"], indirect=True)
def test_a_server_that_dies_mid_load(ws, versions, neo4j_server, monkeypatch):
    old, new, found = versions
    write_batch = engine.Neo4jEngine._write_batch

    def dying(self, query, *rest):
        if ":RELATED" in query:
            os.kill(neo4j_server.status().pid, signal.SIGKILL)
        return write_batch(self, query, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(engine.Neo4jEngine, "_write_batch", dying)
        patch.setattr(connection, "RETRY_SECONDS", 1)
        ws.close()
        for attempt in (lambda: ws.ingest_triples(new, "wn"), ws.status):
            with pytest.raises(StoreError, match="Cannot reach Neo4j"):
                attempt()
    neo4j_server.start()
    assert_whole(ws, found[old])


def test_a_batch_that_is_retried_after_it_committed_runs_once(on_neo4j, tmp_path, monkeypatch):
    once = connection.Connection.write
    monkeypatch.setattr(connection.Connection, "write", lambda *a, **k: [once(*a, **k), once(*a, **k)][1])
    source = on_neo4j.ingest_triples(write_wordnet(tmp_path / "wn"))
    assert source.counts["Concept"] == sum(map(len, SYNSETS.values()))
    assert stored_counts(on_neo4j)[0] == sum(source.counts[name] for name in ("NAMES", "RELATED", "DEFINED_AS"))


def test_readers_keep_working_and_a_second_writer_is_told(ws, versions, monkeypatch):
    old, new, found = versions
    commit, seen = Catalog.commit, []

    def looking(*arguments):
        with Workspace(ws.path, wait=0) as other:
            seen.append(everything(other))
            with pytest.raises(StoreError, match=rf"Process {os.getpid()} \(ingest wn\) is writing"):
                other.remove("glossary")
            commit(*arguments)
            seen.append(other.subgraph().edges)

    monkeypatch.setattr(Catalog, "commit", looking)
    ws.ingest_triples(new, "wn")
    assert seen == [found[old], ws.subgraph().edges]


def test_racing_writers_wait_and_readers_see_only_whole_sources(ws, versions):
    old, new, found = versions

    def replace(folder):
        with Workspace(ws.path) as other:
            for _ in range(3):
                done.append(other.ingest_triples(folder, "wn"))

    done, writers = [], [threading.Thread(target=replace, args=[folder]) for folder in (old, new)]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        assert ws.subgraph().keyed("DEFINED_AS").to_pylist() in [found[v][0]["DEFINED_AS"] for v in (old, new)]
    assert len(done) == 6 and everything(ws) in found.values()
