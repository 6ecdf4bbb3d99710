"""Fill the mask and Impute, without a browser."""

import socket

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraph import LookingUp, Workspace
from lexigraph.ui import citations, word_list
from tests.pages import app_on as app_on
from tests.samples import NOTES, TINY_BERT, TRIPLES, write, write_glossary, write_vectors

KNOWN = ["dog", "puppy", "small", "sweet", "fruit", "young", "cat", "horn", "animal", "snore", "glimmer"]
LIST = "Words, one a line, each with a definition after a colon if you have one"
LOOK_UP = "Look it up on Wikipedia and Wiktionary"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    with Workspace(folder / "workspace") as workspace:
        workspace.ingest_triples(write(folder / "zoo.tsv", TRIPLES))
        workspace.ingest_definitions(write_glossary(folder / "g.jsonl", {"qoph": "a Hebrew letter"}))
        workspace.ingest_corpus(NOTES, base=TINY_BERT)
        matrix = np.random.default_rng(0).normal(size=(len(KNOWN), 16))
        workspace.ingest_vectors(write_vectors(folder / "table.txt", KNOWN, matrix))
        workspace.train_mgbert()
        workspace.train_kg2vec()
        yield workspace


def vectors(app, label):
    _, *rows = app.download(label).decode().splitlines()
    return {word: [float(number) for number in numbers] for word, *numbers in map(str.split, rows)}


def test_every_answer_has_its_probability_and_its_evidence(app_on, trained):
    sentence = "The bees had sealed the hive with [MASK]."
    app = app_on(trained).open("fill").enter("Sentence", sentence)
    predictions = trained.mgbert().fill(sentence, 8).predictions
    answers = app.html.find_class("lx-answer")
    assert any(prediction.evidence for prediction in predictions[3:])
    assert min(prediction.base_probability for prediction in predictions) < 0.0005
    for answer, prediction in zip(answers, predictions, strict=True):
        assert answer.find_class("lx-phrase")[0].text_content() == prediction.word
        shown = [float(bar.text_content().strip("%")) / 100 for bar in answer.find_class("lx-bar")]
        assert shown == pytest.approx([prediction.probability, prediction.base_probability], rel=0.06, abs=0)
        assert all(f"{reason.effect:+.1f} " in answer.text_content() for reason in prediction.evidence)
    cited = next(reason for prediction in predictions for reason in prediction.evidence if reason.sentence)
    assert app.follow(cited.document).html.find(".//mark").text_content() == cited.sentence
    assert app.open("fill").field("Sentence").value == sentence


def test_two_masks_show_the_filled_sentence(app_on, trained):
    app = app_on(trained).open("fill").enter("Sentence", "The ___ left the [MASK].")
    first, second = trained.mgbert().fill("The ___ left the [MASK].", 8).predictions[0].words
    assert app.html.find_class("lx-phrase")[0].text_content() == f"The {first} left the {second}."


def test_each_word_of_a_path_is_a_link():
    linked = citations.linked_path("a<b -[is_a]-> B-cell <-[part of]- c")
    assert [f"word={word}" in linked for word in ("a%3Cb", "B-cell", "c")] == [True, True, True]
    assert "a&lt;b" in linked and "– is a →" in linked and "← part of –" in linked


@pytest.mark.parametrize(
    ("pasted", "read"),
    [
        ("glimber:a sweet fruit", {"glimber": ["a sweet fruit"]}),
        ("glimber : sweet, red: ripe", {"glimber": ["sweet, red: ripe"]}),
        ("aardvark, sackbut;oboe,", {"aardvark": [], "sackbut": [], "oboe": []}),
        ("\tsackbut\n\tgout, juvenile\ta pain", {"sackbut": [], "gout, juvenile": ["a pain"]}),
        ('"gout, juvenile": a pain\n2,4-D', {"gout, juvenile": ["a pain"], "2,4-D": []}),
        ("HP:0001251\nstd::map\nhttps://a.b", {"HP:0001251": [], "std::map": [], "https://a.b": []}),
        ("- black  hole: one\n2. black_hole: two\n: three", {"black hole": ["one", "two"]}),
    ],
)
def test_a_list_is_read_as_it_was_meant(pasted, read):
    assert word_list.read(pasted).definitions == read


@given(st.text('ab1 _,;:\t\n"-'))
def test_any_list_gives_words_with_keys_of_their_own(pasted):
    words = list(word_list.read(pasted).definitions)
    assert all(word == word.strip() != "" for word in words)
    assert len({"_".join(word.split()) for word in words}) == len(words)


