"""The field's space, with the real sentence encoder: similar terms, links to concepts, and tuning."""

import itertools
import json

import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors

from lexigraph import InputError, Workspace
from lexigraph.models.field.encoder import Encoder
from lexigraph.models.field.evaluation import area_under_curve
from lexigraph.models.imputation.settings import DEFAULT_ENCODER
from tests.samples import TINY_BERT, write

GLOSSARY = """term,definition,synonyms,parent
index,A structure that finds the rows of a table quickly.,,
hash index,An index that stores a hash code of each key.,,index
partial index,An index over some of a table's rows.,,index
vacuum,The removal of dead rows to reclaim their storage.,,
replica,A server that keeps a copy of another's data.,standby server,
type 1 lock,A lock that readers share.,,
type 2 lock,A lock that one writer holds.,,
"""
NOTES = """The bitmap index is rebuilt every night, and the bitmap index is then checked.
Each replica server follows the primary, and a replica server can take its place.
A nightly backup is written to tape, and the nightly backup is kept for a year.
The write-ahead log (WAL) is flushed at each commit.
"""


def fill_in(workspace, folder):
    workspace.ingest_definitions(write(folder / "glossary.csv", GLOSSARY))
    workspace.ingest_corpus(write(folder / "notes.txt", NOTES), base=TINY_BERT)
    return workspace


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("field")
    with Workspace(folder / "workspace") as workspace:
        yield fill_in(workspace, folder)


def test_a_description_finds_the_workspaces_own_term_and_concept(manual):
    assert manual.similar("cleaning up deleted records")[0].term == "vacuum"
    assert "index" not in [one.term for one in manual.similar("Indexes")]
    assert manual.similar("frees the space of dead rows", concepts=True)[0].concept == "entry:glossary/vacuum"
    assert manual.similar("lock of type II", concepts=True)[0].name == "type 2 lock"


def test_a_chance_is_high_for_a_name_and_low_for_nonsense(manual):
    exact, near, unrelated = (own[0] for own in manual.field().same_as(["standby server", "hashed indexes", "banana"]))
    assert (exact.name, near.name) == ("replica", "hash index")
    assert exact.score > 0.95 and near.score > 0.2 and unrelated.score < 0.02


def test_a_term_without_a_name_is_offered_its_parent(manual):
    terms = {term.term: term.suggestions for term in manual.terms(undefined=True, suggest=True)}
    assert terms["bitmap index"].parents[0].name == "index"
    assert terms["replica server"].same_as[0].name == "replica"
    assert not terms["nightly backup"].same_as
    assert manual.show("bitmap index", suggest=True).suggestions.parents == terms["bitmap index"].parents


def test_an_inferred_tag_says_so(manual):
    text = "The indexes of hashes (IH) and the nightly backup use the vacuum. The IH is small."
    assert not any(span.inferred for span in manual.annotate(text, concepts=True).mentions)
    spans = {span.term: span for span in manual.annotate(text, concepts=True, infer=True).mentions}
    assert spans["IH"].concepts == ("entry:glossary/hash index",) and 0.5 <= spans["IH"].inferred < 1
    assert spans["vacuum"].inferred is None
    assert "nightly backup" not in spans


def test_the_commands_need_no_table_and_no_training(manual, cli, tmp_path):
    own = ("--workspace", manual.path)
    [answer] = json.loads(cli("impute", "WAL", "--json", *own).out)
    assert {item["kind"] for item in answer["evidence"]} == {"name", "long form", "context"}
    assert answer["neighbors"][0]["word"] == "write-ahead log"
    assert cli("impute", "--missing", "notes", "--whole-table", "--out", tmp_path / "out.txt", *own).code == 0
    written = KeyedVectors.load_word2vec_format(tmp_path / "out.txt")
    assert written.similarity("bitmap_index", "hash_index") > written.similarity("bitmap_index", "nightly_backup")
    assert json.loads(cli("similar", "hash index", "--json", "--top", 1, *own).out)[0].keys() == {"term", "score"}
    lines = cli("similar", "--concepts", "--file", write(tmp_path / "in.txt", "replicas\nVacuum"), "--json", *own).out
    assert [json.loads(line)["matches"][0]["name"] for line in lines.splitlines()] == ["replica", "vacuum"]


