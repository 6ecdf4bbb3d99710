"""PubTator: `ID|t|title` and `ID|a|abstract`, then a tab-separated line for each annotation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lexigraph.ingest.corpus.documents import Document, article, as_blocks
from lexigraph.ingest.corpus.formats.blocks import blocks
from lexigraph.ingest.files import File, malformed

TITLE_LINE = re.compile(r"[^\s|]+\|t\|")
_TEXT_LINE = re.compile(r"(?P<id>[^\s|]+)\|(?P<part>\w+)\|(?P<text>.*)")


class Mention(NamedTuple):
    """A span of one of a document's sentences."""

    sentence: int
    start: int
    end: int


def read(path: File, name: str) -> Iterator[Document]:
    for record in _records(path):
        yield article(record.id, record.title, as_blocks(record.paragraphs))


def with_mentions(path: File) -> Iterator[tuple[Document, list[Mention]]]:
    """Each document with its annotated spans. Their offsets count the title, a space, and the abstract."""
    for record in _records(path):
        document = article(record.id, record.title, as_blocks(record.paragraphs))
        text = " ".join([record.title, *record.paragraphs])
        # Sentences are tidied of spaces, so a place is found again by the other characters before it.
        places = [
            (number, at)
            for number, own in enumerate(document.sentences)
            for at, mark in enumerate(own)
            if not mark.isspace()
        ]
        mentions = []
        for number, cells in record.annotations:
            if len(cells) < 4 or not (cells[1].isdecimal() and cells[2].isdecimal()):
                continue  # A relation between two concepts.
            first, stop = (len("".join(text[: int(offset)].split())) for offset in cells[1:3])
            if not first < stop <= len(places) or int(cells[2]) > len(text):
                raise malformed(path, number, "the annotation's offsets are outside its text")
            sentence, start = places[first]
            last_sentence, last = places[stop - 1]
            mentions.append(
                Mention(sentence, start, last + 1 if last_sentence == sentence else len(document.sentences[sentence]))
            )
        yield document, mentions


class _Record(NamedTuple):
    id: str
    title: str
    paragraphs: list[str]
    annotations: list[tuple[int, list[str]]]  # A line's number and its cells.


def _records(path: File) -> Iterator[_Record]:
    for (first, line), *rest in blocks(path, TITLE_LINE.match):
        title = _TEXT_LINE.match(line)
        if not title or title["part"] != "t":
            raise malformed(path, first, "expected a PubTator title, as in `12345|t|The title`")
        record = _Record(title["id"], title["text"], [], [])
        for number, line in rest:
            passage = _TEXT_LINE.match(line)
            if passage and passage["id"] != title["id"]:
                raise malformed(path, number, f"the text of {passage['id'][:40]} has no title line above it")
            if passage:
                record.paragraphs.append(passage["text"])
            elif "\t" in line:
                record.annotations.append((number, line.split("\t")))
            else:
                raise malformed(path, number, "expected a PubTator abstract, or an annotation with tabs")
        yield record
