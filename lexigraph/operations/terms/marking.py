"""Marking terms in texts, and in any file or folder that a corpus could be read from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lexigraph.index.tagger import Annotated
from lexigraph.store.storage import Storage


def annotate(storage: Storage, texts: Sequence[str], documents: Sequence[int] | None = None) -> list[Annotated]:
    tagger, rejected = storage.read_index(lambda index: (index.tagger, index.rejected))
    return tagger.annotate(texts, rejected.identities, documents)


def of_concepts(marked: list[Annotated]) -> list[Annotated]:
    return [replace(one, mentions=[span for span in one.mentions if span.concepts]) for one in marked]


def annotate_file(storage: Storage, location: str | Path) -> list[Annotated]:
    """A text file is marked line by line, as it is. A document is marked block by block."""
    from lexigraph.ingest.detect import PLAIN, format_of
    from lexigraph.ingest.files import matching, read_lines, suffix

    paths = matching(location)
    if len(paths) == 1 and not paths[0].is_dir() and suffix(paths[0]) in PLAIN and not format_of(paths[0]):
        return annotate(storage, read_lines(paths[0] if isinstance(paths[0], Path) else location, as_they_are=True))

    from lexigraph.ingest.corpus.formats.rows import Columns
    from lexigraph.ingest.corpus.reader import documents_in, find_parts
    from lexigraph.ingest.tally import Tally

    tally = Tally()
    documents = [document for _, document in documents_in(find_parts(paths, Columns(None), tally), tally)]
    if not documents:
        raise tally.nothing(paths[0], "text")
    numbers = [number for number, document in enumerate(documents) for _ in document.blocks]
    marked = annotate(storage, [block.text for document in documents for block in document.blocks], numbers)
    return [replace(one, document=documents[number].name) for one, number in zip(marked, numbers, strict=True)]
