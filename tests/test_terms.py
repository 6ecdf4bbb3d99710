"""Documents and terms: in the graph, and in the commands that read them."""

import csv
import json
import random

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wordfreq import top_n_list

from lexigraph import InputError, UnknownWord, Workspace
from lexigraph.index.names import Names
from lexigraph.index.phrases import PhraseIndex, longest
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.revising import with_ids
from lexigraph.ingest.corpus.splits import spool
from lexigraph.ingest.counting.scheduling import Scheduler
from lexigraph.ingest.terms.layer import derive_terms
from lexigraph.text.tokens import tokenise
from tests.samples import contents, write, write_glossary

ONTOLOGY = """
[Term]
id: D:1
name: nerve disease

[Term]
id: D:2
name: Ataxia telangiectasia
def: "A disorder of balance." []
is_a: D:1

[Term]
id: D:3
name: ataxia

[Term]
id: D:4
name: diabetes mellitus

[Term]
id: D:5
name: dermal mucinosis

[Term]
id: D:6
name: gout
"""
ABSTRACTS = {
    "101": "Ataxia-telangiectasia (A-T) follows from mutations in BRCA1 or ATM.",
    "102": "Children with ataxia-telangiectasia (A-T) lack ATM.",
    "103": "A-T was milder in the second family, as a T cell count showed.",
    "104": "Diabetes mellitus (DM) is common, and DM runs in families.",
    "105": "We treat diabetes mellitus (DM) early.",
    "106": "In dermal mucinosis (DM), the skin thickens, and DM itches.",
    "107": "The mouse gene Brca1 causes ataxia.",
    "108": "So it is.",
}
TEST_TEXT = "Zorblax fever (ZF) and gout come with ataxia, and zorblax fever is zorblax fever."


@pytest.fixture
def sources(tmp_path, tokenizer_folder):
    """Functions that each add one source to a workspace."""
    rows = [json.dumps({"ref": pmid, "title": f"On {pmid}", "text": text}) for pmid, text in ABSTRACTS.items()]
    abstracts = write(tmp_path / "abstracts.jsonl", "\n".join(rows))
    test = write(tmp_path / "later.jsonl", json.dumps({"ref": 900, "text": TEST_TEXT}))
    return {
        "corpus": lambda ws: ws.ingest_corpus(abstracts, test=test, base=tokenizer_folder, id_column="Ref"),
        "ontology": lambda ws: ws.ingest_triples(write(tmp_path / "diseases.obo", ONTOLOGY)),
        "glossary": lambda ws: ws.ingest_definitions(write_glossary(tmp_path / "genes.jsonl", {"ATM": "A kinase."})),
    }


def build(workspace, sources, order=("ontology", "glossary", "corpus")):
    for name in order:
        sources[name](workspace)
    return workspace


def rows(workspace, query):
    return sorted(tuple(row.values()) for row in workspace.cypher(query))


def graph_of(workspace):
    return {name: sorted(found, key=str) for name, found in contents(workspace.subgraph()).items()}


def test_the_corpus_meets_the_ontology_in_any_order(ws, sources, tmp_path, linking_waits):
    build(ws, sources, ("corpus", "glossary", "ontology"))
    assert "`diseases`" in ws.status().stale["abstracts"]
    assert list(ws.link().details["linked"]) == ["abstracts"] and ws.status().stale == {}

    to_concept = "MATCH (d:Document)-[:MENTIONS]->(:Word)<-[:VARIANT_OF]-(:Word)-[:NAMES]->(:Concept {id: 'D:2'})"
    assert rows(ws, f"{to_concept} RETURN d.name, d.title") == [("101", "On 101"), ("102", "On 102")]
    assert rows(ws, "MATCH (:Word {text: 'DM'})-[e:ABBREVIATES]->(w) RETURN w.text, e.count") == [
        ("dermal mucinosis", 1),
        ("diabetes mellitus", 2),
    ]
    assert rows(ws, "MATCH (d:Document)-[e:MENTIONS]->(:Word {text: 'DM'}) RETURN d.name, e.count") == [
        ("104", 2),
        ("105", 1),
        ("106", 2),
    ]
    assert ("brca1",) in rows(ws, "MATCH (:Word {text: 'ATM'})-[:CO_OCCURS]-()<-[:VARIANT_OF]-(w) RETURN w.text")
    assert ws.status().nodes["Document"] == len(ABSTRACTS) + 1, "a document with no term is there too"

    with Workspace(tmp_path / "other-order") as other:
        assert build(other, sources).status().stale == {}
        other.link()
        assert graph_of(ws) == graph_of(other) and ws.terms() == other.terms()
    ws.dump(tmp_path / "dump")
    with Workspace(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "dump")
        assert restored.show("A-T") == ws.show("A-T") and restored.status().stale == {}

    ws.remove("diseases")
    ws.link()
    assert rows(ws, "MATCH (w:Word {text: 'Ataxia telangiectasia'}) RETURN w.text") == []
    ws.ingest_corpus(
        write(tmp_path / "short.txt", "So it is."), "abstracts", base=ws.status().sources[0].details["base"]
    )
    assert rows(ws, "MATCH (d:Document) RETURN d.name, d.title") == [("short.txt:1", None)]
    ws.remove("abstracts")
    assert ws.status().nodes["Document"] == 0


