"""Glossaries as YAML and TBX, cells that hold HTML, and headers."""

import html
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from translate.storage.tbx import tbxfile

from lexigraph import InputError
from lexigraph.ingest.corpus import markup
from lexigraph.ingest.tables.cells import plain_cell
from tests.samples import definitions_of, write

REPORTED = Path(__file__).parent / "reported"
WEIR = ("weir", "A low dam across a river.")


def test_the_reported_glossaries():
    assert definitions_of(REPORTED / "glossary.yml") == [
        ("sluice gate", "A sliding gate that controls the flow of water."),
        WEIR,
    ]
    assert definitions_of(REPORTED / "glossary.tbx") == [WEIR]
    assert definitions_of(REPORTED / "glossary.tbx", language="de") == [("Wehr", WEIR[1])]
    assert definitions_of(REPORTED / "glossary-html-cells.csv") == [
        ("churn", "The share of customers who leave in a month."),
        ("margin", "Revenue minus cost & tax. Reported each quarter."),
    ]


def test_an_unknown_header_is_announced_and_an_option_settles_it(cli):
    path = REPORTED / "glossary-german-header.csv"
    guessed = cli("ingest", "definitions", path, "--dry-run").out
    assert "Begriff, Erklärung" in guessed and "--header" in guessed and "column 2" in guessed
    for options in (["--header"], ["--word-column", "Begriff"], ["--text-column", "Erklärung"]):
        details = cli("ingest", "definitions", path, "--dry-run", "--json", *options).json["details"]
        assert details["kept"] == 2 and "first_row_as_data" not in details
        assert details["columns"] == {"word": "Begriff", "definition": "Erklärung"}


def test_a_first_entry_may_define_a_columns_name(tmp_path):
    assert len(definitions_of(write(tmp_path / "a.csv", "name,what a thing is called\nweir,a dam\n"))) == 2
    assert len(definitions_of(write(tmp_path / "b.csv", "term,period\nweir,a dam\n"), header=False)) == 2


def test_a_second_column_that_may_not_be_definitions_is_warned_of(tmp_path, caplog):
    definitions_of(write(tmp_path / "a.csv", "term,explanation\nweir,a low dam across a river\n"))
    assert not caplog.records
    definitions_of(write(tmp_path / "b.csv", "term,owner\nweir,Ann\n"))
    assert "`owner` is read as that" in caplog.text


def test_records_report_their_fields(embedded, tmp_path):
    path = write(tmp_path / "a.jsonl", '{"lemma": "weir", "meaning": "a dam"}\n')
    columns = embedded.ingest_definitions(path, dry_run=True).details["columns"]
    assert columns == {"word": "lemma", "definition": "meaning"}


@pytest.mark.parametrize(
    "text",
    ["a < b and c > d", "A List<T> or Map<K, V>.", "The <p> tag.", "Use <br> here.", "<x>1</x>", "R&D", "a<b and c>d"],
)
def test_text_that_is_not_html_stays(text):
    assert plain_cell(text) == text


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<P CLASS=a>One.</P><DIV>Two<br/>three</DIV>", "One. Two three"),
        ("One.<br>Two.", "One. Two."),
        ("<p>A List<T> or Box<B>, if a < b.</p>", "A List<T> or Box<B>, if a < b."),
        ('<a href="x?a>b" download>H<sub>2</sub>O</a> &lt;b&gt;', "H2O <b>"),
        ("<style>p {}</style><!-- <b> --><table><tr><td>a<td>b</table>", "a b"),
    ],
)
def test_html_becomes_text(cell, text):
    assert " ".join(plain_cell(cell).split()) == text


@given(st.text("ab <>&/;\"'p"))
def test_escaped_text_in_html_comes_back_whole(text):
    assert plain_cell(f"<p>{html.escape(text)}</p>").strip() == text.strip()


