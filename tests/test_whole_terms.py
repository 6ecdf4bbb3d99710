"""Whole answers from a field's sentences and facts, with a real tiny BERT, on invented diseases that it cannot know."""

import json
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexigraph import MaskFiller, ModelError, Workspace
from lexigraph.index.arrays import Pairs, Rows
from lexigraph.index.terms.forms import same_answer
from lexigraph.ingest.corpus.formats import pubtator
from lexigraph.models.masked_words import answering
from lexigraph.models.masked_words.backbone.gaps import Gap
from lexigraph.models.masked_words.files import RANKER_FILE
from lexigraph.models.masked_words.ranker.examples import LEAST_SHARES, Example, balanced
from lexigraph.models.masked_words.ranker.spans import Kind
from tests.samples import TINY_BERT, write

FOUNDERS = ["Zorbin", "Quell", "Marnow", "Tivolt", "Hadrec", "Pluvier", "Oskarn", "Wendrel", "Brisco", "Yalmut"]
ORGANS = ["liver", "kidney", "retina", "spleen", "cornea", "thymus", "pancreas", "marrow", "cochlea", "bladder"]
DISEASES = [f"{founder} syndrome" for founder in FOUNDERS]
SHORT = [f"{founder[0]}S" for founder in FOUNDERS]
GENES = [f"{'KLMNPRTVXG'[at]}RX{at + 1}B" for at in range(10)]
FINDINGS = [
    "{disease} is caused by mutations in the {gene} gene.",
    "We found {number} new mutations of {gene} in families with {disease}.",
    "The {organ} was enlarged in {number} patients with {disease}.",
    "Expression of {gene} is highest in the {organ}.",
    "A deletion in the {gene} gene was seen in {number} children.",
    "{number} carriers of {disease} had no complaints.",
    "Screening for {short} is offered to {number} relatives.",
]
TRIPLES = [
    ("Zorbin syndrome", "is_a", "lysosomal storage disorder"),
    ("lysosomal storage disorder", "is_a", "metabolic disease"),
    ("metabolic disease", "is_a", "disease"),
    ("Quell syndrome", "is_a", "ciliary defect"),
    ("Zorbin syndrome", "has_symptom", "night blindness"),
    ("Quell syndrome", "has_symptom", "brittle nails"),
    ("velotrexate", "treats", "Zorbin syndrome"),
    ("Zorbin syndrome", "firstDescribedIn", "Upper Varnland"),
    ("Zorbin syndrome", "registry_keeper", "Halden Institute"),
    ("ticket", "is_a", "book"),
    ("VRN9", "causes", "OMIM:600001"),
]
ONTOLOGY = """format-version: 1.2

[Term]
id: D:1
name: Fenwick ataxia
def: "A hereditary stumbling that follows the loss of balance cells." []
xref: MIM:600001
"""
GENE_OF = "{} is caused by mutations in the [MASK] gene."


def abstracts(per_disease, first_id, rng):
    rows = ["pmid\ttext"]
    for _ in range(per_disease):
        for disease, short, gene, organ in zip(DISEASES, SHORT, GENES, ORGANS, strict=True):
            names = {"disease": disease, "short": short, "gene": gene, "organ": organ}
            sentences = [f"{disease} ({short}) was studied in {rng.randrange(900)} families."]
            sentences += [text.format(number=rng.randrange(2, 900), **names) for text in rng.sample(FINDINGS, 5)]
            rows.append(f"{first_id + len(rows)}\t{' '.join(sentences)}")
    return "\n".join(rows) + "\n"


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    rng = random.Random(0)
    write(folder / "text/train.tsv", abstracts(6, 1000, rng))
    write(folder / "text/dev.tsv", abstracts(4, 2000, rng) + "2999\tThe gradual wasting form (GWF) is rare.\n")
    write(folder / "text/test.tsv", abstracts(1, 3000, rng) + "3999\tOnly the test split mentions klaxomere.\n")
    with Workspace(folder / "workspace") as workspace:
        workspace.ingest_triples(write(folder / "facts.tsv", "".join("\t".join(row) + "\n" for row in TRIPLES)))
        workspace.ingest_triples(write(folder / "diseases.obo", ONTOLOGY))
        workspace.ingest_corpus(folder / "text", "abstracts", base=TINY_BERT, id_column="pmid")
        workspace.train_mgbert(prior_tokens=14_000)
        yield workspace


