"""What a source says is what the workspace gets: no negation lost, no number or warning changed."""

import zipfile
from pathlib import Path

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from hypothesis import given
from hypothesis import strategies as st
from reportlab.platypus import Paragraph, SimpleDocTemplate

from lexigraph.core.blocks import Block
from lexigraph.ingest.corpus.formats.raised import LEVEL, LOWERED, RAISED, as_plain_text
from lexigraph.ingest.graphs.reader import read_triples
from lexigraph.ingest.tables.cells import plain_cell
from lexigraph.text.tokens import phrase_keys
from tests.samples import read_documents, write

REPORTED = Path(__file__).parent / "reported"
PREFIXES = """@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix dc: <http://purl.org/dc/terms/> . @prefix : <http://example.org/> . """


def documents(path):
    return read_documents([path])


def sentences(path):
    return [sentence for document in documents(path) for sentence in document.sentences]


def facts(path):
    knowledge = read_triples(path, "test")
    edges = knowledge.graph().keyed("RELATED").to_pylist()
    short = [
        tuple(edge[part].replace("#", "/").split("/")[-1] for part in ("start", "relation", "end")) for edge in edges
    ]
    return sorted(short), dict(knowledge.tally.skipped)


def test_the_reported_ontologies():
    assert facts(REPORTED / "disjoint.ttl")[0] == []
    assert facts(REPORTED / "cardinality.obo") == ([], {"link that is denied or conditional": 2})
    assert facts(REPORTED / "parent-at-w3.ttl")[0] == [("Person", "subClassOf", "Agent")]


@pytest.mark.parametrize(
    "statement",
    [
        ":a owl:disjointWith :b",
        ":a owl:complementOf [ owl:onProperty :has ; owl:someValuesFrom :b ]",
        ":a owl:disjointWith [ owl:intersectionOf ( :b :c ) ]",
        ":a rdfs:subClassOf [ owl:complementOf [ owl:onProperty :has ; owl:someValuesFrom :b ] ]",
        ":a rdfs:subClassOf [ owl:onProperty :has ; owl:maxQualifiedCardinality 0 ; owl:onClass :b ]",
        ":no owl:sourceIndividual :a ; owl:assertionProperty :has ; owl:targetIndividual :b",
        ":a a owl:Class ; dc:contributor :jo",
        ":curator a owl:AnnotationProperty . :a a owl:Class ; :curator :jo",
    ],
)
def test_a_denial_or_a_curators_note_is_no_fact(tmp_path, statement):
    path = write(tmp_path / "x.ttl", f"{PREFIXES} :book dc:creator :jo . {statement} .")
    assert facts(path)[0] == [("book", "creator", "jo")]


def test_only_the_links_that_hold_come_from_obo_and_tables(tmp_path):
    links = [
        'relationship: has_part X:2 {maxCardinality="0"}',
        'intersection_of: has_part X:3 {cardinality="0"}',
        'relationship: has_part X:4 {cardinality="2", source="PMID:0"}',
        "relationship: dc-contributor https://orcid.org/0",
        "relationship: seen_by X:5",
    ]
    text = "\n".join(["[Term]", "id: X:1", *links, "", "[Typedef]", "id: seen_by", "is_metadata_tag: true"])
    assert facts(write(tmp_path / "x.obo", text))[0] == [("X:1", "has_part", "X:4")]
    table = write(tmp_path / "x.csv", "head,relation,tail,qualifier\na,has,b,NOT\na,has,c,\n")
    assert facts(table) == ([("a", "has", "c")], {"negated": 1})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("superscripts.xml", ["We seeded 10⁶ cells."]),
        ("numbers-in-a-table.docx", ["Drug | Dose (mg) | Days | Route", "apixaban | 10 | 7 | oral"]),
        (
            "symbol-font.docx",
            ["Each well received 50 μg of the antibody.", "Levels of IFN-γ rose, while IFN-β did not change."],
        ),
        (
            "admonitions.md",
            ["Danger", "Never run the pump dry, because the seal will burn.", "Prime the pump before the first start."],
        ),
        ("shortcodes.md", ["A check valve stops water from flowing back.", "Fit it above the pump."]),
        ("latin-1.html", ["Crohn’s disease – the “Cœliac” form."]),
    ],
)
def test_the_reported_documents(name, expected):
    assert set(expected) <= set(sentences(REPORTED / name))


@pytest.mark.parametrize("suffix", [".txt", ".nbib"])
def test_pubmed_centrals_export(tmp_path, suffix):
    text = (
        REPORTED / "pmc-export.txt"
    ).read_text() + "\nPMC - PMC3\nTI  - No PMID.\n\nPMID- 4\nTI  - Four.\nPMC - PMC4\nAB  - Late.\n"
    found = documents(write(tmp_path / f"export{suffix}", text))
    assert [(one.name, len(one.sentences)) for one in found] == [
        ("90000001", 2),
        ("90000002", 2),
        ("PMC3", 1),
        ("4", 2),
    ]


