"""Vectors for a field's own terms, on an invented vocabulary in which every sentence keeps to one topic."""

import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from lexigraph import InputError, KG2VecSettings, Request, Workspace
from lexigraph.index.search import TextSearch
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Claim, Senses
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.models.imputation.backbone.completion import complete
from lexigraph.models.imputation.backbone.method import Guesses
from lexigraph.models.imputation.evidence_network.calibration import MOST_FOR_SPELLING, chances, fit_curves
from lexigraph.models.imputation.evidence_network.examples import other_names, training_words
from lexigraph.models.imputation.evidence_network.features import SPANS
from lexigraph.models.imputation.imputer import Imputer
from lexigraph.models.imputation.train import train
from lexigraph.text.keys import is_short_form
from lexigraph.text.tokens import phrase_keys
from lexigraph.text.words import STOP_WORDS, fold
from lexigraph.vectors.junk import junk_rows
from lexigraph.vectors.known import Known
from lexigraph.vectors.order import frequency_order
from lexigraph.vectors.table import VectorTable
from tests.samples import index_of, topic_world, write, write_glossary, write_vectors
from tests.wikimedia import LEADS

WORDS, MATRIX, DEFINITIONS, TOPIC = topic_world(topics=6)
# Rows of the table, each a copy of a word's. Word n has the topic n % 6.
COPIES = {"qhs": 0, "was": 0, "XYT": 0, "carrier": 0, "hes": 123, "1709": 1, "ヘ": 1, "[unused1]": 1}
TABLE_WORDS = [*WORDS, *COPIES]
TABLE = np.concatenate([MATRIX, MATRIX[list(COPIES.values())]])
# What the corpus says in sentences of each topic. The table's `hes` has the right topic, and `qhs` and `XYT` do not.
USED = {
    "jouxt sytia": 1,
    "quixy hatch syth (QHS)": 2,
    "QHS": 2,
    "hoyt exy siq (HES)": 3,
    "xiu yoth tace (XYT)": 4,
    "Jouxt-sytia": 1,
}


def about(topic):
    return DEFINITIONS[WORDS[120 + topic]]


def topics(answer):
    return {
        TOPIC[COPIES[near.word] if near.word in COPIES else WORDS.index(near.word)] for near in answer.neighbors[:3]
    }


@pytest.fixture(scope="module")
def field(tmp_path_factory, tokenizer_folder):
    folder = tmp_path_factory.mktemp("field")
    rng = np.random.default_rng(0)

    def some(topic, count):
        return " ".join(rng.choice(WORDS[topic::6], count))

    lines = [f"{some(at % 6, 9)}." for at in range(300)]
    lines += [f"{some(topic, 4)} of the {term} is {some(topic, 4)}." for term, topic in USED.items() for _ in range(6)]
    glossary = {"WAS": about(5), "carrier": about(4), "outh eyt": about(4), WORDS[-1]: f"{about(5)} yuceat"}
    glossary["zoyxe"] = about(4)
    with Workspace(folder / "workspace") as workspace:
        workspace.ingest_vectors(write_vectors(folder / "table.txt", TABLE_WORDS, TABLE))
        workspace.ingest_definitions(write_glossary(folder / "dictionary.jsonl", DEFINITIONS))
        workspace.ingest_definitions(write_glossary(folder / "glossary.jsonl", glossary))
        triples = [("tuich", "is_a", "outh eyt"), *((WORDS[at], "is_a", WORDS[at % 6]) for at in range(6, 200))]
        workspace.ingest_triples(write(folder / "kinds.tsv", "\n".join(map("\t".join, triples))))
        test = write(folder / "unseen.txt", f"{some(0, 4)} the siouxy is {some(0, 4)}.")
        workspace.ingest_corpus(write(folder / "notes.txt", "\n".join(lines)), base=tokenizer_folder, test=test)
        workspace.train_kg2vec(epochs=3)
        yield workspace


