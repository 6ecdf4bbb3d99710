"""Glossaries as people keep them, and the documents that mention their terms."""

import json
from pathlib import Path

import pytest

from lexigraph import InputError
from lexigraph.ingest.corpus.reader import read_corpus
from lexigraph.ingest.glossaries.reader import read_definitions
from tests.samples import write

REPORTED = Path(__file__).parent / "reported"


def entries(path):
    """Each defined concept's names, its own first, with its definition."""
    graph = read_definitions(path, "own").graph()
    names = {}
    for edge in graph.keyed("NAMES").to_pylist():
        names.setdefault(edge["end"], []).append(edge["start"])
    return [("/".join(names[one["id"]]), one["gloss"]) for one in graph.nodes["Concept"].to_pylist() if one["gloss"]]


def links(path):
    edges = read_definitions(path, "own").graph().keyed("RELATED").to_pylist()
    return {(edge["start"].partition("/")[2], edge["relation"], edge["end"].partition("/")[2]) for edge in edges}


def sentences(path):
    return [sentence for document in read_corpus([path])["train"] for sentence in document]


@pytest.mark.parametrize(
    ("file", "names", "one_definition"),
    [
        ("glossary-table.md", ["Notice", "Void", "arrears"], "Rent that is overdue. See notice."),
        (
            "glossary-bold.md",
            ["Coupon", "Duration", "Par", "Yield curve"],
            "The amount that the issuer repays, usually 100.",
        ),
        (
            "glossary-headings.md",
            ["Backfill", "Dead letter queue", "Watermark"],
            "A queue for messages that failed too often, kept for a person to inspect.",
        ),
        (
            "glossary-pages",
            ["Rollout", "Sidecar"],
            "A helper that runs beside the main program, and shares its network and disk.",
        ),
        (
            "glossary-paragraphs.docx",
            ["Accession", "Holotype", "Voucher"],
            "A specimen that is kept as proof of a record.",
        ),
        ("glossary-table.docx", ["Formwork", "Rebar", "Slump test"], "A check of how freely fresh concrete flows."),
        ("glossary.html", ["heddle", "selvedge", "weft/woof"], "The firm edge of a cloth, which does not fray."),
        (
            "glossary.rst",
            ["build cache", "dependency", "lock file"],
            "A record of the exact version of each dependency, kept with the project.",
        ),
        (
            "glossary.tex",
            ["DWT/deadweight tonnage", "TEU/twenty-foot equivalent unit", "draught", "freeboard"],
            "The height of the deck above the water",
        ),
        ("glossary-mapping.json", ["haircut", "repo", "tenor"], "The time left until a contract ends."),
        ("glossary-keyed.json", ["Rate limit", "Webhook"], "The most requests that a client may send in a period."),
        ("glossary-under-a-key.json", ["squall", "virga"], "Rain that dries up before it reaches the ground."),
        (
            "contract.md",
            ["Affiliate", "Business Day", "Confidential Information", "Service Credit"],
            "a discount that the Provider owes after an outage.",
        ),
        (
            "acronym-table.md",
            [
                "ASB/Anti-social behaviour",
                "DFG/Disabled facilities grant",
                "HMO/House in multiple occupation",
                "TA/Temporary accommodation",
                "TA/Tenancy agreement",
            ],
            "Tenancy agreement",
        ),
        (
            "bracketed-headwords.csv",
            ["Days sales outstanding/DSO", "Float (banking)/Float", "KYC/know your customer", "Letter of credit/LC"],
            "The average number of days that customers take to pay.",
        ),
        (
            "aliases.csv",
            [
                "cavitation",
                "check valve/non-return valve/NRV",
                "net positive suction head/NPSH",
                "variable frequency drive/VFD/inverter drive",
            ],
            "A valve that lets water pass in one direction only.",
        ),
    ],
)
def test_a_reported_glossary_gives_its_entries(file, names, one_definition):
    found = entries(REPORTED / file)
    assert [name for name, _ in found] == names
    assert one_definition in [definition for _, definition in found]


WEIR, SLUICE, LEAT = "A low dam across a river.", "A gate that lets water out.", "A channel to a mill."
EXPECTED = [("Leat", LEAT), ("Sluice gate", SLUICE), ("Weir", WEIR)]


