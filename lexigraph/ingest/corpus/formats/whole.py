"""What the formats that hold one document a file have in common."""

from collections.abc import Iterable, Iterator

from lexigraph.core.blocks import Block
from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.documents import Document, whole_file
from lexigraph.ingest.corpus.formats.wrapping import plain_letters
from lexigraph.ingest.files import File, lines, opened


def content(path: File, kind: str, most_megabytes: int) -> bytes:
    """The bytes of a file that its library must have whole."""
    most = most_megabytes << 20
    with opened(path) as file:
        data = file.read(most + 1)
    if len(data) > most:
        raise InputError(f"`{path}` is over {most_megabytes} MB of {kind}. Split it into smaller files.")
    return data


def whole_text(path: File, kind: str, most_megabytes: int) -> str:
    content(path, kind, most_megabytes)
    return "\n".join(line for _, line in lines(path))


def titled(name: str, title: str | None, blocks: Iterable[Block]) -> Iterator[Document]:
    return whole_file(name, " ".join(plain_letters(title or "").split()) or None, blocks)
