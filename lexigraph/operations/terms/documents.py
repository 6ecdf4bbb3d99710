"""A corpus's documents, found by the names that citations give them."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexigraph.core.graph import among
from lexigraph.core.schema import DOCUMENT
from lexigraph.store.storage import Snapshot


@dataclass(frozen=True, slots=True)
class Document:
    """`id` is its node's in the graph, `name` the user's own, and `source` its corpus."""

    id: str
    name: str
    title: str | None
    source: str
    split: str


def documents(now: Snapshot, names: Sequence[str] | None) -> list[Document]:
    nodes = now.graph.nodes(DOCUMENT)
    if names is not None:
        nodes = nodes.filter(among(nodes["name"], names))
    found = [Document(**row) for row in nodes.to_pylist()]
    return sorted(found, key=lambda document: (document.source or "", _place(document)))


def sentences_of(now: Snapshot, document: Document) -> list[str]:
    return now.catalog.document_sentences(document.source, _place(document))


def _place(document: Document) -> int:
    """Its number in its corpus. A node that a user made in Cypher has none, and so no text."""
    number = document.id.rpartition(":")[2]
    return int(number) if number.isdecimal() else -1