def test_a_term_lands_where_its_sentences_are_and_cites_them(field, cli):
    (answer,) = cli("impute", "jouxt sytia", "--json", "-w", field.path).json
    assert topics(field.kg2vec().impute("jouxt sytia")) == {1} and answer["basis"] == "graph"
    stored = {(mention.document, mention.sentence) for mention in field.mentions("jouxt sytia", None)}
    cited = [item for item in answer["evidence"] if item["kind"] == "context"]
    assert cited and all((item["document"], item["sentence"]) in stored for item in cited)
    assert all(item["word"] in item["sentence"] and "path" not in item for item in cited)


def test_the_test_split_is_never_read(field):
    assert field.mentions("siouxy") and field.kg2vec().impute("siouxy").vector is None


def test_a_word_without_a_definition_is_read_in_other_definitions(field):
    answer = field.kg2vec().impute("yuceat")
    assert topics(answer) == {5} and {item.document for item in answer.evidence} == {f"definition of {WORDS[-1]}"}


def test_a_parent_that_has_no_vector_is_imputed_first(field):
    answer = field.kg2vec().impute("tuich")
    assert topics(answer) == {4}
    assert [(item.word, item.path) for item in answer.evidence] == [("outh eyt", "tuich -[is_a]-> outh eyt")]


@pytest.mark.parametrize(
    ("asked", "topic", "reason"),
    [
        ("QHS", 2, "stands for `quixy hatch syth`"),
        ("XYT", 4, "stands for `xiu yoth tace`"),
        ("carrier", 4, "`glossary` defines it"),
        ("WAS", 5, "`glossary` describes"),
        (Request(WORDS[0], about(3)), 3, "definition that you gave"),
    ],
)
def test_the_fields_sense_wins_and_says_so(field, asked, topic, reason):
    (answer,) = field.kg2vec().impute_all([asked])
    assert topics(answer) == {topic} and answer.set_aside and not answer.known and reason in answer.message


def test_other_known_rows_stay_untouched(field):
    asked = ["qhs", "was", "Was", "HES", Request("was", "of the")]
    done = field.kg2vec().vectors(asked)
    assert not done.set_aside and (done.vectors == MATRIX[[0, 0, 0, 123, 0]]).all()


def test_two_vectors_do_not_agree_just_for_being_rare():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(200_000, 16)).astype(np.float32)
    matrix[20_000:, 0] += 10
    matrix[-2:, 1:] = 4 * np.eye(2, 15)
    matrix[-2:, 0] = 10
    known = Known(VectorTable([f"w{row}" for row in range(len(matrix))], matrix))
    senses = SimpleNamespace(claim=lambda request: Claim("it stands for something", certain=False))
    method = SimpleNamespace(guess=lambda requests, explain: Guesses(matrix[[-1, -1]], np.ones(2, bool)))
    assert set(complete(known, method, [Request("W199998"), Request("W199999")], senses=senses).set_aside) == {0}


@pytest.mark.parametrize(("is_glossed", "cosine", "kept"), [(False, 0.5, True), (True, 0.5, False), (True, 0.7, True)])
def test_more_is_asked_of_the_row_of_a_glossarys_word(is_glossed, cosine, kept):
    known = Known(VectorTable(["class", "other"], np.array([[1, 0], [-1, 0]], np.float32)))
    senses = SimpleNamespace(claim=lambda request: Claim("it is defined", False, True, is_glossed))
    sense = np.array([[cosine, (1 - cosine**2) ** 0.5]])
    method = SimpleNamespace(guess=lambda requests, explain: Guesses(sense, np.ones(1, bool)))
    assert bool(complete(known, method, [Request("class")], senses=senses).set_aside) != kept


def test_a_short_form_of_the_corpus_is_not_read_as_its_lower_case_word(field):
    assert "qhs" in [neighbor.word for neighbor in field.neighbors("quixy", top=50)]
    imputer = field.kg2vec()
    model = imputer._run.model(imputer._now().lexicon, imputer._known)
    (rows,) = model.evidence([model.senses.of(Request("quixy"))]).rows[:, SPANS["corpus"]]
    read = [model.known.table.words[row] for row in rows if row >= 0]
    assert read and "qhs" not in read


