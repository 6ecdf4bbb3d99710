"""A source never damages another: the graph depends only on which sources are there."""

import os
import random
import shutil
import stat
from pathlib import Path

import pytest

from lexigraph import InputError, StoreError, UnknownWord, Workspace
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.live_index import EXPORT, read_export
from tests.samples import contents, graph_of, write, write_glossary

HERE = Path(__file__).parent
ATAXIA = '[Term]\nid: HP:0001251\nname: Ataxia\ndef: "Clumsy movement." []\nsynonym: "Cerebellar ataxia" EXACT []\n'
GENE = "ATM\thas_phenotype\tHP:0001251\n"


def words(workspace):
    return sorted(workspace.subgraph().keys("Word").to_pylist())


@pytest.mark.parametrize("ontology_first", [True, False])
def test_an_id_is_a_reference_to_its_concept(ws, tmp_path, ontology_first):
    files = [write(tmp_path / "hp.obo", ATAXIA), write(tmp_path / "genes.tsv", GENE)]
    for file in files if ontology_first else reversed(files):
        ws.ingest_triples(file)
    assert words(ws) == ["ATM", "Ataxia", "Cerebellar ataxia"]
    assert "Ataxia" in [neighbor.word for neighbor in ws.neighbors("ATM", "has_phenotype")]
    ws.remove("genes")
    assert [(c.name, c.gloss) for c in ws.concepts("Ataxia")] == [("Ataxia", "Clumsy movement.")]


def test_a_users_edit_of_a_concept_outlasts_a_reference_to_it(ws, tmp_path):
    ws.ingest_triples(write(tmp_path / "hp.obo", ATAXIA))
    ws.cypher("MATCH (c:Concept) SET c.name = 'Unsteadiness'", write=True)
    ws.ingest_triples(write(tmp_path / "genes.tsv", GENE))
    assert [concept.name for concept in ws.concepts("Ataxia")] == ["Unsteadiness"]


def random_source(rng, folder, name):
    """An ontology, a table or a glossary over a few shared ids and words."""
    ids = ["X:1", "X:2", "X:3", "sea_lion", "dog"]
    labels = ["dog", "seal", "sea lion", "pup", "X:2"]
    if name == "glossary":
        entries = {word: f"a young {rng.choice(labels)}" for word in rng.sample(labels, 3)}
        return write_glossary(folder / f"{name}.jsonl", entries)
    if rng.random() < 0.4:
        rows = [f"{rng.choice(ids)}\tlikes\t{rng.choice(ids)}\n" for _ in range(3)]
        return write(folder / f"{name}.tsv", "".join(rows))
    stanzas = ["[Term]\nid: X:0\nname: thing"]
    for key in rng.sample(ids, 3):
        tags = [f"name: {rng.choice(labels)}", f'def: "{rng.choice(labels)} of {name}" []', f"is_a: {rng.choice(ids)}"]
        stanzas.append("\n".join([f"[Term]\nid: {key}", *(tag for tag in tags if rng.random() < 0.6)]))
    return write(folder / f"{name}.obo", "\n\n".join(stanzas))


def ingest(workspace, name, file):
    read = workspace.ingest_definitions if name == "glossary" else workspace.ingest_triples
    read(file, name)


def test_any_ingests_and_removals_equal_a_fresh_ingest(ws, tmp_path):
    rng = random.Random(0)
    present = {}
    for step in range(18):
        name = rng.choice(["a", "b", "c", "glossary"])
        if name in present and rng.random() < 0.4:
            ws.remove(name)
            del present[name]
        else:
            present[name] = random_source(rng, tmp_path / str(step), name)
            ingest(ws, name, present[name])
        if step % 3 == 2:
            with Workspace(tmp_path / f"fresh-{step}").init() as fresh:
                for name in rng.sample(sorted(present), len(present)):
                    ingest(fresh, name, present[name])
                assert graph_of(ws) == graph_of(fresh), f"after step {step}"


def test_a_restored_dump_remembers_what_each_source_said(embedded, tmp_path):
    embedded.ingest_triples(write(tmp_path / "genes.tsv", GENE))
    alone = graph_of(embedded)
    embedded.ingest_triples(write(tmp_path / "hp.obo", ATAXIA))
    embedded.dump(tmp_path / "dump")
    with Workspace(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "dump")
        restored.remove("hp")
        assert graph_of(restored) == alone


def test_a_source_of_format_1_gets_its_names_back(tmp_path):
    shutil.unpack_archive(HERE / "workspaces/format-1.tar.xz", tmp_path, filter="data")
    with Workspace(tmp_path / "workspace") as stored:
        before = graph_of(stored)
        stored.ingest_triples(write(tmp_path / "seals.obo", "[Term]\nid: sea_lion\nname: Otariid\n"))
        assert [(n.word, n.relation) for n in stored.neighbors("Otariid")] == [("animal", "hypernym")]
        stored.remove("seals")
        assert graph_of(stored) == before


