"""Editing a copy of the embedded graph, or of an export, gives what building it anew would."""

import logging
import os
import random
from functools import partial

import pyarrow as pa
import pytest

from lexigraph.core.graph import Graph, edge_table
from lexigraph.core.schema import EDGES, NODES
from lexigraph.ingest import overlaps
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.search.jaccard import JaccardIndex
from lexigraph.store.change import EDGE_KEY, GraphChange
from lexigraph.store.embedded import building, editing
from lexigraph.store.embedded.view import opened
from lexigraph.store.export.changing import changed
from lexigraph.store.export.pull import Selection, pull
from tests.samples import contents, write

TYPES = ["NAMES", "PMI", "MENTIONS"]
STEPS = int(os.environ.get("LEXIGRAPH_EDITS", 6))


def random_graph(rng, source, size, words):
    def keys(prefix, choices):
        return pa.array([f"{prefix}{rng.randrange(choices)}" for _ in range(size)], pa.string())

    concepts = keys("c", words)
    documents = keys(f"{source}:", 5)
    edges = {
        "NAMES": edge_table("NAMES", source, keys("a long wörd ", words), concepts, rank=[None] * size),
        "PMI": edge_table("PMI", source, keys("w", words), keys("w", words), weight=[0.5] * size, count=[1] * size),
        "MENTIONS": edge_table("MENTIONS", source, documents, keys("w", words), count=[2] * size),
    }

    def texts(keys, seed):
        """A node always has the same ones, since a change to a node's text builds a new file."""
        choices = [None, "", "x", "a longer text, " * 3]
        return pa.array([random.Random(f"{key} {seed}").choice(choices) for key in keys], pa.string())

    nodes = {
        "Concept": pa.table({"id": concepts, "name": texts(concepts, 0), "gloss": texts(concepts, 1)}),
        "Document": pa.table(
            {
                "id": documents,
                "name": texts(documents, 0),
                "title": texts(documents, 1),
                "source": [source] * size,
                "split": [rng.choice(["train", "dev"])] * size,
            }
        ),
    }
    return Graph.from_keys(edges, nodes)


def in_order(graph):
    return {name: sorted(rows, key=str) for name, rows in contents(graph).items()}


def test_any_edits_equal_a_new_build(tmp_path, caplog):
    """LEXIGRAPH_EDITS sets how many, for a longer run."""
    caplog.set_level(logging.INFO)
    rng = random.Random(0)
    with opened(tmp_path / "empty", read_only=False) as empty:
        building.create_tables(empty)
        building.build(tmp_path / "0", empty, None, GraphChange(random_graph(rng, "large", 600, 400)))
    for step in range(STEPS):
        with opened(tmp_path / str(step), read_only=True) as current:
            export = pull(current, Selection(TYPES))
            source = rng.choice("abc")
            replaced = source if step % 3 == 2 else None
            some = export.keyed("PMI").take(rng.sample(range(len(export.edges["PMI"])), rng.choice([1, 3])))
            added = random_graph(rng, source, rng.choice([1, 4, 10, 100]), 500)
            change = GraphChange(added, {"PMI": some.select(EDGE_KEY)}, loses_no_word=True)
            change = change if rng.random() < 0.7 else GraphChange()
            building.build(tmp_path / "built", current, replaced, change)
            if replaced or not editing.edit(tmp_path / str(step + 1), current, change):
                assert replaced or "unused" in caplog.messages[-1]
                building.build(tmp_path / str(step + 1), current, replaced, change)
        with opened(tmp_path / "built", read_only=True) as built, opened(tmp_path / str(step + 1), True) as edited:
            assert in_order(pull(edited, Selection())) == in_order(pull(built, Selection())), step
            carried = changed(export, TYPES, change, replaced)
            pulled = pull(built, Selection(TYPES))
            assert in_order(carried) == in_order(pulled) and carried.nodes == pulled.nodes, step
            word = carried.keys("Word")[-1].as_py()
            only = editing.EdgeFilter([word], side="end")
            assert len(edited.edges(EDGES["PMI"], only)) == len(built.edges(EDGES["PMI"], only))
        assert editing.finds_every_key(tmp_path / str(step + 1))
        (tmp_path / "built").unlink()
        (tmp_path / str(step)).unlink()


def test_the_check_of_the_keys_asks_the_index(embedded, monkeypatch):
    """Ladybug could answer the same query by a join, which would pass whatever the index held."""
    view = embedded.init()._storage.read(lambda now: now.graph)
    run = view.run
    plans = []

    def explaining(query, *rest):
        plans.append(run(f"EXPLAIN {query}")[0][0].as_py())
        return run(query, *rest)

    monkeypatch.setattr(view, "run", explaining)
    assert editing._index_is_whole(view, [NODES["Word"]])
    assert "PRIMARY_KEY_LOOKUP" in plans[0]


@pytest.mark.parametrize("loses_keys", [False, True])
def test_a_small_write_builds_nothing_unless_keys_are_lost(embedded, tmp_path, monkeypatch, loses_keys):
    embedded.ingest_definitions(write(tmp_path / "terms.tsv", "dog\ta pet\n"))
    builds = []
    build = building.build
    monkeypatch.setattr(building, "build", lambda *arguments: builds.append(build(*arguments)))
    if loses_keys:
        monkeypatch.setattr(editing, "_index_is_whole", lambda *_: False)
    embedded.define("yak", "an ox")
    assert len(builds) == loses_keys and embedded.definitions("yak") and embedded.check().ok


@pytest.mark.parametrize("budget", [6, 4_000])
def test_an_earlier_search_for_overlaps_saves_work_and_changes_nothing(monkeypatch, budget):
    """With a small budget the search is not exact, and must still miss the same pairs."""
    monkeypatch.setattr(overlaps, "JaccardIndex", partial(JaccardIndex, budget=budget))
    rng = random.Random(0)
    elements = [first + second for first in "bcfghjklpq" for second in "bcfghjklpqrvwxz"]
    entries = {f"w{n}": " ".join(rng.sample(elements, 3)) for n in range(150)}
    earlier = None
    for _ in range(25):
        word = f"w{rng.randrange(200)}"
        entries[word] = rng.choice(["", "the", " ".join(rng.sample(elements, 3))])
        knowledge = Knowledge("test")
        for entry in entries.items():
            knowledge.define(*entry)
        search = overlaps.search_definitions(knowledge.graph(), 0.1, 2, earlier)
        fresh = overlaps.search_definitions(knowledge.graph(), 0.1, 2)
        assert contents(overlaps.link_definitions(search, "o", 2)) == contents(overlaps.link_definitions(fresh, "o", 2))
        if earlier:
            assert len(set(search["digest"].to_pylist()) - set(earlier["digest"].to_pylist())) < 40
        earlier = search