def test_a_phrase_does_not_take_the_tables_sense_of_its_short_form(field):
    answer = field.kg2vec().impute(f"QHS {WORDS[2]}")
    assert topics(answer) == {2} and "qhs" not in [item.word for item in answer.evidence]


def test_the_row_of_a_corpuss_short_form_is_never_taught(tmp_path, tokenizer_folder):
    lines = [f"The quixy hatch syth (qhs) is {word}. Its HES is {word}." for word in WORDS[:20]]
    with Workspace(tmp_path / "workspace") as workspace:
        workspace.ingest_corpus(write(tmp_path / "notes.txt", "\n".join(lines)), base=tokenizer_folder)
        lexicon = workspace._storage.read_index(Lexicon)
    known = Known(VectorTable(TABLE_WORDS, TABLE))
    senses = Senses(lexicon, known)
    taught = {TABLE_WORDS[row] for row in training_words(lexicon, known, senses, np.random.default_rng(0)).rows}
    assert senses.of(Request("qhs")).long_form == "quixy hatch syth"
    assert WORDS[1] in taught and not {"qhs", "hes"} & taught


def test_a_preferred_source_wins_over_the_table(field):
    model = field.kg2vec().preferring("glossary")
    carrier, was = model.impute_all(["carrier", "was"])
    assert topics(carrier) == {4} and "`glossary` defines it" in carrier.message and was.known
    with pytest.raises(InputError, match="Choose from: dictionary, glossary"):
        model.preferring("glosary")


def test_every_definition_is_read(field):
    padding = "\n".join(["of the " * 100] * 10)
    assert topics(field.kg2vec().impute("aeiou", f"{padding} {about(2)}")) == {2}


def test_missing_has_terms_and_short_forms_under_every_spelling(field, cli, tmp_path):
    result = cli(
        "impute", "aeiou", "--missing", "notes", "--whole-table", "--out", tmp_path / "all.txt", "-w", field.path
    )
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "all.txt")
    assert {"jouxt_sytia", "Jouxt-sytia", "quixy_hatch_syth", "QHS", "HES"} <= set(loaded.index_to_key)
    assert (loaded["qhs"] == MATRIX[0]).all() and (loaded["HES"] == MATRIX[123]).all()
    assert loaded.similarity("XYT", WORDS[124]) > loaded.similarity("XYT", WORDS[120])
    assert "aeiou" not in loaded and re.search("No evidence.*aeiou", result.err) and re.search("sense.*QHS", result.err)


def test_missing_finds_the_phrases_of_a_file(field, tmp_path):
    text = "\n".join(f"{WORDS[at]} of the outh eyt is {WORDS[at + 6]}." for at in range(3))
    found = {word.word: word for word in field.missing_words(write(tmp_path / "new.txt", text))}
    assert found["outh eyt"].count == len(found["outh eyt"].examples) == 3


def test_neighbours_leave_out_junk_unless_junk_is_asked_for(field):
    word, number = field.kg2vec().impute_all([WORDS[1], "1709"])
    assert not {near.word for near in word.neighbors} & set(COPIES) and "ヘ" in {near.word for near in number.neighbors}
    assert junk_rows(["犬", "子犬", "小狗", "42"]).tolist() == [False, False, False, True]


def test_spelling_is_never_surer_than_a_definition(field):
    typos = [word[:-1] + "q" for word in WORDS[100:130]]
    spelled = field.kg2vec().vectors(typos).confidence
    defined = field.kg2vec().vectors([Request(typo, about(0)) for typo in typos]).confidence
    assert (spelled <= MOST_FOR_SPELLING).all() and (defined >= spelled - 1e-6).all()


def test_the_report_has_a_la_carte_beside_contexts_alone(field):
    rows = field.kg2vec().evaluate_recovery(encoder=None).metrics
    for name in ("a la carte", "ours, contexts alone"):
        assert rows[name]["cosine"] > rows["character n-grams"]["cosine"] + 20


