"""Explore, Terms, Documents and Cypher, without a browser."""

import io
import itertools
import re

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraph import Workspace
from lexigraph.ui import documents, layouts, text
from lexigraph.ui.cypher import typed_value
from lexigraph.ui.shared import PAGES
from tests.pages import app_on as app_on
from tests.samples import TINY_BERT, write, write_glossary
from tests.test_term_links import build
from tests.test_term_links import clinic as clinic

KINDS = [("violin", "bowed instrument"), ("bowed instrument", "instrument"), ("piano", "instrument")]
KINDS += [("instrument", "device"), ("device", "thing")]
MUSIC = "".join(f"{kind}\thypernym\t{parent}\n{parent}\thyponym\t{kind}\n" for kind, parent in KINDS)
MUSIC += "violin\tplays_with\tpiano\nviolin\tsounds_like\tbowed instrument\n"
CONCERTS = ["the violin and the piano played", "the violin played", "a violin played and played", "the end"]
SPELLINGS = "tomorrow tommy tomtom surprise supra sunrise weird wield wiener voile void"


@pytest.fixture(scope="module")
def music(tmp_path_factory, tokenizer_folder):
    folder = tmp_path_factory.mktemp("music")
    with Workspace(folder / "workspace") as workspace:
        workspace.ingest_triples(write(folder / "music.tsv", MUSIC))
        workspace.ingest_triples(write(folder / "shop.tsv", "violin\thypernym\tbowed instrument\n"))
        workspace.ingest_definitions(write_glossary(folder / "g.jsonl", dict.fromkeys(SPELLINGS.split(), "a word")))
        for name in ("concerts", "reviews"):
            concerts = write(folder / f"{name}.txt", "\n".join(CONCERTS))
            workspace.ingest_corpus(concerts, dev=write(folder / "dev.txt", "it ends"), base=tokenizer_folder)
        yield workspace


@pytest.fixture
def violin(app_on, music):
    return app_on(music).open("explore").enter("Word", "violin")


def test_a_term_is_shown_whole_and_leads_to_its_document_and_back(app_on, clinic):
    app = app_on(clinic).open("explore").enter("Word", "A-T")
    assert "Stands for: ataxia-telangiectasia" in app.text.replace(": Ataxia", ": ataxia")
    assert "A disorder of balance." in app.text and "Id: D:2" in app.text and "A kind of: nerve disease" in app.text
    app.follow("103")
    assert [mark.text_content() for mark in app.html.iter("mark")] == [
        "A-T was milder in the second family, as a T cell count showed."
    ]
    assert "A disorder of balance." in app.follow("A-T").text
    assert "Its kinds: Ataxia telangiectasia, tremor" in app.follow("nerve disease").text


def test_a_short_form_in_a_text_leads_to_what_it_means_there(app_on, clinic):
    app = app_on(clinic).open("documents")
    assert "D:5" in app.follow("106").follow("DM").text
    assert "dermal mucinosis" in [row["Term"].lower() for row in app.open("documents", name="106").table()]
    app.open("documents").enter("Text", "Dermal\nmucinosis (DM) and hay\nfever (HF).").enter(
        "Mark other terms too", True
    )
    assert not [link for link in app.html.iter("a") if "%0A" in link.get("href")] and "D:5" in app.follow("DM").text
    app.open("documents").enter("Text", "<b>Gout</b> and DM.")
    assert "<b>Gout</b> and DM." in app.text and app.html.find(".//b") is None
    assert "D:4" in app.follow("DM").text
    assert app.open("documents").field("Text").value == "<b>Gout</b> and DM."
    assert "No corpus has a document called `404`" in app.open("documents", name="404").text


def test_a_long_document_opens_at_the_cited_sentence(app_on, embedded, tmp_path, tokenizer_folder, monkeypatch):
    monkeypatch.setattr(documents, "_SENTENCES_A_PAGE", 20)
    book = write(tmp_path / "book.md", " ".join(f"The gout of hen {number} is mild." for number in range(100)))
    embedded.ingest_corpus(book, dev=write(tmp_path / "dev.txt", "It ends."), base=tokenizer_folder)
    app = app_on(embedded).open("documents", name="book.md", at="77")
    assert [mark.text_content() for mark in app.html.iter("mark")] == ["The gout of hen 77 is mild."]
    assert "hen 3 is" not in app.text


