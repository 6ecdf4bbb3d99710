"""`search` and `fill` with no training, through the real reader, on an invented manual and invented facts."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexigraph import InputError, ModelError, Workspace
from lexigraph.core.relations import phrase_of
from lexigraph.index.library import Library
from lexigraph.index.passage_index import PassageIndex
from lexigraph.index.text import Text
from lexigraph.models.reading.question import Question
from tests.samples import TINY_BERT, write
from tests.test_whole_terms import ONTOLOGY, TRIPLES

MENU = (
    "On day {} the canteen serves soup and bread with cheese to all of the staff who work in the main building, "
    "and the cook closes the kitchen early in the afternoon."
)
PAGES = {
    "network.md": """# Networking

## Ports

The Quorzel server listens on port 7431 by default. Clients retry three times before they give up.

## Limits

| Name | Default | Purpose |
|---|---|---|
| max_peers | 96 | How many clients may connect |
| idle_grace | 45 seconds | When a silent client is dropped |
""",
    "storage.html": """<h1>Storage</h1>
<p>Every change is first written to the rolling change ledger (RCL). The ledger is replayed after a crash.</p>
<dl><dt>flush_depth (integer)</dt><dd>Sets the number of pages that are written to disk in one batch.</dd>
<dt>shard_count (integer)</dt><dd>Sets how many pieces a large table is split into.</dd></dl>""",
    "backup.md": "# Backups\n\nThe RCL is copied to tape each night by a tool called vaultsync.",
    "errors.md": "# Errors\n\nA missing shard raises `ShardMissingError`, which callers should catch.",
    "menu.md": "# Canteen\n\n" + "\n\n".join(MENU.format(day) for day in range(60)),
}
GLOSSARY = "term,definition\nsweeper,A background process that reclaims the space of deleted rows.\n"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    for name, text in PAGES.items():
        write(folder / "docs" / name, text)
    facts = write(folder / "facts.tsv", "".join("\t".join(row) + "\n" for row in TRIPLES))
    with Workspace(folder / "workspace") as workspace:
        workspace.ingest_triples(facts)
        paths = [folder / "docs", write(folder / "glossary.csv", GLOSSARY), write(folder / "diseases.obo", ONTOLOGY)]
        workspace.add(paths, base=TINY_BERT)
        yield workspace


@pytest.mark.parametrize(
    ("text", "word", "document"),
    [
        ("The Quorzel server listens on port [MASK] by default.", "7431", "network.md"),
        ("Which port does the Quorzel server listen on?", "7431", "network.md"),
        ("What is the default of idle_grace? [MASK]", "45 seconds", "network.md"),
        ("The parameter [MASK] sets how many pages are written to disk in a batch.", "flush_depth", "storage.html"),
        ("Which tool copies the rolling change ledger to tape each night?", "vaultsync", "backup.md"),
        ("What does RCL stand for?", "rolling change ledger", "storage.html"),
        ("Which error is raised for a missing shard?", "ShardMissingError", "errors.md"),
        ("The [MASK] is a background process that reclaims the space of deleted rows.", "sweeper", "glossary"),
        (
            "The cook was late today. " * 80 + "The Quorzel server listens on port [MASK] by default.",
            "7431",
            "network.md",
        ),
    ],
)
def test_an_answer_is_stated_with_a_sentence_that_has_it(library, text, word, document):
    filled = library.fill(text)
    answer = filled.predictions[0]
    cited = answer.evidence[0]
    assert (answer.word, answer.basis, cited.document, filled.note) == (word, "stated", document, None)
    assert word in cited.sentence and 0.5 < answer.probability <= 1 and not library.status().runs
    if cited.document_id:
        stored = library.sentences_of(*library.documents(cited.document_id))[cited.place]
        assert all(cell in cited.sentence for cell in stored.split(" | "))


@pytest.mark.parametrize(
    ("text", "word", "path"),
    [
        ("Zorbin syndrome is a kind of [MASK].", "lysosomal storage disorder", "Zorbin syndrome -[is_a]-> "),
        ("Quell syndrome is one type of [MASK].", "ciliary defect", "Quell syndrome -[is_a]-> "),
        ("Patients with Zorbin syndrome often have [MASK].", "night blindness", "Zorbin syndrome -[has_symptom]-> "),
        ("Zorbin syndrome can be cured with [MASK].", "velotrexate", "Zorbin syndrome <-[treats]- "),
        ("What does velotrexate treat? [MASK]", "Zorbin syndrome", "velotrexate -[treats]-> "),
        ("Brittle nails are a sign of [MASK].", "Quell syndrome", "brittle nails <-[has_symptom]- "),
        ("Zorbin syndrome was first reported in [MASK].", "Upper Varnland", "Zorbin syndrome -[firstDescribedIn]-> "),
        (
            "The registry of Zorbin syndrome is kept by [MASK].",
            "Halden Institute",
            "Zorbin syndrome -[registry_keeper]-> ",
        ),
        ("Fenwick ataxia is caused by [MASK].", "VRN9", "Fenwick ataxia <-[causes]- "),
        ("VRN9 causes [MASK].", "Fenwick ataxia", "VRN9 -[causes]-> "),
    ],
)
def test_a_fact_is_answered_with_its_path_and_its_source(library, text, word, path):
    answer = library.fill(text).predictions[0]
    assert (answer.word, answer.evidence[0].path, answer.evidence[0].document) == (word, path + word, "facts")


def test_a_kinds_kind_comes_second(library):
    second = library.fill("Zorbin syndrome is a kind of [MASK].").predictions[1]
    assert second.evidence[0].path == "Zorbin syndrome -[is_a]-> lysosomal storage disorder -[is_a]-> metabolic disease"


@pytest.mark.parametrize("text", ["Tickets are [MASK].", "She opened the [MASK] and went in.", "Who wrote the manual?"])
def test_what_the_sources_do_not_answer_is_not_stated(library, text):
    filled = library.fill(text)
    assert filled.note == "The sources do not answer this."
    assert "stated" not in [answer.basis for answer in filled.predictions]


def test_the_command_says_first_that_a_subject_is_never_mentioned(library, cli):
    text = "The Brindlex server listens on port [MASK] by default."
    said = cli("fill", text, "-w", library.path).out
    assert said.startswith("The sources do not answer this. They never mention `Brindlex`.") and "stated" not in said
    filled = cli("fill", text, "--json", "-w", library.path).json
    assert filled["unknown"] == ["Brindlex"] and {one["basis"] for one in filled["predictions"]} <= {
        "predicted",
        "guess",
    }


def test_reading_can_be_skipped_or_given_another_model(library, cli):
    text = "The Quorzel server listens on port [MASK] by default."
    skipped = json.loads(cli("fill", text, "--no-read", "--json", "-w", library.path).out)
    assert {one["basis"] for one in skipped["predictions"]} == {"guess"} and "note" not in skipped
    with pytest.raises(ModelError, match="not trained to answer questions"):
        library.fill(text, reader=TINY_BERT)
    for mistake, options in (("No gap.", {}), ("Which port?", {"read": False})):
        with pytest.raises(InputError, match="0 masks"):
            library.fill(mistake, **options)


def test_a_stated_candidate_wins(library):
    found = library.fill("The Quorzel server listens on port [MASK] by default.", candidates=["80", "7431"]).predictions
    assert [(one.word, one.basis) for one in found] == [("7431", "stated"), ("80", "guess")]


def test_search_finds_passages_definitions_and_facts(library, cli):
    [first] = cli("search", "listening ports", "--top", 1, "--json", "-w", library.path).json
    assert (first["document"], first["heading"]) == ("network.md", "Networking > Ports") and "7431" in first["text"]
    assert library.search("shard missing")[0].document == "errors.md"
    assert [(one.kind, one.document) for one in library.search("reclaim space", 1)] == [("definition", "glossary")]
    assert "velotrexate treats Zorbin syndrome." in [one.text for one in library.search("Zorbin syndrome")]
    assert library.search("xylophone") == [] and "blank" in cli("search", " ", "-w", library.path).err


def test_a_short_form_and_its_long_form_find_each_other(library):
    assert "backup.md" in [one.document for one in library.search("rolling change ledger", 2)]
    for name in ("RCL", "rolling change ledger"):
        assert {one.document for one in library.mentions(name)} == {"storage.html", "backup.md"}


def test_either_name_of_a_concept_finds_the_other(embedded, tmp_path, tokenizer_folder):
    embedded.ingest_triples(write(tmp_path / "a.obo", ONTOLOGY + 'synonym: "drift gait" EXACT []\n'))
    notes = "Drift gait (DG) is rare.\nHe has drift gait.\nShe has gout."
    embedded.ingest_corpus(write(tmp_path / "notes.txt", notes), base=tokenizer_folder)
    assert "He has drift gait." in [one.text for one in embedded.search("Fenwick ataxia")]
    assert "He has drift gait." in [one.sentence for one in embedded.mentions("DG")]


@settings(max_examples=25)
@given(st.lists(st.sampled_from([*"()□.?-'İ中 \n,x", "port", " RCL", "</s>", "\x00", "😀"]), max_size=9), st.booleans())
def test_any_text_gets_probabilities(library, parts, has_gap):
    text = "".join(parts) + (" port [MASK]" if has_gap else " port?")
    probabilities = [answer.probability for answer in library.fill(text, 50).predictions]
    assert all(0 <= own <= 1 for own in probabilities) and sum(probabilities) <= 1.001


@given(st.lists(st.integers(1, 100), max_size=12))
def test_passages_hold_each_sentence_once(lengths):
    sentences = [" ".join([f"w{number}"] * length) for number, length in enumerate(lengths)]
    index = PassageIndex.of(Text.of_sentences(sentences))
    assert [line.text for number in range(len(index)) for line in index[number].lines] == sentences


def test_a_passage_stands_under_its_own_term_only(library):
    documents = library._storage.read_index(Library.of).documents
    found = {documents[number].headings for number in range(len(documents))}
    assert {("Storage",), ("Storage", "flush_depth (integer)"), ("Storage", "shard_count (integer)")} <= found


def test_a_gap_is_asked_as_its_own_sentence():
    assert (
        Question.of("It rained all day. The old server uses port [MASK]. Then it stopped.").text
        == "The old server uses port what?"
    )
    assert Question.of("Wilson disease is rare. It is [MASK].").text == "Wilson disease is rare. It is what?"


@pytest.mark.parametrize(
    ("name", "words", "is_turned"),
    [
        ("biolink:subclass_of", "is a kind of", False),
        ("hyponym", "is a kind of", True),
        ("causedBy", "is caused by", False),
        ("may_be_treated_by", "may be treated by", False),
        ("interacts_with", "interacts with", False),
        ("has_blood_type", "has blood type", False),
    ],
)
def test_a_relations_name_reads_as_words(name, words, is_turned):
    assert phrase_of(name) == (words, is_turned)


def test_a_heading_that_many_sections_share_is_no_answer_and_a_sentence_is_cited_once(embedded, tmp_path):
    for number in range(12):
        write(tmp_path / f"docs/{number}.md", f"# STEP{number}\n\n## Description\n\n{MENU.format(number)}")
    write(tmp_path / "docs/sweep.md", "# SWEEP\n\n## Description\n\nSWEEP reclaims the storage of dead rows.")
    embedded.add(tmp_path / "docs", base=TINY_BERT)
    first, *others = embedded.fill("Which command reclaims the storage of dead rows?", 20).predictions
    assert first.word == "SWEEP" and len(first.evidence) == 1
    assert "Description" not in [other.word for other in others]
