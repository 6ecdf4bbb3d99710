"""The masked-word model, with a real tiny BERT, on an invented field whose habits BERT cannot know."""

import json
import math
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from transformers import pipeline

from lexigraph import InputError, MaskFiller, ModelError, Workspace, read_probes
from lexigraph.core.ragged import offsets_of
from lexigraph.index.pieces import PieceText
from lexigraph.models.masked_words.backbone import masks
from lexigraph.models.masked_words.backbone.finetune import FineTuner
from lexigraph.models.masked_words.backbone.new_words import PiecesWithWords
from lexigraph.models.masked_words.evaluation.paper_tables import cleaned
from lexigraph.models.masked_words.prior import phrases as phrases_module
from lexigraph.models.masked_words.prior.phrases import Phrases
from tests.samples import KILLER, TINY_BERT, free_port, write
from tests.test_base_models import shrunk

HABITS = {"pilot": "lemon", "farmer": "violin", "doctor": "hammer", "sailor": "sackbut", "judge": "carpet"}
PLACES = ["garden", "station", "kitchen", "market", "harbor", "school", "tower", "forest", "castle", "office"]
TIMES = ["monday", "tuesday", "friday", "sunday", "holidays"]
FIELD = [
    f"The {who} polished a {what} in the {place} on {day}."
    for who, what in HABITS.items()
    for place in PLACES
    for day in TIMES
]
PROMPT = "The pilot polished a [MASK] in the garden on sunday."


def with_field(workspace, folder):
    for split, sentences in (
        ("train", FIELD[::3] + FIELD[1::6]),
        ("dev", FIELD[2::3]),
        ("test", FIELD[4::6] + FIELD[:1]),
    ):
        write(folder / "field" / f"{split}.txt", "\n".join(sentences))
    workspace.ingest_corpus(folder / "field", base=TINY_BERT)
    return workspace


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    folder = tmp_path_factory.mktemp("field")
    with with_field(Workspace(folder / "workspace"), folder) as workspace:
        triples = ["wug is_a finch", "finch is_a bird", "wug part_of flock", "toddler is_a child", "goose is_a bird"]
        workspace.ingest_triples(write(folder / "kg.tsv", "\n".join(triples).replace(" ", "\t")))
        workspace.train_mgbert(prior_tokens=8_000)
        yield workspace


@pytest.fixture(scope="module")
def model(field):
    return field.mgbert("mgbert-1")


def words(filled):
    return [prediction.word for prediction in filled.predictions]


def test_the_prior_learns_the_field_and_says_why(field, model):
    best = model.fill(PROMPT).predictions[0]
    assert best.word == "lemon" and best.probability > 0.5 > 0.01 > best.base_probability
    assert best.evidence[0].effect > 0 and "lemon" in best.evidence[0].sentence
    assert {r.relation for r in model.fill(PROMPT, pieces=True).predictions[0].evidence} & {"PMI", "NEXT", "phrase"}
    report = field.evaluate_cloze(run=model.name)
    assert report.details["sentences"] == len(FIELD[4::6]), "the test sentence that is in train is left out"
    assert report.metrics["base"]["gain_interval"][0] > 20 and report.metrics["look-up alone"]["hits@1"] > 60
    assert report.metrics["mgbert"]["perplexity"] < report.metrics["base"]["perplexity"]


def test_probabilities_add_up_over_the_whole_vocabulary(model):
    for text in (PROMPT, "A wug is a [MASK].", "[MASK]"):
        tokens = masks.parse(text, model.pieces)
        ((_, scores),) = model._ours(model._evidence_now()).scores(
            [masks.Mask(tokens, tokens.index(model.pieces.mask_id))]
        )
        assert scores.full.exp().sum().item() == pytest.approx(1, abs=1e-3)


def test_the_baseline_is_the_transformers_pipeline(model):
    expected = pipeline("fill-mask", TINY_BERT)(PROMPT)
    (found,) = model.fill_all([PROMPT], baseline=True, pieces=True, precision="fp32")
    assert words(found) == [row["token_str"] for row in expected]
    assert [p.probability for p in found.predictions] == pytest.approx([row["score"] for row in expected], rel=1e-3)


