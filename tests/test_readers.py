import bz2
import gzip
import lzma
import zipfile
from unittest.mock import ANY

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from lexigraph import InputError, write_word2vec
from lexigraph.ingest.corpus.reader import read_corpus
from lexigraph.ingest.corpus.sentences import LONGEST_SENTENCE, split_sentences
from lexigraph.ingest.files import existing
from lexigraph.ingest.test_sets.pairs import read_pairs
from lexigraph.ingest.vectors import read_model_vectors, read_vectors
from tests.samples import TINY_BERT, definitions_of, split_as_a_corpus, write


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"word": "H2O", "glosses": ["water, H<sub>2</sub>O"]}\n\n{"Term": "=1", "definition": "<b>"}'),
        (
            "a.JSONL.gz",
            gzip.compress(b'{"title": "H2O", "summary": "water, H2O"}\n{"title": "=1", "summary": "<b>"}', mtime=0),
        ),
        ("a.csv", 'Terms\n\nid,Term,DEFINITION\n1,H2O,"water,\nH2O"\n2,=1,<b>\n'),
        ("a.csv", "Word;Meaning\r\nH2O;water, H2O\r\n;\r\n=1;<b>\r\n"),
        ("a.tsv", "H2O\twater, H2O\n=1\t<b>\n"),
    ],
)
def test_glossaries_as_people_save_them(tmp_path, name, content):
    assert definitions_of(write(tmp_path / name, content)) == [("=1", "<b>"), ("H2O", "water, H2O")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "term,owner,updated\na,b,c\n", r"no column of definitions \(found: term, owner, updated\)"),
        ("a.csv", 'term,definition\na,"never closed\nb,c\n', "line 2: a quote"),
        ("a.csv", "term,definition\na,b\nc,d,e\nf,g\n", "line 3: 3 fields"),
        ("a.csv", "term,definition\ncafé,b\n".encode("cp1252"), "not UTF-8"),
        ("a.jsonl", '{"word": "a", "gloss": "b"}\n{"word": ', "line 2: not valid JSON"),
        ("a.jsonl", '{"word": "a", "gloss": "\\ud800"}', "line 1: not valid JSON"),
        ("a.jsonl", '{"word": "a", "about": "b"}', "no field of definitions"),
        ("a.jsonl.gz", "not gzip", "Cannot read"),
    ],
)
def test_a_bad_glossary_names_its_fault(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        definitions_of(write(tmp_path / name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", '"Hi, she said.\r\n\r\nIt rained, then stopped.\r\n'),
        ("a.tsv", 'gj04\t1\t\t"Hi, she said.\ngj04\t0\t*\tIt rained, then stopped.\n'),
        ("a.tsv", 'sentence\tlabel\n"Hi, she said. \t0\nIt rained, then stopped.\t1\n'),
        ("a.tsv", '"Hi, she said.\nIt rained, then stopped.\n'),
        ("a.csv", 'id,Text\n1,"""Hi, she said."\n2,"It rained, then stopped."\n'),
        ("a.csv", 'id,remark\n1,"""Hi, she said."\n2,"It rained, then stopped."\n'),
        ("a.jsonl", '{"text": "\\"Hi, she said."}\n{"text": null}\n{"text": "It rained, then stopped."}'),
    ],
)
def test_only_the_text_column_becomes_text(tmp_path, name, content):
    assert read_corpus([write(tmp_path / name, content)])["train"] == [['"Hi, she said.'], ["It rained, then stopped."]]


def test_a_workbook_gives_the_sheets_that_have_the_columns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["How to use this file"])
    for rows in (
        [["Glossary"], [], ["Term", "Definition"], [401, "a plan"]],
        [["definition", "term"], ["a fee", "toll"]],
    ):
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "terms.xlsx")
    assert definitions_of(tmp_path / "terms.xlsx") == [("401", "a plan"), ("toll", "a fee")]


@pytest.mark.parametrize("packing", ["gz", "bz2", "xz", "zip"])
def test_packed_files_read_as_plain_ones(tmp_path, packing):
    text, path = b"term,definition\ndog,a pet\n", tmp_path / f"a.csv.{packing}"
    if packing == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("export/a.csv", text)
            archive.writestr("__MACOSX/export/._a.csv", b"\0")
    else:
        write(path, {"gz": gzip, "bz2": bz2, "xz": lzma}[packing].compress(text))
    assert definitions_of(existing(path)) == [("dog", "a pet")]
    with pytest.raises(InputError, match="Cannot read"):
        definitions_of(existing(write(path, path.read_bytes()[:-12])))


