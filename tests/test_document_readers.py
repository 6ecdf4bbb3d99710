"""Documents and literature exports, as people have them."""

import gzip
import sys
import textwrap
import zipfile
from pathlib import Path

import pytest

from lexigraph import InputError, LexigraphError
from lexigraph.ingest.corpus.formats.hyphens import LineJoiner
from lexigraph.ingest.files import existing
from tests.document_samples import PROSE, SAMPLES, TITLE, pdf, scan
from tests.samples import read_documents, write

REPORTED = Path(__file__).parent / "reported"
PUBTATOR = (REPORTED / "abstracts.pubtator").read_text()
COPPER = [
    "Copper levels in children with Wilson disease.",
    "Low serum copper predicted liver failure within two years.",
]
DEAFNESS = ["A family with inherited deafness.", "Three generations lost their hearing before the age of thirty."]


def documents(*paths, tally=None):
    found = read_documents([existing(path) for path in paths], tally)
    return [(document.name, document.title, document.sentences) for document in found]


@pytest.mark.parametrize("name", ["a.pubtator", "a.txt"])
def test_pubtator_gives_a_document_an_abstract(tmp_path, name):
    expected = [("90000001", COPPER[0], COPPER), ("90000002", DEAFNESS[0], DEAFNESS)]
    assert documents(write(tmp_path / name, PUBTATOR)) == expected
    with pytest.raises(InputError, match=r"line 3: the text of 2 has no title"):
        documents(write(tmp_path / name, "1|t|A title\n1|a|Text.\n2|a|More.\n"))


def test_a_split_in_two_formats_is_read_once_and_the_report_says_so(cli, tmp_path):
    write(tmp_path / "ncbi/train.pubtator", PUBTATOR)
    write(tmp_path / "ncbi/train.txt", f"{' '.join(COPPER)}\n{' '.join(DEAFNESS)}\nOnly the text file has this.\n")
    write(tmp_path / "ncbi/dev.pubtator", "7|t|Held out\n7|a|\n")
    write(tmp_path / "ncbi/figure.png", b"\x89PNG")
    source = cli("ingest", "corpus", tmp_path / "ncbi", "--dry-run", "--json").json
    assert source["counts"] == {"train sentences": 5, "dev sentences": 1, "documents": 3, "Document": 4}
    assert [row["name"] for row in source["details"]["sample"]] == ["7", "90000001", "90000002", "train.txt:3"]
    said = cli("ingest", "corpus", tmp_path / "ncbi", "--dry-run").out
    assert "Already read in another format: train.txt." in said and "File of another type: figure.png." in said


def test_a_copy_is_known_though_its_title_runs_into_its_text(tmp_path):
    write(tmp_path / "train.pubtator", "7|t|Herons\n7|a|They nest in willows.\n")
    write(tmp_path / "train.txt", "Herons They nest in willows.\n")
    assert documents(tmp_path) == [("7", "Herons", ["Herons", "They nest in willows."])]


def sentences(*paths):
    return [sentence for _, _, found in documents(*paths) for sentence in found]


def details(embedded, path, **options):
    source = embedded.ingest_corpus(path, dry_run=True, **options)
    return source.details | source.counts


def test_hard_wrapped_text_is_unwrapped_unless_the_user_says_otherwise(embedded):
    path = REPORTED / "hard-wrapped.txt"
    found = sentences(path)
    assert len(found) == 4 and "during the first week of spring" in found[0]
    assert details(embedded, path)["layouts"] == {"prose": 1}
    assert details(embedded, path, layout="lines")["documents"] == 7


def test_a_heading_keeps_its_number(tmp_path):
    path = write(tmp_path / "a.html", "<h2>1.2. Methods</h2><p>We counted. They flew.</p>")
    assert sentences(path) == ["1.2. Methods", "We counted.", "They flew."]


def test_separate_accents_and_no_break_spaces_read_as_ordinary_ones(tmp_path):
    path = write(tmp_path / "a.md", "#\u00a0Cafe\u0301 birds")
    assert documents(path) == [("a.md", "Caf\u00e9 birds", ["Caf\u00e9 birds"])]


