"""Wide tables, KGX, cross-references, the scope of synonyms, and the reported files of triples."""

import json
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

from lexigraph import InputError
from lexigraph.ingest.graphs.columns import TripleColumns
from lexigraph.ingest.graphs.reader import read_triples
from lexigraph.text.identifiers import standard_id
from tests.samples import write
from tests.test_graph_readers import names_of, triples_of

REPORTED = Path(__file__).parent / "reported"
GENES = "no\tgene\thpo_id\thpo_name\tscore\tdisease\n1\tDMD\tHP:1\tAn old name\t0.5\tOMIM:1\n2\tTTN\t-\t\t\tOMIM:2\n"
HPO = """[Term]\nid: HP:1\nname: Muscular dystrophy\nalt_id: HP:9\nxref: MSH:D009136 "a label"\nxref: UMLS:C1
synonym: "Congenital muscular dystrophy" NARROW []\nsynonym: "Dystrophy of muscle" EXACT layperson []\n"""
DISEASES = """[Term]\nid: DOID:1\nname: myodystrophy\nxref: UMLS_CUI:C1\nxref: MIM:310200
[Term]\nid: DOID:2\nname: one dystrophy\nproperty_value: skos:broadMatch "MESH:D009136" xsd:string\n"""
WIDE = TripleColumns(
    "gene", "hpo_id", fixed_relation="has", tail_name="hpo_name", weight="score", properties=["disease"]
)


def concepts_in(knowledge):
    return {row["name"]: row["gloss"] for row in knowledge.graph().nodes["Concept"].to_pylist()}


def facts_in(knowledge):
    name = {row["id"]: row["name"] for row in knowledge.graph().nodes["Concept"].to_pylist()}
    return {(name[head], relation, name[tail]) for head, relation, tail in triples_of(knowledge)}


def test_a_definition_on_a_node():
    found = concepts_in(read_triples(REPORTED / "definition-on-a-node.ttl", "test"))
    assert found == {"loam": "A soil of sand, silt and a little clay.", "soil": "The loose top layer of the ground."}


def test_a_defined_class_has_its_parts(tmp_path):
    found = facts_in(read_triples(REPORTED / "defined-class.ttl", "test"))
    assert found == {("sailboat", "subClassOf", "boat"), ("sailboat", "has_part", "sail")}
    obo = write(tmp_path / "a.obo", "[Term]\nid: X:1\nintersection_of: X:2 ! boat\nintersection_of: has_part X:3\n")
    assert triples_of(read_triples(obo, "test")) == {("X:1", "is_a", "X:2"), ("X:1", "has_part", "X:3")}


def test_functional_syntax_is_named():
    with pytest.raises(InputError, match=r"OWL functional syntax.*robot convert"):
        read_triples(REPORTED / "functional-syntax.owl", "test")


def test_obo_quotes_and_modifiers():
    assert concepts_in(read_triples(REPORTED / "quotes-and-modifiers.obo", "test")) == {
        "sugar": "A sweet carbohydrate.",
        "example sugar": 'A sugar that carries a methyl group at the 2" position of its second ring.',
    }


@pytest.mark.parametrize("path", ["kgx", "kgx/edges.tsv", "kgx/nodes.tsv"])
def test_kgx(path):
    knowledge = read_triples(REPORTED / path, "test")
    assert facts_in(knowledge) == {("baker's yeast", "produces", "ethanol")}
    assert concepts_in(knowledge) == {"baker's yeast": "A fungus that raises bread.", "ethanol": "The alcohol in beer."}
    assert {word for word, _ in names_of(knowledge)} == {"baker's yeast", "budding yeast", "brewer's yeast", "ethanol"}