def test_globs_parquet_and_nltk_corpora(embedded, tmp_path, monkeypatch):
    def read(location, **options):
        source = embedded.ingest_corpus(location, dry_run=True, **options)
        return source.name, [row["document"] for row in source.details["sample"]]

    for name in ("notes/a.txt", "notes/deep/b.txt", "notes/c.log", "nltk/corpora/abc/rural.txt"):
        write(tmp_path / name, f"in {name}")
    write(tmp_path / "nltk/corpora/brown/ca01", "\n\tThe/at jury/nn said/vbd ``/`` no/rb ''/'' ?/. ?/.\n")
    parquet.write_table(pa.table({"id": [1, 2], "Note": ["a dog", None]}), tmp_path / "rows.parquet")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk"))
    assert read(f"{tmp_path}/notes/**/*.txt") == ("notes", ["in notes/a.txt", "in notes/deep/b.txt"])
    assert read(tmp_path / "rows.parquet", text_column="note") == ("rows", ["a dog"])
    assert read("abc") == ("abc", ["in nltk/corpora/abc/rural.txt"])
    assert read("brown") == ("brown", ['The jury said " no " ?'])


def test_a_dry_run_reports_what_an_ingest_does_and_stores_nothing(cli, tmp_path):
    path = write(tmp_path / "a.csv", "Our terms\nterm,definition\ndog,a pet\ndog,a pet\ncat,\n")
    preview = cli("ingest", "definitions", path, "--dry-run", "--json").json
    assert not (tmp_path / "workspace").exists()
    assert preview["details"].pop("sample") == [{"word": "dog", "definition": "a pet"}]
    skipped = {"title row": 1, "repeated definition": 1, "without a definition": 1}
    columns = {"word": "term", "definition": "definition"}
    read = {"format": "CSV", "read": 4, "kept": 1, "skipped": skipped, "columns": columns}
    assert preview["details"] == read | {"paths": [str(path)], "reading": ANY}
    done = cli("ingest", "definitions", path, "--json").json
    assert (done["counts"], done["details"]) == (preview["counts"], preview["details"])


def test_a_book_on_one_line_is_counted_whole(embedded, tmp_path, tokenizer_folder):
    book = write(tmp_path / "book.txt", "the dog saw a cat and " * 40_000 + "finally slept")
    source = embedded.ingest_corpus(book, dev=write(tmp_path / "dev.txt", "a bird"), base=tokenizer_folder)
    assert source.counts["tokens"] == 240_002
    assert embedded.neighbors("finally", "NEXT")[0].word == "slept"


def test_a_folder_is_its_splits_or_a_document_a_file(tmp_path):
    for name in ("train.txt", "DEV.txt", "test.txt", "original/raw.txt"):
        write(tmp_path / "glue" / name, f"from {name}")
    expected = {"train": [["from train.txt"]], "dev": [["from DEV.txt"]], "test": [["from test.txt"]]}
    assert read_corpus([tmp_path / "glue"]) == expected
    write(tmp_path / "notes/a.md", "Title\n\nA wrapped\nline.")
    write(tmp_path / "notes/LICENSE", "terms")
    assert read_corpus([tmp_path / "notes"])["train"] == [["Title", "A wrapped line."]]


@given(st.lists(st.lists(st.integers(0, 60).map(str), min_size=1, max_size=1), min_size=1, max_size=80), st.booleans())
def test_dev_shares_no_sentence_with_train_and_nothing_is_lost(tmp_path, documents, one_document):
    everything = [sentence for document in documents for sentence in document]
    rows = split_as_a_corpus([everything] if one_document else documents, tmp_path).to_pylist()
    train, dev = ({row["text"] for row in rows if row["split"] == split} for split in ("train", "dev"))
    assert train and not train & dev and train | dev == set(everything)


@given(st.lists(st.sampled_from(["Dr.", "cat", "It", "ran.", "Why?", "\n", "x" * 900, '"No."', "3.5"]), max_size=60))
def test_splitting_sentences_loses_nothing(words):
    found = split_sentences(" ".join(words))
    assert " ".join(found).split() == " ".join(words).split()
    assert all(0 < len(sentence) <= LONGEST_SENTENCE for sentence in found)


