"""Every answer comes from the workspace as it is now, and removed text is nowhere."""

import json
import os
import random
from contextlib import suppress
from dataclasses import asdict

import pytest
import torch

from lexigraph import MaskFiller, UnknownWord, Workspace
from lexigraph.index.tagger import Tagger
from lexigraph.models.weights import load_weights, save_weights
from lexigraph.operations.corpus import changing
from tests.manual import coined, entry, page
from tests.samples import TINY_BERT, files_with, write, write_glossary


class Manual:
    """A workspace that a user keeps changing. `pages`, `glossary` and `own` are what should remain of it."""

    def __init__(self, workspace, folder, rng):
        self.workspace, self.folder, self.rng = workspace, folder, rng
        self.names = [coined(rng) for _ in range(8)]
        self.pages = {f"{name}.md": page(rng, name) for name in self.names[:5]}
        self.glossary = {name: entry(rng) for name in self.names[2:]}
        self.own = {}
        self.add_all()

    def add_all(self):
        paths = [write(self.folder / "docs" / file, text) for file, text in self.pages.items()]
        self.workspace.add([paths[0].parent, self.written_glossary()], base=TINY_BERT)

    def written_glossary(self):
        return write_glossary(self.folder / "glossary.jsonl", self.glossary)

    def written_page(self, file=None):
        file = file or f"part/{coined(self.rng)}.md"
        self.pages[file] = page(self.rng, self.rng.choice(self.names))
        return write(self.folder / "docs" / file, self.pages[file])

    def lost(self, remaining):
        key = self.rng.choice(sorted(remaining))
        del remaining[key]
        return key

    def add(self):
        self.workspace.add(self.written_page())

    def append(self):
        self.workspace.ingest_corpus(self.written_page(self.rng.choice(sorted(self.pages))), append=True)

    def sync(self):
        (self.folder / "docs" / self.lost(self.pages)).unlink()
        self.written_page(self.rng.choice(sorted(self.pages)))
        self.written_page()
        self.glossary[self.rng.choice(self.names)] = entry(self.rng)
        self.written_glossary()
        self.workspace.sync()

    def define(self):
        word = self.rng.choice([*self.names, "old rows", "limit"])
        self.own[word] = entry(self.rng)
        self.workspace.define(word, self.own[word], replace=True)

    def delete_a_document_by_cypher(self):
        self.workspace.cypher(
            "MATCH (d:Document {name: $name}) DETACH DELETE d", name=self.lost(self.pages), write=True
        )

    def delete_a_definition_by_cypher(self):
        query = "MATCH (:Word {text: $word})-[e:DEFINED_AS {source: 'glossary'}]->() DELETE e"
        self.workspace.cypher(query, word=self.lost(self.glossary), write=True)

    def remove_a_document(self):
        self.workspace.remove("docs", document=self.lost(self.pages))

    def remove_a_source(self):
        self.define()
        self.own.clear()
        self.workspace.remove("my-definitions")

    def rebuilt_in(self, fresh, folder):
        self.workspace, self.folder = fresh, folder
        for word, text in self.own.items():
            fresh.define(word, text)
        self.add_all()


def answers(workspace, filler, imputer, names):
    words = [*names, "old rows", "limit", "cache"]
    found = {"annotate": workspace.annotate(f"The {' and the '.join(words)} unit. Restart the queue after a change.")}
    for word in words:
        with suppress(UnknownWord):
            found[f"show {word}"] = workspace.show(word)
        found[f"mentions {word}"] = workspace.mentions(word, None)
        imputed = imputer.impute(f"{word} unit" if word in names[:2] else word)
        found[f"impute {word}"] = [imputed.vector.tolist() if imputed.vector is not None else None, imputed.evidence]
    texts = [f"The limit of {name} is [MASK]." for name in names] + ["[MASK] is the part that copies old rows."]
    found["fill"] = filler.fill_all(texts, 3, precision="fp32", read=False)
    found["read"] = [filler.fill_all(texts[-3:], 3), workspace.search("limit of rows", 5)]
    return json.loads(json.dumps(found, default=asdict))