def test_a_list_counts_what_its_file_holds_and_outlasts_the_other_tab(app_on, trained):
    app = app_on(trained).open("impute").enter("Word", "snorfle").enter("Definition (optional)", "a small dog")
    alone = vectors(app, "Download the vector")
    pasted = "glimber:a sweet fruit\n\tdog, cat\nglimber: young\n☃☃\nsnorfle"
    app.enter("Words", "A list").enter(LIST, pasted).press("Impute all")
    written = vectors(app, "Download vectors")
    assert list(written) == ["glimber", "dog", "cat", "snorfle"] and "The file has 4 of 5 words" in app.text
    assert written["snorfle"] == pytest.approx(alone["snorfle"], abs=1e-4)
    both = trained.kg2vec().impute("glimber", "a sweet fruit\nyoung").vector
    assert written["glimber"] == pytest.approx(both, abs=1e-4)
    assert app.warnings == "No vector, and so no row in the file, for `☃☃`."
    assert "Repeats count once, with all their definitions: `glimber`." in app.text

    assert "Nearest words" in [heading.value for heading in app.enter("Words", "One word").test.subheader]
    app.open("fill").open("impute").enter("Words", "A list")
    assert app.field(LIST).value == pasted and "The file has 4 of 5 words" in app.text


def test_a_vector_cites_sentences_and_paths_as_links(app_on, tmp_path, tokenizer_folder):
    sentence = "The small glimber ate a sweet fruit."
    with Workspace(tmp_path / "workspace") as workspace:
        workspace.ingest_triples(write(tmp_path / "kinds.tsv", "glimber\tis_a\tanimal\n"))
        notes = write(tmp_path / "notes/monday.txt", sentence).parent
        workspace.ingest_corpus(notes, dev=write(tmp_path / "dev.txt", "It ends."), base=tokenizer_folder)
        workspace.ingest_vectors(write_vectors(tmp_path / "table.txt", KNOWN, np.eye(len(KNOWN))))
        workspace.train_kg2vec()
        app = app_on(workspace).open("impute").enter("Word", "glimber")
        assert "glimber – is a → animal" in app.text and f"“{sentence}”" in app.text
        assert app.follow("monday.txt").html.find(".//mark").text_content() == sentence
        assert "Its kinds: glimber" in app.open("impute").follow("animal").text


def test_a_definition_that_the_table_cannot_read_is_named_as_the_cause(app_on, trained):
    app = app_on(trained).open("impute").enter("Word", "qoph")
    assert f"`qoph` has a definition, but the table's {len(KNOWN)} words" in app.text
    assert "Give it a definition" not in app.text
    assert "has a definition, but" in app.enter("Word", "snorer").enter("Definition (optional)", "a loud sleeper").text
    assert "Give it a definition" in app.enter("Word", "☃☃").enter("Definition (optional)", "").text


def test_a_word_that_was_looked_up_has_the_same_vector_in_a_list(app_on, trained, wikimedia):
    app = app_on(trained).open("impute")
    alone = {}
    for word, said in (("Snorfle", "A small dog or puppy."), ("sackbut", "A sackbut is a horn. It is old")):
        assert said in app.enter("Word", word).press(LOOK_UP).wait_for(LookingUp(trained)).text
        alone |= vectors(app, "Download the vector")
    app.enter("Words", "A list").enter(LIST, "Snorfle\nsackbut\nglimmery").press("Impute all")
    written = vectors(app, "Download vectors")
    for word, vector in alone.items():
        assert written[word] == pytest.approx(vector, abs=1e-4)
    assert list(app.test.dataframe[0].value["Vector"]) == ["imputed", "imputed", "from spelling alone"]
    assert "Only spelling was usable for `glimmery`" in app.warnings


def test_a_look_up_that_hangs_or_fails_leaves_the_typed_definition(app_on, trained, wikimedia, monkeypatch):
    app = app_on(trained).open("impute").enter("Word", "glimber").enter("Definition (optional)", "a sweet fruit")
    typed = vectors(app, "Download the vector")
    wikimedia.script = {number: (403, {}, b"") for number in (1, 2)}
    assert "The look-up failed." in app.press(LOOK_UP).wait_for(LookingUp(trained)).warnings
    assert app.test.get("download_button") and vectors(app, "Download the vector") == typed

    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("LEXIGRAPH_WIKIPEDIA_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        app.press(LOOK_UP)
        silent.settimeout(90)
        connection, _ = silent.accept()
        with connection:
            assert "Asking Wikimedia about `glimber`" in app.run().text and app.test.get("download_button")
            assert "The look-up was cancelled." in app.press("Cancel").text

    monkeypatch.delenv("LEXIGRAPH_CONTACT")
    assert "web address with “Contact”" in app.press(LOOK_UP).wait_for(LookingUp(trained)).warnings


def test_a_read_only_app_does_not_look_words_up(app_on, trained):
    assert LOOK_UP not in app_on(trained, writes=False).open("impute").buttons
