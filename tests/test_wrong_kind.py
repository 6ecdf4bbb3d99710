"""A file that is given as another kind of source is told what it looks like."""

import base64
import gzip
import io
import zipfile

import pytest

from lexigraph import InputError, read_lines
from lexigraph.ingest.detect import check_kind
from tests import snippets
from tests.samples import TRIPLES, write

KINDS = ("corpus", "triples", "definitions", "vectors")
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
GLOSSARY = "term,definition\nweir,A low dam across a river.\n"


def docx():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in ("[Content_Types].xml", "_rels/.rels", "word/document.xml"):
            archive.writestr(name, "<a/>")
    return file.getvalue()


UNMISTAKABLE = {
    "glove.txt": ("vectors", "the 0.1 -0.2 0.3\n, 0.4 0.5 6e-3\n"),
    "w2v.txt.gz": ("vectors", gzip.compress(b"1 2\ndog 0.5 0.25\n")),
    "w2v.bin": ("vectors", b"2 1\na \1\0\x80?\nb \0\2\0@\n"),
    "owl.txt": ("triples", snippets.OWL),
    "obo.txt": ("triples", snippets.OBO),
    "a.ttl": ("triples", snippets.SKOS),
    "a.nt": ("triples", "<urn:a> <urn:b> <urn:c> .\n"),
    "triples.txt": ("triples", TRIPLES),
    "terms.csv": ("definitions", GLOSSARY),
    "titled.csv": ("definitions", "Our terms\nTerm;Owner;Meaning\nweir;me;a dam\ndam;me;a wall\n"),
    "terms.jsonl": ("definitions", '{"word": "weir", "definition": "A dam."}\n'),
    "terms.yml": ("definitions", "- term: weir\n  definition: A dam.\n"),
    "dump.xml": ("definitions", snippets.WIKIPEDIA),
    "notes.txt": ("corpus", "The river rose in May, and the weir held.\nWhen it fell again in June, we left.\n"),
    "sst.tsv": ("corpus", "sentence\tlabel\na film that is worth seeing\t1\n"),
    "paper.pdf": ("corpus", b"%PDF-1.4\n%\xe2\xe3\n"),
    "paper.docx": ("corpus", docx()),
}


@pytest.mark.parametrize("name", UNMISTAKABLE)
def test_each_reader_names_the_kind_that_fits(embedded, tmp_path, caplog, name):
    right, content = UNMISTAKABLE[name]
    path = write(tmp_path / name, content)
    check_kind(path, right)
    assert not caplog.records
    may_also_be = {"definitions"} if name.startswith("paper") else set()  # A glossary may be a document.
    for kind in set(KINDS) - {right} - may_also_be:
        with pytest.raises(InputError, match=f"{name}` looks like .*ingest_{right}"):
            getattr(embedded, f"ingest_{kind}")(path, dry_run=True)


@pytest.mark.parametrize(
    ("kind", "name", "text"),
    [
        ("corpus", "a.txt", "dogs chase cats\ncats chase mice\nmice eat cheese\n"),
        ("corpus", "a.txt", "Yes, it rained.\nNo, it did not.\nWell, it did, once.\n"),
        ("corpus", "a.tsv", "pos\ta film that is worth seeing\npos\tthe best of the year\n"),
        ("corpus", "a.csv", "title,text\nWeirs,A weir is a low dam.\n"),
        ("corpus", "a.md", "| term | definition |\n|---|---|\n| weir | A dam. |\n"),
        ("definitions", "a.txt", "weir, a low dam across a river\nford, a shallow place in a river\n"),
        ("definitions", "a.csv", "review,a critical look at a work\nweir,a low dam\n"),
        ("definitions", "a.csv", "Begriff;Text\nWehr;Ein Bauwerk, das einen Fluss aufstaut.\n"),
        ("definitions", "a.csv", "BMI,body mass index\n"),
        ("triples", "a.txt", "dog isa animal\ncat isa animal\n"),
        ("triples", "a.csv", "head,relation,tail,comment\na,isa,b,seen in the first survey\n"),
        ("triples", "a.csv", "smoking,is a risk factor for,cancer\nsalt,is a risk factor for,stroke\n"),
        ("vectors", "a.tsv", "a\t1\t2\nb\t1\t3\n"),
    ],
)
def test_no_false_alarm(tmp_path, caplog, kind, name, text):
    check_kind(write(tmp_path / name, text), kind)
    assert not caplog.records


def test_what_may_be_meant_goes_on_with_a_warning(cli, tmp_path):
    named = cli("ingest", "corpus", write(tmp_path / "a.csv", GLOSSARY), "--text-column", "definition", "--dry-run")
    bare = write(tmp_path / "b.tsv", "weir\tA low dam across a river.\nford\tA shallow place in a river.\n")
    write(tmp_path / "notes/a.txt", "The river rose.")
    write(tmp_path / "notes/terms.csv", GLOSSARY)
    assert "looks like a glossary: terms.csv" in cli("ingest", "corpus", tmp_path / "notes", "--dry-run").out
    for done in (named, cli("ingest", "corpus", bare, "--dry-run")):
        assert done.code == 0 and "looks like a glossary" in done.err and "ingest definitions" in done.err


@pytest.mark.parametrize("row", ["{word},{definition},Ana", "{word},noun,{definition}"])
def test_a_glossary_of_three_columns_is_not_taken_for_triples_in_silence(tmp_path, caplog, row):
    entries = {"weir": "A low dam across a river.", "ford": "A shallow place in a river."}
    text = "\n".join(row.format(word=word, definition=definition) for word, definition in entries.items())
    check_kind(write(tmp_path / "a.csv", text), "triples")
    assert "looks like a glossary" in caplog.text


@pytest.mark.parametrize("kind", KINDS)
def test_a_picture_is_called_one(embedded, tmp_path, kind):
    with pytest.raises(InputError, match="is a PNG image"):
        getattr(embedded, f"ingest_{kind}")(write(tmp_path / "a.txt", PNG), dry_run=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PNG, "PNG image"),
        (docx(), "Word document"),
        (gzip.compress(b"a"), "gzip archive"),
        (bytes(range(256)), "binary file"),
        ("BMI café".encode("cp1252"), "Save it as UTF-8"),
        ("слово".encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=range(6),
)
def test_only_text_is_told_to_be_saved_as_utf8(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_lines(write(tmp_path / "words.txt", content))
