"""A document of a corpus, as every reader gives it."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from lexigraph.core.blocks import HEADING, PARAGRAPH, Block
from lexigraph.ingest.corpus.sentences import split_prose, split_sentences

# In characters. A document is held in memory and never spans two shards, so a longer file is cut.
LONGEST_FILE_DOCUMENT = 2_000_000


@dataclass(frozen=True)
class Document:
    """`name` is how its user knows it: an id such as a PMID, a file's path, or a file and a line.

    `file`, `path` and `stamp` say where it was read, as in `core.corpus.DOCUMENTS`.
    """

    blocks: list[Block]
    name: str
    title: str | None = None
    file: str = ""
    path: str | None = None
    stamp: str | None = None

    @classmethod
    def of(cls, sentences: list[str], name: str, title: str | None = None) -> "Document":
        """A document of one paragraph."""
        return cls([Block(PARAGRAPH, sentences)], name, title)

    @property
    def sentences(self) -> list[str]:
        return [sentence for block in self.blocks for sentence in block.sentences]


def composed(document: Document) -> Document:
    """With each accent and its letter as one character. macOS and some PDFs store them apart."""
    blocks = [
        replace(block, sentences=[unicodedata.normalize("NFC", sentence) for sentence in block.sentences])
        for block in document.blocks
        if block.sentences
    ]
    return replace(document, blocks=blocks, title=document.title and unicodedata.normalize("NFC", document.title))


def as_blocks(paragraphs: Iterable[str]) -> Iterator[Block]:
    return (Block(PARAGRAPH, split_prose(paragraph)) for paragraph in paragraphs)


def article(name: str, title: str, blocks: Iterable[Block]) -> Document:
    """A record of a literature database. Its title is also its first sentence."""
    title = " ".join(title.split())
    return Document([Block(HEADING, split_sentences(title), 1), *blocks], name, title or None)


def whole_file(name: str, title: str | None, blocks: Iterable[Block]) -> Iterator[Document]:
    """A file as one document, or as several of the same name if it is very long."""
    held: list[Block] = []
    size = 0
    for block in blocks:
        held.append(replace(block, sentences=[]))
        for sentence in block.sentences:
            if size > LONGEST_FILE_DOCUMENT:
                yield Document(held, name, title)
                held = [replace(block, sentences=[])]
                size = 0
            held[-1].sentences.append(sentence)
            size += len(sentence) + 1
    yield Document(held, name, title)