@pytest.fixture(scope="module")
def model(clinic):
    return clinic.mgbert("mgbert-1")


def best(model, text, **options):
    """The predictor's own answer. test_reading.py has the reader's."""
    return model.fill(text, read=False, **options).predictions[0]


def test_the_subject_decides_the_answer_and_a_document_is_cited(clinic, model):
    for disease, gene in zip(DISEASES, GENES, strict=True):
        answer = best(model, f"In {disease}, the [MASK] gene is mutated.")
        assert (answer.word, answer.note) == (gene, None)
        cited = next(reason for reason in answer.evidence if reason.sentence)
        assert gene in cited.sentence and cited.effect > 0
        assert (cited.document, cited.sentence) in [(m.document, m.sentence) for m in clinic.mentions(gene, top=100)]


def test_a_phrase_is_an_answer_in_the_corpuss_own_case(model):
    answer = best(model, f"We found mutations of {GENES[2]} in families with [MASK].")
    assert answer.word == "Marnow syndrome" and answer.probability > 100 * answer.base_probability


def test_no_answer_is_a_fragment(model):
    answers = [
        prediction.word.lower() for prediction in model.fill(GENE_OF.format(DISEASES[0]), 60, read=False).predictions
    ]
    first_pieces = {model.pieces.names[ids[0]] for ids in model.pieces.encode([*GENES, *FOUNDERS])}
    fragments = {piece for piece in first_pieces if piece in ("plu", "yal", "nr", "vr", "lr")}
    assert len(set(answers)) == 60 and fragments and not fragments & set(answers)
    assert not any("##" in answer for answer in answers)


def test_the_whole_text_is_read_however_long(model):
    filler = "The work was done with care and at some cost. " * 40
    for disease, gene in list(zip(DISEASES, GENES, strict=True))[:3]:
        assert best(model, f"{disease} was studied. {filler}A deletion in the [MASK] gene was seen.").word == gene


def test_either_form_of_an_abbreviation_gives_the_other(model):
    assert best(model, "Tivolt syndrome ([MASK]) was studied in twins.").word == "TS"
    assert best(model, "[MASK] (HS) was studied in twins.").word == "Hadrec syndrome"


def test_a_word_that_only_the_text_has_is_a_candidate(model):
    text = "A deletion in the {} gene was seen. A deletion in the [MASK] gene was seen."
    for earlier, expected in (("ZZQ77", True), ("ZZQ88", False)):
        ((_, pool),) = model._term_filler(model._evidence_now()).pools([Gap.first_in(text.format(earlier))], 5)
        assert ("ZZQ77" in pool.candidates.forms.spelling) == expected


def test_an_answer_that_nothing_links_to_the_subject_says_so(model):
    answers = model.fill(GENE_OF.format("Ciliary defect"), 40, read=False).predictions
    assert {answer.note for answer in answers if answer.word in GENES} == {"No source links it to `ciliary defect`."}
    on_subject = best(model, GENE_OF.format(DISEASES[2])).probability
    assert max(answer.probability for answer in answers if answer.word in GENES) < on_subject / 2


def test_the_base_models_guess_is_called_that_and_its_fall_is_explained(model):
    text = GENE_OF.format(DISEASES[2])
    guess = best(model, text, baseline=True).word
    (fallen,) = model.fill(text, candidates=[guess], read=False).predictions
    assert fallen.note.startswith("The base model's guess") and fallen.probability < fallen.base_probability / 2
    (reason,) = fallen.evidence
    assert (reason.relation, reason.word) == ("rivals", GENES[2]) and GENES[2] in reason.sentence
    assert reason.effect == pytest.approx(np.log(fallen.probability / fallen.base_probability), abs=0.2)


