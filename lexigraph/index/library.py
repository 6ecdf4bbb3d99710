"""All that `search` looks through and the reader reads: documents, definitions, names and facts."""

from dataclasses import dataclass

from lexigraph.core.schema import READ_EDGES
from lexigraph.index.index import Index
from lexigraph.index.passage_index import Layout, PassageIndex
from lexigraph.index.rejected import Rejected
from lexigraph.index.text import Text
from lexigraph.index.thesaurus import Thesaurus


@dataclass(frozen=True)
class Library:
    documents: PassageIndex
    definitions: PassageIndex
    thesaurus: Thesaurus
    rejected: Rejected

    @classmethod
    def of(cls, index: Index) -> "Library":
        def definitions() -> PassageIndex:
            return PassageIndex.of(Text.of_definitions(index.graph(READ_EDGES)))

        layout = index.kept("passages", Layout, lambda: Layout.of(index.text, index.search))
        return cls(
            PassageIndex(index.text, index.search, layout),
            index.kept("definitions", PassageIndex, definitions),
            index.kept("thesaurus", Thesaurus, lambda: Thesaurus.of(index.graph(READ_EDGES))),
            index.rejected,
        )