def test_an_unknown_header_is_reported_and_can_be_declared(cli):
    command = ("ingest", "triples", REPORTED / "triples-other-header.csv", "--dry-run")
    assert "--header" in cli(*command).out
    declared = cli(*command, "--header", "--json").json
    assert declared["counts"]["RELATED"] == 3
    assert declared["details"]["columns"] == {"head": "animal", "relation": "link", "tail": "thing"}


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl", "a.parquet"])
def test_a_wide_table_in_any_format(tmp_path, name):
    header, *rows = (line.split("\t") for line in GENES.splitlines())
    records = [dict(zip(header, row, strict=True)) for row in rows]
    write(tmp_path / "a.txt", GENES)
    write(tmp_path / "a.csv", GENES.replace("\t", ";").replace("0.5", "0,5"))
    write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
    parquet.write_table(pa.Table.from_pylist(records), tmp_path / "a.parquet")
    knowledge = read_triples(tmp_path / name, "test", columns=WIDE)
    [edge] = knowledge.graph().keyed("RELATED").to_pylist()
    assert list(edge.values()) == ["DMD", "HP:1", "has", 0.5, '{"disease": "OMIM:1"}', "test"]
    assert names_of(knowledge) == {("DMD", "DMD"), ("An old name", "HP:1")}
    assert knowledge.tally.skipped.total() == 1


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (GENES, TripleColumns(), r"6 column.*found: no, gene, hpo_id.*head_column"),
        (GENES, TripleColumns("gen", "hpo_id", fixed_relation="r"), "no column `gen`"),
        (GENES.replace("0.5", "1,234"), WIDE, "line 2: the weight `1,234`"),
        ("source\ttarget\tweight\na\tb\t1\n", TripleColumns(), "no column of relations"),
        ("1\tdrug\t1\tflu\n", TripleColumns("1", "3", None, "r", "2", "4"), "line 1: the id 1 is both"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, text, columns, message):
    with pytest.raises(InputError, match=message):
        read_triples(write(tmp_path / "a.tsv", text), "test", columns=columns)


@pytest.mark.parametrize(
    "text", ["MSH:D1", "MeSH:D1", "http://id.nlm.nih.gov/mesh/D1", "https://identifiers.org/mesh/D1"]
)
def test_an_id_has_one_spelling(text):
    assert standard_id(text) == "MESH:D1"


def test_rdf_mappings_and_scopes_are_not_facts_or_names(tmp_path):
    text = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix o: <http://example.org/o#> .
        <urn:1> s:prefLabel "flu" ; s:exactMatch <http://id.nlm.nih.gov/mesh/D1> ; o:hasDbXref "MIM:2" ;
        o:hasBroadSynonym "fever" ."""
    graph = read_triples(write(tmp_path / "a.ttl", text), "test").graph()
    assert graph.keys("ExternalId").to_pylist() == ["MESH:D1", "OMIM:2"]
    assert [len(graph.edges[name]) for name in ("NAMES", "RELATED", "NEAR_SYNONYM")] == [1, 0, 1]


def test_ontologies_and_a_table_join_by_their_ids(ws, tmp_path):
    columns = {"head_column": "gene", "tail_column": "hpo_id", "tail_name_column": "hpo_name", "weight_column": "score"}
    ws.ingest_triples(write(tmp_path / "genes.txt", GENES), relation="has", **columns)
    ws.ingest_triples(write(tmp_path / "hp.obo", HPO))
    ws.ingest_triples(write(tmp_path / "do.obo", DISEASES))
    assert not [word for word in ws.subgraph().keys("Word").to_pylist() if ":" in word]
    assert ws.subgraph(min_weight=0.6).counts().get("RELATED") is None
    for text, key in (("hp:1", "HP:1"), ("HP:9", "HP:1"), ("MeSH:D009136", "HP:1"), ("OMIM:310200", "DOID:1")):
        assert [concept.id for concept in ws.concepts(text)] == [key]

    [concept] = ws.show("MESH:D009136").concepts
    assert (concept.name, list(concept.relations)) == ("Muscular dystrophy", ["inverse has"])
    assert [(other.id, other.shared) for other in concept.counterparts] == [("DOID:1", ["UMLS:C1"])]
    assert concept.near_synonyms == {"narrow": ["Congenital muscular dystrophy"]}
    narrow = ws.show("Congenital muscular dystrophy")
    assert (narrow.concepts, [found.id for found in narrow.near_concepts["narrow"]]) == ([], ["HP:1"])
    ws.remove("do")
    assert ws.subgraph().keys("ExternalId").to_pylist() == ["HP:9", "MESH:D009136", "UMLS:C1"]
