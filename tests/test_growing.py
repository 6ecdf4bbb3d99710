"""Growing a glossary with `define` and `reject`, tagging files with it, and exporting it."""

import json
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraph import Entry, InputError, Workspace
from lexigraph.cli import main
from lexigraph.ingest.glossaries.reader import read_definitions
from lexigraph.store.export.glossaries import write_glossary
from lexigraph.store.neo4j.server import _jars
from tests import samples
from tests.samples import write

GLOSSARY = """term,definition,synonyms,parent,related
check valve,A valve that lets water pass one way.,"non-return valve, NRV",valve,pump
pump,A machine that moves water.,,,
Float (plumbing),"=A ball, written &lt;b&gt;float&lt;/b&gt;.","[""ball, hollow"", ""a => b"", ""#5 ball""]",,
"""
NOTES = """The impellers of the north pump were cleaned on Monday.
An impeller is a rotor that pushes water outwards.
The impeller is a little worn.
Each check valve was opened, and the gland packing was changed.
Fresh gland packing stops the leak of a pump.
The rope that seals a shaft is called gland packing.
"""


@pytest.fixture
def fill_in(tmp_path):
    def fill_in(workspace):
        workspace.ingest_definitions(write(tmp_path / "glossary.csv", GLOSSARY))
        workspace.ingest_corpus(write(tmp_path / "notes.txt", NOTES), base=samples.TINY_BERT)
        return workspace

    return fill_in


def as_rows(entries):
    return [
        (one.term, one.definition, sorted(one.synonyms), sorted(one.parents.values()), sorted(one.related.values()))
        for one in entries
    ]


def entry(workspace, term):
    return next(row for row in as_rows(workspace.glossary()) if row[0] == term)


def test_decisions_show_at_once_and_outlive_their_sources(ws, fill_in, tmp_path):
    fill_in(ws)
    ws.define("IMPELLERS", "A rotor with vanes.", synonyms="runner", parents="Pumps")
    ws.define("Check Valves", synonyms="clack")
    ws.reject("Gland Packings")

    def check(workspace, definition):
        assert entry(workspace, "impeller") == ("impeller", "A rotor with vanes.", ["runner"], ["pump"], [])
        assert [one.text for one in workspace.show("clack").definitions] == definition
        spans = workspace.annotate("The clack and the gland packing").mentions
        assert spans[0].concepts == tuple(one.id for one in workspace.show("check valve").concepts)
        assert "gland packing" not in [one.term for one in (*spans, *workspace.terms())]
        assert workspace.show("gland packing").rejected

    check(ws, ["A valve that lets water pass one way."])
    write(tmp_path / "glossary.csv", "term,definition\npump,A machine.\n")
    write(tmp_path / "notes.txt", NOTES + "More gland packing came.")
    ws.sync()
    check(ws, [])
    assert not ws.cypher("MATCH (c:Concept) WHERE c.gloss CONTAINS 'one way' RETURN c.id")
    write(tmp_path / "glossary.csv", "term,definition\npump,A machine.\ncheck valve,A flap.\n")
    ws.sync()
    ws.dump(tmp_path / "dump")
    with Workspace(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "dump")
        check(restored, ["A flap."])
        assert restored.reject("gland packing", undo=True) == []
        assert "gland packing" in [one.term for one in restored.terms()]


def test_define_takes_back_one_thing_at_a_time(embedded):
    embedded.define("weir", "A low dam.", synonyms=["overflow"], parents=["barrier"])
    embedded.define("Weirs", "A fence to catch fish.")
    with pytest.raises(InputError, match="Give the start of the one definition"):
        embedded.define("weir", delete=True)
    embedded.define("weir", "a low", delete=True)
    assert [one.text for one in embedded.definitions("weir")] == ["A fence to catch fish."]
    assert entry(embedded, "weir") == ("weir", "A fence to catch fish.", ["overflow"], ["barrier"], [])
    embedded.define("weir", synonyms="Overflow", parents="barrier", delete=True)
    assert as_rows(embedded.glossary()) == [("weir", "A fence to catch fish.", [], [], [])]
    with pytest.raises(InputError, match="have not given `dam`"):
        embedded.define("weir", synonyms="dam", delete=True)


def test_a_rejected_term_is_no_answer(embedded, fill_in):
    fill_in(embedded)
    gap = "The rope that seals a shaft is called [MASK]."
    assert embedded.fill(gap).predictions[0].word == "gland packing"
    guess = embedded.fill(gap, read=False).predictions[0].word
    embedded.reject(["gland packing", guess])
    for read in (True, False):
        answers = [one.word for one in embedded.fill(gap, read=read).predictions]
        assert len(answers) == 5
        assert {"gland packing", guess}.isdisjoint(answers)