def test_text_from_a_pdf_loses_its_headers_ligatures_and_broken_words():
    assert sentences(REPORTED / "text-from-pdf.txt") == [
        "The colony was first recorded beside the flood plain, where the population has doubled in ten years.",
        "Its long-term growth depends on the effects of drainage.",
        "Nests in the long-term study plots were counted by two observers, and the population was mapped each spring.",
        "The observers also ringed the young.",
    ]


@pytest.mark.parametrize(
    "word", ["with|out", "long-|term", "well-|known", "data|base", "IL-|6", "DNA-|binding", "galacto|semia", "to|ken"]
)
def test_a_broken_word_keeps_only_its_own_hyphen(word):
    left, right = word.split("|")
    assert LineJoiner([]).joined([f"a {left.rstrip('-')}-", f"{right} b"]) == f"a {left}{right} b"


def test_a_word_may_be_broken_after_a_vowel_sign():
    assert LineJoiner([]).joined(["एक किसा-", "नों का"]) == "एक किसानों का"


@pytest.mark.parametrize("width", range(30, 121, 15))
def test_any_wrapping_gives_the_same_sentences(tmp_path, width):
    expected = sentences(REPORTED / "hard-wrapped.txt")
    wrapped = "\n\n".join(textwrap.fill(" ".join(part), width) for part in (expected[:2], expected[2:]))
    assert sentences(write(tmp_path / "a.txt", wrapped)) == expected


def test_files_named_together_are_whole_if_prose_and_stay_lines_if_not(tmp_path):
    examples = ["the dog chased the cat", "the cat chased a mouse", "a dog barked at night ."]
    lines = write(tmp_path / "lines.txt", "\n".join(examples))
    essay = write(tmp_path / "essay.txt", "It rained. We left.\n\nIt cleared. We came back.\n")
    found = documents(lines, essay, REPORTED / "hard-wrapped.txt")
    assert [name for name, _, _ in found] == [
        "lines.txt:1",
        "lines.txt:2",
        "lines.txt:3",
        "essay.txt",
        "hard-wrapped.txt",
    ]
    assert sentences(lines) == examples


def test_a_first_row_taken_as_text_is_announced_and_can_be_made_a_header(cli):
    arguments = ("ingest", "corpus", REPORTED / "one-column.csv", "--dry-run")
    assert "The first row (What the visitor saw) was read as data" in " ".join(cli(*arguments).out.split())
    source = cli(*arguments, "--header", "--json").json
    assert (source["counts"]["train sentences"], source["details"]["columns"]) == (2, {"text": "What the visitor saw"})


@pytest.mark.parametrize("train", ["train.csv", "train.txt"])
@pytest.mark.parametrize("option", [{"id_column": "key"}, {"text_column": "text"}])
def test_a_text_file_beside_a_table_need_not_have_its_columns(embedded, tmp_path, train, option):
    table = write(tmp_path / "splits" / train, "key,text\nk1,The river rose in May.\n")
    plain = write(tmp_path / "splits/test.txt", "In June, it fell.\nIn July, we left.\n")
    for found in (details(embedded, table, test=plain, **option), details(embedded, table.parent, **option)):
        texts = {row["document"] for row in found["sample"]}
        assert texts == {"The river rose in May.", "In June, it fell.", "In July, we left."}
    with pytest.raises(InputError, match="has no column"):
        details(embedded, plain, **option)
    with pytest.raises(InputError, match=r"cells.txt` has no column"):
        details(embedded, table, test=write(tmp_path / "cells.txt", "k2\tIt fell.\nk3\tWe left.\n"), **option)


@pytest.mark.parametrize("name", ["a.nbib", "a.txt"])
def test_medline_gives_titles_and_abstracts(tmp_path, name):
    first, second = documents(write(tmp_path / name, (REPORTED / "pubmed-export.nbib").read_text()))
    assert first[:2] == ("90000001", "Copper levels in children with early liver disease.")
    assert len(first[2]) == 3 and first[2][2] == "Treatment with zinc slowed the decline."
    assert (second[0], len(second[2])) == ("90000002", 2)


