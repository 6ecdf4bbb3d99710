"""Fill the mask and Impute, without a browser."""

import re
import socket

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraph import LookingUp, Workspace
from lexigraph.ui import charts, citations, text, word_list
from lexigraph.ui.fill_details import effect_in_words
from tests.pages import app_on as app_on
from tests.samples import NOTES, TINY_BERT, TRIPLES, write, write_glossary, write_vectors
from tests.wikimedia import SENSES

KNOWN = ["dog", "puppy", "small", "sweet", "fruit", "young", "cat", "horn", "animal", "snore", "glimmer"]
LIST = "Words, one a line, each with a definition after a colon or a comma if you have one"
ASK = "Question or sentence"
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
    app = app_on(trained).open("fill").enter(ASK, sentence)
    predictions = trained.mgbert().fill(sentence, 8).predictions
    [lead] = app.html.find_class("lx-lead")
    assert "propolis" in lead.find_class("lx-phrase")[0].text_content() and "%" not in app.text
    answers = app.expand("details").html.find_class("lx-answer")
    assert any(prediction.evidence for prediction in predictions[3:])
    for answer, prediction in zip(answers, predictions, strict=True):
        assert answer.find_class("lx-phrase")[0].text_content() == prediction.word
        shown = [bar.text_content() for bar in answer.find_class("lx-bar")]
        assert shown == [text.percent(prediction.probability), text.percent(prediction.base_probability)]
        assert all(effect_in_words(reason.effect) in answer.text_content() for reason in prediction.evidence)
    assert not re.search(r"\de-\d|\+\d|##", app.text)
    cited = predictions[0].evidence[0]
    assert app.follow(cited.document).html.find(".//mark").text_content() == cited.sentence
    assert app.open("fill").field(ASK).value == sentence


def test_two_masks_show_the_filled_sentence(app_on, trained):
    app = app_on(trained).open("fill").enter(ASK, "The ___ left the [MASK].")
    first, second = trained.mgbert().fill("The ___ left the [MASK].", 8).predictions[0].words
    assert app.html.find_class("lx-phrase")[0].text_content() == f"The {first} left the {second}."
    reasons = [fact.text_content() for fact in app.expand("details").html.find_class("lx-fact")]
    gaps = {reason[:6] for reason in reasons if "likel" in reason}
    assert gaps == {"Gap 1:", "Gap 2:"}


def test_a_question_that_no_source_answers_says_so_first(app_on, trained):
    app = app_on(trained).open("fill").enter(ASK, "Which port does Zorbex listen on?")
    assert "The sources do not answer this. They never mention `Zorbex`." in app.text
    assert not app.html.find_class("lx-lead") and "Search for related passages" in app.linked_pages


def test_candidates_are_split_and_one_that_cannot_be_read_is_left_out(app_on, trained):
    app = app_on(trained).open("fill").enter(ASK, "The [MASK] barked.")
    app.enter("Candidates to compare", "puppy; kitten, ☃")
    assert {one.text_content() for one in app.html.find_class("lx-phrase")} == {"puppy", "kitten"}
    shares = [float(one.text_content().strip("%")) for one in app.html.find_class("lx-share")]
    assert sum(shares) == pytest.approx(100, abs=0.2) and "`☃`" in app.warnings


def test_an_effect_reads_as_a_factor():
    assert list(map(effect_in_words, (0.7, -3, 900))) == ["2.0× likelier", "20× less likely", "over 1,000× likelier"]


def test_each_word_of_a_path_is_a_link():
    linked = citations.linked_path("a<b -[is_a]-> B-cell <-[part of]- c")
    assert [f"word={word}" in linked for word in ("a%3Cb", "B-cell", "c")] == [True, True, True]
    assert "a&lt;b" in linked and "– is a kind of →" in linked and "– has the part →" in linked


@pytest.mark.parametrize(
    ("pasted", "read"),
    [
        ("glimber:a sweet fruit", {"glimber": ["a sweet fruit"]}),
        ("glimber : sweet, red: ripe", {"glimber": ["sweet, red: ripe"]}),
        ("glimber,a sweet fruit: red, ripe", {"glimber": ["a sweet fruit: red, ripe"]}),
        (
            'Word,Definition\npup,young dog\n"2,4-D","weed killer, old"',
            {"pup": ["young dog"], "2,4-D": ["weed killer, old"]},
        ),
        (
            "pup,the young dog\nox,an animal\nyak,hairy ox",
            {"pup": ["the young dog"], "ox": ["an animal"], "yak": ["hairy ox"]},
        ),
        ("black hole, white dwarf star", {"black hole": [], "white dwarf star": []}),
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
        assert "glimber – is a kind of → animal" in app.text and f"“{sentence}”" in app.text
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


def test_impute_needs_no_vector_file_and_says_what_its_numbers_are(app_on, embedded):
    embedded.add([NOTES, NOTES.with_name("glossary.csv")], base=TINY_BERT)
    app = app_on(embedded).open("impute").enter("Word", "bee parasite").enter("Definition (optional)", "a tiny mite")
    assert "varroa" in app.html.find_class("lx-bars")[0].text_content() and "share of the vector" in app.text
    expected = embedded.impute("bee parasite", "a tiny mite").vector
    assert vectors(app, "Download the vector")["bee_parasite"] == pytest.approx(expected, abs=1e-4)


def test_a_definition_stays_with_its_word(app_on, trained):
    app = app_on(trained).open("impute").enter("Definition (optional)", "a small dog").enter("Word", "snorfle")
    assert app.field("Definition (optional)").value == "a small dog"
    assert app.enter("Word", "glimber").field("Definition (optional)").value == ""
    assert app.enter("Word", "snorfle").field("Definition (optional)").value == "a small dog"


def test_two_browsers_look_words_up_and_one_has_the_list_open(app_on, trained, wikimedia):
    first, second = app_on(trained).open("impute"), app_on(trained).open("impute")
    second.enter("Word", "sackbut")
    first.enter("Word", "Snorfle").press(LOOK_UP)
    assert "Yours is next" in second.press(LOOK_UP).text and "Cancel" not in second.buttons
    assert "A sackbut is a horn" in second.wait_for(LookingUp(trained)).wait_for(LookingUp(trained)).text
    first.enter("Words", "A list").enter(LIST, "Snorfle").press("Impute all")
    assert list(first.test.dataframe[0].value["Definition from"]) == ["Wikimedia"]


def test_a_look_up_of_a_common_word_with_many_senses_leaves_its_row(app_on, trained, wikimedia, monkeypatch):
    monkeypatch.setitem(SENSES, "horn", [f"A sweet fruit of kind {number}." for number in range(60)])
    app = app_on(trained).open("impute").enter("Word", "horn")
    own = vectors(app, "Download the vector")
    app.press(LOOK_UP).wait_for(LookingUp(trained))
    assert "A sweet fruit of kind 3." in app.text and "The table already has `horn`" in app.text
    assert vectors(app, "Download the vector") == own


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=2, max_size=13))
def test_each_label_of_the_map_has_a_row_to_itself(points):
    assert np.diff(sorted(charts.label_heights(np.array(points)))).min() >= 1 / 12 - 1e-9