def test_a_removed_glossary_takes_its_overlaps_with_it(ws, tmp_path):
    ws.ingest_definitions(write_glossary(tmp_path / "kept.jsonl", {"puppy": "a young dog", "pup": "young dog"}))
    ws.ingest_definitions(write_glossary(tmp_path / "gone.jsonl", {"whelp": "a young dog", "cub": "a young bear"}))
    ws.link()
    ws.ingest_definitions(write_glossary(tmp_path / "gone.jsonl", {"cub": "a young bear"}))
    assert words(ws) == ["cub", "pup", "puppy"]
    ws.remove("gone")
    assert [neighbor.word for neighbor in ws.neighbors("puppy", "overlaps")] == ["pup"]
    with pytest.raises(UnknownWord):
        ws.neighbors("cub")
    ws.remove("kept")
    assert words(ws) == [] and ws.status().stale == {}


def test_a_source_named_overlaps_leaves_link_another_name(embedded, tmp_path, linking_waits):
    pets = {"pup": "a young dog", "whelp": "a young dog or wolf"}
    embedded.ingest_definitions(write_glossary(tmp_path / "overlaps.jsonl", pets))
    assert embedded.link().name == "overlaps-2"
    embedded.define("cub", "a young wolf")
    assert [step.name for step in embedded.update()] == ["overlaps-2"]
    assert [link.word for link in embedded.neighbors("cub", "OVERLAPS")] == ["whelp", "pup"]
    embedded.remove("overlaps")
    assert embedded.status().edges["OVERLAPS"] == 0


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text('{"form')])
def test_a_workspace_without_its_settings_is_repaired_and_never_taken_for_new(ws, tmp_path, damage):
    ws.ingest_triples(write(tmp_path / "genes.tsv", GENE))
    before = graph_of(ws)
    uri = getattr(getattr(ws._storage.engine, "connection", None), "uri", None)
    ws.close()
    damage(ws.path / "lexigraph.json")
    for attempt in (ws.status, ws.init, lambda: ws.ingest_triples(write(tmp_path / "hp.obo", ATAXIA))):
        with pytest.raises(StoreError, match=r"lexigraph\.json.*Workspace\.repair"):
            attempt()
    if uri:
        with pytest.raises(StoreError, match="give the address with `neo4j`"):
            ws.repair()
    assert ws.repair(uri) and not ws.repair(uri)
    assert graph_of(ws) == before


@pytest.mark.parametrize(("lost", "named"), [("catalog.sqlite", "The catalog"), ("graph/*.lbug", "The graph")])
def test_a_missing_catalog_or_graph_is_named_and_nothing_is_written(embedded, tmp_path, lost, named):
    embedded.ingest_triples(write(tmp_path / "genes.tsv", GENE))
    embedded.close()
    (path,) = embedded.path.glob(lost)
    hidden = path.rename(tmp_path / "hidden")
    with pytest.raises(StoreError, match=f"{named} .* is missing"):
        embedded.ingest_triples(write(tmp_path / "hp.obo", ATAXIA))
    embedded.close()
    hidden.rename(path)
    assert words(embedded) == ["ATM", "HP:0001251"]


def test_repair_needs_a_workspace(cli, embedded):
    with pytest.raises(InputError, match="no workspace"):
        embedded.repair()
    (embedded.init().path / "lexigraph.json").unlink()
    assert "`lexigraph repair`" in cli("status").err
    assert cli("repair", "--json").json == {"repaired": True}


def test_writers_keep_the_export_that_a_reader_made(tmp_path):
    shutil.unpack_archive(HERE / "workspaces/format-1.tar.xz", tmp_path, filter="data")
    with Workspace(tmp_path / "workspace") as stored:
        defined = stored.subgraph(relations="OVERLAPS").keys("Word")[0].as_py()
        stored.kg2vec().impute(defined)
        stored.ingest_triples(write(tmp_path / "seals.obo", "[Term]\nid: sea_lion\nname: Otariid\n"))
        stored.ingest_definitions(write_glossary(tmp_path / "terms.jsonl", {"whelp": "a young dog"}), "terms")
        types = ["NAMES", "RELATED", "DEFINED_AS", "OVERLAPS"]
        cached, pulled = stored._storage.read(
            lambda now: (now.cache.load(EXPORT, read_export)[0], pull(now.graph, Selection(types)))
        )
        for name in [*types, "Concept", "Definition"]:
            assert sorted(contents(cached)[name], key=str) == sorted(contents(pulled)[name], key=str)
        assert defined not in words(stored) and defined not in cached.keys("Word").to_pylist()


def test_a_runs_files_have_the_permissions_of_any_new_file(tmp_path):
    shutil.unpack_archive(HERE / "workspaces/format-1.tar.xz", tmp_path, filter="data")
    previous = os.umask(0o022)
    try:
        with Workspace(tmp_path / "workspace") as stored:
            old = set(stored.path.glob("runs/*/*"))
            stored.train_kg2vec(epochs=1)
            new = set(stored.path.glob("runs/*/*")) - old
    finally:
        os.umask(previous)
    assert any(path.suffix == ".safetensors" for path in new)
    assert {stat.S_IMODE(path.stat().st_mode) for path in new} == {0o644}