def test_the_answers(embedded, sources):
    ws = build(embedded, sources)
    terms = {term.term: term for term in ws.terms()}
    term = terms["ataxia-telangiectasia"]
    assert (term.variants, term.count, term.documents, term.concepts) == (["Ataxia-telangiectasia"], 2, 2, ["D:2"])
    assert (terms["A-T"].count, terms["A-T"].concepts) == (3, ["D:2"])
    assert terms["ataxia"].count == 2, "not where it is a part of a longer name"
    holes = {term.term.upper() for term in ws.terms(undefined=True)}
    assert "BRCA1" in holes and not holes & {"ATM", "A-T", "ATAXIA"}
    assert [(pair.short, pair.long, pair.count) for pair in ws.abbreviations()] == [
        ("A-T", "ataxia-telangiectasia", 2),
        ("DM", "diabetes mellitus", 2),
        ("DM", "dermal mucinosis", 1),
    ]

    page = ws.show("A-T")
    assert [(concept.id, [above.name for above in concept.ancestors]) for concept in page.concepts] == [
        ("D:2", ["nerve disease"])
    ]
    assert [definition.text for definition in page.definitions] == ["A disorder of balance."]
    assert "ATM" in [neighbor.word for neighbor in page.related]
    assert [(m.document, m.sentence[m.start : m.end]) for m in page.mentions] == [
        (n, "A-T") for n in ("101", "102", "103")
    ]
    assert [kind.name for kind in ws.show("Nerve diseases").concepts[0].children] == ["Ataxia telangiectasia"]
    with pytest.raises(UnknownWord, match="Did you mean `ataxia`"):
        ws.show("ataxai")

    def documents(*asked):
        return [mention.document for mention in ws.mentions(asked)]

    assert documents("ataxia telangiectasia") == ["101", "102", "103"], "last, through its short form"
    assert documents("dermal mucinosis") == ["106"] and documents("diabetes mellitus") == ["104", "105"]
    assert documents("brca1", "ATM") == ["101"]
    assert documents("in the second families") == ["103"], "any phrase is found"
    with pytest.raises(InputError, match="empty"):
        ws.mentions([" "])

    def marked(text):
        return [(text[span.start : span.end], span.concepts) for span in ws.annotate(text).mentions if span.concepts]

    assert marked("é 😀 Nerve-diseases at A-T, DM") == [
        ("Nerve-diseases", ("D:1",)),
        ("A-T", ("D:2",)),
        ("DM", ("D:4",)),
    ]
    assert marked("Dermal mucinosis (DM). DM.")[-1] == ("DM", ("D:5",)), "the text's own definition wins"
    assert marked("Gouty ataxias, a T cell") == [("ataxias", ("D:3",))]
    assert ws.annotate_all([]) == [] and ws.annotate("").mentions == []

    # The test split is searched, and nothing is learned from it.
    assert [(m.document, m.split) for m in ws.mentions("zorblax fever")] == [("900", "test")]
    assert rows(ws, "MATCH (:Document {split: 'test'})-[:MENTIONS]->(w) RETURN w.text") == [("ataxia",), ("gout",)]
    assert rows(ws, "MATCH (:Word {text: 'gout'})-[e:CO_OCCURS]-() RETURN e.count") == []
    assert not [word for word in ws.subgraph().keys("Word").to_pylist() if "zorblax" in word.lower() or word == "ZF"]


def test_a_page_offers_longer_names_and_puts_everyday_words_last(embedded, tmp_path, tokenizer_folder):
    names = ["Zorblax fever type 1", "zorblax fever, late", "zorblax feverfew", "common", "quinsy"]
    ontology = "".join(f"[Term]\nid: D:{number}\nname: {name}\n\n" for number, name in enumerate(names))
    embedded.ingest_triples(write(tmp_path / "fevers.obo", ontology))
    lines = ["Zorblax fever (ZF) is common.", "So ZF is common.", "ZF is common, as is quinsy.", *["So it is."] * 5]
    embedded.ingest_corpus(write(tmp_path / "a.txt", "\n".join(lines)), base=tokenizer_folder)
    page = embedded.show("ZF")
    assert (page.concepts, [concept.id for concept in page.longer_concepts]) == ([], ["D:1", "D:0"])
    assert [neighbor.word for neighbor in page.related] == ["quinsy", "common"]