ENTRIES = {
    "no": "The opposite of yes.",
    "1.10": "A version: the tenth.",
    "null": "on",
    "Föhn": "A warm wind. " * 9 + "#1",
}
LISTED = [{"term": word, "definition": text, "tags": ["a"]} for word, text in ENTRIES.items()]
SHAPES = {
    "list": LISTED,
    "mapping": ENTRIES,
    "pairs": [{word: text} for word, text in ENTRIES.items()],
    "fields": {word: {"description": [text], "owner": "me"} for word, text in ENTRIES.items()},
    "wrapped list": {"title": "Ours", "description": "Our words.", "stuff": LISTED},
    "wrapped mapping": {"version": 2, "glossary": ENTRIES},
    "groups": {"a": dict(list(ENTRIES.items())[:2]), "b": dict(list(ENTRIES.items())[2:])},
    "sections": [{"name": "All", "terms": LISTED}],
    "languages": [
        {"slug": "x", "en": {"term": w, "def": t}, "de": {"term": "y", "def": "z"}} for w, t in ENTRIES.items()
    ],
    "translations": {word: {"en": text, "de": "z"} for word, text in ENTRIES.items()},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_yaml_that_pyyaml_writes(tmp_path, shape):
    assert definitions_of(write(tmp_path / "a.yaml", yaml.safe_dump(SHAPES[shape]))) == sorted(ENTRIES.items())


def test_yaml_as_people_type_it(tmp_path):
    text = "no: off\n1.10: 010\nbank: &b a shore\nbank: a lender\nshore: *b\nblank:\n---\nterm: on\ndefinition: yes\n"
    assert definitions_of(write(tmp_path / "a.yml", text)) == [
        ("1.10", "010"),
        ("bank", "a lender"),
        ("bank", "a shore"),
        ("no", "off"),
        ("on", "yes"),
        ("shore", "a shore"),
    ]
    about_words = "term: A word with a special sense.\ndefinition: What a word means.\n"
    assert [word for word, _ in definitions_of(write(tmp_path / "b.yml", about_words))] == ["definition", "term"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: b\nc: d: e\n", "line 2: not valid YAML.*needs quotes"),
        ("a: b\nc: !!python/name:len\n", "line 2: the tag"),
        ("a: &a [*a]\n", "line 1: no finished value"),
        ("- wort: a\n  sinn: b\n", r"line 1, has no field of words \(found: wort, sinn\).*word_column"),
        ("a: {sinn: b}\nc: {sinn: d}\n", "line 1, has no field of definitions.*text_column"),
    ],
)
def test_bad_yaml_names_the_file_and_the_line(tmp_path, text, message):
    with pytest.raises(InputError, match=f"a.yml`, {message}"):
        definitions_of(write(tmp_path / "a.yml", text))


def test_tbx_that_translate_toolkit_writes_is_streamed(tmp_path, monkeypatch):
    store = tbxfile()
    for word, text in ENTRIES.items():
        unit = store.addsourceunit(word)
        unit.settarget("mot", "fr")
        unit.addnote(text, origin="definition")
        unit.addnote("A remark.", origin="translator")
    path = write(tmp_path / "a.tbx", bytes(store))
    monkeypatch.setattr(markup, "_CHUNK", 16)
    monkeypatch.setattr(markup, "MOST_XML_PARTS", path.read_text().count("<") // 2)
    assert definitions_of(path) == sorted(ENTRIES.items())


TBX_3 = """<tbx type="TBX-Basic" xml:lang="en" xmlns="urn:iso:std:iso:30042:ed-2" xmlns:b="http://www.tbxinfo.net/ns/basic">
<tbxHeader/><text><body><conceptEntry><descrip type="subjectField">Rivers</descrip>
<langSec xml:lang="en-GB"><descripGrp><descrip type="definition">A <hi>low</hi> dam.</descrip></descripGrp>
<termSec><term>weir</term><descrip type="context">By the weir.</descrip></termSec><termSec><term>lasher</term></termSec>
</langSec><langSec xml:lang="de"><termSec><term>Wehr</term><b:definition>Ein Damm.</b:definition></termSec></langSec>
</conceptEntry><conceptEntry><langSec xml:lang="de"><termSec><term>Aue</term></termSec></langSec></conceptEntry>
</body></text></tbx>"""


def test_tbx_3_by_language(embedded, tmp_path):
    path = write(tmp_path / "terms.xml", TBX_3)
    assert definitions_of(path) == [("lasher", "A low dam."), ("weir", "A low dam.")]
    assert definitions_of(path, language="de") == [("Wehr", "Ein Damm.")]
    assert embedded.ingest_definitions(path, dry_run=True).details["skipped"] == {"entry in another language": 1}
    with pytest.raises(InputError, match="`language`"):
        definitions_of(path, language="fr")


def test_a_folder_counts_what_it_skips_and_names_a_bad_file(embedded, tmp_path):
    folder = tmp_path / "terms"
    files = {"a.yml": "a: b", "b.tbx": TBX_3, "c.csv": "c,d", "empty.csv": "", "README.md": "About."}
    for name, text in files.items():
        write(folder / name, text)
    details = embedded.ingest_definitions(folder, dry_run=True).details
    assert details["kept"] == 3
    assert details["skipped"] == {"file about the folder": 1, "entry in another language": 1, "empty file": 1}
    write(folder / "b.tbx", TBX_3[:-10])
    with pytest.raises(InputError, match=r"b\.tbx`, line 7"):
        embedded.ingest_definitions(folder)
