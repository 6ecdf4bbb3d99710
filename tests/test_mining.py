import random
import tempfile
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexigraph.ingest.corpus.reader import read_corpus
from lexigraph.ingest.counting.scheduling import Scheduler, constant
from lexigraph.ingest.mining import mine, pipeline
from lexigraph.text.tokens import phrase_keys

SENTENCES = pa.schema({"split": pa.string(), "document": pa.int64(), "text": pa.string()})
ABSTRACTS = [
    ["Myotonic dystrophy is common in these patients.", "We report a novel mutation in the DMPK gene (n = 13)."],
    ["Our results suggest that myotonic dystrophy and Charcot-Marie-Tooth disease are distinct (Smith et al., 1998)."],
    ["The patients had Huntington's disease, which is not an X-linked disorder.", "A novel mutation was found."],
    ["Charcot-Marie-Tooth disease was studied by in situ hybridization, and DMPK by the polymerase chain reaction."],
    ["The horse's saddle was not in the way of the patients with type 2 diabetes or a protein S deficiency."],
] * 4


class Remote(Scheduler):
    """Threads that may not use the folder, as a cluster's workers may not."""

    is_local = False


def mined(documents, shards=1, scheduler=None):
    batches = [[] for _ in range(shards)]
    for number, document in enumerate(documents):
        batches[number % shards] += [{"split": "train", "document": number, "text": text} for text in document]
    values = [constant(pa.RecordBatch.from_pylist(rows, SENTENCES)) for rows in batches]
    with tempfile.TemporaryDirectory() as folder:
        table = mine(values, scheduler or Scheduler(), Path(folder))
        assert not (scheduler and list(Path(folder).iterdir()))
    return table


def chosen(table):
    return table.filter(table["chosen"])["key"].to_pylist()


@pytest.fixture(scope="module")
def terms():
    return chosen(mined(ABSTRACTS))


@pytest.mark.parametrize(
    "term",
    [
        "myotonic dystrophy",
        "DMPK",
        "Charcot-Marie-Tooth disease",
        "Huntington's disease",
        "X-linked disorder",
        "in situ hybridization",
        "polymerase chain reaction",
        "type 2 diabetes",
        "protein S deficiency",
    ],
)
def test_a_noun_phrase_of_the_field_is_a_term(terms, term):
    assert phrase_keys([term])[0] in terms


@pytest.mark.parametrize(
    "other",
    [
        "patients",
        "results suggest",
        "novel mutation",
        "Tooth disease",
        "linked disorder",
        "polymerase chain",
        "situ",
        "et al",
        "1998",
        "n",
        "studied",
        "horse's saddle",
    ],
)
def test_a_fragment_or_a_word_of_any_report_is_no_term(terms, other):
    assert phrase_keys([other])[0] not in terms


def test_variants_count_together():
    spellings = ["We saw the wind turbines.", "We saw the wind-turbine.", "Wind turbines are what we saw."]
    varied = mined([[text] for text in spellings])
    assert varied["key"].to_pylist().count("wind turbine") == 1
    assert varied["score"][0].as_py() > mined([spellings[:1]])["score"][0].as_py()


def test_a_term_in_many_documents_beats_one_as_frequent_in_one():
    documents = [["It was the zorblat."] for _ in range(4)] + [["It was the quindle."] * 4]
    assert chosen(mined(documents)) == ["zorblat", "quindle"]


def test_the_tutorial_gives_its_plain_terms():
    notes = read_corpus([Path(__file__).parent.parent / "examples/tutorial/notes"])["train"]
    assert {"hive", "varroa mite", "brood", "propolis", "swarm"} <= set(chosen(mined(notes)))
    assert "propolis" in chosen(mined([["The bees had sealed the hive with propolis."]]))


@pytest.mark.parametrize("documents", [[], [[""]], [["... !? 12 -"]], [["It is of the"]]])
def test_text_without_nouns_has_no_terms(documents):
    assert mined(documents).equals(pipeline.SCHEMA.empty_table())


def test_no_shards_have_no_terms(tmp_path):
    assert len(mine([], Scheduler(), tmp_path)) == 0


def test_words_of_other_scripts_stay_whole():
    assert "मधुमेह" in chosen(mined([["मधुमेह, रोग।"], ["मधुमेह।"]]))


def test_a_large_corpus_needs_a_term_twice(monkeypatch):
    documents = [["It was the zorblat.", "It was the zorblat.", "It was the quindle."]]
    assert chosen(mined(documents)) == ["zorblat", "quindle"]
    monkeypatch.setattr(pipeline, "LARGE_CORPUS", 10)
    assert chosen(mined(documents)) == ["zorblat"]


@pytest.mark.parametrize("seed", range(6))
def test_any_sharding_gives_the_same_table(seed, monkeypatch):
    monkeypatch.setattr(pipeline, "MOST_ROWS", 60 if seed % 2 else 10_000)
    chance = random.Random(seed)
    words = " ".join(text for document in ABSTRACTS for text in document).split()

    def sentence():
        text = " ".join(chance.choices(words, k=chance.randrange(12)))
        return text.upper() if chance.random() < 0.1 else text

    documents = [[sentence() for _ in range(chance.randrange(5))] for _ in range(60)]
    whole = mined(documents)
    assert 60 <= len(whole) <= pipeline.MOST_ROWS
    chance.shuffle(documents)
    assert mined(documents, chance.randrange(2, 10)).equals(whole)
    assert mined(documents, 3, Remote()).equals(whole)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text("abX2 -'.,é高ﬁ½ŀ\n") | st.text(), max_size=4))
def test_any_text_gives_distinct_keys_in_order_whatever_the_sharding(texts):
    table = mined([[text] for text in texts])
    rows = [(-row["score"], row["key"]) for row in table.to_pylist()]
    assert rows == sorted(rows)
    assert all(0 < -score < 1 for score, _ in rows)
    assert len({key for _, key in rows}) == len(rows)
    assert mined([[text] for text in texts], 3).equals(table)
