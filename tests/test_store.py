"""The store's contract, on each engine."""

import json
import shutil
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from lexigraph import InputError, StoreError, Workspace
from lexigraph.store.tables import metadata
from tests.samples import write, write_glossary, write_wordnet


def column(ws, query, **parameters):
    return sorted(next(iter(row.values())) for row in ws.cypher(query, **parameters))


def test_the_schema(pets):
    assert column(pets, "MATCH (:Word {text: 'sea lion'})-[:NAMES]->(c:Concept) RETURN c.id") == ["sea_lion"]
    assert column(pets, "MATCH (:Concept {name: 'tail'})-[e:RELATED]->(:Concept) RETURN e.relation") == ["part_of"]
    assert column(pets, "MATCH (:Word {text: 'kitten'})-[:DEFINED_AS]->(d:Definition) RETURN d.text") == ["a young cat"]
    assert column(pets, "MATCH (:Word {text: 'pup'})-[e:OVERLAPS]-() RETURN e.weight") == pytest.approx([1 / 4, 2 / 3])
    assert column(pets, "MATCH (:Word {text: 'chased'})-[e:PMI]-(:Word {text: 'cat'}) RETURN e.count") == [2]
    assert column(pets, "MATCH (:Word {text: 'dog'})-[:NEXT {distance: 1}]->(w) RETURN w.text") == ["barked", "chased"]
    assert column(pets, "MATCH ()-[e]->() RETURN DISTINCT e.source") == ["glossary", "overlaps", "pets", "zoo"]
    unused = [name for name, count in pets.status().edges.items() if not count]
    assert unused == ["VARIANT_OF", "ABBREVIATES", "XREF", "NEAR_SYNONYM"]


def test_ingesting_twice_changes_nothing(pets, populate):
    before = pets.status()
    after = populate(pets).status()
    assert (after.nodes, after.edges) == (before.nodes, before.edges)
    assert [source.fingerprint for source in after.sources] == [source.fingerprint for source in before.sources]


def test_replacing_and_removing_leave_other_sources_whole(pets, tmp_path):
    before = pets.status()
    pets.ingest_definitions(write_glossary(tmp_path / "extra.jsonl", {"dog": "a pet", "yak": "an ox"}))
    pets.ingest_definitions(write_glossary(tmp_path / "extra.jsonl", {"dog": "a hound"}))
    assert [definition.text for definition in pets.definitions("dog")] == ["a hound"]
    assert column(pets, "MATCH (w:Word {text: 'yak'}) RETURN w.text") == []
    assert pets.status().stale == {}
    pets.remove("extra")
    after = pets.status()
    linked_again = replace(before.sources[-1], created=after.sources[-1].created)
    assert after == replace(before, sources=[*before.sources[:-1], linked_again])
    for source in before.sources:
        pets.remove(source.name)
    assert not any(pets.status().nodes.values())


def test_a_replaced_ontology_updates_its_concepts(ws, tmp_path):
    folder = write_wordnet(tmp_path / "wn")
    ws.ingest_triples(folder)
    write(folder / "data.noun", (folder / "data.noun").read_text().replace("a young dog", "a dog's young"))
    ws.ingest_triples(folder)
    assert [concept.gloss for concept in ws.concepts("puppy")] == ["a dog's young"]
    assert [definition.text for definition in ws.definitions("puppy")] == ["a dog's young"]


def test_users_text_stays_text(ws, tmp_path):
    words = ["a'b\"c", "x}) DETACH DELETE n //", "back\\slash", "null", "007", "<img src=x>", "猫", "$w"]
    name = "it's; DROP TABLE sources --/../x"
    ws.ingest_definitions(write_glossary(tmp_path / "odd.jsonl", {word: word for word in words}), name)
    assert column(ws, "MATCH (w:Word) RETURN w.text") == sorted(words)
    assert [(d.text, d.source) for word in words for d in ws.definitions(word)] == [(word, name) for word in words]
    ws.remove(name)
    assert ws.status().sources == []


def test_neighbors(pets):
    assert [(n.word, n.relation) for n in pets.neighbors("Dog", "related")] == [
        ("animal", "hypernym"),
        ("puppy", "inverse hypernym"),
        ("tail", "inverse part_of"),
    ]
    assert [(n.word, n.count) for n in pets.neighbors("cat", "pmi", top=1)] == [("chased", 2)]
    assert [(n.word, n.relation) for n in pets.neighbors("sackbut")] == [
        ("night", "CO_OCCURS"),
        ("played", "OCCURS_WITH"),
        ("night", "OCCURS_WITH"),
    ]
    with pytest.raises(InputError, match="`zebra` is not in the graph"):
        pets.neighbors("zebra")


def test_a_name_keeps_its_kind(pets, tmp_path):
    with pytest.raises(InputError, match="already names a source of triples"):
        pets.ingest_definitions(tmp_path / "glossary.jsonl", "zoo")


def test_the_graph_counts_only_the_train_split(embedded, tmp_path, tokenizer_folder):
    for split, word in (("train", "cat"), ("dev", "dog"), ("test", "bird")):
        write(tmp_path / "corpus" / f"{split}.txt", f"the {word}")
    embedded.ingest_corpus(tmp_path / "corpus", base=tokenizer_folder)
    assert column(embedded, "MATCH (w:Word) RETURN w.text") == ["cat", "the"]


def test_a_workspace_can_be_moved(embedded, populate, tmp_path):
    expected = populate(embedded).neighbors("dog")
    embedded.close()
    with Workspace(shutil.move(embedded.path, tmp_path / "new ?#% place")) as moved:
        assert moved.neighbors("dog") == expected


def test_a_newer_format_is_refused(embedded):
    path = embedded.init().path / "lexigraph.json"
    path.write_text(json.dumps({"format": 99, "unknown": True}))
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        Workspace(embedded.path).status()


def test_a_folder_with_the_users_own_runs_is_not_taken_over(tmp_path):
    notes = write(tmp_path / "runs/today/notes.txt", "mine")
    with pytest.raises(InputError, match="already has `runs`"):
        Workspace(tmp_path).init()
    assert notes.exists()


def test_the_migrations_build_the_catalogs_tables(embedded):
    with create_engine(f"sqlite:///{embedded.init().path / 'catalog.sqlite'}").connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_every_word_of_a_large_second_source_can_be_found(embedded, tmp_path):
    """Ladybug loses keys when nodes are added to a table that has some, and can deadlock on a large load."""
    for name, words in (("first", range(60_000)), ("second", range(60_000, 300_000))):
        embedded.ingest_definitions(write(tmp_path / f"{name}.tsv", "".join(f"w{n}\tthing\n" for n in words)))
    embedded.ingest_definitions(write(tmp_path / "all.tsv", "".join(f"w{n}\tit\n" for n in range(300_000))))
    assert embedded.status().nodes["Word"] == 300_000
    assert embedded.status().edges["DEFINED_AS"] == 600_000
