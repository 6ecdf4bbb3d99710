"""The index of a workspace as of one commit. The graph has the last word: what a user deleted there is not in it."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.corpus import with_column
from lexigraph.core.graph import Graph, among, rows_by_key
from lexigraph.core.schema import CONCEPT, DOCUMENT, EDGES, WORD
from lexigraph.index.index import Index
from lexigraph.index.names import Names, general_sources
from lexigraph.index.parts import Parts, read_part, write_part
from lexigraph.index.rejected import Rejected
from lexigraph.index.search import TextSearch
from lexigraph.index.short_forms import Abbreviation, commonest_first, merged
from lexigraph.index.tagger import Tagger
from lexigraph.index.text import Text
from lexigraph.index.vocabulary import TERMS, identity
from lexigraph.store.cache import Cache
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.corpus_files import read_kept, read_sentences
from lexigraph.store.export.changing import restricted
from lexigraph.store.export.pull import Selection, pull

if TYPE_CHECKING:
    from lexigraph.store.storage import Snapshot

T = TypeVar("T")

EXPORT = "graph"
_TYPES_FILE = "types.json"


class LiveIndex(Index):
    """Use it only while its snapshot is being read. What it hands out stays valid afterwards."""

    def __init__(self, now: "Snapshot", parts: Parts) -> None:
        self._now = now
        self.parts = parts

    def kept(self, name: str, kind: type[T], build: Callable[[], T]) -> T:
        def load_or_build() -> T:
            part = self._now.cache.load(name, partial(read_part, kind))
            if part is None:
                part = build()
                self._now.cache.save(name, partial(write_part, part))
            return part

        return self.parts.get(name, load_or_build)

    def stored(self, name: str, kind: type[T]) -> T | None:
        return self.parts.built(name) or self._now.cache.load(name, partial(read_part, kind))

    @property
    def own_terms(self) -> list[str]:
        return self.terms.sort_by([("score", "descending")])["term"].to_pylist()

    def graph(self, types: Sequence[str]) -> Graph:
        """One export serves every model, and each write brings it up to date."""

        def exported() -> Graph:
            export, held = self._now.cache.load(EXPORT, read_export) or (None, [])
            if export is None or not set(types) <= set(held):
                held = sorted({*held, *types})
                export = pull(self._now.graph, Selection(held))
                save_export(self._now.cache, export, held)
            return restricted(export, types)

        return self.parts.get(tuple(types), exported)

    @property
    def text(self) -> Text:
        return self.parts.get("text", lambda: self.whole_text.where(~self.whole_text.is_in("test")))

    @property
    def whole_text(self) -> Text:
        """With any test split, which users may look through though no model reads it."""
        return self.parts.get("whole text", self._read_text)

    @property
    def whole_search(self) -> TextSearch:
        if self.text is self.whole_text:
            return self.search
        return self.kept("whole-search", TextSearch, lambda: TextSearch.of(self.whole_text.sentences["text"]))

    def _read_text(self) -> Text:
        nodes = self._now.graph.nodes(DOCUMENT)
        corpora = []
        for name, folder in self._corpora().items():
            stored = read_kept(folder, "documents")
            documents = rows_by_key(nodes, "id", stored["id"].combine_chunks())
            documents = with_column(documents, "name", pc.coalesce(documents["name"], stored["name"]))
            corpora.append((read_sentences(folder), with_column(documents, "source", pa.repeat(name, len(stored)))))
        text = Text.of(corpora)
        return text.where(among(text.documents["id"], nodes["id"])[text.document])

    @property
    def names(self) -> Names:
        return self.parts.get("names", lambda: Names.of(self._edges("NAMES"), self._edges("DEFINED_AS")))

    @property
    def dictionaries(self) -> list[str]:
        """The sources that name the concepts of the whole language."""
        return self.parts.get(
            "general", lambda: general_sources(*self._edges("NAMES").select(["start", "source"]).columns)
        )

    @property
    def rejected(self) -> Rejected:
        def read() -> Rejected:
            terms = self._from_details("rejected")
            return Rejected(terms, self.tagger.vocabulary.apart if terms else [])

        return self.parts.get("rejected", read)

    def _from_details(self, name: str) -> list[str]:
        return [one for source in self._now.catalog.sources().values() for one in source.details.get(name, ())]

    def key_of(self, phrase: str) -> str:
        return self.tagger.vocabulary.keys_of([phrase])[0]

    @property
    def terms(self) -> pa.Table:
        """Each corpus's terms, best first, with its name as their `source`."""
        every = self._all_terms
        return self.parts.get("accepted", lambda: every.filter(~self.rejected.among(every["term"].to_pylist())))

    @property
    def _all_terms(self) -> pa.Table:
        def in_graph() -> pa.Table:
            tables = [TERMS.append(pa.field("source", pa.string())).empty_table()]
            for name, folder in self._corpora().items():
                own = read_kept(folder, "terms")
                tables.append(own.append_column("source", pa.repeat(name, len(own))))
            terms = pa.concat_tables(tables)
            words = self._now.graph.nodes(WORD, terms["term"].to_pylist())["text"]
            return terms.filter(among(terms["term"], words))

        return self.parts.get("terms", in_graph)

    def terms_with(self, key: str) -> list[dict]:
        """The corpora's terms that a phrase with this key is a variant of, even if they were rejected."""

        def identities() -> pa.Array:
            return pa.array(
                map(identity, self.tagger.vocabulary.keys_of(self._all_terms["term"].to_pylist())), pa.string()
            )

        return self._all_terms.filter(among(self.parts.get("identities", identities), [identity(key)])).to_pylist()

    def abbreviations(self, corpus: str | None = None) -> list[Abbreviation]:
        """Those of one corpus or of all, the most often defined first."""

        def listed() -> list[Abbreviation]:
            edges = self._edges("ABBREVIATES")
            edges = edges.filter(among(edges["source"], [corpus])) if corpus else edges
            folders = [folder for name, folder in self._corpora().items() if corpus in (None, name)]
            rows = [row for folder in folders for row in read_kept(folder, "abbreviations").to_pylist()]
            pairs = merged([Abbreviation(**row) for row in rows], commonest_first(edges))
            is_rejected = self.rejected.among([form for pair in pairs for form in (pair.short, pair.long)])
            return list(compress(pairs, ~(is_rejected[::2] | is_rejected[1::2])))

        return self.parts.get(("abbreviations", corpus), listed)

    @property
    def tagger(self) -> Tagger:
        def build() -> Tagger:
            long_forms = commonest_first(self._edges("ABBREVIATES"))
            naming = self._edges("NAMES")
            concepts = rows_by_key(self._now.graph.nodes(CONCEPT), "id", naming["end"].combine_chunks())
            naming = naming.append_column("gloss", concepts["gloss"])
            return Tagger.of(self._all_terms, long_forms, self.names, naming, self._from_details("proper_names"))

        return self.kept("tagger", Tagger, build)

    def _edges(self, name: str) -> pa.Table:
        return self.parts.get(name, lambda: self._now.graph.edges(EDGES[name]))

    def _corpora(self) -> dict[str, Path]:
        """By name, so that no answer depends on the order in which they came."""
        names = sorted(source.name for source in self._now.catalog.sources().values() if source.kind == "corpus")
        return {name: self._now.folder(SOURCE_FILES, name) for name in names}


def read_export(folder: Path) -> tuple[Graph, list[str]]:
    """The graph, and the edge types that it holds."""
    return Graph.load(folder / EXPORT), json.loads((folder / _TYPES_FILE).read_text())


def save_export(cache: Cache, graph: Graph, types: list[str]) -> None:
    def write(folder: Path) -> None:
        graph.write(folder / EXPORT, "uncompressed")
        (folder / _TYPES_FILE).write_text(json.dumps(types))

    cache.save(EXPORT, write)