@pytest.mark.parametrize(
    ("name", "opening", "entry", "closing"),
    [
        ("a.md", "# Terms\n\nNote: a draft.\n\n", "- **{}**: {}\n", ""),
        ("a.md", "# Terms\n\n", "- {} — {}\n", ""),
        ("a.md", "# Terms\n\n", "1. `{}` - {}\n", ""),
        ("a.md", "", "{}\n: {}\n\n", ""),
        ("a.md", "# Terms\n\n## L\n\n", "**{}**\n\n{}\n\n", ""),
        ("a.md", "# Terms\n\n## A\n\n", "### {}\n\n{}\n\n", "## Z\n"),
        ("a.md", "Word | What it is\n-|-\n", "{} | {}\n", ""),
        ("a.html", "<table>", "<tr><td><b>{}</b></td><td><p>{}</p></td></tr>", "</table>"),
        ("a.html", "<ul>", "<li><strong>{}.</strong> {}</li>", "</ul>"),
        ("a.rst", "Terms\n=====\n\n", "{}\n   {}\n\n", ""),
        ("a.rst", ".. list-table::\n\n   * - Term\n     - Meaning\n", "   * - {}\n     - {}\n", ""),
        ("a.tex", "\\begin{description}\n", "\\item[{}] {}\n", "\\end{description}"),
        ("a.tex", "", "\\newglossaryentry{{key}}{{name={{{}}},description={{{}}}}}\n", ""),
        ("a.txt", "Our terms\n\n", "{}: {}\n", ""),
        ("a.txt", "", "“{}” shall mean {}\n\n", ""),
    ],
)
def test_other_layouts_give_the_same_entries(tmp_path, name, opening, entry, closing):
    text = opening + "".join(entry.format(*pair) for pair in EXPECTED) + closing
    assert entries(write(tmp_path / name, text)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.csv",
            f"Term;Synonym(s);Broader term;See also;Definition;Owner\nWeir;low dam, overflow;Dam;Leat;{WEIR};Ann\n",
        ),
        (
            "a.jsonl",
            json.dumps(
                {
                    "term": "Weir",
                    "aliases": ["low dam", "overflow"],
                    "parent": "Dam",
                    "related": ["Leat"],
                    "definition": WEIR,
                    "owner": "Ann",
                }
            ),
        ),
        (
            "a.json",
            json.dumps(
                {
                    "Weir": {
                        "aka": "low dam | overflow",
                        "isA": "Dam",
                        "seeAlso": "Leat",
                        "definition": WEIR,
                        "owner": "Ann",
                    }
                }
            ),
        ),
        (
            "a.yml",
            f"- term: Weir\n  synonyms: [low dam, overflow]\n  parents: [Dam]\n  related: Leat\n"
            f"  def: {WEIR}\n  owner: Ann",
        ),
        (
            "pages/weir.md",
            f"---\ntitle: Weir\naka:\n- low dam\n- overflow\nparent: Dam\nrelated: [Leat]\nowner: Ann\n---\n{WEIR}",
        ),
    ],
)
def test_synonyms_parents_and_related_terms_in_any_format(tmp_path, name, text):
    (tmp_path / "pages").mkdir()
    write(tmp_path / name, text)
    path = tmp_path / name.partition("/")[0]
    assert entries(path) == [("Weir/low dam/overflow", WEIR)]
    assert links(path) == {("Weir", "is_a", "Dam"), ("Weir", "related_to", "Leat")}
    assert [own.lower() for own in read_definitions(path, "own").tally.details()["unused_columns"]] == ["owner"]


def test_a_parent_is_found_by_its_name_in_any_case_or_by_its_id(tmp_path):
    rows = f"id,term,definition,parent\n1,Dam,A wall.,\n2,Weir,{WEIR},dam\n3,Barrage,A wide dam.,1\n"
    assert links(write(tmp_path / "a.csv", rows)) == {("Weir", "is_a", "Dam"), ("Barrage", "is_a", "Dam")}


def test_an_entry_that_only_points_at_another_is_its_synonym(tmp_path):
    rows = f"term,definition\nOverflow,See weir.\nWeir,{WEIR}\nRace,See the plan.\n"
    assert entries(write(tmp_path / "a.csv", rows)) == [("Race", "See the plan."), ("Weir/Overflow", WEIR)]


