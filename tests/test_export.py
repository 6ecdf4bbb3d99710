"""Subgraphs, their formats, and dumps."""

import json
import subprocess
import sys
from pathlib import Path

import networkx
import numpy as np
import pytest
import torch
from pyarrow import parquet
from scipy import sparse

import lexigraph
from lexigraph import InputError, Workspace
from lexigraph.core.graph import Graph
from lexigraph.models.imputation.paper.gcn import GCN, receptive_field, row_normalise
from lexigraph.models.masked_words.paper.graphs import normalise
from lexigraph.models.masked_words.paper.layers import StaticGraph
from lexigraph.store.export.pull import in_order
from lexigraph.store.export.tensors import from_dgl, import_dgl
from tests.samples import SENTENCES, TINY_BERT, contents, write, write_glossary, write_vectors

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def dgl():
    if sys.version_info >= (3, 12):
        pytest.skip("DGL WAS NOT TESTED: it has no build for this Python")
    return import_dgl()


@pytest.fixture
def zoo(embedded, populate, tmp_path):
    embedded.ingest_definitions(write_glossary(tmp_path / "odd.jsonl", {"<a & b>": 'x\x01 "y" ]]>'}))
    embedded.ingest_vectors(write_vectors(tmp_path / "tiny.txt", ["dog", "cat", "young"], np.eye(3)))
    return populate(embedded)


def words(graph):
    return set(graph.keys("Word").to_pylist())


def test_both_engines_export_identical_graphs(embedded, on_neo4j, populate):
    for workspace in (embedded, on_neo4j):
        populate(workspace)
    for options in ({}, {"top": 2}, {"around": "dog", "hops": 2, "top": 3}, {"sources": "pets", "min_weight": 0.5}):
        assert contents(embedded.subgraph(**options)) == contents(on_neo4j.subgraph(**options))
    assert embedded.neighbors("dog") == on_neo4j.neighbors("dog")


def test_hops_give_the_induced_neighbourhood(pets):
    whole = networkx.Graph((row["start"], row["end"]) for row in pets.subgraph().keyed("PMI").to_pylist())
    for hops in (0, 1, 2):
        part, expected = pets.subgraph("mouse", hops, relations="pmi"), networkx.ego_graph(whole, "mouse", hops)
        assert words(part) == set(expected) and len(part.edges["PMI"]) == expected.number_of_edges()


def test_filters(pets):
    assert words(pets.subgraph("tail", 3, relations="part_of")) == {"tail", "dog"}
    assert pets.subgraph(sources=["glossary"]).counts() == dict.fromkeys(
        ["Word", "Concept", "Definition", "NAMES", "DEFINED_AS"], 6
    )
    assert pets.subgraph(relations="OVERLAPS", min_weight=0.5).keyed("OVERLAPS")["weight"].to_pylist() == [2 / 3]
    assert words(pets.subgraph("cat", relations="PMI", top=1)) == {"cat", "chased"}
    whole, strongest = (pets.subgraph(relations="TFIDF", top=top).matrix("TFIDF") for top in (None, 1))
    assert strongest.nnz < whole.nnz and (strongest.toarray().max(1) == whole.toarray().max(1)).all()
    for mistake in ({"relations": "PMY"}, {"sources": "nope"}, {"around": "zebra"}, {"top": 0}, {"vectors": "nope"}):
        with pytest.raises(InputError):
            pets.subgraph(**mistake)


def test_dgl_round_trip(zoo, dgl, tmp_path):
    graph = zoo.subgraph(vectors="tiny")
    graph.save(tmp_path / "g.dgl", "dgl")
    loaded = lexigraph.load_dgl(tmp_path / "g.dgl")
    assert loaded.num_edges("PMI") == 2 * len(graph.edges["PMI"]) and loaded.num_edges("NEXT") == len(
        graph.edges["NEXT"]
    )
    assert loaded.nodes["Word"].data["x"][loaded.names["Word"]["text"].index("cat")].tolist() == [0, 1, 0]
    back, features = from_dgl(loaded)
    assert back.nodes == graph.nodes and back.counts() == graph.counts()
    assert all(abs(back.matrix(name) - graph.matrix(name)).sum() == 0 for name in graph.edges)
    ordered = Graph(back.nodes, {name: in_order(table) for name, table in back.edges.items()})
    assert ordered.keyed("RELATED") == graph.keyed("RELATED")
    assert features.table(back.keys("Word").to_pylist()).words == ["dog", "cat"]


def test_dgls_message_passing_equals_our_layers(zoo, dgl):
    exported = zoo.subgraph(relations=["PMI", "TFIDF"])
    graph, features = exported.to_dgl(), torch.randn(len(exported.nodes["Word"]), 4)

    def looped(name, scale):
        part = dgl.graph(graph.edges(etype=name), num_nodes=len(features))
        return dgl.add_self_loop(part), torch.cat([scale * graph.edges[name].data["weight"], torch.ones(len(features))])

    scales = {"PMI": 0.3, "TFIDF": 2.0}
    ours = StaticGraph([normalise(exported.matrix(name), scale) for name, scale in scales.items()], 4, dynamic=0)
    ours.weight.data.normal_()
    theirs = 0
    for (name, scale), weight in zip(scales.items(), ours.weight.chunk(2), strict=True):
        part, weights = looped(name, scale)
        convolve = dgl.nn.GraphConv(4, 4, "none", weight=False, bias=False)
        theirs = theirs + convolve(part, features, weight, dgl.nn.EdgeWeightNorm("both")(part, weights))
    torch.testing.assert_close(ours.fold(features), theirs)

    network, (part, weights), hidden = GCN(4), looped("PMI", 1), features
    for depth, layer in enumerate(network.layers):
        hidden = layer(dgl.ops.u_mul_e_sum(part, hidden, dgl.nn.EdgeWeightNorm("right")(part, weights)))
        hidden = hidden.relu() if depth < 2 else hidden
    inputs, blocks = receptive_field(row_normalise(exported.matrix("PMI")), np.arange(len(features)))
    torch.testing.assert_close(network(features[inputs], blocks), hidden)


