"""Splitting long documents into sentences."""

import re
import textwrap
from collections.abc import Iterator

LONG_DOCUMENT = 300
LONGEST_SENTENCE = 2_000

_END = re.compile(r"""[.!?]["'”’)\]]*\s+(?=["'“‘(\[]*\w)|[。！？]""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(.])(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|al|cf|[Ff]igs?|No|Inc|Ltd|Co|approx)\.$"
)
_WRAPPED_LINE = re.compile(r"(?<![.!?\n])\n(?=[ \t]*[a-z])")


def split_sentences(text: str) -> list[str]:
    """A short line stays whole. Longer text is split at sentence ends, and a run without any at spaces."""
    found = []
    for line in _WRAPPED_LINE.sub(" ", text).split("\n"):
        line = " ".join(line.split())
        for sentence in _split(line) if len(line) > LONG_DOCUMENT else [line]:
            if len(sentence) > LONGEST_SENTENCE:
                found += textwrap.wrap(sentence, LONGEST_SENTENCE, break_on_hyphens=False)
            elif sentence:
                found.append(sentence)
    return found


def _split(line: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(line):
        if not _ABBREVIATION.search(line[max(start, end.start() - 8) : end.start() + 1]):
            yield line[start : end.end()].strip()
            start = end.end()
    yield line[start:].strip()