def test_a_document_without_entries_is_refused(tmp_path):
    with pytest.raises(InputError, match="looks like a Markdown document, not a glossary"):
        entries(write(tmp_path / "a.md", "# Minutes\n\nWe met at noon. Note: it rained.\n\nWe left early."))


def test_add_tells_a_glossary_from_a_document_by_its_name_or_title(embedded, tokenizer_folder):
    names = ("glossary.html", "glossary-pages", "glossary-mapping.json", "acronym-table.md", "contract.md")
    done = embedded.add([REPORTED / name for name in names], base=tokenizer_folder, dry_run=True)
    assert [(one.kind, one.failure) for one in done] == [("definitions", None)] * 4 + [("corpus", None)]


def test_one_bad_or_stray_file_among_several_is_skipped_and_named(embedded, tmp_path, tokenizer_folder, caplog):
    picture = tmp_path / "logo.png"
    picture.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 9)
    files = [REPORTED / "filing.txt", write(tmp_path / "broken.pdf", "%PDF-1.4 and no more"), picture]
    skipped = embedded.ingest_corpus(files, "one", base=tokenizer_folder, dry_run=True).details["skipped_files"]
    assert sorted(name for names in skipped.values() for name in names) == ["broken.pdf", "logo.png"]
    [added] = embedded.add([REPORTED / "greek.csv", picture], dry_run=True)
    assert added.source.counts["Definition"] == 3
    assert "logo.png` is a PNG image" in caplog.text


@pytest.mark.parametrize(
    ("file", "sentence"),
    [
        ("footnote-marks.pdf", "The court found no force majeure.³"),
        ("footnote-marks.html", "Adjusted EBITDA³ rose, and CO2 output per m² of floor fell."),
        (
            "line-numbers.pdf",
            "In each core we measured bulk density and the share of soil organic carbon at three depths.",
        ),
        ("tex-accents.pdf", "We solve the Schrödinger equation on a grid of one thousand points."),
        ("two-columns.pdf", "The harbour board met in May to review the dredging plan for the outer channel."),
        (
            "footnote-in-a-sentence.pdf",
            "When the cargo arrives wet or broken, the buyer may sue the carrier on the strength of the bill of "
            "lading that the master signed at the quay.",
        ),
        ("footnote-in-a-sentence.pdf", "1 The rule is older than the statute, and most ports follow it."),
        ("manual", "Set cache_dir to move it, as the settings explain."),
    ],
)
def test_a_reported_document_has_its_sentence(file, sentence):
    assert sentence in sentences(REPORTED / file)


def test_a_legal_citation_ends_no_sentence():
    openings = [sentence.split()[0] for sentence in sentences(REPORTED / "opinion.txt")]
    assert openings == ["The", "In", "See", "The", "Summary"]


def test_restructured_text_is_prose_without_its_code_and_reads_no_other_file(tmp_path):
    secret = write(tmp_path / "other.txt", "Another file.")
    text = (
        REPORTED / "manual/caching.rst"
    ).read_text() + f"\n.. include:: {secret}\n\n.. csv-table::\n   :file: {secret}\n"
    found = " ".join(sentences(write(tmp_path / "a.rst", text)))
    assert found.startswith("Caching The build cache keeps earlier results.")
    assert found.endswith("A stale build cache is cleared every week.")
    assert "max_size" not in found


@pytest.fixture(scope="module")
def reported(tmp_path_factory, tokenizer_folder):
    from lexigraph import Workspace

    glossaries = (
        "bracketed-headwords.csv",
        "aliases.csv",
        "ratings.csv",
        "tech-names.csv",
        "greek.csv",
        "numerals.csv",
    )
    texts = ["treasury.txt", "ratings.txt", "tech-notes.txt", "filing.txt", "long-form-with-and.txt", "contract.md"]
    texts += ["footnote-marks.pdf", "footnote-marks.html"]
    with Workspace(tmp_path_factory.mktemp("reported") / "workspace") as workspace:
        for name in (*glossaries, "contract.md"):
            workspace.ingest_definitions(REPORTED / name)
        workspace.ingest_corpus([REPORTED / name for name in texts], "texts", base=tokenizer_folder)
        yield workspace


