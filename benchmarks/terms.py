"""Marking terms in text: its speed beside spaCy's PhraseMatcher, and how well it finds NCBI's diseases."""

import csv
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate, islice
from pathlib import Path

from benchmarks.measure import Inputs, seconds
from lexigraph import Workspace
from lexigraph.ingest.tables.records import records

TERMS = 100_000
LEADS = 20_000
REPEATS = 3
WORDS_IN_A_FILE = 10_000
WITH_SPACY = """
import csv, sys, spacy
english = spacy.blank("en")
matcher = spacy.matcher.PhraseMatcher(english.vocab, attr="LOWER")
matcher.add("TERM", list(english.tokenizer.pipe(row[0] for row in csv.reader(open(sys.argv[1])))))
for doc in english.tokenizer.pipe(open(sys.argv[2])):
    print([(span.start_char, span.end_char) for span in spacy.util.filter_spans(matcher(doc, as_spans=True))])
"""

Spans = set[tuple[int, int, int]]


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def annotate(inputs: Inputs) -> None:
    """Wikipedia's titles are the terms, and its leads the text. Both sides tokenise, and drop overlapping matches."""
    import spacy
    from spacy.matcher import PhraseMatcher
    from spacy.util import filter_spans

    leads = [record for _, record in islice(records(inputs.leads), 2 * TERMS)]
    titles = list(dict.fromkeys(lead["title"] for lead in leads))[:TERMS]
    texts = [" ".join(lead["summary"].split()) for lead in random.Random(0).sample(leads, LEADS)]
    with (inputs.scratch / "titles.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("term", "definition"), *((title, "A title.") for title in titles)])

    english = spacy.blank("en")
    matcher = PhraseMatcher(english.vocab, attr="LOWER")
    their_setup = _cpu_seconds(lambda: matcher.add("TERM", list(english.tokenizer.pipe(titles))))
    found = {}

    def theirs() -> None:
        spans = (filter_spans(matcher(doc, as_spans=True)) for doc in english.tokenizer.pipe(texts))
        found["spaCy"] = sum(len([(span.start_char, span.end_char) for span in line]) for line in spans)

    with Workspace(inputs.scratch / "titles") as workspace:
        workspace.ingest_definitions(inputs.scratch / "titles.csv")
        our_setup = _cpu_seconds(lambda: workspace.annotate(""))

        def ours() -> None:
            found["ours"] = sum(len(line.mentions) for line in workspace.annotate_all(texts))

        took = min(_cpu_seconds(ours) for _ in range(REPEATS))
    peer = min(_cpu_seconds(theirs) for _ in range(REPEATS))
    words = sum(len(text.split()) for text in texts)
    print(f"{len(titles):,} terms, {words:,} words, mentions {found}")
    print(f"ours: {words / took:,.0f} words/s, {peer / took:.1f}x spaCy ({words / peer:,.0f} words/s)")
    print(f"building the index: ours {our_setup:.1f} s, spaCy {their_setup:.1f} s")
    _as_new_processes(inputs.scratch, texts)


def _as_new_processes(scratch: Path, texts: list[str]) -> None:
    """Each side loads its terms, and marks a file."""
    lengths = accumulate(len(text.split()) for text in texts)
    file = scratch / "text.txt"
    file.write_text("\n".join(text for text, words in zip(texts, lengths, strict=True) if words <= WORDS_IN_A_FILE))
    commands = (
        [sys.executable, "-m", "lexigraph", "annotate", "--file", file, "--json", "--workspace", scratch / "titles"],
        [sys.executable, "-c", WITH_SPACY, scratch / "titles.csv", file],
    )
    ours, theirs = (
        min(seconds(partial(subprocess.check_output, command)) for _ in range(REPEATS)) for command in commands
    )
    print(f"a new process: ours {ours:.1f} s, {ours / theirs:.2f}x spaCy's time")


def _annotated_abstracts(path: Path) -> tuple[list[str], Spans]:
    """Each abstract after its title, and the annotators' disease mentions as (abstract, start, end)."""
    texts: dict[str, str] = {}
    gold = set()
    for line in path.read_text().splitlines():
        if passage := re.fullmatch(r"(\d+)\|[ta]\|(.*)", line):
            pmid, text = passage.groups()
            texts[pmid] = f"{texts[pmid]} {text}" if pmid in texts else text
        elif line:
            _, start, end, *_ = line.split("\t")
            gold.add((len(texts) - 1, int(start), int(end)))
    return list(texts.values()), gold


def _overlapping(spans: Spans, others: Spans) -> int:
    return sum(any(a == b and start < stop and begin < end for b, begin, stop in others) for a, start, end in spans)


def _report(name: str, found: Spans, gold: Spans) -> None:
    exact = len(found & gold)
    print(
        f"{name}: exact precision {exact / len(found):.1%}, recall {exact / len(gold):.1%}; overlapping precision "
        f"{_overlapping(found, gold) / len(found):.1%}, recall {_overlapping(gold, found) / len(gold):.1%}"
    )


def score_diseases(workspace: Workspace, path: Path) -> None:
    texts, gold = _annotated_abstracts(path)
    spans = [(at, span) for at, line in enumerate(workspace.annotate_all(texts)) for span in line.mentions]
    for name, prefixes in (("Disease Ontology", ("DOID:",)), ("with HPO", ("DOID:", "HP:"))):
        found = {(at, s.start, s.end) for at, s in spans if any(key.startswith(prefixes) for key in s.concepts)}
        _report(name, found, gold)
    _report("any term", {(at, span.start, span.end) for at, span in spans}, gold)


def diseases(inputs: Inputs) -> None:
    """The workspace has NCBI's train abstracts and two ontologies. No annotation is ever read into it."""
    ncbi = inputs.data / "corpora/ncbi-disease"
    with Workspace(inputs.scratch / "ncbi") as workspace:
        workspace.ingest_triples(inputs.data / "graphs/disease-ontology.obo")
        workspace.ingest_triples(inputs.glove.with_name("hp.obo"))
        workspace.ingest_corpus(ncbi / "train.pubtator")
        score_diseases(workspace, ncbi / "test.pubtator")
