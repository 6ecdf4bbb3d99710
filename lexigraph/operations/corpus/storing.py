"""Deriving a corpus's terms and edges from its documents, and storing all of it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.corpus import DOCUMENTS, with_column
from lexigraph.core.errors import require_at_least
from lexigraph.core.graph import Graph, among, rows_by_key
from lexigraph.core.schema import DOCUMENT, PIECE_EDGES, TERM_EDGES
from lexigraph.index.names import Names
from lexigraph.ingest.corpus.splits import Spooled
from lexigraph.ingest.counting.kept_pieces import KeptPieces
from lexigraph.operations import sources
from lexigraph.operations.derived import change_to, edge_hashes
from lexigraph.operations.status import name_sources
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.change import GraphChange, matching
from lexigraph.store.corpus_files import FROM_THE_TEXT, read_kept, read_sentences, write_corpus
from lexigraph.store.integrity.damage import require_none
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage, Write
from lexigraph.text.hub import DEFAULT_BASE
from lexigraph.text.pieces import Pieces

REMOVED = pa.schema({"digest": "string"})
"""The texts that a user took out of a corpus. Its files may still have them, and they are not read again."""


class Overtaken(Exception):
    """Another write changed the corpus while it was being counted."""


@dataclass(frozen=True)
class Counting:
    """How a corpus's word pieces are counted."""

    window: int = 20
    base: str = DEFAULT_BASE
    max_edges: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        require_at_least(2, window=self.window)
        require_at_least(1, max_edges=self.max_edges)


@dataclass(frozen=True)
class Stored:
    """A corpus as a workspace has it. `is_in_graph` says which documents a user has not deleted by Cypher."""

    source: Source
    text: Spooled
    tables: dict[str, pa.Table]
    is_in_graph: np.ndarray
    version: tuple[Path, int]

    @classmethod
    def read(cls, now: Snapshot, source: Source, scratch: Path) -> "Stored":
        """Of its files, only those that can be made again may be damaged."""
        damaged = now.damage(SOURCE_FILES, source.name, thorough=True)
        require_none([damage for damage in damaged if Path(damage.path).name not in FROM_THE_TEXT])
        folder = now.unchecked_folder(SOURCE_FILES, source.name)
        text = Spooled(read_sentences(folder), read_kept(folder, "documents"), scratch)
        names = ["removed", "derived", "pieces", *(() if damaged else ["candidates"])]
        names = [name for name in names if (folder / f"{name}.parquet").exists()]  # An upgraded corpus may lack some.
        is_in_graph = among(text.documents["id"], now.graph.nodes(DOCUMENT)["id"])
        return cls(
            source, text, {name: read_kept(folder, name) for name in names}, is_in_graph, (folder, now.state.edits)
        )

    def require_unchanged(self, now: Snapshot) -> None:
        name = self.source.name
        if not now.has_folder(SOURCE_FILES, name) or self.version != (
            now.unchecked_folder(SOURCE_FILES, name),
            now.state.edits,
        ):
            raise Overtaken


@dataclass(frozen=True)
class Prepared:
    """A corpus that is ready to be written. `graph` has its edges of the `types` that were derived anew."""

    source: Source
    text: Spooled
    tables: dict[str, pa.Table]
    graph: Graph = field(default_factory=lambda: Graph.from_keys({}))
    types: tuple[str, ...] = ()


def with_counts(corpus: Prepared, counting: Counting) -> Prepared:
    """With the statistics of its word pieces. It is split by its own tokenizer, if it has one."""
    from lexigraph.ingest.counting.edges import count_corpus
    from lexigraph.ingest.counting.scheduling import scheduler_at

    kept = corpus.tables.get("pieces")
    pieces = KeptPieces.from_table(kept) if kept else KeptPieces.of(Pieces(counting.base))
    text = corpus.text
    with scheduler_at(counting.scheduler) as scheduler:
        counted = count_corpus(
            text, pieces, corpus.source.name, counting.window, counting.max_edges, scheduler, text.folder
        )
    details = {key: value for key, value in corpus.source.details.items() if key != "uncounted"}
    details.update(base=pieces.name, vocabulary=pieces.fingerprint, window=counting.window)
    details.update(caps=counted.caps, tfidf_over=counted.tfidf_over, max_edges=counting.max_edges)
    counts = text.counts() | {"tokens": counted.tokens} | counted.graph.counts()
    text = replace(text, sentences=with_column(text.sentences, "counted", pc.equal(text.sentences["split"], "train")))
    source = replace(corpus.source, counts=counts, details=details)
    return Prepared(source, text, corpus.tables | {"pieces": pieces.to_table()}, counted.graph, PIECE_EDGES)