def test_a_run_gives_an_export_its_features(field, tmp_path):
    graph = field.subgraph(relations=["NAMES", "RELATED", "MENTIONS"], vectors="kg2vec-1")
    graph.save(tmp_path / "out", "parquet")
    words, concepts, documents = (
        parquet.read_table(tmp_path / "out" / f"{label}.parquet").to_pylist()
        for label in ("Word", "Concept", "Document")
    )
    assert all(any(node["vector"]) == node["has_vector"] for node in words + concepts + documents)
    term = next(word for word in words if word["text"] == "jouxt sytia")
    assert term["vector"] == pytest.approx(field.kg2vec().impute("jouxt sytia").vector, abs=1e-3)
    assert term["vector_row"] == -1 and np.mean([node["has_vector"] for node in documents]) > 0.9
    # A relation is all that is known of `tuich`, and a concept's features must not give its relations away.
    assert [concept["name"] for concept in concepts if not concept["has_vector"]] == ["tuich"]
    assert graph.to_pyg()["Document"].x.shape == (len(documents), MATRIX.shape[1])


def test_the_link_prediction_example_runs(field):
    pytest.importorskip("dgl")
    script = Path(__file__).parents[1] / "examples/predict_links_with_dgl.py"
    done = subprocess.run([sys.executable, script, field.path, "kinds", "kg2vec-1"], capture_output=True, text=True)
    hits = [float(line.split()[-1]) for line in done.stdout.splitlines()]
    assert len(hits) == 2 and min(hits) > 50, done.stderr


def test_a_table_in_alphabetical_order_is_ranked_and_keeps_its_own_order_in_a_file(tmp_path, caplog):
    words, matrix, definitions, _ = topic_world(topics=9)
    words = [*words, *STOP_WORDS]
    matrix = np.concatenate([matrix, matrix[: len(STOP_WORDS)] + 1])
    order = np.argsort(words)
    table = VectorTable(words, matrix).reordered(order)
    assert table.words[frequency_order(table.words)[0]] == "the" and frequency_order(words[::-1]) is None
    assert frequency_order(words) is not None

    knowledge = Knowledge("test")
    for word in words[:80]:
        knowledge.define(word, definitions[word])
    lexicon = Lexicon(index := index_of(knowledge.graph()))
    report = train(lexicon, table, KG2VecSettings(epochs=1, held_out=1_500), tmp_path)
    assert any("not in order of frequency" in note for note in report.notes)
    assert re.search(r"Only \d known words were held out.*1,500", caplog.text)
    done = Imputer(tmp_path, index.read, table).export(tmp_path / "all.txt", ["the"], whole_table=True)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "all.txt")
    assert loaded.index_to_key == table.words and (loaded.vectors == table.matrix).all()
    assert table.words[done.rows[0]] == "the"


def test_phrases_and_short_forms_are_taught_their_synonyms_row():
    knowledge = Knowledge("test")
    knowledge.concept("1", [("aspirin", 0), ("acetylsalicylic acid", 0), ("ASA", 0), ("aspirin pill", 0)])
    knowledge.concept("2", [("bank", 0), ("river side", 0)])
    knowledge.concept("3", [("bank", 1)])
    lexicon = Lexicon(index_of(knowledge.graph()))
    known = Known(VectorTable(["bank", "aspirin"], np.eye(2)))
    senses, rows = other_names(lexicon, known, Senses(lexicon, known), {0, 1}, np.random.default_rng(0), 9)
    assert {(sense.word, sense.hidden) for sense in senses} == {("acetylsalicylic acid", "aspirin"), ("ASA", "aspirin")}
    assert rows.tolist() == [1, 1]


def test_each_kind_of_evidence_is_calibrated_by_itself():
    rng = np.random.default_rng(0)
    slopes = {"any/definition/word/alone": 1.0, "any/context/word/in text": 0.3}
    kinds = rng.choice(list(slopes), 6_000).tolist()
    estimates = rng.random(len(kinds))
    hits = rng.random(len(kinds)) < estimates * [slopes[kind] for kind in kinds]
    stated = chances(fit_curves(kinds, estimates, hits), [*slopes, "any/context/phrase/in text"], np.full(3, 0.8))
    assert stated == pytest.approx([0.8, 0.24, 0.24], abs=0.06)