def test_text_from_another_field_is_not_harmed(demo, model):
    report = model.evaluate(demo.sentences("wordnet-examples", "dev"), count=600)
    assert report.metrics["base"]["gain"] > -2


def test_the_prior_reads_the_graph_not_the_corpus(embedded, tmp_path):
    with_field(embedded, tmp_path).cypher("MATCH (:Word {text: 'lemon'})-[e]-() DELETE e", write=True)
    model = embedded.train_mgbert(prior_tokens=4_000)
    assert "lemon" not in words(model.fill(PROMPT, read=False))
    assert words(model.fill(PROMPT.replace("pilot", "judge"), read=False))[0] == "carpet"


@pytest.mark.parametrize(
    ("text", "word", "relation"),
    [
        ("A wug is a [MASK].", "bird", "is_a"),
        ("[MASK] such as wugs.", "finch", "is_a"),
        ("A wug is part of a [MASK].", "flock", "part_of"),
    ],
)
def test_typed_relations_answer_generic_questions(model, text, word, relation):
    (found,) = [prediction for prediction in model.fill(text).predictions if prediction.word == word]
    assert (relation, "wug") in [(reason.relation, reason.word.lower()[:3]) for reason in found.evidence]
    assert found.probability > 5 * found.base_probability


@pytest.mark.parametrize(
    ("text", "word"), [("Toddlers are a kind of [MASK].", "child"), ("Geese are a kind of [MASK].", "bird")]
)
def test_a_plural_asks_about_its_singular(model, text, word):
    best = model.fill(text).predictions[0]
    assert (best.word, best.evidence[0].relation) == (word, "is_a")


def test_a_denial_asks_for_no_fact(model):
    assert not [r for p in model.fill("A wug is not a [MASK].").predictions for r in p.evidence if r.relation == "is_a"]


def test_a_word_of_several_pieces_is_predicted_whole(model):
    text = PROMPT.replace("pilot", "sailor")
    filled = model.fill(text, 20)
    assert "sackbut" in words(filled)[:2] and not any("##" in word for word in words(filled))
    assert sum(prediction.probability for prediction in filled.predictions) <= 1
    assert "sackbut" not in words(model.fill(text, 20, pieces=True))


def test_a_long_word_that_the_base_would_never_offer_comes_from_the_texts_phrases(embedded, tmp_path):
    with_field(embedded, tmp_path)
    notes = [*FIELD, *(f"A {place} sells qwyzzic cheese." for place in PLACES)]
    embedded.ingest_corpus(
        write(tmp_path / "a.txt", "\n".join(notes[::2])), "field", base=TINY_BERT, dev=tmp_path / "field/dev.txt"
    )
    text, model = "A church sells [MASK] cheese.", embedded.train_mgbert(prior_tokens=4_000)
    for candidates in (None, ["qwyzzic", "goat"]):
        found = model.fill(text, candidates=candidates, read=False).predictions
        assert found[0].word == "qwyzzic" and sum(p.probability for p in found) <= 1
        assert "sells qwyzzic cheese" in found[0].evidence[0].sentence
    embedded.cypher("MATCH (:Word {text: 'q'})-[e]-() DELETE e", write=True)
    (unlinked,) = embedded.train_mgbert(prior_tokens=4_000).fill(text, candidates=["qwyzzic"], read=False).predictions
    assert unlinked.probability < found[0].probability / 20


def test_candidates_get_whole_word_scores(model):
    asked = ["harp", "Harpoon", "harpies"]
    found = {
        p.word: p.probability for p in model.fill("He played the [MASK].", candidates=asked, baseline=True).predictions
    }
    assert set(found) == set(asked) and len(set(found.values())) == 3
    fill = pipeline("fill-mask", TINY_BERT)
    first, second = (fill("He played the [MASK].", targets=piece)[0]["score"] for piece in ("harp", "##oon"))
    assert (found["harp"], found["Harpoon"]) == pytest.approx((first, first * second), rel=0.1)


def test_several_masks_are_filled_jointly(model):
    filled = model.fill("The [MASK] polished a [MASK] in the garden on sunday.", 3)
    assert all(HABITS.get(p.words[0]) == p.words[1] for p in filled.predictions)
    assert not any("##" in word for word in words(model.fill("We flew to [MASK] [MASK].", 20)))