CHANGES = ["add", "append", "sync", "define", "remove_a_document", "remove_a_source"]
CHANGES += ["delete_a_document_by_cypher", "delete_a_definition_by_cypher"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("LEXIGRAPH_SEEDS", 1))))
def test_after_any_changes_every_answer_is_a_fresh_workspaces(ws, runs_alone, tmp_path, seed):
    """Each engine gets its own sequence. LEXIGRAPH_SEEDS sets how many, for a longer run."""
    rng = random.Random(f"{seed} {ws.path.name}")
    ws.restore(runs_alone)
    manual = Manual(ws, tmp_path / "kept", rng)
    models = (ws.mgbert(), ws.kg2vec())  # They are loaded once, and must follow by themselves.
    first = answers(ws, *models, manual.names)
    for change in rng.sample(CHANGES, len(CHANGES)) + rng.choices(CHANGES[:4], k=2):
        getattr(manual, change)()
        if rng.random() < 0.3:
            models[0].fill("A [MASK]."), models[1].impute("limits")
    kept = answers(ws, *models, manual.names)
    with Workspace(tmp_path / "fresh") as fresh:
        fresh.restore(runs_alone)
        manual.rebuilt_in(fresh, tmp_path / "remains")
        expected = answers(fresh, fresh.mgbert(), fresh.kg2vec(), manual.names)
    assert kept != first and not ws.status().stale
    assert kept == json.loads(json.dumps(expected), parse_float=lambda text: pytest.approx(float(text), abs=1e-4))


@pytest.fixture
def manual(embedded, runs_alone, tmp_path):
    embedded.restore(runs_alone)
    return Manual(embedded, tmp_path, random.Random(5))


def best(model, text):
    return model.fill(text, 1).predictions[0]


def test_a_new_or_edited_page_changes_the_next_answer_with_no_training(manual, tmp_path):
    workspace = manual.workspace
    model = workspace.mgbert()
    for keeper in ("vorpax", "mimsax"):
        write(tmp_path / "docs/new.md", f"# Quorzel\n\nIt is new. The keeper of quorzel is {keeper}.")
        workspace.sync()
        answer = best(model, "The keeper of quorzel is [MASK].")
        cited = next(reason for reason in answer.evidence if reason.document_id)
        assert answer.word == keeper and (cited.document, cited.document_id, cited.place) == (
            "new.md",
            "docs:new.md",
            2,
        )
        assert model.fill("The keeper of quorzel is [MASK].", 1, read=False).predictions[0].word == keeper
        assert workspace.sentences_of(*workspace.documents(cited.document_id))[cited.place] == cited.sentence
    assert not workspace.status().stale
    workspace.remove("docs", document="new.md")
    assert "mimsax" not in str(model.fill("The keeper of quorzel is [MASK].", 20))


def test_answers_read_the_dev_split_but_no_test_split(embedded, runs_alone, tmp_path):
    embedded.restore(runs_alone)
    for split, name, keeper in (("train", "tove", "rathax"), ("dev", "quorzel", "vorpax"), ("test", "mimsy", "mimsax")):
        write(tmp_path / f"notes/{split}.txt", f"The keeper of {name} is {keeper}.")
    embedded.ingest_corpus(tmp_path / "notes", base=TINY_BERT)
    assert best(embedded.mgbert(), "The keeper of quorzel is [MASK].").word == "vorpax"
    assert "mimsax" not in str(embedded.mgbert().fill("The keeper of mimsy is [MASK].", 50))
    assert "mimsy is" not in str(embedded.kg2vec().impute("mimsy").evidence)
    assert embedded.mentions("mimsy") and not embedded.examples("mimsy")


def test_a_glossary_entry_is_a_concept_that_fill_reads(manual):
    workspace = manual.workspace
    text = "a tool that melts frozen tables during the winter"
    workspace.define("quorzel", text)
    [concept] = workspace.concepts("quorzel")
    assert (concept.name, concept.gloss) == ("quorzel", text)
    assert workspace.annotate("Two quorzels.").mentions[0].concepts == (concept.id,)
    answer = best(workspace.mgbert(), f"[MASK] is {text}.")
    assert answer.word == "quorzel" and f"quorzel: {text}" in [reason.sentence for reason in answer.evidence]
    workspace.cypher("MATCH (d:Definition {text: $text}) SET d.text = 'a brush'", text=text, write=True)
    assert workspace.concepts("quorzel")[0].gloss == "a brush" and not files_with(workspace.path, "frozen tables")


SECRET = "The zanzibarite password is xylophonic."

REMOVALS = {
    "a document": lambda ws, page: ws.remove("docs", document="secret.md"),
    "a source": lambda ws, page: ws.remove("docs"),
    "a deleted file": lambda ws, page: (page.unlink(), ws.sync()),
    "an edit": lambda ws, page: ws.ingest_corpus(write(page, "# Nothing\n\nNothing is here."), append=True),
    "cypher": lambda ws, page: ws.cypher("MATCH (d:Document {name: 'secret.md'}) DETACH DELETE d", write=True),
}


