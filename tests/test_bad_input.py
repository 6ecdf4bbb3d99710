"""Input past each limit, and damaged input, get our own errors."""

import bz2
import gzip
import io
import json
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest

from lexigraph import InputError, read_pairs, read_probes
from lexigraph.ingest.corpus.reader import read_corpus
from lexigraph.ingest.files import LONGEST_LINE, MOST_ZIP_MEMBERS, existing
from lexigraph.ingest.glossaries.reader import read_definitions
from lexigraph.ingest.graphs.columns import TripleColumns
from lexigraph.ingest.graphs.rdf_syntax import LARGEST_RDF
from lexigraph.ingest.graphs.reader import read_triples
from lexigraph.ingest.vectors import read_vectors
from tests import document_samples, snippets
from tests.samples import TRIPLES, write

CAPPED = """
import resource, sys
from lexigraph.cli import main
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
main(sys.argv[1:])
"""
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
YAML_LAUGHS = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(10))


def zipped(members, repeat=1):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED if repeat > 1 else zipfile.ZIP_STORED) as zip:
        for name, content in members:
            zip.writestr(name, content * repeat)
    return file.getvalue()


PAST_A_LIMIT = {
    "line.txt": ("corpus", lambda: b"a " * (LONGEST_LINE // 2 + 1), "line 1, has over"),
    "line.vec": ("vectors", lambda: b"a" * (LONGEST_LINE + 1), "line 1, has over"),
    "bomb.txt.gz": ("corpus", lambda: gzip.compress(b"a b\n" * (1 << 20)) * 2_000, "unpacks to over"),
    "bomb.csv.bz2": ("definitions", lambda: bz2.compress(b"\n" * (1 << 22)) * 20_000, "unpacks to over"),
    "bomb.zip": ("corpus", lambda: zipped([("a.txt", b"a\n")], 140 << 20), "unpacks to over"),
    "many.zip": ("corpus", lambda: zipped((str(n), b"") for n in range(MOST_ZIP_MEMBERS + 1)), "holds over"),
    "deep.jsonl": ("definitions", lambda: '{"a":' * 100_000 + "1" + "}" * 100_000, "nested too deeply"),
    "long.json": ("definitions", lambda: b"[\n" + (b"1," * 500 + b"\n") * (LONGEST_LINE // 1000), "Use JSON Lines"),
    "deep.xml": ("definitions", lambda: "<mediawiki>" + "<a>" * 1_000_000, "nests XML"),
    "page.xml": ("definitions", lambda: b"<mediawiki><page>" + b"a\n" * (LONGEST_LINE // 2), "XML element of over"),
    "dense.xml": ("definitions", lambda: b"<mediawiki><page>" + b'<a b=""/>' * (LONGEST_LINE // 9), "XML element of"),
    "laughs.yml": ("definitions", lambda: "a0: &a0 ha\n" + YAML_LAUGHS, "what aliases stand for"),
    "deep.yml": ("definitions", lambda: "- " * 1_000_000, "line 1: YAML is nested"),
    "entry.tbx": ("definitions", lambda: b"<martif><text><body><termEntry>" + b"<a/>" * 600_000, "XML element of"),
    "laughs.owl": ("triples", lambda: f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e10;</a>', "not valid XML"),
    "huge.nt": ("triples", lambda: "<urn:a> <urn:b> <urn:c> .\n", "GB of RDF"),
    "wide.vec": ("vectors", lambda: "1 999999999\na 1\n", "vectors of over"),
    "key.tsv": ("triples", lambda: "a" * 1_001 + "\tr\tb\n", "line 1: `aaa"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, name):
    kind, content, message = PAST_A_LIMIT[name]
    path = write(tmp_path / name, content())
    if name == "huge.nt":
        with path.open("r+b") as file:
            file.truncate(LARGEST_RDF + 1)
    command = [sys.executable, "-c", CAPPED, "ingest", kind, path, "--workspace", tmp_path / "workspace"]
    done = subprocess.run(command, capture_output=True, text=True)
    path.unlink()
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and message in done.stderr, done.stderr
    assert not (tmp_path / "workspace").exists()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["dog", "a pet"])
    book.save(file := io.BytesIO())
    return file.getvalue()


REPORTED = Path(__file__).parent / "reported"


def triples(path):
    return read_triples(path, "test").graph()


def kgx_nodes(path):
    return triples(write(path.with_name("edges.tsv"), (REPORTED / "kgx/edges.tsv").read_text()))


def wide_table(path):
    columns = TripleColumns("gene", "id", fixed_relation="has", tail_name="name", weight="score", properties=["note"])
    return read_triples(path, "test", columns=columns).graph()


def definitions(path):
    return read_definitions(path, "test").graph()


def corpus(path):
    return read_corpus([path])


SEEDS = {
    "a.obo": (triples, snippets.OBO),
    "a.owl": (triples, snippets.OWL),
    "a.ttl": (triples, snippets.SKOS),
    "conceptnet.csv": (triples, snippets.CONCEPTNET),
    "triples.tsv": (triples, "head\trelation\ttail\ndog.n.01\tisa\tanimal.n.01\n" + TRIPLES),
    "defined.ttl": (triples, (REPORTED / "defined-class.ttl").read_text()),
    "notes.ttl": (triples, (REPORTED / "definition-on-a-node.ttl").read_text()),
    "quotes.obo": (
        triples,
        (REPORTED / "quotes-and-modifiers.obo").read_text() + "xref: MSH:D1\nintersection_of: r X:1",
    ),
    "nodes.tsv": (kgx_nodes, (REPORTED / "kgx/nodes.tsv").read_text()),
    "wide.csv": (wide_table, "gene,id,name,score,note\nATM,HP:1,Ataxia,0.5,x\nNF1,HP:2,Spots,,\n"),
    "wide.jsonl": (wide_table, '{"gene": "ATM", "id": "HP:1", "name": "Ataxia", "score": 0.5, "note": ["x"]}\n'),
    "train2id.txt": (triples, "2\n0 1 0\n1 0 0\n"),
    "wikipedia.xml": (definitions, snippets.WIKIPEDIA),
    "wiktionary.xml": (definitions, snippets.WIKTIONARY),
    "kaikki.jsonl": (definitions, snippets.KAIKKI),
    "wiki_00": (definitions, snippets.EXTRACTED),
    "wiki_01": (definitions, snippets.EXTRACTED_JSON),
    "terms.csv": (definitions, 'Terms\nterm,definition,url\ndog,"a pet,\n<b>loyal</b> &amp; &#99;",x\ncat,a pet,\n'),
    "terms.json": (definitions, json.dumps([{"word": "a", "glosses": ["b"], "wiki": "enwiki"}], indent=1)),
    "terms.yml": (
        definitions,
        'title: x\nterms:\n- &a {term: "no", definition: [b, "<p>c</p>"]}\n- {<<: *a, term: d}\n',
    ),
    "mapping.yml": (definitions, 'a: "b"\nc:\n  en: {def: "d"}\ne:\n- definition: >\n    f\n'),
    "terms.tbx": (definitions, (Path(__file__).parent / "reported/glossary.tbx").read_text()),
    "terms.xlsx": (definitions, workbook()),
    "terms.zip": (definitions, zipped([("a/b.csv", b"dog,a pet\n")], 2)),
    "text.tsv": (corpus, 'x1\t1\t\t"Hi, she said.\nx2\t0\t*\tIt rained. Dr. No left.\n'),
    "text.jsonl": (corpus, snippets.json_lines({"text": "a dog"}, {"text": None})),
    "text.txt.gz": (corpus, gzip.compress(b"a dog\nbarked\n", mtime=0)),
    "a.vec": (read_vectors, "3 2\na 1 2\n. . . -1e-3 nan\n/c/en/b 3 4\n"),
    "glove.txt": (read_vectors, "a 1 2\nb 3 4\n"),
    "a.bin": (read_vectors, b"2 1\na \0\0\x80?\nb \0\0\0@\n"),
    "pairs.csv": (read_pairs, "word1,word2,score\na,b,1.5\nc,d,2\n"),
    "probes.tsv": (read_probes, "A robin is a [MASK].\tbird\nA trout is a [MASK].\tfish\n"),
}
SEEDS |= {name: (corpus, make()) for name, make in document_samples.SAMPLES.items()}
SEEDS["paged.txt"] = (corpus, "Report 1\nThe popu-\nlation grew and\n\fReport 2\nthen it fell.\n")
JUNK = [bytes([byte]) for byte in b"\0\t\n\r \"',;|\\{}[]<>&#=:-0\xff"]
JUNK += [b"null", b"[]", b"{}", b"true", b"1e999", b"9" * 5_000, b"\\ud800", b"&#xD800;", b"{{", "²٣İ\u2028".encode()]


def mutated(data, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        end = at + rng.choice([0, 0, 1, 3, 12, 40, len(data)])
        if rng.random() < 0.3 and data.count(b'"') > 1:  # A whole quoted value, so that JSON stays valid.
            at = max(data.find(b'"', at), 0)
            end = data.find(b'"', at + 1) + 1
        data = data[:at] + rng.choice([b"", data[at:end] * 2, rng.choice(JUNK), rng.choice(JUNK)]) + data[end:]
    return data


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files_raise_only_our_errors(tmp_path, name):
    (read, seed), rng = SEEDS[name], random.Random(name)
    write(tmp_path / "entity2id.txt", "2\na\t0\nb\t1\n")
    write(tmp_path / "relation2id.txt", "1\nr\t0\n")
    path = write(tmp_path / name, seed)
    assert read(existing(path))
    seed = path.read_bytes()
    for _ in range(200):
        with suppress(InputError):
            read(existing(write(path, mutated(seed, rng))))