def test_short_forms_are_told_from_words():
    assert all(map(is_short_form, ["FAP", "A-T", "mRNA", "BRCA1", "C7", "ATP7B"]))
    assert not any(map(is_short_form, ["fap", "Paris", "McDonald", "A", "Tay-Sachs", "1709", "G6PD deficiency"]))


PHRASES = st.lists(st.sampled_from(["a", "A", "ab", "AB", "Ab", "é", "1", " ", " ", "-", "’", "."]), max_size=12).map(
    "".join
)


@given(st.lists(PHRASES, max_size=6), st.lists(PHRASES, min_size=1, max_size=3))
def test_a_search_finds_what_a_plain_scan_finds(texts, phrases):
    def keys(text):
        return phrase_keys([text])[0].split()

    expected = [
        (word, number)
        for word, wanted in enumerate(map(keys, phrases))
        for number, tokens in enumerate(map(keys, texts))
        for at in range(len(tokens))
        if wanted and tokens[at : at + len(wanted)] == wanted
    ]
    found = TextSearch.of(pa.array(texts, pa.string())).find([(phrase,) for phrase in phrases])
    assert list(zip(found.word.tolist(), found.text.tolist(), strict=True)) == expected


def test_a_search_tells_symbols_apart():
    texts = ["A-T is rare.", "A T cell and a T-shirt.", "Vitamin C is good.", "Use C++ or C#.", "It was in WAS."]
    found = TextSearch.of(pa.array(texts)).find([["A-T"], ["C++"], ["WAS"]])
    assert (found.word.tolist(), found.text.tolist(), found.first[-1]) == ([0, 1, 2], [0, 3, 4], found.end[-1] - 1)


def test_a_scan_of_many_definitions_finds_what_their_index_finds(monkeypatch):
    knowledge = Knowledge("test")
    for word, text in {"a": "Two mice.", "b": "A wind-turbine blade.", "c": "Nothing.", "d": "Wind turbines."}.items():
        knowledge.define(word, text)
    lexicon = Lexicon(index_of(knowledge.graph()))
    found = []
    for fewest in (100, 1):
        monkeypatch.setattr("lexigraph.index.words.lexicon.FEWEST_DEFINITIONS_TO_SCAN", fewest)
        search, numbers = lexicon.definitions_with(["wind turbine", "mice"])
        found.append(sorted(numbers[search.find([["wind turbine", "mice"]]).text].tolist()))
    assert found[0] == found[1] and len(found[0]) == 3


@given(st.text("aB-_ \t\x1f'1", max_size=8))
def test_ascii_text_folds_as_it_would_with_an_accent(text):
    assert fold(f"e{text}") == fold(f"é{text}") and fold(f"ß{text}") == "ß".casefold() + fold(f"e{text}")[1:]


def test_a_look_up_never_displaces_a_row_and_the_users_definition_does(field, tmp_path, wikimedia, monkeypatch):
    field.dump(tmp_path / "dump")
    with Workspace(tmp_path / "copy") as workspace:
        workspace.restore(tmp_path / "dump")
        monkeypatch.setitem(LEADS, "Hes", about(1))
        assert any(found.definitions for found in workspace.fetch("hes"))
        assert workspace.kg2vec().impute("hes").known
        workspace.define("hes", about(1))
        answer = workspace.kg2vec().impute("hes")
        assert answer.set_aside and topics(answer) == {1}


def test_a_definitions_unknown_key_word_is_imputed_first(field):
    model, asked = field.kg2vec(), Request("aeiou", "a zoyxe")
    assert [item.word for item in model.impute(asked.word, asked.definition).evidence] == ["zoyxe"]
    assert model.similarity(asked, "zoyxe") > 0.9 > model.similarity(asked, WORDS[5])


def test_an_answer_has_the_workspaces_own_nearest_terms(field):
    terms = [near.word for near in field.kg2vec().impute("aeiou", about(2), top=2_000).terms]
    assert terms.index("quixy hatch syth") < terms.index("jouxt sytia")