def test_an_export_has_the_fields_vectors(manual):
    graph = manual.subgraph("hash index", relations="NAMES", vectors="field")
    row = graph.keys("Word").to_pylist().index("hash index")
    assert graph.features.matrix[row] @ manual.field().impute("hash index").vector > 0.99


def test_the_fields_vectors_are_published(on_neo4j, outsider, tmp_path):
    assert fill_in(on_neo4j, tmp_path).publish_vectors()["imputed"] > 10
    assert outsider.write("MATCH (w:Word {text: 'bitmap index'}) RETURN size(w.embedding)") == [384]


def test_a_text_is_encoded_once_and_answers_follow_each_change(embedded, tmp_path, monkeypatch):
    fill_in(embedded, tmp_path).similar("index")
    read = []
    embed = Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda self, texts: read.extend(texts) or embed(self, texts))
    embedded.define("quorzel", "A bird that sings at night.")
    with Workspace(embedded.path) as other:
        assert other.similar("a songbird")[0].term == "quorzel"
    assert sorted(read) == ["a songbird", "quorzel", "quorzel: A bird that sings at night."]
    embedded.reject("quorzel")
    assert "quorzel" not in [one.term for one in embedded.similar("a songbird")]
    assert "quorzel" not in [one.name for one in embedded.similar("a songbird", concepts=True)]


def test_the_quick_encoder_agrees_with_the_exact_one_in_any_batch():
    texts = ["a", "hash index", "A structure that finds the rows of a table quickly.", "partial index"]
    quick, exact = (Encoder(DEFAULT_ENCODER, torch.device("cpu"), is_exact) for is_exact in (False, True))
    alone = np.concatenate([exact.embed([text]) for text in texts])
    assert np.allclose(exact.embed(texts), alone, atol=1e-5)
    assert (quick.embed(texts) * alone).sum(axis=1).min() > 0.9


def test_the_area_under_the_curve_counts_pairs():
    chance = np.random.default_rng(0)
    scores, is_right = chance.integers(0, 5, 40), chance.random(40) < 0.4
    pairs = [(one > other) + (one == other) / 2 for one in scores[is_right] for other in scores[~is_right]]
    assert area_under_curve(scores, is_right) == pytest.approx(np.mean(pairs))


def test_tuning_learns_the_fields_synonyms_and_is_used_only_then(embedded, tmp_path):
    colours = dict(
        zip(
            ("red", "blue", "green", "black", "white", "pink"),
            ("north", "oak", "seven", "iron", "moon", "salt"),
            strict=True,
        )
    )
    things = dict(
        zip(
            ("dog", "ship", "chair", "apple", "river", "shoe"),
            ("tax", "king", "snow", "song", "glass", "war"),
            strict=True,
        )
    )
    sizes = dict(zip(("big", "small", "old", "new", "wet"), ("lamp", "goat", "milk", "road", "bell"), strict=True))
    rows = [f"{a} {b} {c},{sizes[a]} {colours[b]} {things[c]}" for a, b, c in itertools.product(sizes, colours, things)]
    embedded.ingest_definitions(write(tmp_path / "codes.csv", "\n".join(["term,synonyms", *rows])))
    untouched = embedded.field().identity

    assert not embedded.train_encoder(epochs=1, base=TINY_BERT).report.details["used"]
    assert embedded.field().identity == untouched
    run = embedded.train_encoder(epochs=16)
    scores = run.report.metrics
    assert scores["tuned encoder"]["synonyms"] > scores["untouched encoder"]["synonyms"] + 30
    assert embedded.field().identity != untouched
    assert embedded.field().evaluate_links().metrics["ours"]["synonyms"] > 30

    embedded.save(tmp_path / "saved", run.name)
    steps = json.loads((tmp_path / "saved/modules.json").read_text())
    assert [step["type"].rpartition(".")[2] for step in steps] == ["Transformer", "Pooling", "Normalize"]
    assert Encoder(str(tmp_path / "saved"), torch.device("cpu")).width == 384


def test_too_few_concepts_are_refused_before_tuning(manual):
    with pytest.raises(InputError, match="too few"):
        manual.train_encoder()