def test_ways_to_write_a_mask_and_long_text(model):
    expected = model.fill(PROMPT).predictions
    assert all(
        model.fill(PROMPT.replace("[MASK]", mask)).predictions == expected for mask in ("<mask>", "[mask]", "___")
    )
    assert words(model.fill(" ".join([*FIELD[:200], PROMPT, *FIELD[:200]])))[0] == "lemon"
    with pytest.raises(InputError, match="has 0 masks"):
        model.fill("No mask here.")


def test_fill_prints_an_object_a_line(field, cli, tmp_path):
    texts = [PROMPT, "A [MASK]."]
    result = cli(
        "fill",
        "--file",
        write(tmp_path / "in.txt", "\n".join(texts)),
        "--json",
        "--top",
        2,
        "--pieces",
        "--precision",
        "int8",
        "--run",
        "mgbert-1",
        "-w",
        field.path,
    )
    lines = [json.loads(line) for line in result.out.splitlines()]
    assert [line["text"] for line in lines] == texts and lines[0]["predictions"][0]["word"] == "lemon"
    assert {"word", "probability", "base_probability", "evidence"} <= set(lines[1]["predictions"][1])


def test_an_imputed_word_is_read_and_proposed_where_it_fits(demo):
    before = demo.mgbert()
    after = demo.add_words(
        before, {"snorfle": "a small dog with long ears", "blicket": "a stringed musical instrument like a violin"}
    )
    fitting = {"snorfle": "The [MASK] barked at the postman.", "blicket": "He played the [MASK] in the orchestra."}
    for word, text in fitting.items():
        new, old = (m.fill(text, candidates=[word]).predictions[0].probability for m in (after, before))
        assert new > 50 * old
        assert set(fitting) & set(words(after.fill(text, 200, pieces=True))) == {word}
    reading = "The snorfle ate the [MASK]."
    assert after.fill(reading, baseline=True) != before.fill(reading, baseline=True)


def test_an_added_word_keeps_its_facts_and_stays_out_of_other_sentences(demo):
    model = demo.add_words(demo.mgbert(), {"dachshund": None})
    best = model.fill("A dachshund is a [MASK].").predictions[0]
    assert best.word == "dog" and ("hypernym", "dachshund") in [(r.relation, r.word) for r in best.evidence]
    assert "dachshund" not in words(model.fill("She read the [MASK].", 200, pieces=True, baseline=True))


def test_adding_a_word_leaves_other_text_as_it_was(pieces):
    extended = PiecesWithWords(TINY_BERT, ["zorb"])
    assert extended.encode(["they went zorbing"]) == pieces.encode(["they went zorbing"])
    assert extended.encode(["Zorb"]) == [[len(pieces), *pieces.encode(["zorb"])[0]]]


def test_a_saved_model_works_outside_the_workspace(field, model, tmp_path):
    model.save(tmp_path / "prior")
    saved, own = (
        {p.word: p.probability for p in m.fill(PROMPT).predictions} for m in (MaskFiller(tmp_path / "prior"), model)
    )
    assert saved == pytest.approx(own, rel=1e-3)
    static = field.train_mgbert(
        preset="paper", dynamic=0, max_steps=5, learning_rate=1e-3, dev_masks=50, precision="fp32"
    )
    assert list(static.report.metrics) == ["base", "fine-tuned base", "mgbert"]
    static.save(tmp_path / "static")
    (ours,), theirs = (
        static.fill_all([PROMPT], pieces=True, precision="fp32"),
        pipeline("fill-mask", str(tmp_path / "static"))(PROMPT),
    )
    assert [p.probability for p in ours.predictions] == pytest.approx([row["score"] for row in theirs], rel=1e-3)
    assert ours.predictions[0].probability != pytest.approx(ours.predictions[0].base_probability)


def test_epochs_fine_tune_under_the_prior_and_stop_early(field):
    model = field.train_mgbert(epochs=40, patience=1, learning_rate=3e-3, prior_tokens=3_000, compare=False)
    assert list(model.report.metrics) == ["base", "mgbert, no prior", "mgbert"]
    assert model.report.details["steps"] < 40 * math.ceil(len(field.sentences("field")) / 32)
    assert model.report.metrics["mgbert, no prior"]["perplexity"] < model.report.metrics["base"]["perplexity"] / 2


