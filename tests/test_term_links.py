"""Terms in neighbours, paths, the cookbook and exports."""

import json

import networkx
import pytest

import lexigraph
from lexigraph import Workspace, cookbook
from lexigraph.core.schema import FILL_EDGES, TERM_EDGES
from lexigraph.operations.standalone import _whole
from lexigraph.store.export.changing import restricted
from lexigraph.store.export.learnable import without_terms
from tests.samples import contents, write
from tests.test_export import dgl as dgl
from tests.test_terms import ABSTRACTS, ONTOLOGY, TEST_TEXT

MORE_CONCEPTS = """
[Term]
id: D:7
name: tremor
synonym: "shakes" EXACT []
synonym: "quiver" EXACT []
is_a: D:1

[Term]
id: D:8
name: earthquake
synonym: "tremor" EXACT []
"""


def build(workspace, folder, base, test_text=TEST_TEXT):
    texts = ABSTRACTS | {"109": "DM was not defined here."}
    abstracts = write(folder / "a.jsonl", "\n".join(json.dumps({"id": key, "text": texts[key]}) for key in texts))
    workspace.ingest_triples(write(folder / "diseases.obo", ONTOLOGY + MORE_CONCEPTS))
    test = write(folder / "later.jsonl", json.dumps({"id": "900", "text": test_text}))
    workspace.ingest_corpus(abstracts, test=test, base=base, id_column="id")
    return workspace


@pytest.fixture(scope="module")
def clinic(tmp_path_factory, tokenizer_folder):
    folder = tmp_path_factory.mktemp("clinic")
    with Workspace(folder / "workspace") as workspace:
        yield build(workspace, folder, tokenizer_folder)


def pairs(graph):
    return {(name, row["start"], row["end"]) for name in graph.edges for row in graph.keyed(name).to_pylist()}


def words(links):
    return [link.word for link in links]


def test_a_short_form_reaches_its_concept_by_stored_edges(clinic):
    [link] = clinic.neighbors("A-T", "is_a")
    [long_form] = words(clinic.neighbors("A-T", "ABBREVIATES"))
    assert pairs(clinic.subgraph_of([link])) == {
        ("ABBREVIATES", "A-T", long_form),
        ("VARIANT_OF", "Ataxia telangiectasia", long_form),
        ("NAMES", "Ataxia telangiectasia", "D:2"),
        ("RELATED", "D:2", "D:1"),
        ("NAMES", "nerve disease", "D:1"),
    }
    [back] = clinic.neighbors(long_form, "ABBREVIATES")
    assert (back.word, back.relation) == ("A-T", "inverse ABBREVIATES")
    assert pairs(clinic.subgraph_of([back])) == {("ABBREVIATES", "A-T", long_form)}
    assert [concept.id for concept in clinic.concepts("A-T")] == ["D:2"]
    for ends in (("A-T", "nerve disease"), ("nerve disease", "A-T")):
        assert pairs(clinic.subgraph_of(clinic.path_between(*ends))) == pairs(clinic.subgraph_of([link]))
    assert "D:1" in clinic.subgraph("A-T", 2, relations="is_a").keys("Concept").to_pylist()


def test_synonyms_do_not_crowd_out_the_rest(clinic):
    assert words(clinic.neighbors("nerve disease", "inverse is_a")) == ["Ataxia telangiectasia", "tremor"]
    assert {link.via[0] for link in clinic.neighbors("tremor", "synonym", 2)} == {"D:7", "D:8"}


def test_the_documents_that_mention_a_kind(ws, tmp_path, tokenizer_folder):
    build(ws, tmp_path, tokenizer_folder)
    expected = {
        "nerve disease": {"101", "102", "103"},
        "Diabetes Mellitus": {"104", "105", "109"},
        "dermal mucinosis": {"106"},
    }
    for concept, documents in expected.items():
        assert {row["document"] for row in ws.cypher(cookbook()[0].query, word=concept)} == documents


def test_exports_carry_documents_and_term_edges(clinic, dgl, tmp_path):
    graph = clinic.subgraph()
    for kind in ("dgl", "pyg", "scipy", "parquet", "graphml"):
        graph.save(tmp_path / kind, kind)
    assert set(TERM_EDGES) <= set(lexigraph.load_dgl(tmp_path / "dgl").etypes)
    assert "101" in lexigraph.load_pyg(tmp_path / "pyg")["Document"].name
    for name in TERM_EDGES:
        assert (tmp_path / f"scipy/{name}.npz").exists() and (tmp_path / f"parquet/{name}.parquet").exists()
    assert set(TERM_EDGES) <= {kind for *_, kind in networkx.read_graphml(tmp_path / "graphml").edges(data="type")}
    around = clinic.subgraph("A-T", relations="mentions")
    assert sorted(around.nodes["Document"]["name"].to_pylist()) == ["101", "102", "103"]


def test_what_a_model_gets_from_an_export_does_not_depend_on_the_test_text(
    clinic, embedded, dgl, tmp_path, tokenizer_folder
):
    other = build(embedded, tmp_path, tokenizer_folder, "A tremor and an earthquake.")
    assert contents(clinic.subgraph()) != contents(other.subgraph())
    ours, theirs = (without_terms(*_whole(workspace.subgraph().to_dgl()))[0] for workspace in (clinic, other))
    assert contents(ours) == contents(theirs)
    assert pairs(ours) >= {edge for edge in pairs(clinic.subgraph()) if edge[0] in ("NAMES", "NEXT")}
    assert "A-T" not in ours.keys("Word").to_pylist()
    ours, theirs = (restricted(workspace.subgraph(), FILL_EDGES) for workspace in (clinic, other))
    assert contents(ours) == contents(theirs)