def test_candidates_of_any_length_get_shares(model):
    text = f"We found mutations of {GENES[2]} in families with [MASK]."
    found = model.fill(text, candidates=["cats", "Quell syndrome", "marnow syndrome"]).predictions
    assert found[0].word == "marnow syndrome" and sum(p.share for p in found) == pytest.approx(1)
    assert sum(p.probability for p in found) <= 1 and best(model, text).share is None


def test_each_of_several_masks_takes_a_whole_term(model):
    answers = model.fill("[MASK] is caused by mutations in the [MASK] gene.", 20).predictions
    pairs = [answer.words for answer in answers if answer.words[0] in DISEASES]
    assert pairs and pairs[0][1] == GENES[DISEASES.index(pairs[0][0])]


@settings(max_examples=40, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"()□.-'İ中 \n,x", "[MASK]", "ZS", " Zorbin syndrome", " is a ", "\x00", "😀"]), max_size=9
    ),
    st.integers(0, 9),
)
def test_any_text_gets_probabilities(model, parts, at):
    text = "".join([*parts[:at], "[MASK]", *parts[at:]])
    for pieces in (False, True):
        found = model.fill(text, 2, pieces=pieces, read=False).predictions
        probabilities = [prediction.probability for prediction in found]
        assert len(probabilities) == 2 and probabilities[0] >= probabilities[1] and sum(probabilities) <= 1.001


def test_the_command_cites_sentences_and_paths(clinic, cli, tmp_path):
    texts = write(tmp_path / "in.txt", f"{GENE_OF.format(DISEASES[1])}\n\nQuell syndrome is a kind of [MASK].\n")
    lines = cli("fill", "--file", texts, "--json", "--run", "mgbert-1", "-w", clinic.path).out.splitlines()
    from_text, from_graph = (json.loads(line)["predictions"][0]["evidence"][0] for line in lines)
    assert set(from_text) - set(from_graph) == {"document_id", "place", "sentence"}
    assert set(from_graph) - set(from_text) == {"path"}
    shown = cli("fill", "--file", texts, "--run", "mgbert-1", "-w", clinic.path).out
    assert (
        f"[1] {from_text['document']}: {from_text['sentence']}" in shown and f"[1] facts: {from_graph['path']}" in shown
    )
    refused = cli("fill", "--file", write(texts, "A [MASK].\n\nNo gap.\n"), "-w", clinic.path)
    assert "line 3" in refused.err


def test_training_counts_only_the_train_split(model):
    learning = model._learning()
    sources = learning.terms
    assert "klaxomere" not in sources.lexicon.forms.spelling and "GWF" not in " ".join(learning.counted.text.texts)
    of_dev, of_train = sources.lexicon.terms.of_phrases(["GWF", "ZS"])
    long_forms = sources.corpus.abbreviations.long_forms
    assert len(long_forms[of_dev]) == 0 and len(long_forms[of_train]) == 1


def test_terms_are_scored_beside_every_baseline(clinic, cli, tmp_path):
    report = cli("evaluate", "cloze", "--terms", "--masks", 60, "--run", "mgbert-1", "--json", "-w", clinic.path).json
    lacking = [f"mgbert, no {source}" for source in ("stored sentences", "term counts", "knowledge graph")]
    assert list(report["metrics"]) == [
        "base",
        "base, given the length",
        "commonest co-occurring term",
        *lacking,
        "mgbert",
    ]
    assert report["details"]["masks"] == 60 and report["metrics"]["base"]["gain_interval"][0] > 30

    title = "Quell syndrome was studied again."
    record = f"7|t|{title}\n7|a|It was hard. Expression of {GENES[1]} is high.\n7\t61\t66\t{GENES[1]}\tGene\t1\n"
    annotated = write(tmp_path / "a.pubtator", record)
    whole = clinic.evaluate_cloze(annotated, terms=True, context="document", run="mgbert-1")
    assert whole.details["masks"] == 1 and whole.metrics["mgbert"]["hits@1"] == 100
    assert clinic.evaluate_cloze(annotated, terms=True, run="mgbert-1").details["context"] == "sentence"


