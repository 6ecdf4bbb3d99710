"""The Terms page as a review queue, without a browser."""

import pytest

from tests.pages import app_on as app_on
from tests.samples import TINY_BERT, write
from tests.test_term_links import build

GLOSSARY = """term,definition,parent
index,A structure that finds rows.,
hash index,An index that stores hash codes.,index
tree index,An index that keeps its keys sorted.,index
background writer,A process that writes changed pages to disk.,
"""
SENTENCES = [
    "A bloom index is a small index that tests for membership.",
    "Build a bloom index on wide tables. The bloom index is lossy.",
    "The background writer process runs all day. Stop the background writer process at night.",
    "The Sjögren lock is rare. Nobody takes the Sjögren lock twice.",
    "Each free space map (FSM) is small. The free space map has one byte a page. Read the FSM first.",
]
LIST = "Download this list"


@pytest.fixture
def manual(embedded, tmp_path):
    for number, text in enumerate(SENTENCES * 2):
        write(tmp_path / f"docs/{number}.md", f"{text} See page {number}.")
    embedded.add([tmp_path / "docs", write(tmp_path / "glossary.csv", GLOSSARY)], base=TINY_BERT)
    return embedded


def open_term(app):
    return app.html.find_class("lx-open-term")[0].text_content()


def accept(app, suggestion):
    lines = [fact.text_content() for fact in app.html.find_class("lx-fact")]
    offered = [line for line in lines if line.startswith("Definition: ") or line.endswith("likely")]
    return app.press("Accept", next(at for at, line in enumerate(offered) if line.startswith(suggestion)))


def test_suggestions_are_accepted_edited_and_undone(app_on, manual):
    before = manual.glossary()
    app = app_on(manual).open("terms", term="bloom index")
    app.test.session_state["similar terms"][1].result()
    assert "hash index" in app.run().text.partition("Similar terms: ")[2].partition("Suggestions")[0]
    assert app.press("Edit", 0).field("Definition").value == SENTENCES[0]
    accept(accept(app, "Definition"), "A kind of: index")
    [entry] = [entry for entry in manual.glossary() if entry.term == "bloom index"]
    assert (entry.definition, list(entry.parents.values())) == (SENTENCES[0], ["index"])
    accept(app.enter("Term", "background writer process"), "Another name of: background writer")
    assert manual.show("background writer process").concepts[0].name == "background writer"
    assert "background writer process" in app.download("Save the glossary").decode()
    assert b"skos" in app.enter("Format", "A thesaurus (SKOS)").download("Save the glossary")
    app.press("Undo").press("Undo").press("Undo")
    assert manual.glossary() == before and "Undo" not in app.buttons and open_term(app) == "bloom index"


def test_the_queue_moves_on_and_a_rejection_can_be_taken_back(app_on, manual):
    first, second, third, *_ = (term.term for term in manual.terms(undefined=True))
    app = app_on(manual).open("terms")
    assert open_term(app) == first and open_term(app.press("Next term")) == second
    assert open_term(app.press("Reject")) == third and manual.reject() == [second]
    assert open_term(app.press("Undo")) == second and not manual.reject()
    manual.reject(first)
    app.run().follow(first).press("Bring it back")
    assert not manual.reject()


def test_a_draft_and_its_tick_stay_with_their_term(app_on, manual):
    manual.define("gnu", "an antelope")
    tick = "In place of my earlier ones"
    app = app_on(manual).open("terms", term="yak").enter("Definition", "an ox").enter(tick, True).enter("Term", "gnu")
    assert (app.field("Definition").value, app.field(tick).value) == ("", False)
    app.enter("Definition", "a wildebeest").enter(tick, True).press("Define")
    assert [found.text for found in manual.definitions("gnu")] == ["a wildebeest"] and not app.field(tick).value
    assert app.enter("Term", "yak").field("Definition").value == "an ox"
    app.press("Undo")
    assert [found.text for found in manual.definitions("gnu")] == ["an antelope"]


def test_the_list_is_found_without_accents_and_downloaded_as_it_is_sorted(app_on, manual):
    app = app_on(manual).open("terms").enter("Order", "A to Z")
    terms = [row["Term"] for row in app.csv(LIST)]
    assert terms == sorted(terms, key=str.casefold) != [term.term for term in manual.terms()]
    assert [row["Term"] for row in app.table()] == terms[:20]
    assert "Sjögren" in [row["Term"] for row in app.enter("Find", "sjogren").table()]


@pytest.mark.parametrize("form", ["FSM", "free space map"])
def test_an_abbreviation_is_defined_under_either_form(app_on, manual, form):
    app = app_on(manual).open("terms", term=form).enter("List", "Abbreviations")
    assert [row["Meaning"] for row in app.table()] == ["none"]
    assert [row["Meaning"] for row in app.enter("Definition", "It tracks room.").press("Define").table()] == ["defined"]


def test_terms_are_listed_and_defined_on_both_engines(app_on, ws, tmp_path):
    app = app_on(build(ws, tmp_path, TINY_BERT)).open("terms")
    assert [row["Term"] for row in app.csv(LIST)] == [term.term for term in ws.terms()]
    lacking = [row["Term"] for row in app.enter("Only those without a meaning", True).csv(LIST)]
    assert lacking == [term.term for term in ws.terms(undefined=True)] and "ATM" in lacking
    assert "lack ATM" in app.enter("Term", "ATM").text
    assert "definition is blank" in app.press("Define").warnings
    app.enter("Definition", "A kinase.").press("Define")
    assert [definition.text for definition in ws.definitions("ATM")] == ["A kinase."]
    assert "ATM" not in [row["Term"] for row in app.csv(LIST)]
    app.enter("Only those without a meaning", False).enter("List", "Abbreviations").enter("Find", "dm")
    assert {(row["Long form"].lower(), row["Meaning"]) for row in app.csv(LIST)} == {
        ("diabetes mellitus", "concept only"),
        ("dermal mucinosis", "concept only"),
    }
