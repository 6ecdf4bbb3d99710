"""A workspace that keeps up with its sources: `define`, `update`, and any sequence of changes."""

import json
import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from lexigraph import MODEL_KINDS, InputError, Workspace
from lexigraph.operations.deciding import _as_spelled
from tests.samples import graph_of, topic_world, write, write_glossary
from tests.test_sources import random_source
from tests.toy_model import PARROT

HERE = Path(__file__).parent


def test_single_definitions_are_a_glossary(embedded, tmp_path):
    entries = [("yak", "an ox"), ("sea  lion", "a seal"), ("yak", "to chat"), ("yak", "an ox")]
    for word, text in entries:
        embedded.define(word, text)
    with Workspace(tmp_path / "fresh") as fresh:
        fresh.ingest_definitions(write(tmp_path / "my-definitions.tsv", "\n".join(map("\t".join, entries))))
        assert graph_of(embedded) == graph_of(fresh)
    embedded.define("yak", "a hairy ox", replace=True)
    assert [definition.text for definition in embedded.definitions("yak")] == ["a hairy ox"]
    assert [definition.text for definition in embedded.definitions("sea lion")] == ["a seal"]


def test_mistakes_with_define(cli, embedded, tmp_path):
    assert "The definition is blank" in cli("define", "yak", " ").err
    assert "1,001 characters" in cli("define", "y" * 1_001, "an ox").err
    assert not embedded.path.exists()
    embedded.ingest_definitions(write_glossary(tmp_path / "my-definitions.jsonl"))
    with pytest.raises(InputError, match="need the name"):
        embedded.define("yak", "an ox")


@pytest.mark.parametrize(
    ("kind", "name", "text"),
    [
        ("definitions", "terms.csv", "term,definition\ndog,a pet\n{},too long\n"),
        ("definitions", "terms.jsonl", '{{"word": "a", "definition": "b"}}\n\n{{"word": "{escaped}", "gloss": "c"}}'),
        ("triples", "facts.tsv", "a\tr\tb\nb\tr\tc\nc\tr\t{}\n"),
        ("triples", "terms.obo", "[Term]\nid: X:1\nname: {}\n"),
    ],
)
def test_a_word_that_is_too_long_has_its_line_number(cli, tmp_path, kind, name, text):
    word = "é ab" * 250 + "c"
    path = write(tmp_path / name, text.format(word, escaped=json.dumps(word)[1:-1]))
    said = cli("ingest", kind, path).err
    assert f"`{path}`, line 3: " in said and "1001 characters" in said


def test_a_far_smaller_glossary_says_so(cli, tmp_path):
    cli("ingest", "definitions", write_glossary(tmp_path / "terms.jsonl"))
    assert not cli("ingest", "definitions", tmp_path / "terms.jsonl").err
    said = cli("ingest", "definitions", write_glossary(tmp_path / "terms.jsonl", {"yak": "an ox"})).err
    assert "had 6 definitions" in said and "only 1" in said and "`lexigraph define`" in said


@pytest.fixture
def parrots(embedded, populate, monkeypatch):
    monkeypatch.setitem(MODEL_KINDS, "parrot", PARROT)
    return populate(embedded)


def test_update_links_and_retrains_with_the_settings_that_were_used(parrots, cli, tmp_path, linking_waits):
    parrots.link(min_overlap=0.3, max_edges=2)
    for most_words in (2, 3, 3):
        parrots.train("parrot", most_words=most_words)
    assert "up to date" in cli("update").out
    parrots.ingest_corpus(write(tmp_path / "more.txt", "a yak slept"), append=True)
    parrots.define("yak", "a young ox")
    before = parrots.status()
    planned = [(step["action"], step["name"]) for step in cli("update", "--dry-run", "--json").json]
    assert sorted(planned) == [("link", "overlaps"), ("link", "pets"), ("train", "parrot-1"), ("train", "parrot-3")]
    assert parrots.status() == before
    assert "Trained `parrot-3` again as `parrot-5`: `pets` changed." in cli("update").out
    status = parrots.status()
    assert {run.name: run.settings["most_words"] for run in status.runs if run.name not in status.stale} == {
        "parrot-4": 2,
        "parrot-5": 3,
    }
    [overlaps] = [source for source in status.sources if source.kind == "link"]
    assert (overlaps.details["min_overlap"], overlaps.details["caps"]) == (0.3, {"OVERLAPS": 2})
    assert parrots.update() == []


def test_update_leaves_the_newest_model_answering_and_skips_what_is_gone(parrots, tmp_path, tokenizer_folder):
    for name in ("gone", "kept"):
        parrots.ingest_corpus(write(tmp_path / f"{name}.txt", f"{name} words"), base=tokenizer_folder)
    for corpus in ("pets", "gone", "kept"):
        parrots.train("parrot", corpus=corpus)
    parrots.remove("gone")
    parrots.ingest_corpus(write(tmp_path / "more.txt", "a yak slept"), "pets", append=True)
    steps = [(step.action, step.name, step.result) for step in parrots.update()]
    assert steps == [("train", "parrot-1", "parrot-4"), ("skip", "parrot-2", None)]
    assert parrots.model("parrot").says == "kept"