def test_a_broken_dgl_breaks_only_dgl_export(zoo, cli, tmp_path, monkeypatch):
    write(tmp_path / "broken/dgl.py", "raise OSError('libdgl.so: cannot open')")
    monkeypatch.syspath_prepend(tmp_path / "broken")
    monkeypatch.delitem(sys.modules, "dgl", raising=False)
    result = cli("export", tmp_path / "out.dgl", "--format", "dgl")
    assert result.code == 1 and "pip install 'lexigraph[dgl]'" in result.err and not (tmp_path / "out.dgl").exists()
    assert cli("export", tmp_path / "out", "--format", "scipy").code == 0


def test_the_other_formats_load_in_their_own_libraries(zoo, cli, tmp_path):
    graph = zoo.subgraph(vectors="tiny")
    names, pmi = graph.keys("Word").to_pylist(), graph.matrix("PMI").toarray()
    for kind in ("pyg", "scipy", "parquet", "graphml"):
        done = cli("export", tmp_path / kind, "--format", kind, "--vectors", "tiny", "--json")
        assert done.json["counts"] == graph.counts()

    for data in (lexigraph.load_pyg(tmp_path / "pyg"), graph.to_pyg()):
        edges = data["Word", "PMI", "Word"]
        assert data.validate() and data["Word"].text == names and data["Word"].x.shape == (len(names), 3)
        assert (sparse.coo_array((edges.weight, tuple(edges.edge_index)), pmi.shape).toarray() == pmi).all()

    assert (sparse.load_npz(tmp_path / "scipy/PMI.npz").toarray() == pmi).all() and (pmi == pmi.T).all()
    assert (graph.to_scipy()["PMI"].toarray() == pmi).all()
    assert json.loads((tmp_path / "scipy/nodes.json").read_text())["Word"]["text"] == names

    assert parquet.read_table(tmp_path / "parquet/PMI.parquet") == graph.keyed("PMI")
    assert parquet.read_table(tmp_path / "parquet/Word.parquet")["vector"][names.index("dog")].as_py() == [1, 0, 0]

    drawn = networkx.read_graphml(tmp_path / "graphml", force_multigraph=True)
    assert drawn.number_of_nodes() + drawn.number_of_edges() == sum(graph.counts().values())
    assert {"<a & b>", 'x\ufffd "y" ]]>'} <= {label for _, label in drawn.nodes(data="label")}
    assert sum(e["weight"] for *_, e in drawn.edges(data=True) if e["type"] == "PMI") == pytest.approx(pmi.sum() / 2)


def test_an_export_never_empties_a_folder(zoo, tmp_path):
    mine = write(tmp_path / "mine/notes.txt", "mine")
    with pytest.raises(InputError, match="not empty"):
        zoo.subgraph().save(mine.parent, "parquet")
    assert mine.exists()


@pytest.mark.parametrize(
    ("script", "source", "base", "expected"),
    [
        ("train_kg2vec_from_dgl.py", Path(TINY_BERT).name, [], "puppy"),
        ("train_mgbert_from_dgl.py", "wordnet-examples", [TINY_BERT], "coffee"),
    ],
)
def test_the_examples_run(demo, dgl, tmp_path, script, source, base, expected):
    command = [sys.executable, EXAMPLES / script, demo.path, source, tmp_path, *base]
    assert expected in subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()


def test_a_dump_goes_to_neo4j_and_back_whole(zoo, on_neo4j, tmp_path):
    zoo.cypher("CREATE (:Word {text: 'alone'})", write=True)
    filled = zoo.train_mgbert(base=TINY_BERT, preset="paper", max_steps=1, compare=False).fill("the [MASK] barked")
    back = Workspace(tmp_path / "back")
    for number, (origin, copy) in enumerate([(zoo, on_neo4j), (on_neo4j, back)]):
        origin.dump(tmp_path / f"dump-{number}")
        copy.restore(tmp_path / f"dump-{number}")
        assert contents(copy.subgraph()) == contents(zoo.subgraph())
        assert (copy.status().sources, copy.status().runs, copy.status().stale) == (
            zoo.status().sources,
            zoo.status().runs,
            {},
        )
        assert (copy.subgraph(vectors="tiny").vectors == zoo.subgraph(vectors="tiny").vectors).all()
        assert copy.sentences("pets") == SENTENCES and copy.mgbert().fill("the [MASK] barked") == filled
    for workspace in (on_neo4j, zoo):
        workspace.remove("glossary")
    assert contents(on_neo4j.subgraph()) == contents(zoo.subgraph())


def test_a_bad_restore_changes_nothing(zoo, tmp_path):
    zoo.dump(tmp_path / "dump")
    with pytest.raises(InputError, match="is not empty"):
        zoo.restore(tmp_path / "dump")
    write(tmp_path / "dump/graph/PMI.parquet", "cut")
    with pytest.raises(InputError, match=r"PMI\.parquet is missing or cut off"):
        Workspace(tmp_path / "new").restore(tmp_path / "dump")
    assert not (tmp_path / "new").exists()