def test_long_text_is_split_at_sentence_ends():
    sentences = ["Dr. Smith saw 3.5 cases, e.g. in Fig. 2 of the report.", 'He said "Stop."', "Why?"] * 5
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize("header", ["", "3 3\n", "\ufeff3 3\r\n\r\n"])
def test_vector_words_may_hold_spaces(tmp_path, header):
    table, _ = read_vectors(write(tmp_path / "v.txt", f"{header}. . . 0 1 0\n1999 1 0 0 \ncat\t0\t0\t-1e-1\n"))
    assert table.words == [". . .", "1999", "cat"]
    assert table.matrix == pytest.approx(np.array([[0, 1, 0], [1, 0, 0], [0, 0, -0.1]]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("5 2\na 1 2\nb 3 4\n", "promises 5 rows, and it has 2"),
        ("a 1 2\nb 3 4\nc 5\n", "line 3"),
        ("a 1 2\nb 3 4\nc 0.5 1 2\n", "line 3"),
        ("a 1 2\nb 3 4\nc 5 x\n", "line 3"),
        ("just some text\n", "not a vector file"),
        ((793712314).to_bytes(4, "little") + b"\x0c\0\0\0", r"fastText model.*\.vec"),
    ],
)
def test_a_bad_vector_file_names_its_fault(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_vectors(write(tmp_path / "v.bin", content))


def test_a_limit_stops_reading_and_skips_are_counted(tmp_path):
    rows = "9 2\n/c/fr/chat 1 2\n/c/en/cat 1 2\n/c/en/cat 2 2\n/c/en/zero 0 0\n/c/en/dog 3 4\n/c/en/eel 5 6\nbroken\n"
    table, tally = read_vectors(write(tmp_path / "v.txt", rows), limit=2)
    assert table.words == ["cat", "dog"]
    assert tally.skipped == {"in another language": 1, "repeated word": 1, "zero or NaN row": 1}


@given(st.integers(0, 10_000), st.integers(2, 9), st.sampled_from(["v.txt", "v.bin", "v.bin.gz"]))
def test_vector_files_round_trip_with_gensim(tmp_path, seed, width, name):
    matrix, path = np.random.default_rng(seed).normal(size=(3, width)).astype(np.float32), tmp_path / name
    write_word2vec(path, [(["black hole", "café", "=1"], matrix)])
    theirs = KeyedVectors.load_word2vec_format(path, binary="bin" in name)
    assert theirs.index_to_key == ["black_hole", "café", "=1"] and (theirs.vectors == matrix).all()
    theirs.save_word2vec_format(path, binary="bin" in name)
    ours, _ = read_vectors(path)
    assert ours.words == theirs.index_to_key and (ours.matrix == matrix).all()


def test_a_models_embeddings(pieces):
    from transformers import AutoModel

    table = read_model_vectors(TINY_BERT)
    row = AutoModel.from_pretrained(TINY_BERT).get_input_embeddings().weight[pieces.names.index("dog")]
    assert (table.matrix[table.index.find("dog")] == row.detach().numpy()).all()
    assert table.words[0] == "the" and not {"[MASK]", "[unused1]"} & set(table.words)


@pytest.mark.parametrize(
    "text",
    [
        "a b\tc\t1.5\t7\nd\te\t2\t8\n",
        "# Scores\n# Word 1\tWord 2\tHuman (mean)\na b\tc\t1.5\nd\te\t2\n",
        "Score;Word1;Word2\n1,5;a b;c\n2;d;e\n",
        "left,right,value\na b,c,1.5\nd,e,2\n",
    ],
)
def test_pairs_as_people_save_them(tmp_path, text):
    assert read_pairs(write(tmp_path / "pairs.txt", text)) == [("a b", "c", 1.5), ("d", "e", 2)]


@pytest.mark.parametrize("header", ["", "word1,word2,score\n"])
@pytest.mark.parametrize("row", ["a,b,", "a,b,N/A", "a,b,nan", "a,b,1.5x", "a,b,?", "a,b,#DIV/0!", "a,,1"])
def test_a_bad_first_pair_is_refused_like_any_other(tmp_path, header, row):
    with pytest.raises(InputError, match="expected two words and a score, not `a`"):
        read_pairs(write(tmp_path / "pairs.csv", f"{header}{row}\nc,d,1\ne,f,2\n"))


def test_a_word_for_the_first_score_is_never_passed_over_in_silence(tmp_path, caplog):
    rows = "a,b,high\nc,d,1\ne,f,2\n"
    with pytest.raises(InputError, match="`high`"):
        read_pairs(write(tmp_path / "named.csv", "word1,word2,score\n" + rows))
    assert len(read_pairs(write(tmp_path / "bare.csv", rows))) == 2
    assert "`high` for a score, so it is read as a header" in caplog.text