def test_update_keeps_excluded_words_out_and_goes_on_past_a_run_that_fails(cli, tmp_path):
    shutil.unpack_archive(HERE / "workspaces/format-1.tar.xz", tmp_path, filter="data")
    excluded = tuple(topic_world(topics=4, words_a_topic=40, width=8)[0][50:53])
    with Workspace(tmp_path / "workspace") as stored:
        stored.remove("mgbert-1")
        stored.remove("finds")
        stored.remove("kg2vec-1")
        for words in (excluded[:1], excluded):
            stored.train_kg2vec(exclude=words, epochs=1, preset="paper")
        damaged = stored._storage.read(lambda now: now.folder("runs", "kg2vec-1"))
        max(damaged.iterdir(), key=lambda path: path.stat().st_size).write_bytes(b"")
        stored.remove("zoo")
        done = cli("update")
        assert done.code == 1 and "`kg2vec-1` was not trained again. The run `kg2vec-1` is damaged" in done.err
        settings = stored.kg2vec("kg2vec-3").settings
        assert (settings.exclude, settings.epochs, settings.preset) == (excluded, 1, "paper")


WORDS = ["dog", "seal", "sea lion", "pup", "wombat", "guide dog (GD)", "GD"]


class Changing:
    """Makes random changes to a workspace, and remembers what a fresh build needs."""

    def __init__(self, workspace, rng, folder, base):
        self.workspace = workspace
        self.rng = rng
        self.folder = folder
        self.base = base
        self.files = {}
        self.defined = []
        self.written = 0

    def new_path(self):
        self.written += 1
        return self.folder / str(self.written)

    def text(self):
        path = self.new_path()
        pick = self.rng.choice
        lines = [f"The {pick(WORDS)} saw a {pick(WORDS)} at {path.name}:{n}." for n in range(pick([2, 14]))]
        return write(path.with_suffix(".txt"), "\n".join(lines))

    def add(self, workspace, name):
        if name in ("notes", "mail"):
            workspace.ingest_corpus(self.files[name], name, base=self.base, layout="lines")
        elif name == "glossary":
            workspace.ingest_definitions(self.files[name], name)
        else:
            workspace.ingest_triples(self.files[name], name)

    def ingest(self):
        name = self.rng.choice(["a", "b", "glossary", "notes", "mail"])
        is_corpus = name in ("notes", "mail")
        self.files[name] = [self.text()] if is_corpus else random_source(self.rng, self.new_path(), name)
        self.add(self.workspace, name)

    def append(self):
        name = self.rng.choice(["notes", "notes", "mail"])
        self.files.setdefault(name, []).append(self.text())
        self.workspace.ingest_corpus(self.files[name][-2:], name, base=self.base, layout="lines", append=True)

    def define(self):
        word, text = self.rng.choice([word for word in WORDS if "(" not in word]), f"a young {self.rng.choice(WORDS)}"
        self.defined.append((*_as_spelled(self.workspace._storage, [word]), text))
        self.workspace.define(word, text)

    def remove(self):
        if names := [source.name for source in self.workspace.status().sources]:
            name = self.rng.choice(names)
            self.workspace.remove(name)
            self.files.pop(name, None)
            if name == "my-definitions":
                self.defined.clear()

    def link(self, workspace=None):
        with suppress(InputError):  # There is nothing to link.
            (workspace or self.workspace).link(max_edges=2)

    def fresh(self):
        with Workspace(self.new_path()).init() as fresh:
            for name in self.rng.sample(sorted(self.files), len(self.files)):
                self.add(fresh, name)
            if self.defined:
                glossary = write(self.new_path().with_suffix(".tsv"), "\n".join(map("\t".join, self.defined)))
                fresh.ingest_definitions(glossary, "my-definitions", header=False)
            self.link(fresh)
            return graph_of(fresh)


@pytest.mark.parametrize("seed", range(int(os.environ.get("LEXIGRAPH_SEEDS", 1))))
def test_any_sequence_of_changes_equals_a_fresh_build(ws, tmp_path, tokenizer_folder, seed):
    """LEXIGRAPH_SEEDS sets how many sequences, for a longer run."""
    rng = random.Random(seed)
    changing = Changing(ws, rng, tmp_path, tokenizer_folder)
    for _ in range(2):
        steps = ["ingest", "ingest", "ingest", "append", "append", "define", "define", "remove", "link"]
        rng.shuffle(steps)
        for step in steps:
            getattr(changing, step)()
        changing.link()
        assert graph_of(ws) == changing.fresh()
    assert ws.check().ok and not ws.status().stale