def test_a_saved_folder_says_what_transformers_makes_of_it(model, tmp_path, caplog):
    model.save(tmp_path / "saved")
    warning = "reads this folder as the untouched base model"
    assert warning in caplog.text and warning in (tmp_path / "saved/README.md").read_text()
    assert best(MaskFiller(tmp_path / "saved"), GENE_OF.format(DISEASES[3])).word == GENES[3]


def test_without_the_reader_a_model_warns_and_still_predicts(model, monkeypatch, caplog):
    def offline(*_):
        raise ModelError("Cannot load the model.")

    monkeypatch.setattr(answering, "shared_judge", offline)
    [answer] = model.fill(GENE_OF.format(DISEASES[3]), 1).predictions
    assert (answer.word, answer.basis) == (GENES[3], "predicted") and "The sources are not read" in caplog.text


def test_each_answer_has_its_basis_and_a_true_citation(model):
    for text in (GENE_OF.format(DISEASES[0]), "Zorbin syndrome is a kind of [MASK].", "Fenwick ataxia is a [MASK]."):
        predictions = model.fill(text, 60).predictions
        assert {"predicted", "guess"} <= {answer.basis for answer in predictions}
        for answer in predictions:
            assert answer.word.lower() not in ("zorbin syndrome", "fenwick ataxia") or answer.word not in text
            for reason in (reason for reason in answer.evidence if reason.relation != "rivals"):
                assert reason.sentence is None or same_answer(answer.word) in same_answer(reason.sentence)
                assert reason.path is None or same_answer(reason.path).endswith(same_answer(answer.word))
                assert reason.relation != "frequency" or reason.value > 0
    assert model.fill(GENE_OF.format(DISEASES[0])).predictions[0].basis == "stated"


def test_a_candidate_never_reorders_the_others_and_has_one_figure_everywhere(model):
    text = "He played the [MASK] in the band."
    for baseline in (False, True):
        few, more = (
            model.fill(text, candidates=["piano", "flute", "drums", *extra], baseline=baseline).predictions
            for extra in ([], ["glockenspiel"])
        )
        kept = [answer for answer in more if answer.word != "glockenspiel"]
        assert [answer.word for answer in kept] == [answer.word for answer in few]
        assert kept[0].share / kept[1].share == pytest.approx(few[0].share / few[1].share, rel=1e-2)
    text = GENE_OF.format(DISEASES[2])
    [among_all], [alone] = (model.fill(text, 1, candidates=words).predictions for words in (None, [GENES[2]]))
    [by_base] = model.fill(text, candidates=[GENES[2]], baseline=True).predictions
    assert among_all.probability == pytest.approx(alone.probability, rel=1e-2)
    assert np.log([among_all.base_probability, alone.base_probability]) == pytest.approx(
        np.log(by_base.probability), abs=0.1
    )


def test_one_model_learns_several_corpora(embedded, cli, tmp_path):
    header, *rows = abstracts(5, 0, random.Random(1)).splitlines()
    for name, own in (("even", rows[::2]), ("odd", rows[1::2])):
        train = write(tmp_path / f"{name}.tsv", "\n".join([header, *own[5:]]))
        dev = write(tmp_path / f"{name}-dev.tsv", "\n".join([header, *own[:5]]))
        embedded.ingest_corpus(train, name, dev=dev, base=TINY_BERT)
    cli("train", "mgbert", "--corpus", "even", "--corpus", "odd", "--prior-tokens", 5000, "-w", embedded.path)
    (run,) = embedded.status().runs
    assert run.settings["corpus"] == ["even", "odd"] and set(run.sources) == {"even", "odd"}
    assert [best(embedded.mgbert(), GENE_OF.format(disease)).word for disease in DISEASES[:2]] == GENES[:2]
    assert embedded.evaluate_cloze(masks=5).details["data"] == "even dev, odd dev"


pairs = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), max_size=40)


@given(pairs, st.integers(1, 6))
def test_rows_and_pairs_equal_a_scan(entries, most):
    first, second = np.array(entries, np.int64).reshape(-1, 2).T
    rows = Rows.grouped(first, second, 5)
    owner, sampled = rows.sample(np.arange(5), most)
    for row in range(5):
        own = [value for at, value in entries if at == row]
        assert rows[row].tolist() == own and rows.first(np.array([row]), most)[1].tolist() == own[:most]
        remaining = iter(own)
        assert (owner == row).sum() == min(most, len(own)) and all(
            value in remaining for value in sampled[owner == row]
        )
        assert Pairs.counted(first, second).get(row, np.arange(10)).tolist() == [
            own.count(value) for value in range(10)
        ]