def test_the_commands(cli, embedded, sources, tmp_path):
    assert "no workspace" in cli("terms").err
    sources["ontology"](embedded)
    assert "`lexigraph ingest corpus`" in cli("terms").err
    build(embedded, sources, ("glossary", "corpus"))
    (best,) = cli("terms", "--top", 1, "--json").json
    assert best.keys() >= {"term", "variants", "count", "documents", "score", "concepts"}
    assert cli("abbreviations", "--json").json[0] == {"short": "A-T", "long": "ataxia-telangiectasia", "count": 2}
    assert (
        cli("mentions", "ATM", "BRCA1", "--json").json[0].items()
        >= {"document": "101", "sentence": ABSTRACTS["101"]}.items()
    )
    shown = cli("show", "A-T").out
    assert all(part in shown for part in ("stands for ataxia-telangiectasia", "A kind of: nerve disease", "[103] A-T"))

    marked = cli("annotate", "--file", write(tmp_path / "new.txt", "  gout\n\nnone\n"), "--json").out.splitlines()
    spans = [[(span["start"], span["concepts"]) for span in json.loads(line)["mentions"]] for line in marked]
    assert spans == [[(2, ["D:6"])], [], []]

    assert cli("terms", "--undefined", "--out", tmp_path / "holes.csv").code == 0
    with (tmp_path / "holes.csv").open(encoding="utf-8-sig") as file:
        assert [row["term"] for row in csv.DictReader(file)] == [term.term for term in embedded.terms(undefined=True)]
    assert "has no id" in cli("ingest", "corpus", tmp_path / "abstracts.jsonl", "--id-column", "pmid").err


def test_a_general_dictionary_does_not_make_everyday_words_terms():
    special = ["sackbut", "black hole", "at least", "In"]
    general = [{"start": word, "end": word, "source": "dictionary"} for word in [*top_n_list("en", 3_000), *special]]
    field = [{"start": word, "end": word, "source": "glossary"} for word in ("cancer", "all", "WAS", "7")]
    names = Names.of(pa.Table.from_pylist(general + field))
    assert sorted(names.terms()) == ["WAS", "black hole", "cancer", "sackbut"]


@pytest.mark.parametrize("most_edges", [5_000_000, 50])
def test_the_terms_do_not_depend_on_the_shards(tmp_path, monkeypatch, most_edges):
    monkeypatch.setattr("lexigraph.ingest.terms.mentions.MOST_UNCAPPED_PAIRS", most_edges)
    monkeypatch.setattr("lexigraph.ingest.terms.mentions.DOCUMENTS_A_TERM", 3)
    rng = random.Random(0)
    documents = [("train", Document.of(rng.choices(list(ABSTRACTS.values()), k=3), str(n))) for n in range(40)]
    found = []
    for characters in (300, 1_000_000):
        monkeypatch.setattr("lexigraph.ingest.corpus.splits.CHARACTERS_A_BATCH", characters)
        folder = tmp_path / str(characters)
        folder.mkdir()
        layer = derive_terms(
            with_ids(spool(documents, folder), "abstracts", [], ()), Names({}, set()), "abstracts", Scheduler()
        )
        tables = [layer.terms, layer.abbreviations, *layer.edges.values()]
        assert all(map(len, tables)) and bool(layer.caps) == (most_edges == 50)
        found.append([table.to_pylist() for table in tables])
    assert found[0] == found[1]


WORDS = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(" ".join)


@given(st.lists(WORDS, min_size=1, max_size=6, unique=True), st.lists(st.text("abc", max_size=9), max_size=3))
def test_matching_agrees_with_a_plain_search(phrases, texts):
    matches = PhraseIndex.of(phrases).find(tokenise([" ".join(text) for text in texts]))
    expected = []
    before = 0
    for text in texts:
        for number, phrase in enumerate(phrase.replace(" ", "") for phrase in phrases):
            starts = [at for at in range(len(text)) if text.startswith(phrase, at)]
            expected += [(before + at, before + at + len(phrase) - 1, number) for at in starts]
        before += len(text)
    assert list(zip(matches.first, matches.last, matches.phrase, strict=True)) == sorted(expected)

    taken, kept = set(), []
    for first, last, _ in sorted(expected, key=lambda match: (match[0] - match[1], match[0])):
        if taken.isdisjoint(range(first, last + 1)):
            taken.update(range(first, last + 1))
            kept.append((first, last))
    chosen = matches[longest(matches, np.ones(len(matches), bool))]
    assert list(zip(chosen.first, chosen.last, strict=True)) == sorted(kept)
