"""Small sources, written for these tests."""

import json
import socket
from pathlib import Path

import numpy as np
from pyarrow import feather, parquet

from lexigraph.core.disk import scratch_folder
from lexigraph.index.index import FixedIndex
from lexigraph.index.text import Text
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.reader import Columns, documents_in, find_parts
from lexigraph.ingest.corpus.splits import arranged, spool
from lexigraph.ingest.counting.edges import count_corpus
from lexigraph.ingest.counting.scheduling import Scheduler
from lexigraph.ingest.glossaries.reader import read_definitions
from lexigraph.ingest.tally import Tally

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
NOTES = Path(__file__).parents[1] / "examples" / "tutorial" / "notes"

TRIPLES = "puppy\thypernym\tdog\ndog\thypernym\tanimal\n"
TRIPLES += "cat\thypernym\tanimal\ntail\tpart_of\tdog\nsea_lion\thypernym\tanimal\n"
GLOSSARY = {
    "puppy": "a young dog",
    "pup": "a young dog or seal",
    "kitten": "a young cat",
    "black hole": "a collapsed star",
    "Polish": "the language of Poland",
    "polish": "wax that makes shoes shine",
}
SENTENCES = [
    "the dog chased the cat",
    "the cat chased a mouse",
    "a dog barked at night",
    "the puppy barked",
    "a sackbut played at night",
]

# offset, lemmas, pointers, gloss. 00000100 is both a noun and a verb, as some of WN18's offsets are.
SYNSETS = {
    "noun": [
        ("00000100", ["dog", "domestic_dog"], [("@", "00000300", "n"), ("~", "00000200", "n")],
         'an animal that barks; "the dog barked all night"'),
        ("00000200", ["puppy"], [("@", "00000100", "n")], 'a young dog; "the puppy slept"; "a puppy chewed my shoe"'),
        ("00000300", ["animal"], [("~", "00000100", "n")], "a living thing that moves"),
        ("00000500", ["kitten"], [("@", "00000300", "n")], 'a young cat; "the kitten slept all day"'),
    ],
    "verb": [
        ("00000100", ["chase", "dog"], [("@", "00000400", "v")], 'go after; "police chased the thief"'),
        ("00000400", ["follow"], [("~", "00000100", "v")], "travel behind"),
    ],
    "adj": [("00000600", ["galore(ip)"], [], "in great numbers")],
}  # fmt: skip


# Runs a command, and kills it at the nth call of a function.
KILLER = """
import os, pkgutil, signal, sys
from lexigraph.cli import main

owner, name = sys.argv[1].rsplit(".", 1)
owner, calls = pkgutil.resolve_name(owner), int(sys.argv[2])
original = getattr(owner, name)

def dying(*arguments, **options):
    global calls
    calls -= 1
    if calls == 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return original(*arguments, **options)

setattr(owner, name, dying)
main(sys.argv[3:])
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def contents(graph):
    """A subgraph as plain lists, to compare."""
    nodes = {label: table.to_pylist() for label, table in graph.nodes.items()}
    return nodes | {name: graph.keyed(name).to_pylist() for name in graph.edges}


def graph_of(workspace):
    return {name: sorted(rows, key=str) for name, rows in contents(workspace.subgraph()).items()}


def count_documents(documents, pieces, window=20, cap=None):
    with scratch_folder() as folder:
        labelled = [("train", Document.of(sentences, "")) for sentences in documents]
        text = spool(labelled, folder)
        return count_corpus(text, pieces, "test", window, cap, Scheduler(), folder)


def definitions_of(path, **options):
    graph = read_definitions(path, "test", **options).graph()
    words, definitions = graph.ends("DEFINED_AS")
    texts = graph.nodes["Definition"]["text"].take(definitions).to_pylist()
    return sorted(zip(graph.keys("Word").take(words).to_pylist(), texts, strict=True))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def write_glossary(path, entries=GLOSSARY):
    return write(path, "".join(json.dumps({"word": w, "definition": d}) + "\n" for w, d in entries.items()))


def write_wordnet(folder):
    for name, synsets in SYNSETS.items():
        lines = ["  1 a licence"]
        for offset, lemmas, pointers, gloss in synsets:
            words = " ".join(f"{lemma} 0" for lemma in lemmas)
            links = "".join(f" {symbol} {target} {letter} 0000" for symbol, target, letter in pointers)
            lines.append(f"{offset} 05 {name[0]} {len(lemmas):02x} {words} {len(pointers):03}{links} | {gloss}  ")
        write(folder / f"data.{name}", "\r\n".join(lines))
    return folder


def write_vectors(path, words, matrix):
    return write(path, "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(words, matrix, strict=True)))


def topic_world(topics=12, words_a_topic=60, width=24):
    """Invented words in topics. A word's vector lies near those of the words that define it."""
    rng = np.random.default_rng(0)
    words = list(dict.fromkeys("".join(rng.choice(list("bdfgklmnprvz"), 7)) for _ in range(topics * words_a_topic)))
    topic = np.arange(len(words)) % topics
    matrix = rng.normal(size=(topics, width))[topic] + rng.normal(size=(len(words), width))
    definitions = {}
    for row, word in enumerate(words):
        basic = [at for at in range(topic[row], 12 * topics, topics) if at != row]
        chosen = rng.choice(basic, 4, replace=False)
        definitions[word] = " ".join(words[at] for at in chosen)
        if row >= 12 * topics:
            matrix[row] = matrix[chosen].mean(axis=0) + 0.1 * rng.normal(size=width)
    return words, (3 * matrix + 1).astype(np.float32), definitions, topic


def index_of(graph, sentences=()):
    return FixedIndex(graph, Text.of_sentences(sentences))


def read_documents(paths, tally=None):
    tally = tally or Tally()
    found = [document for _, document in documents_in(find_parts(paths, Columns(), tally), tally)]
    if not found:
        raise tally.nothing(paths[0], "text")
    return found


def split_as_a_corpus(documents, folder):
    """The sentences of some documents, each a list of texts, with the splits that an ingest gives them."""
    text = spool((("train", Document.of(sentences, "")) for sentences in documents), folder)
    return arranged((text, np.ones(len(documents), bool))).sentences


def files_with(folder, text):
    """The files that hold a text in any letter case: as bytes, or inside a compressed table."""
    found = []
    for path in filter(Path.is_file, folder.rglob("*")):
        content = path.read_bytes()
        if content.startswith((b"PAR1", b"ARROW1")):
            table = (parquet.read_table if content.startswith(b"PAR1") else feather.read_table)(path)
            content += str(table.to_pydict()).encode()
        if text.lower().encode() in content.lower():
            found.append(path.relative_to(folder))
    return found