@settings(deadline=None)
@given(st.lists(st.sampled_from(["Gene ", "x  ", "ends. ", "The ", "(a) ", "é "]), min_size=1, max_size=12), st.data())
def test_a_pubtator_mention_is_found_in_its_sentence(tmp_path_factory, words, data):
    at = data.draw(st.integers(0, len(words) - 1))
    start = len("A title. " + "".join(words[:at]))
    mention = words[at].strip()
    record = f"1|t|A title.\n1|a|{''.join(words)}\n1\t{start}\t{start + len(mention)}\t{mention}\tT\t-\n1\tCID\tA\tB\n"
    ((document, (found,)),) = pubtator.with_mentions(write(tmp_path_factory.getbasetemp() / "any.pubtator", record))
    assert document.sentences[found.sentence][found.start : found.end] == mention


@given(st.lists(st.sampled_from([*Kind, None]), max_size=60))
def test_scarce_ordinary_words_are_weighed_up_at_the_cost_of_terms(kinds):
    examples = [Example(None, None, np.array([0, 1], np.float32), kind) for kind in kinds]
    weights = Counter()
    for example in balanced(examples):
        weights[example.kind] += float(example.target.sum())
    in_text = len(kinds) - kinds.count(None)
    assert weights.total() == pytest.approx(len(kinds)) and weights[None] == kinds.count(None)
    for kind, least in LEAST_SHARES.items():
        if 0 < kinds.count(kind) < least * in_text:
            assert weights[kind] == pytest.approx(least * in_text)
    assert all(weights[kind] <= kinds.count(kind) + 1e-4 for kind in (Kind.TERM, Kind.FIELD_NAME))


@pytest.mark.parametrize(
    "pair", [("CD4+", "CD4-"), ("C++", "C#"), ("1.5", "15"), ("1-5", "15"), ("-5", "5"), (".NET", "NET")]
)
def test_answers_that_differ_in_a_symbol_are_two(model, pair):
    assert same_answer(pair[0]) != same_answer(pair[1])
    found = model.fill("The cells were [MASK].", candidates=pair).predictions
    assert {one.word for one in found} == set(pair) and found[0].probability != found[1].probability


@pytest.mark.parametrize(
    "pair", [("A-T", "at"), ("Duchenne's", "Duchennes"), ("1,500", "1500"), ("BRCA-1", "brca1"), ("non - X", "non-X")]
)
def test_answers_that_differ_in_their_joints_are_one(pair):
    assert same_answer(pair[0]) == same_answer(pair[1])


@pytest.mark.parametrize("spellings", [["Liver", "liver", "LIVER"], ["LIVER"]])
def test_a_candidate_keeps_its_evidence_in_any_case(model, spellings):
    text = "The [MASK] was enlarged in 12 patients with Zorbin syndrome."
    plain = model.fill(text, candidates=["liver", "banana"]).predictions[0]
    first, _ = model.fill(text, candidates=[*spellings, "banana"]).predictions
    assert plain.evidence and (first.word, first.evidence) == (spellings[0], plain.evidence)


def test_a_saved_model_that_lacks_a_file_is_refused(model, tmp_path):
    model.save(tmp_path / "saved")
    (tmp_path / "saved" / RANKER_FILE).unlink()
    with pytest.raises(ModelError, match=RANKER_FILE):
        MaskFiller(tmp_path / "saved")


def test_words_that_were_added_earlier_stay(model):
    vector = np.full(128, 0.02, np.float32)
    twice = model.with_words({"zorbix": vector}).with_words({"quellix": -vector})
    assert twice.pieces.names[-2:] == ["zorbix", "quellix"]
    both = model.with_words({"zorbix": vector, "quellix": -vector})
    assert twice.fill("A zorbix [MASK].") == both.fill("A zorbix [MASK].")