def marked(workspace, text):
    return [text[span.start : span.end] for span in workspace.annotate(text, concepts=True).mentions]


def test_each_name_of_an_entry_has_its_definition(reported):
    for names in (("letter of credit", "LC"), ("KYC", "know your customer"), ("variable frequency drive", "VFD")):
        first, second = (reported.show(name).definitions for name in names)
        assert len(first) == 1
        assert first == second
    assert not reported.show("soft starter").definitions
    assert reported.show("Business Day").definitions
    holes = {term.term.lower() for term in reported.terms(undefined=True)}
    assert holes.isdisjoint({"dso", "kyc", "letter of credit", "business day", "service credit", "affiliate"})


@pytest.mark.parametrize(
    ("term", "count"),
    [("BBB-", 2), ("BBB", 1), ("BBB+", 1), ("security", 1), ("securities", 3), ("Windows", 1), ("Go", 1), ("React", 1)],
)
def test_what_a_source_defines_apart_stays_apart(reported, term, count):
    page = reported.show(term)
    assert (page.term, len(page.definitions)) == (term, 1)
    assert page.count == count
    assert page.mentions[0].sentence[page.mentions[0].start : page.mentions[0].end].lower() == term.lower()
    assert all("window" not in one.sentence and " go " not in one.sentence for one in page.mentions)


def test_greek_letters_and_numerals_have_variants(reported):
    assert marked(reported, "Interferon-γ and TNFα fell after the beta-blocker.") == [
        "Interferon-γ",
        "TNFα",
        "beta-blocker",
    ]
    assert marked(reported, "The phase III trial risks a type 2 error.") == ["phase III trial", "type 2 error"]
    assert marked(reported, "The phase II trial risks a type 1 error.") == []


def test_short_forms_as_filings_give_them(reported):
    pairs = {pair.short: pair.long for pair in reported.abbreviations()}
    assert pairs == {
        "SEC": "Securities and Exchange Commission",
        "HLL": "Harbor Lane Logistics",
        "FCA": "Financial Conduct Authority",
        "ASRC": "Air and Sea Rescue Centre",
    }


def test_a_notes_mark_is_no_part_of_its_word(reported):
    for phrase in ("promissory estoppel", "tracking error", "EBITDA", "CO2", "m2"):
        assert len(reported.mentions(phrase)) == 1


def test_an_everyday_word_is_marked_only_in_the_fields_sense(embedded, tmp_path):
    embedded.ingest_definitions(REPORTED / "tech-names.csv")
    assert marked(embedded, "Please go and react before the window closes.") == []
    assert marked(embedded, "It is written in Go, with React, for Windows.") == ["Go", "React", "Windows"]
    rows = "term,definition\nJob,A batch task that runs to completion.\nKubelet,An agent.\nInvoice,A bill.\n"
    embedded.ingest_definitions(write(tmp_path / "cluster.csv", rows + "Instance,One running server.\n"))
    assert marked(embedded, "She did a good job. He lost his job last year.") == []
    assert marked(embedded, "The kubelet restarts the job, for instance at night.") == ["kubelet", "job"]
    assert marked(embedded, "Each job has one batch. Then start a Job. Send me the invoice.") == [
        "job",
        "Job",
        "invoice",
    ]
    assert marked(embedded, "See https://example.org/kubelet/invoice, /var/kubelet/log or old_invoice.") == []


def test_a_term_has_the_spelling_that_the_text_uses_most(embedded, tmp_path, tokenizer_folder):
    lines = [f"Tool {number} sends the REST API its metrics from /var/lib/collector/{number}." for number in range(30)]
    embedded.ingest_definitions(write(tmp_path / "a.csv", "term,definition\nREST API,An interface.\n"))
    text = "\n".join([*lines, "It has a class Metric.", "REST API"])
    embedded.ingest_corpus(write(tmp_path / "notes.txt", text), base=tokenizer_folder)
    terms = {term.term: term for term in embedded.terms()}
    assert (terms["REST API"].count, terms["REST API"].defined, terms["metrics"].count) == (31, True, 31)
    assert len(embedded.mentions("REST API", None)) == 31
    assert "collector" not in terms