def test_sentences_are_suggested_and_nothing_is_accepted(embedded, fill_in, capsys):
    fill_in(embedded)
    with pytest.raises(SystemExit):
        main(["terms", "--undefined", "--suggest", "--json", "--workspace", str(embedded.path)])
    first = {
        one["term"]: [own["text"] for own in one["suggestions"]["definitions"][:1]]
        for one in json.loads(capsys.readouterr().out)
    }
    assert first["impeller"] == ["An impeller is a rotor that pushes water outwards."]
    assert first["gland packing"] == ["The rope that seals a shaft is called gland packing."]
    page = embedded.show("impeller")
    assert (page.suggestions.definitions[0].document, page.definitions) == ("notes.txt:2", [])
    assert not embedded.show("pump").suggestions.definitions


def test_a_folder_is_tagged_block_by_block(embedded, fill_in, tmp_path):
    fill_in(embedded)
    (tmp_path / "pages").mkdir()
    write(tmp_path / "pages/a.md", "# The check valve (CV)\n\nThe **CV** is by the impeller.\n\n    a pump in code")
    write(tmp_path / "pages/b.html", "<p>Send a CV for the pump.</p>")
    found = embedded.annotate_file(tmp_path / "pages", concepts=True)
    assert [(one.document, [span.term for span in one.mentions]) for one in found] == [
        ("a.md", ["check valve", "CV"]),
        ("a.md", ["CV"]),
        ("b.html", ["pump"]),
    ]


@pytest.mark.parametrize(("name", "format"), [("out.csv", "csv"), ("out.ttl", "skos"), ("out.rdf", "skos")])
def test_an_export_gives_the_same_glossary_in_an_empty_workspace(embedded, tmp_path, name, format):
    embedded.ingest_definitions(write(tmp_path / "glossary.csv", GLOSSARY))
    embedded.define("weir", "A low dam.", parents="pump")
    written = embedded.export(tmp_path / name, format)
    assert entry(embedded, "Float (plumbing)")[1:3] == (
        "=A ball, written <b>float</b>.",
        ["#5 ball", "Float", "a => b", "ball, hollow"],
    )
    with Workspace(tmp_path / "other") as other:
        other.add(tmp_path / name)
        assert as_rows(other.glossary()) == as_rows(written)


NAME = st.text("ab ,;|\"'=<>&/[]é", min_size=1, max_size=8).map(lambda text: " ".join(f"x{text}y".split()))


@given(names=st.lists(NAME, min_size=2, max_size=4, unique=True), definition=NAME)
def test_any_names_survive_a_csv_export(tmp_path_factory, names, definition):
    path = tmp_path_factory.mktemp("export") / "out.csv"
    write_glossary([Entry("one", names[0], definition, names[1:], [])], path, "csv")
    graph = read_definitions(path, "own").graph()
    assert graph.nodes["Concept"].select(["name", "gloss"]).to_pylist() == [{"name": names[0], "gloss": definition}]
    assert sorted(graph.keys("Word").to_pylist()) == sorted(names)


def test_spacy_loads_the_patterns(embedded, fill_in, tmp_path):
    import spacy

    fill_in(embedded).export(tmp_path / "patterns.jsonl", "spacy")
    english = spacy.blank("en")
    english.add_pipe("entity_ruler").from_disk(tmp_path / "patterns.jsonl")
    found = [(one.text, one.ent_id_) for one in english("Non-return valve and NRV are by the pump.").ents]
    valve = "entry:glossary/check valve"
    assert found == [("Non-return valve", valve), ("NRV", valve), ("pump", "entry:glossary/pump")]


READ_SYNONYMS = """
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.util.CharsRef;

class Read {
    public static void main(String[] files) throws Exception {
        var parser = new SolrSynonymParser(true, true, new WhitespaceAnalyzer()) {
            public void add(CharsRef from, CharsRef to, boolean keeps) {
                System.out.println((from + "\\t" + to).replace((char) 0, ' '));
                super.add(from, to, keeps);
            }
        };
        parser.parse(new java.io.FileReader(files[0]));
        parser.build();
    }
}
"""


@pytest.mark.skipif(not (shutil.which("javac") and shutil.which("mvn")), reason="needs a JDK and Maven")
def test_lucene_reads_the_synonyms(embedded, tmp_path):
    """Neo4j's jars from Maven include Lucene's."""
    embedded.ingest_definitions(write(tmp_path / "glossary.csv", GLOSSARY))
    embedded.export(tmp_path / "synonyms.txt", "synonyms")
    command = [
        "java",
        "-cp",
        _jars() / "*",
        write(tmp_path / "Read.java", READ_SYNONYMS),
        tmp_path / "synonyms.txt",
    ]
    pairs = [line.split("\t") for line in subprocess.check_output(command, text=True).splitlines()]
    assert {to for start, to in pairs if start == "NRV"} == {"check valve", "non-return valve"}
    assert {to for start, to in pairs if start == "Float"} == {"#5 ball", "a => b", "ball, hollow"}