def test_markdown_gives_its_heading_prose_and_cells():
    prose = ["Close the inlet valve before you open the housing.", "See the safety sheet for details."]
    expected = ["Servicing the pump", *prose, "Part | Interval", "Seal | Yearly"]
    assert documents(REPORTED / "handbook") == [("pumps.md", "Servicing the pump", expected)]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_the_same_article(tmp_path, name):
    own_name = "41" if name.startswith("export") else name
    assert documents(write(tmp_path / name, SAMPLES[name]())) == [(own_name, TITLE, [TITLE, *PROSE])]


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.startswith("export")])
def test_an_export_is_known_as_packed_text_with_windows_line_ends(tmp_path, name):
    data = gzip.compress(SAMPLES[name]().replace("\n", "\r\n").encode("utf-8-sig"))
    assert documents(write(tmp_path / "saved.txt.gz", data)) == [("41", TITLE, [TITLE, *PROSE])]


def test_a_pdf_of_two_columns_is_read_in_order_without_its_margins(tmp_path):
    expected = [f"Plot {number} held more nests than the survey team had expected to find." for number in range(60)]
    assert sentences(write(tmp_path / "a.pdf", pdf(expected, columns=2))) == [TITLE, *expected]


def test_a_mixed_zip_is_read_and_its_bad_files_are_named(embedded, tmp_path, caplog):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for number, (name, make) in enumerate(SAMPLES.items()):
            archive.writestr(f"{number}/{name}", make())
        archive.writestr("scan.pdf", scan())
        archive.writestr("data.xml", "<rows/>")
    found = details(embedded, tmp_path / "all.zip")
    assert found["kept"] == len(SAMPLES)
    assert found["skipped_files"] == {"file of another type": ["data.xml"], "unreadable file": ["scan.pdf"]}
    assert "needs OCR" in caplog.text


REFUSED = {
    "scan.pdf": (scan, "needs OCR"),
    "locked.pdf": (lambda: pdf(PROSE, encrypt="secret"), "is encrypted"),
    "cut.pdf": (lambda: pdf(PROSE)[:300], "is damaged"),
    "cut.docx": (lambda: SAMPLES["a.docx"]()[:3000], "is damaged"),
    "cut.ris": (lambda: "TY  - JOUR\nTI  - A\nER  - \nTY  - JOUR\nTI  - B", "line 4: .* cut off"),
    "bad.nbib": (lambda: "PMID- 1\nTI  - A\nstray", "line 3: expected a MEDLINE field"),
    "bad.conllu": (lambda: "# text = a\n1 a a\n", "line 2: a CoNLL-U token"),
    "cut.xml": (lambda: "<PubmedArticleSet>\n<PubmedArticle>", "line 2: not valid XML"),
    "latin.html": (lambda: b"<p>\ncaf\xe9", "line 2, is not UTF-8"),
    "deep.html": (lambda: "<div>" * 5_000 + "lost", "line 1, cannot be read"),
    "long.html": (lambda: b"a " * (17 << 20), "over 32 MB"),
    "long.md": (lambda: b"a\n" * (9 << 20), "over 16 MB"),
    "long.pubtator": (lambda: "1|t|A\n" + "1\t0\t1\tA\n" * 200_000, "line 1, begins a record of over"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_error_names_the_file_and_the_place(tmp_path, name):
    make, message = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}`.*{message}"):
        documents(write(tmp_path / name, make()))


@pytest.mark.parametrize(
    ("name", "limit"),
    [("a.pdf", "pdf.MOST_PAGES"), ("a.pdf", "pdf.LONGEST_PDF_TEXT"), ("a.docx", "word.LARGEST_DOCX_XML_MB")],
)
def test_a_document_past_a_limit_is_refused(tmp_path, monkeypatch, name, limit):
    monkeypatch.setattr(f"lexigraph.ingest.corpus.formats.{limit}", 0)
    with pytest.raises(InputError, match="over 0 "):
        documents(write(tmp_path / name, SAMPLES[name]()))


def test_a_missing_extra_gives_its_install_command_even_in_a_folder(tmp_path, monkeypatch):
    write(tmp_path / "a.pdf", pdf(PROSE))
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(LexigraphError, match=r"pip install 'lexigraph\[documents\]'"):
        documents(tmp_path)
