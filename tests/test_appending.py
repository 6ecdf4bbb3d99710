"""A corpus that grows is the corpus that reading all of it at once would give."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraph import InputError, Workspace
from lexigraph.operations.corpus import changing
from tests.samples import graph_of, split_as_a_corpus, write

HERE = Path(__file__).parent
ANIMALS = ("dog", "cat", "horse", "wombat", "axolotl", "pig", "goat")
PLACES = ("garden", "kitchen", "harbour", "forest", "cellar")


def abstracts(path, numbers):
    rows = []
    for n in numbers:
        first = f"The {ANIMALS[n % 7]} slept in the {PLACES[n % 5]} for {n} hours."
        rows.append({"id": f"PM{n}", "text": f"{first} A guide dog (GD) saw {n} of them. The GD left at {n}."})
    return write(path, "\n".join(map(json.dumps, rows)))


def splits_of(workspace, name="notes"):
    return {split: workspace.sentences(name, split) for split in ("train", "dev", "test")}


@given(st.lists(st.lists(st.integers(0, 200).map(str), min_size=1, max_size=6), min_size=2, max_size=60), st.randoms())
def test_a_documents_split_does_not_depend_on_the_order_of_the_documents(tmp_path, documents, rng):
    def held(documents):
        return sorted(map(str, split_as_a_corpus(documents, tmp_path).select(["text", "split"]).to_pylist()))

    assert held(documents) == held(rng.sample(documents, len(documents)))


@pytest.mark.parametrize(("documents", "length"), [(20, 1), (1, 25), (3, 10), (2, 500), (400, 8)])
def test_a_corpus_of_any_shape_gets_dev_text_and_keeps_most_for_training(tmp_path, documents, length):
    texts = [[f"Sentence {n} of {d}." for n in range(length)] for d in range(documents)]
    held = (split_as_a_corpus(texts, tmp_path)["split"].to_numpy() == "dev").reshape(documents, length)
    assert 0 < held.sum() <= 0.2 * documents * length
    assert documents < 50 or (held.all(axis=1) == held.any(axis=1)).all()


def test_dev_stops_growing(tmp_path):
    splits = split_as_a_corpus([[f"Document {n}"] * 10 for n in range(20_000)], tmp_path)["split"].to_numpy()
    assert 4_000 < (splits == "dev").sum() < 6_000


@pytest.mark.parametrize("dev_is_given", [False, True])
def test_appending_equals_ingesting_at_once(embedded, tmp_path, tokenizer_folder, dev_is_given):
    options = {"base": tokenizer_folder, "window": 5, "max_edges": 9}
    if dev_is_given:
        options["dev"] = abstracts(tmp_path / "held.jsonl", [100, 101])
    embedded.ingest_corpus(abstracts(tmp_path / "notes.jsonl", range(30)), **options)
    done = embedded.ingest_corpus(abstracts(tmp_path / "week-2.jsonl", range(25, 60)), append=True)
    assert (done.name, done.details["appended"]) == ("notes", 30)
    assert done.details["skipped"] == {"already in the corpus": 5}
    with Workspace(tmp_path / "fresh") as fresh:
        at_once = fresh.ingest_corpus(abstracts(tmp_path / "notes.jsonl", range(60)), **options)
        assert graph_of(embedded) == graph_of(fresh) and splits_of(embedded) == splits_of(fresh)
        assert done.counts == at_once.counts and embedded.mentions("wombat") == fresh.mentions("wombat")


def test_append_on_the_command_line(cli, tmp_path, tokenizer_folder):
    first = abstracts(tmp_path / "notes.jsonl", range(30))
    week = abstracts(tmp_path / "week.jsonl", [40, 41])
    assert "a new one" in cli("ingest", "corpus", first, "--append", "--base", tokenizer_folder).err
    before = cli("status", "--json").json
    assert cli("ingest", "corpus", first, "--append", "--json").json["details"]["appended"] == 0
    assert "Appended 2 new documents" in cli("ingest", "corpus", week, "--append", "--dry-run").out
    assert "another `--window`" in cli("ingest", "corpus", week, "--append", "--window", 3).err
    assert cli("status", "--json").json == before
    revised = write(tmp_path / "revised.jsonl", json.dumps({"id": "PM3", "text": "It was a yak."}))
    assert "another document called `PM3`" in cli("ingest", "corpus", revised, "--append").err
    replaced = cli("ingest", "corpus", week, "--name", "notes", "--base", tokenizer_folder)
    assert "It now has only" in replaced.err and "`--append`" in replaced.err


def test_with_several_corpora_the_name_is_needed(embedded, tmp_path, tokenizer_folder):
    for name in ("a", "b"):
        embedded.ingest_corpus(abstracts(tmp_path / f"{name}.jsonl", [1]), base=tokenizer_folder)
    with pytest.raises(InputError, match="one of: a, b"):
        embedded.ingest_corpus(abstracts(tmp_path / "c.jsonl", [2]), append=True)


def test_a_deleted_document_stays_deleted(embedded, tmp_path, tokenizer_folder):
    embedded.ingest_corpus(abstracts(tmp_path / "notes.jsonl", range(3)), base=tokenizer_folder)
    embedded.cypher("MATCH (d:Document {name: 'PM1'}) DETACH DELETE d", write=True)
    embedded.ingest_corpus(abstracts(tmp_path / "more.jsonl", [3]), append=True)
    assert embedded.subgraph().nodes["Document"]["name"].to_pylist() == ["PM0", "PM2", "PM3"]


def test_two_appends_at_once_both_arrive(embedded, tmp_path, tokenizer_folder, monkeypatch):
    embedded.ingest_corpus(abstracts(tmp_path / "notes.jsonl", [0]), base=tokenizer_folder)
    count = changing.with_counts

    def overtaken(*arguments):
        monkeypatch.setattr(changing, "with_counts", count)
        with Workspace(embedded.path) as other:
            other.ingest_corpus(abstracts(tmp_path / "theirs.jsonl", [1]), append=True)
        return count(*arguments)

    monkeypatch.setattr(changing, "with_counts", overtaken)
    embedded.ingest_corpus(abstracts(tmp_path / "ours.jsonl", [2]), append=True)
    assert embedded.subgraph().nodes["Document"]["name"].to_pylist() == ["PM0", "PM1", "PM2"]


def test_a_corpus_of_format_1_takes_more_documents(tmp_path):
    shutil.unpack_archive(HERE / "workspaces/format-1.tar.xz", tmp_path, filter="data")
    with Workspace(tmp_path / "workspace") as stored:
        before = splits_of(stored, "finds")
        stored.ingest_corpus(write(tmp_path / "more.txt", f"{before['dev'][0]}\nA yak found a bell."), append=True)
        assert splits_of(stored, "finds") == before | {"train": [*before["train"], "A yak found a bell."]}
