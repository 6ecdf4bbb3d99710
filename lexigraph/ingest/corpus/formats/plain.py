"""Plain text, which is either an example a line or prose."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from lexigraph.core.blocks import PARAGRAPH, Block
from lexigraph.ingest.corpus.documents import LONGEST_FILE_DOCUMENT, Document, as_blocks, whole_file
from lexigraph.ingest.corpus.formats.pages import body_lines
from lexigraph.ingest.corpus.formats.wrapping import (
    ends_sentence,
    has_several_sentences,
    is_wrapped,
    paragraphs,
    plain_letters,
)
from lexigraph.ingest.corpus.sentences import split_sentences, unwrapped_lines
from lexigraph.ingest.files import File, lines

LAYOUTS = ("lines", "prose")
# In characters. The layout is judged from this much: enough to get past a title page and a table of contents.
_SAMPLE = 100_000
# A heading has no full stop and few words.
_LONGEST_HEADING = 80


def sample(path: File) -> list[str]:
    first_lines = []
    size = 0
    for _, line in lines(path):
        first_lines.append(line[:_SAMPLE])
        size += len(line) + 1
        if size > _SAMPLE:
            break
    return first_lines


def is_printed_or_wrapped(first_lines: list[str]) -> bool:
    has_pages = any(line.startswith("\f") for line in first_lines)
    return has_pages or is_wrapped(first_lines)


def has_paragraphs(first_lines: list[str]) -> bool:
    """Whether lines of several sentences stand apart or under headings. A list of abstracts has neither."""
    texts = [line.strip() for line in first_lines]
    filled = [line for line in texts if line]
    body = [line for line in filled if ends_sentence(line) or len(line) > _LONGEST_HEADING]
    if len(filled) < 2 or not body:
        return len(filled) == 1
    gaps = sum(bool(line) and not following for line, following in pairwise(texts))
    stand_apart = gaps >= (len(filled) - 1) / 2
    has_title = filled[0] != body[0] and len(body) >= len(filled) / 2
    return (stand_apart or has_title) and fmean(map(has_several_sentences, body)) >= 1 / 3


def read_lines(path: File, name: str) -> Iterator[Document]:
    for number, line in lines(path):
        if line.strip():
            yield Document.of(split_sentences(plain_letters(line)), f"{name}:{number}")


def read_whole(path: File, name: str) -> Iterator[Document]:
    """One document, whose lines are paragraphs or sentences."""
    texts = (line for part in _parts(path) for line in unwrapped_lines(plain_letters(part)))
    return whole_file(name, None, (Block(PARAGRAPH, split_sentences(line)) for line in texts))


def read_wrapped(path: File, name: str) -> Iterator[Document]:
    """One document. A form feed ends a page, as in text that was saved from a PDF."""
    return whole_file(name, None, as_blocks(_paragraphs(path)))


def _paragraphs(path: File) -> Iterator[str]:
    for part in _parts(path):
        pages = [page.split("\n") for page in part.split("\f") if page.strip()]
        yield from paragraphs(body_lines(pages))


def _parts(path: File) -> Iterator[str]:
    """A file's text. A very long one is cut, where a line ends a sentence if one does."""
    held: list[str] = []
    size = 0
    for _, line in lines(path):
        held.append(line)
        size += len(line) + 1
        if size > LONGEST_FILE_DOCUMENT and (ends_sentence(line) or size > 2 * LONGEST_FILE_DOCUMENT):
            yield "\n".join(held)
            held = []
            size = 0
    yield "\n".join(held)