def test_every_page_works_on_both_engines(app_on, ws, tmp_path):
    app = app_on(build(ws, tmp_path, TINY_BERT)).open("terms", term="ATM")
    assert "No source defines it." in app.follow("ATM").text
    assert "Children with" in app.follow("102").text
    app.open("explore").enter("Word", "A-T").enter("Relations", ["is_a"]).enter("Path to", "tremor")
    assert app.words_drawn == {"A-T", "nerve disease", "tremor"}
    assert "ataxia" in app.enter("Word", "atxaia").suggestions
    app.enter("Word", "ataxia")
    app.open("cypher").enter("Query", "MATCH (w:Word) RETURN w ORDER BY w.text LIMIT $n").enter("$n", "2").press("Run")
    assert [cell.endswith(" (Word)") for cell in app.test.dataframe[0].value["w"]] == [True, True]
    app.enter("Query", "MATCH (w:Word) RETURN w.text,").press("Run")
    assert "LIMIT 5001" not in app.test.code[0].value, "the error quotes only what was typed"
    app.enter("Query", "MATCH (w:Word) RETRUN w").press("Run")
    *_, query, caret = app.test.code[0].value.splitlines()
    assert query[caret.index("^") :].startswith("RETRUN")
    for page in PAGES:
        assert not app.open(page).warnings


def test_a_path_keeps_to_the_chosen_relations(violin, music):
    assert violin.enter("Path to", "piano").words_drawn == {"violin", "piano"}
    violin.enter("Relations", ["hypernym"])
    assert violin.words_drawn == {"violin", "bowed instrument", "instrument", "piano"}
    assert {edge["name"] for edge in violin.drawn("edges")} == {"is a kind of"}
    for first, second in itertools.permutations(["the", "piano"]):
        path = music.path_between(first, second, relations="NEXT")
        assert {link.relation.removeprefix("inverse ") for link in path} == {"NEXT"}
        assert len(music.subgraph_of(path).edges["NEXT"]) == len(path)


@pytest.mark.parametrize(
    ("relation", "stored", "source"), [("NEXT", "NEXT", "reviews"), ("hypernym", "RELATED", "shop")]
)
def test_a_file_holds_what_is_drawn(violin, relation, stored, source):
    violin.enter("Relations", [relation]).enter("Sources", [source])
    drawn = len(violin.drawn("edges"))
    assert len(list(violin.csv("Save as CSV"))) == drawn > 0
    graph = networkx.read_graphml(io.BytesIO(violin.enter("Format", "GraphML").download("Save as GraphML")))
    edges = [edge for _, _, edge in graph.edges(data=True)]
    assert sum(edge["type"] == stored for edge in edges) == drawn
    assert {edge["source_name"] for edge in edges} == {source}


def test_a_link_gets_only_its_own_relation(music):
    [link] = music.neighbors("violin", "sounds_like")
    assert music.subgraph_of([link]).edges["RELATED"]["relation"].to_pylist() == ["sounds_like"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, "violin") for typed in ('"violin"', "**violin**", "the violin", "“A Violin”?", "voilin", "biolin")),
        *((typed, "violin") for typed in ("<b>violin</b>", "violin concerto in D", "my old violin's case, violin")),
        *[("tommorow", "tomorrow"), ("suprise", "surprise"), ("wierd", "weird"), ("(ipano)", "piano")],
    ],
)
def test_a_suggestion_finds_what_was_meant(music, typed, meant):
    assert meant in music.suggest(typed, 3)


def test_both_search_boxes_suggest(violin):
    assert "piano" in violin.enter("Path to", "pinao").suggestions
    assert violin.enter("Word", '"weird"').suggestions[0] == "weird"


def test_filters_outlast_a_half_typed_word_and_show_that_they_are_on(violin):
    violin.enter("Relations", ["hypernym"]).enter("Sources", ["music"])
    assert "`pia` is not in the graph" in violin.enter("Word", "pia").warnings
    assert violin.enter("Word", "piano").words_drawn == {"piano", "instrument"}
    assert "Filtered: only “is a kind of”; only from music." in violin.text
    assert "The filters hide every link" in violin.enter("Word", "played").text
    rows = violin.csv("Save as CSV")
    assert "word" in rows.fieldnames and not list(rows)
    assert "violin" in violin.press("Clear filters").enter("Word pieces and punctuation", True).words_drawn
    assert "Filtered" not in violin.text