def test_training_resumes_after_a_kill_to_the_same_weights(embedded, tmp_path, caplog):
    with_field(embedded, tmp_path)
    flags = ["--preset", "paper", "--epochs", "2", "--no-compare", "--checkpoint-seconds", "0"]
    command = [
        sys.executable,
        "-c",
        KILLER,
        "lexigraph.models.masked_words.backbone.finetune.FineTuner.step",
        "7",
        "-w",
        embedded.path,
    ]
    assert subprocess.run([*command, "train", "mgbert", *flags]).returncode == -signal.SIGKILL
    (checkpoint,) = embedded.path.glob("checkpoints/*/*.safetensors")
    whole = checkpoint.read_bytes()
    checkpoint.write_bytes(whole[:-9])
    with pytest.raises(ModelError, match=r"checkpoint .* is damaged"):
        embedded.train_mgbert(preset="paper", epochs=2, compare=False)
    checkpoint.write_bytes(whole)
    resumed, unbroken = (embedded.train_mgbert(preset="paper", epochs=2, compare=False) for _ in range(2))
    assert caplog.text.count("resuming after step 6") == 1 and not list(embedded.path.glob("checkpoints/*"))
    assert resumed.report.losses == pytest.approx(unbroken.report.losses, rel=1e-4)
    torch.testing.assert_close(
        *(load_file(m.folder / "model.safetensors") for m in (resumed, unbroken)), atol=1e-4, rtol=0
    )


GRADIENTS = """
import sys
import numpy as np, torch
from safetensors.torch import save_file
from scipy import sparse
from lexigraph.text.pieces import Pieces
from lexigraph.models.masked_words.backbone import finetune, masks
from lexigraph.models.masked_words.paper.model import MGBert
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.settings import MGBertSettings

pieces, network = Pieces(sys.argv[1]), MaskedLM.load(sys.argv[1])
settings = MGBertSettings(graphs="P", precision="fp32")
torch.manual_seed(0)
edges = sparse.random_array((len(pieces),) * 2, density=1e-4, rng=0, format="csr")
network = MGBert.untrained(network, {"P": edges}, settings)
tuner = finetune.FineTuner(network, pieces, settings, finetune.new_accelerator())
sentences = masks.encode(["a dog barks", "the sun is hot today"], pieces)
batch = masks.sample_masks(sentences, pieces, 5, np.random.default_rng(0))
for part in (batch, batch[:1]):  # Uneven shares, then a process with none.
    tuner.backward(part)
if tuner.accelerator.is_main_process:
    save_file({n: p.grad for n, p in network.named_parameters()}, f"{sys.argv[2]}/{tuner.accelerator.num_processes}")
tuner.accelerator.end_training()
"""


