"""Sentence ends in Brown: our settings of Punkt, beside Punkt with none and a regular expression.

python -m benchmarks.sentences DATA
"""

import argparse
import re
import time
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path

from nltk.tokenize.punkt import PunktSentenceTokenizer

from lexigraph.ingest.corpus.sentences import LONG_DOCUMENT, LONGEST_SENTENCE, split_sentences
from lexigraph.ingest.files import existing
from lexigraph.ingest.published.nltk_data import brown_files, untagged

SENTENCES_IN_A_LINE = 8

_END = re.compile(r"""[.!?]["'”’)\]]*\s+(?=["'“‘(\[]*\w)""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(.])(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|al|cf|[Ff]igs?|No|Inc|Ltd|Co|approx)\.$"
)


def by_expression(line: str) -> list[str]:
    sentences = []
    start = 0
    for end in _END.finditer(line):
        if not _ABBREVIATION.search(line[max(start, end.start() - 8) : end.start() + 1]):
            sentences.append(line[start : end.end()])
            start = end.end()
    return [*sentences, line[start:]]


def as_printed(sentence: str) -> str:
    """Brown puts spaces around punctuation, and a second full stop after an abbreviation that ends a sentence."""
    sentence = re.sub(r'^" ', '"', sentence)
    sentence = re.sub(r'" ([.,?!])', r'\1"', sentence).replace(' " ', ' "')
    sentence = re.sub(r" ([.,;:?!)\]])", r"\1", sentence).replace("( ", "(")
    return re.sub(r"\.\.(?=\"?$)", ".", sentence)


def passages(data: Path) -> Iterator[list[str]]:
    """Runs of sentences, less the headings and others that have no final mark."""
    for file in brown_files(existing(data / "nltk_data/corpora/brown.zip")):
        sentences = [text for text in map(as_printed, untagged(file)) if re.search(r'[.?!]["\')]*$', text)]
        for start in range(0, len(sentences), SENTENCES_IN_A_LINE):
            passage = sentences[start : start + SENTENCES_IN_A_LINE]
            if LONG_DOCUMENT < len(" ".join(passage)) < LONGEST_SENTENCE:
                yield passage


def inner_ends(sentences: list[str]) -> set[int]:
    return set(accumulate(len(sentence.replace(" ", "")) for sentence in sentences[:-1]))


def report(name: str, split: Callable[[str], list[str]], gold: list[list[str]]) -> None:
    start = time.process_time()
    found = [split(" ".join(passage)) for passage in gold]
    took = time.process_time() - start
    right = sum(len(inner_ends(ours) & inner_ends(theirs)) for ours, theirs in zip(found, gold, strict=True))
    proposed = sum(len(passage) - 1 for passage in found)
    wanted = sum(len(passage) - 1 for passage in gold)
    print(f"{name}: precision {right / proposed:.2%}, recall {right / wanted:.2%} of {wanted:,}; {took:.1f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.sentences", description=__doc__)
    parser.add_argument("data", type=Path)
    gold = list(passages(parser.parse_args().data))
    report("Ours", split_sentences, gold)
    report("Punkt with no parameters", PunktSentenceTokenizer().tokenize, gold)
    report("A regular expression", by_expression, gold)


if __name__ == "__main__":
    main()