def test_no_two_rows_of_the_table_look_alike(violin):
    assert "next word" not in [row["Relation"] for row in violin.table()]
    rows = [tuple(row.values()) for row in violin.enter("Word pieces and punctuation", True).table()]
    assert len(set(rows)) == len(rows) and {"Source", "Distance"} <= violin.table()[0].keys()


@given(st.floats(1e-30, 1e6))
def test_a_small_number_keeps_two_digits(value):
    assert float(text.number(value).replace(",", "")) == pytest.approx(value, rel=0.06)
    if value < 0.0001:
        assert text.percent(value) == "under 0.01%"
    else:
        assert float(text.percent(value).strip("%").replace(",", "")) == pytest.approx(100 * value, rel=0.06)


@given(st.integers(1, 40), st.sampled_from(sorted(layouts.SHAPES)))
def test_each_label_has_a_row_to_itself(count, shape):
    edges = [(str(at if shape == "chain" else 0), str(at + 1)) for at in range(count)]
    places = layouts.SHAPES[shape](edges)
    assert len(places) == count + 1
    for one, other in itertools.combinations(places.values(), 2):
        assert one.label != other.label or abs(one.y - other.y) >= layouts.ROW_GAP - 1e-6


def test_collapsing_a_word_collapses_those_beyond_it(violin):
    violin.enter("Relations", ["hypernym"])
    violin.test.session_state["expanded"] = ["violin", "bowed instrument", "instrument", "device"]
    assert "thing" in violin.run().words_drawn
    violin.test.session_state["expanded"] = ["violin", "instrument", "device"]
    assert violin.run().words_drawn == {"violin", "bowed instrument"}


def test_a_path_to_the_same_word_says_so(violin):
    assert "same word" in violin.enter("Path to", "Violin").text and "No path" not in violin.text


def test_a_query_and_its_rows_stay_together(violin):
    violin.open("cypher").press("Run")
    assert "violin (Word)" in list(violin.test.dataframe[0].value["w"])
    violin.enter("Query", "RETURN $n + 1 AS a, 7 AS a").enter("$n", "2").press("Run").open("terms").open("cypher")
    assert violin.field("Query").value == "RETURN $n + 1 AS a, 7 AS a"
    assert violin.test.dataframe[0].value.to_dict("records") == [{"a": 3, "a (2)": 7}]
    assert not violin.test.code
    assert violin.enter("Query", "RETURN 5").test.code[0].value == "// $n = 2\nRETURN $n + 1 AS a, 7 AS a"


def test_a_parameter_keeps_its_type():
    assert [typed_value(text) for text in ("3", '"3"', "dog", "null", '["a"]')] == [3, "3", "dog", "null", ["a"]]


def test_cypher_names_its_own_fields_and_pages(violin):
    violin.open("cypher").enter("Query", "MATCH (n) DETACH DELETE n").press("Run")
    assert "read-only" in violin.text and violin.linked_pages == ["Go to Data"]
    slow = "MATCH (a)-[*1..30]-(b) WHERE a.text <> b.text RETURN count(*)"
    assert violin.enter("Query", slow).enter("Time limit (s)", 1).press("Run").warnings.endswith("“Time limit (s)”.")


STRUCTURED = """# Hives

Bees live here. They fan their wings.

## Tools

- A smoker calms bees. It burns straw.
    - Keep it lit.
- A brush moves bees.

| Tool | Use |
|---|---|
| hive tool | It lifts frames. It scrapes <wax>. |
| veil | It guards the face |
"""