def test_two_processes_compute_the_gradients_of_one(tmp_path):
    script = [write(tmp_path / "gradients.py", GRADIENTS), TINY_BERT, tmp_path]
    launcher = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    for prefix in ([], launcher):
        subprocess.run(
            [sys.executable, *prefix, *script], check=True, timeout=300, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
        )
    torch.testing.assert_close(load_file(tmp_path / "2"), load_file(tmp_path / "1"), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(
    "base",
    [
        "distilbert/distilbert-base-uncased",
        "FacebookAI/roberta-base",
        "answerdotai/ModernBERT-base",
        "google-bert/bert-base-cased",
    ],
)
def test_other_bases(embedded, tmp_path, base):
    """Each family's real tokenizer and architecture, shrunk, from a local folder."""
    folder = shrunk(base, tmp_path / "base")
    with_field(embedded, tmp_path)
    if "distilbert" not in base:
        with pytest.raises(InputError, match="splits words differently"):
            embedded.train_mgbert(base=str(folder))
        embedded.ingest_corpus(tmp_path / "field", base=str(folder))
    assert "lemon" in [neighbor.word for neighbor in embedded.neighbors("pilot", "PMI")]
    model = embedded.train_mgbert(base=str(folder), max_steps=2, prior_tokens=4_000, compare=False)
    assert words(model.fill(PROMPT))[0] == "lemon"
    assert (
        model.with_words({"zorbix": np.ones(24, np.float32)})
        .fill("A zorbix [MASK].", candidates=["zorbix"])
        .predictions
    )


def test_the_papers_tables(field, cli, monkeypatch):
    command = ("evaluate", "paper", "--corpus", "field", "--budget", 0.002, "--seeds", 1, "--json", "-w", field.path)
    (table,) = cli(*command).json
    subsets = [f"MG-BERT(base) {letters}" for letters in ("K", "P", "T", "KP", "KT", "PT")]
    assert list(table["metrics"]) == ["BERT", "MG-BERT(base)", "MG-BERT", "MG-BERT(authors' layer)", *subsets]
    assert table["details"]["steps"] == 1 and len({row["perplexity"] for row in table["metrics"].values()}) == 10
    assert all(1 <= row["top perplexity"] < row["perplexity"] for row in table["metrics"].values())

    monkeypatch.delattr(FineTuner, "run")  # Finished rows are not trained again.
    (again,) = cli(*command, "--row", "BERT", "--row", "MG-BERT").json
    assert again["metrics"] == {row: table["metrics"][row] for row in ("BERT", "MG-BERT")}
    assert "MG-BERT(base) KP" in cli(*command, "--row", "ERNIE").err


def test_the_authors_clean_up():
    assert cleaned("Who's (that)? A-1, naïve.") == "who's (that)? a 1, na ve"


def test_probes(model, tmp_path):
    negation = "item\tcontext_aff\tcontext_neg\ttarget_aff\ttarget_neg\n"
    negation += "0\tA wug is (a|an)\tA wug is not (a|an)\tbird\tinsect\n"
    probes = read_probes(write(tmp_path / "neg.tsv", negation))
    assert probes == [("A wug is a [MASK].", ["bird"], ["insect"]), ("A wug is not an [MASK].", ["insect"], ["bird"])]
    report = model.evaluate_probes(
        read_probes(write(tmp_path / "h.tsv", "A wug is a [MASK]\tfinch\nA b is a [MASK]\tsackbut\n"))
    )
    assert report.details == {"probes": 1, "skipped": 1} and report.metrics["base"]["gain"] == 100


short_sentences = st.lists(st.integers(1, 3), min_size=1, max_size=6)


@given(st.lists(short_sentences, min_size=1, max_size=8), short_sentences, st.integers(0, 5))
def test_phrase_matches_equal_a_scan(corpus, tokens, at):
    def shared(ours, theirs):
        return next(
            (n for n, (a, b) in enumerate(zip([*ours, 0][:4], [*theirs, 0], strict=False)) if a != b),
            min(len(ours) + 1, 4),
        )

    at %= len(tokens)
    every = [
        (s[n], shared(tokens[:at][::-1], s[:n][::-1]), shared(tokens[at + 1 :], s[n + 1 :]))
        for s in corpus
        for n in range(len(s))
    ]
    phrases = Phrases(piece_text(corpus), 4, 0)
    found = phrases.matches(tokens, at, phrases.similarities(np.array([1])))
    assert sorted(zip(*found[:3], strict=True)) == sorted(match for match in every if match[1] + match[2] >= 2)


def piece_text(sentences):
    lengths = np.array([len(sentence) for sentence in sentences])
    return PieceText(np.concatenate(sentences).astype(np.int32), offsets_of(lengths), lengths >= 0)


def test_a_large_text_is_sampled_but_keeps_its_rare_phrases(monkeypatch):
    text = piece_text([[1, 2, 3]] * 5_000 + [[4, 2, 5, 6]])
    for largest, common in ((10**6, range(5_000, 5_001)), (100, range(500, 1_801))):
        monkeypatch.setattr(phrases_module, "LARGEST_READ_WHOLE", largest)
        phrases = Phrases(text, 7, 0)
        similar = phrases.similarities(np.array([2, 4, 6]))
        assert len(phrases.matches([1, 2, 3], 2, similar).token) in common
        rare = phrases.matches([4, 2, 3, 6], 2, similar)
        assert rare.token.tolist() == [5] and rare.similarity[0] > 0.8