def names_in(storage: Storage) -> tuple[Names, dict[str, str]]:
    """The workspace's names, and the fingerprints of the sources that give them."""
    if not storage.exists:
        return Names({}, set()), {}
    return storage.read(lambda now: (now.index.names, name_sources(now.catalog.sources())))


def with_terms(corpus: Prepared, names: Names, matched_with: dict[str, str], address: str | None = None) -> Prepared:
    """With its terms and their edges. It is mined unless it comes with the `candidates` of this very text."""
    from lexigraph.ingest.counting.scheduling import scheduler_at
    from lexigraph.ingest.terms.layer import derive_terms

    source = corpus.source
    with scheduler_at(address) as scheduler:
        layer = derive_terms(corpus.text, names, source.name, scheduler, corpus.tables.get("candidates"))
    caps = {name: cap for name, cap in source.details["caps"].items() if name not in TERM_EDGES} | layer.caps
    details = source.details | {"caps": caps, "matched_with": matched_with, "names": names.digest}
    details["proper_names"] = layer.proper_names
    counts = source.counts | {"Document": len(corpus.text.documents)} | layer.counts()
    tables = corpus.tables | {
        "terms": layer.terms,
        "abbreviations": layer.abbreviations,
        "candidates": layer.candidates,
    }
    graph = corpus.graph.plus(Graph.from_keys(layer.edges, {"Document": document_nodes(corpus.text, source.name)}))
    return Prepared(
        replace(source, counts=counts, details=details), corpus.text, tables, graph, corpus.types + TERM_EDGES
    )


def stored_documents(now: Snapshot, name: str) -> pa.Table:
    """None at all if there is no such corpus, or if they cannot be read: an ingest must be able to repair that."""
    try:
        return read_kept(now.unchecked_folder(SOURCE_FILES, name), "documents")
    except (KeyError, OSError, ValueError):
        return DOCUMENTS.empty_table()


def document_nodes(text: Spooled, source: str) -> pa.Table:
    return text.documents.append_column("source", pa.repeat(source, len(text.documents))).select(DOCUMENT.columns)


def save_files(corpus: Prepared, folder: Path) -> None:
    derived = [edge_hashes(corpus.graph, corpus.types)]
    if earlier := corpus.tables.get("derived"):
        derived.append(earlier.filter(~among(earlier["type"], corpus.types)))
    tables = {"removed": REMOVED.empty_table()} | corpus.tables
    write_corpus(
        folder,
        corpus.text.sentences,
        tables | {"documents": corpus.text.documents, "derived": pa.concat_tables(derived)},
    )


def put_in(write: Write, corpus: Prepared, old: Stored | None = None) -> tuple[Source, GraphChange]:
    """Store a corpus, and return it with its change to the graph. With `old`, the user's edits by Cypher are kept."""
    name = corpus.source.name
    save_files(corpus, write.new_folder(SOURCE_FILES, name))
    source = sources.record(write, corpus.source)
    if old is None:
        return source, GraphChange(corpus.graph)
    now = write.before
    old.require_unchanged(now)
    replaces = write.load.replaces == name
    change = change_to(corpus.graph, now.graph, name, corpus.types, old.tables["derived"], replaces)

    # A document that is as it was keeps its node, with any edit that a user made.
    documents = document_nodes(corpus.text, name)
    is_same = matching(
        _without_nulls(documents), _without_nulls(document_nodes(old.text, name)), list(DOCUMENT.columns)
    )
    nodes = pa.concat_tables([documents.filter(~is_same), now.graph.nodes(DOCUMENT)])
    nodes = rows_by_key(nodes, "id", documents["id"].combine_chunks())
    gone = old.text.documents["id"].filter(old.is_in_graph & ~among(old.text.documents["id"], documents["id"]))
    added = Graph.from_keys({}, {"Document": nodes}).plus(change.added)
    return source, replace(change, added=added, documents_gone=gone.to_pylist())


def _without_nulls(table: pa.Table) -> pa.Table:
    return pa.table([column.fill_null("") for column in table.columns], table.column_names)