def test_a_document_looks_like_its_file_and_every_sentence_can_be_cited(app_on, embedded, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "_SENTENCES_A_PAGE", 4)
    write(tmp_path / "docs/hives.md", STRUCTURED)
    write(tmp_path / "docs/frames.html", "<dl><dt>Frame</dt><dd>It holds comb. Bees live here.</dd></dl><p>Frames sag.")
    glossary = write(tmp_path / "g.csv", "term,definition\nsmoker,A can of smoke.\n")
    embedded.add([tmp_path / "docs", glossary], base=TINY_BERT)
    app = app_on(embedded)
    for document in embedded.documents():
        for place, sentence in enumerate(embedded.sentences_of(document)):
            app.open("documents", name=document.id, at=str(place))
            assert " | ".join(mark.text_content() for mark in app.html.find_class("lx-cited")) == sentence

    monkeypatch.setattr(documents, "_SENTENCES_A_PAGE", 100)
    [page] = app.open("documents", name="hives.md").html.find_class("lx-text")
    assert [part.tag for part in page] == ["h2", "p", "h3", "ul", "ul", "ul", "div"]
    assert [len(row) for row in page.iter("tr")] == [2, 2, 2]
    assert [link.text for link in page.iter("a")] == ["smoker"]
    [page] = app.enter("Mark other terms too", True).html.find_class("lx-text")
    assert len(list(page.iter("a"))) > 1

    monkeypatch.setattr(documents, "_DOCUMENTS_A_PAGE", 1)
    assert len(app.follow("← All documents").table()) == 1 and app.test.get("pagination")
    result = app.open("search").enter("Search for", "what lifts frames").html.find_class("lx-result")[0]
    assert "lifts frames" in app.follow(result.find(".//a").text).html.find_class("lx-cited")[1].text_content()


def test_the_table_has_the_expanded_words_and_says_when_it_is_cut(app_on, embedded, tmp_path):
    kinds = "".join(f"kind{number}\tis_a\tthing\n" for number in range(45))
    embedded.ingest_triples(write(tmp_path / "kinds.tsv", f"{kinds}thing\tis_a\tall\nall\tis_a\ttop\n"))
    app = app_on(embedded).open("explore").enter("Word", "thing")
    assert len(app.table()) == 41 and "the strongest 40 of each relation" in app.text
    assert len(app.press("List more").table()) == 46 and "strongest" not in app.text
    app.test.session_state["expanded"] = ["thing", "all"]
    assert {"From": "all", "Relation": "is a kind of", "Word": "top", "Source": "kinds"} in app.run().table()


def test_the_address_has_the_filters_and_the_path_and_a_path_stays_with_its_word(violin, app_on, music):
    violin.enter("Relations", ["hypernym"]).enter("Path to", "piano")
    address = dict(violin.test.query_params)
    other = app_on(music)
    other.test.session_state["word"] = "violin"
    assert other.open("explore", **address).words_drawn == violin.words_drawn > {"instrument", "piano"}
    assert violin.enter("Word", "device").field("Path to").value == "" and "to" not in violin.test.query_params


def test_no_page_shows_a_schemas_name_or_a_concepts_id(app_on, demo):
    app = app_on(demo).open("explore").enter("Word", "musical").enter("Word pieces and punctuation", True)
    labels = [*app.field("Relations").options, *(edge["name"] for edge in app.drawn("edges"))]
    page = app.html
    for folded in page.findall(".//details"):
        folded.drop_tree()
    assert "pertains to" in labels
    assert not re.search(r"pertainym|wn:\d|[A-Z]+_[A-Z]+|PMI|TFIDF", " ".join([page.text_content(), *labels]))


def test_rows_of_values_are_drawn_as_a_chain_with_relations_as_labels(violin):
    def drawn(app):
        app.press("Run").test.session_state["view"] = "Graph"
        return {(edge["source"][2:], edge["name"], edge["target"][2:]) for edge in app.run().drawn("edges")}

    violin.open("cypher").enter("Cookbook", "Words that share a parent concept").enter("$word", "piano")
    assert drawn(violin) == {("piano", "", "instrument"), ("instrument", "", "bowed instrument")}
    query = "MATCH (a {name: 'device'})-[e:RELATED {relation: 'hypernym'}]->(b) "
    violin.enter("Query", query + "RETURN a.name AS a, e.relation AS how, b.name AS b, e.source AS origin")
    assert drawn(violin) == {("device", "is a kind of", "thing")}


def test_a_recipe_has_its_note_and_never_takes_a_typed_querys_place_unasked(violin):
    violin.open("cypher").enter("Query", "RETURN 1").enter("Cookbook", "Words that keep a word company")
    assert violin.field("Query").value == "RETURN 1" and "one-off pairs" in violin.text
    for _ in range(2):
        assert ":PMI" in violin.press("Use this recipe in place of the query").field("Query").value
        assert violin.press("Bring back my query").field("Query").value == "RETURN 1"