@pytest.mark.parametrize("how", REMOVALS)
def test_removed_text_is_in_no_file_and_no_later_dump(manual, tmp_path, monkeypatch, how):
    monkeypatch.setattr(changing, "ALWAYS_COUNTED", 0)
    monkeypatch.setattr(changing, "MOST_UNCOUNTED_SHARE", 1)
    workspace = manual.workspace
    secret = write(tmp_path / "docs/secret.md", f"# Zanzibarite\n\n{SECRET} A zanzibarite key (ZK) is xylophonic.")
    workspace.sync()
    workspace.update()
    workspace.define("vermiculate", "a word for the umbrageous plan")
    if how == "a document":  # A run that was trained on it holds none of it either.
        workspace.train_mgbert(prior_tokens=500), workspace.train_kg2vec(epochs=1, held_out=0)
    workspace.mgbert().fill("The [MASK]."), workspace.kg2vec().impute("zanzibarite"), workspace.mentions("key")
    assert files_with(workspace.path, SECRET) and files_with(workspace.path, "umbrageous")
    REMOVALS[how](workspace, secret)
    assert not files_with(workspace.path, "zanzibarite") + files_with(workspace.path, "xylophonic")
    workspace.remove("my-definitions")
    workspace.dump(tmp_path / "dump")
    for text in ("zanzibarite", "xylophonic", "vermiculate", "umbrageous"):
        assert not files_with(workspace.path, text) + files_with(tmp_path / "dump", text)


def test_in_a_large_corpus_the_piece_statistics_wait_and_status_says_so(manual, tmp_path, monkeypatch):
    monkeypatch.setattr(changing, "ALWAYS_COUNTED", 0)
    workspace = manual.workspace
    before = workspace.status().edges
    write(tmp_path / "docs/new.md", "It is new. The keeper of quorzel is vorpax.")
    workspace.sync()
    assert workspace.status().edges["NEXT"] == before["NEXT"] and "word pieces" in workspace.status().stale["docs"]
    assert best(workspace.mgbert(), "The keeper of quorzel is [MASK].").word == "vorpax"
    assert [(step.action, step.name) for step in workspace.update()] == [("count", "docs")]
    assert workspace.status().edges["NEXT"] > before["NEXT"] and not workspace.status().stale


def test_a_run_is_stale_only_when_there_is_much_more_to_learn_from(manual, tmp_path):
    workspace = manual.workspace
    manual.sync()
    manual.delete_a_document_by_cypher()
    assert not workspace.status().stale
    workspace.ingest_triples(write(tmp_path / "kinds.tsv", "".join(f"a{n}\tis_a\tb{n % 9}\n" for n in range(150))))
    assert "the relations grew from 0 to 150" in workspace.status().stale["mgbert-1"]


def test_a_saved_model_works_alone_and_says_that_it_holds_the_text(manual, tmp_path, caplog):
    model = manual.workspace.mgbert()
    text = f"The limit of {manual.names[0]} is [MASK]."
    expected = model.fill(text)
    model.save(tmp_path / "saved")
    manual.workspace.remove("docs")
    assert MaskFiller(tmp_path / "saved").fill(text) == expected != model.fill(text)
    assert "holds your documents' text" in caplog.text + (tmp_path / "saved/README.md").read_text()


def test_annotate_builds_nothing_in_a_new_process(manual, monkeypatch):
    manual.define()
    monkeypatch.setattr(Tagger, "of", None)
    with Workspace(manual.workspace.path) as opened:
        assert opened.annotate(f"The {manual.names[3]}.").mentions[0].term == manual.names[3]


def test_an_edit_by_another_neo4j_client_shows(on_neo4j, outsider, tmp_path):
    Manual(on_neo4j, tmp_path, random.Random(0))
    name = on_neo4j.mentions("limit")[0].document
    outsider.write("MATCH (d:Document {name: $name}) DETACH DELETE d", name=name)
    assert name not in [mention.document for mention in on_neo4j.mentions("limit")]


def test_weights_follow_their_features_names(tmp_path):
    save_weights({"w": torch.tensor([[1.0, 2.0, 3.0]])}, {"w": (None, ["a", "b", "c"])}, tmp_path / "w")
    wanted = {"w": torch.ones(1, 3), "new layer": torch.ones(2)}
    found = load_weights(tmp_path / "w", wanted, {"w": (None, ["c", "new", "a"])})
    assert found["w"].tolist() == [[3, 0, 1]] and found["new layer"].tolist() == [0, 0]