DOSE = (
    "We gave 10<sup>6</sup> or 10<sup>-3</sup> of CO<sub>2</sub> on the 1<sup>st</sup> day, and 2<sup>k+1</sup> later"
)
WRITTEN = "We gave 10⁶ or 10⁻³ of CO2 on the 1st day, and 2^(k+1) later"
CITED = ' [<xref ref-type="bibr">1</xref>, <xref ref-type="bibr">2</xref>–<xref ref-type="bibr">4</xref>]'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.html", f"<p>{DOSE}.</p>"),
        ("a.md", f"{DOSE}."),
        ("a.ris", f"TY  - JOUR\nAB  - {DOSE}.\nER  - \n"),
        ("a.nxml", f"<article><front/><body><p>{DOSE}{CITED}.</p></body></article>"),
        ("b.nxml", f'<article><front/><body><p>{DOSE}<sup><xref ref-type="bibr">1</xref></sup>.</p></body></article>'),
    ],
)
def test_an_exponent_stays_one(tmp_path, name, text):
    assert sentences(write(tmp_path / name, text)) == [f"{WRITTEN}."]
    assert plain_cell(DOSE) == WRITTEN
    assert len(set(phrase_keys(["10⁶", "106"]))) == 2 and len(set(phrase_keys(["m²", "m2"]))) == 1


def test_an_exponent_in_a_pdf(tmp_path):
    SimpleDocTemplate(str(tmp_path / "a.pdf")).build([Paragraph("We seeded 10<super>6</super> cells in 106 wells.")])
    assert sentences(tmp_path / "a.pdf") == ["We seeded 10⁶ cells in 106 wells."]


@given(st.text("12x-" + RAISED + LOWERED + LEVEL, max_size=12))
def test_no_mark_is_left_and_no_character_lost(text):
    plain = as_plain_text(text)
    assert not {RAISED, LOWERED, LEVEL} & set(plain)
    assert sum(map(str.isalnum, plain)) == sum(map(str.isalnum, text))


@pytest.mark.parametrize(
    "notice",
    [
        "??? danger\n    Never run it dry.",
        '=== "Linux"\n\n    Never run it dry.',
        ":::warning\nNever run it dry.\n:::",
        "```{warning}\nNever run it dry.\n```",
        '{% include warning.html content="Never run it dry." %}',
    ],
)
def test_a_notice_is_text_in_any_dialect(tmp_path, notice):
    found = sentences(write(tmp_path / "a.md", f"# Pumps\n\n{notice}\n\n```\nrun --dry\n```\n"))
    assert "Never run it dry." in found and "run --dry" not in found


def test_word_as_it_is_shown_in_either_dialect(tmp_path):
    document = docx.Document()
    document.styles.add_style("Draft", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    paragraph = document.add_paragraph("Give 10")
    for digit in "12":
        paragraph.add_run(digit).font.superscript = True
    paragraph.add_run(" never").font.hidden = True
    paragraph.add_run(" secretly", "Draft")
    paragraph.add_run(" m").font.name = "Symbol"
    paragraph.add_run("g.").font.hidden = False
    document.save(tmp_path / "usual.docx")
    with zipfile.ZipFile(tmp_path / "usual.docx") as usual, zipfile.ZipFile(tmp_path / "strict.docx", "w") as strict:
        for name in usual.namelist():
            part = usual.read(name)
            for area in (b"wordprocessingml", b"officeDocument"):
                part = part.replace(b"schemas.openxmlformats.org/%s/2006" % area, b"purl.oclc.org/ooxml/" + area)
            strict.writestr(name, part)
    assert sentences(tmp_path / "usual.docx") == sentences(tmp_path / "strict.docx") == ["Give 10¹² μg."]


def test_a_page_keeps_its_parts(tmp_path):
    page = """<table><tr><td><h2>Limits</h2><p>Mind them. All count.</p>
        <ul><li>One<ul><li><p>Two</p><p>More</p></li></ul></li></ul><dl><dt>weir</dt><dd>A dam.</dd></dl>
        <table><tr><th>Name</th><th>Most</th></tr><tr><td>port</td><td>65535</td></tr>
        <tr><td>&lt;&gt;</td><td><p>Differs.</p><p>Not equal.</p></td></tr></table></td></tr></table><p>42</p>"""
    assert documents(write(tmp_path / "a.html", page))[0].blocks == [
        Block("heading", ["Limits"], 2),
        Block("paragraph", ["Mind them.", "All count."]),
        Block("item", ["One"], 1),
        Block("item", ["Two"], 2),
        Block("paragraph", ["More"], 2),
        Block("term", ["weir"]),
        Block("paragraph", ["A dam."], 1),
        Block("row", ["Name | Most"]),
        Block("row", ["port | 65535"]),
        Block("row", ["<> | Differs.", "Not equal."]),
        Block("paragraph", ["42"]),
    ]
