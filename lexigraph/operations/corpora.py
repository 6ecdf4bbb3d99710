"""Reading a corpus, counting it, and putting it in a workspace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from lexigraph.core.disk import scratch_folder
from lexigraph.core.errors import require_at_least, require_choice
from lexigraph.core.progress import stage
from lexigraph.core.schema import DOCUMENT, TERM_EDGES, document_id
from lexigraph.ingest import corpus
from lexigraph.ingest.counting.kept_pieces import KeptPieces
from lexigraph.ingest.documents import Document
from lexigraph.ingest.files import File, empty
from lexigraph.ingest.formats.plain import LAYOUTS
from lexigraph.ingest.splits import Labelled, Spooled, spool
from lexigraph.ingest.tally import Tally
from lexigraph.operations import sources
from lexigraph.operations.incoming import Incoming
from lexigraph.operations.locations import Location, origin, paths_of, resolve_corpus, source_name
from lexigraph.operations.status import name_sources
from lexigraph.operations.terms.corpora import workspace_names
from lexigraph.search.names import NAMES, Names
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage
from lexigraph.store.term_files import TermFiles
from lexigraph.text.pieces import Pieces

if TYPE_CHECKING:
    from lexigraph.ingest.terms.layer import TermLayer


@dataclass(frozen=True)
class CorpusOptions:
    dev: Location | None
    test: Location | None
    window: int
    base: str
    max_edges: int | None
    text_column: str | None
    scheduler: str | None
    id_column: str | None
    header: bool | None = None
    layout: str | None = None


def ingest(
    storage: Storage,
    locations: Sequence[Location],
    name: str | None,
    options: CorpusOptions,
    replace: bool,
    dry_run: bool,
) -> Source:
    """A dry run only reads, and counts nothing."""
    with scratch_folder() as folder:
        source, text = read(locations, name, options, folder)
        sources.require_name(storage, source, replace)
        if dry_run:
            return source
        incoming = count(storage, source, text, options, KeptPieces.of(Pieces(options.base)))
        return sources.put(storage, incoming, replace)


def count(storage: Storage, source: Source, text: Spooled, options: CorpusOptions, pieces: KeptPieces) -> Incoming:
    """A corpus that has been read, with its edges and terms."""
    from lexigraph.ingest.counting.edges import count_corpus
    from lexigraph.ingest.counting.scheduling import scheduler_at
    from lexigraph.ingest.terms.layer import derive_terms

    names, matched_with = storage.read(_names) if storage.exists else (NAMES.empty_table(), {})
    with scheduler_at(options.scheduler) as scheduler:
        counted = count_corpus(text, pieces, source.name, options.window, options.max_edges, scheduler, text.folder)
        layer = derive_terms(text, Names.of(names), source.name, scheduler)
    counted.graph.nodes["Document"] = document_nodes(text, source.name)
    source.counts.update({"tokens": counted.tokens} | counted.graph.counts())
    source.details.update(base=pieces.name, vocabulary=pieces.fingerprint, window=options.window)
    source.details.update(caps=counted.caps, tfidf_over=counted.tfidf_over)
    source.details.update(max_edges=options.max_edges, holds_out=text.holds_out)
    source = with_terms(source, layer, matched_with)
    return Incoming(source, counted.graph, sentences=text.sentences, terms=layer, pieces=pieces.to_table())


def kept_with(now: Snapshot, name: str, table: str) -> pa.Table | None:
    """A table that is kept with a corpus, if it has it and its files are whole."""
    if not now.has_folder(SOURCE_FILES, name) or now.damage(SOURCE_FILES, name, thorough=True):
        return None
    return TermFiles(now.folder(SOURCE_FILES, name)).kept(table)


def _names(now: Snapshot) -> tuple[pa.Table, dict[str, str]]:
    return workspace_names(now.graph), name_sources(now.catalog.sources())


def document_nodes(text: Spooled, source: str) -> pa.Table:
    ids = [document_id(source, number) for number in range(len(text.documents))]
    columns = {"id": pa.array(ids, pa.string()), "source": pa.repeat(source, len(ids))}
    columns |= {name: text.documents[name] for name in text.documents.column_names}
    return pa.table(columns).select(DOCUMENT.columns)


def with_terms(source: Source, layer: "TermLayer", matched_with: dict[str, str]) -> Source:
    """A corpus's record with its term layer's counts, and the sources whose names that was matched with."""
    caps = {name: cap for name, cap in source.details["caps"].items() if name not in TERM_EDGES} | layer.caps
    details = source.details | {"caps": caps, "matched_with": matched_with}
    return replace(source, counts=source.counts | layer.counts(), details=details)


def read(
    locations: Sequence[Location], name: str | None, options: CorpusOptions, folder: Path
) -> tuple[Source, Spooled]:
    tally = Tally()
    files, default, documents = open_corpus(locations, options, tally)
    name = source_name(name, default)
    with stage("Reading the corpus"):
        text = spool(documents, folder)
    if "train sentences" not in text.counts():
        raise empty(files[0], "training text")
    details = tally.details() | {"paths": paths_of(*locations)}
    for split, location in (("dev", options.dev), ("test", options.test)):
        if location:
            [details[f"{split}_path"]] = paths_of(location)
    return Source(name, "corpus", origin(*locations), text.counts(), details), text


def open_corpus(
    locations: Sequence[Location], options: CorpusOptions, tally: Tally
) -> tuple[list[File], str, Labelled]:
    """The files, the source's default name, and the documents, which are read as they are asked for."""
    require_at_least(2, window=options.window)
    require_at_least(1, max_edges=options.max_edges)
    if options.layout is not None:
        require_choice("layout", options.layout, LAYOUTS)
    files, default = resolve_corpus(locations)
    held_out = {}
    for split, location in (("dev", options.dev), ("test", options.test)):
        if location:
            held_out[split], _ = resolve_corpus([location])
    every_file = [*files, *(file for found in held_out.values() for file in found)]
    columns = corpus.columns_among(every_file, corpus.Columns(options.text_column, options.id_column, options.header))
    return files, default, _documents(files, held_out, columns, options.layout, tally)


def _documents(
    files: Sequence[File], held_out: dict[str, list[File]], columns: corpus.Columns, layout: str | None, tally: Tally
) -> Iterator[tuple[str, Document]]:
    """A file that is given as dev or test is never train, even if the corpus's folder has it."""
    given = {file.resolve() for found in held_out.values() for file in found if isinstance(file, Path)}
    for split, document in corpus.corpus_documents(files, columns, tally, given, layout):
        if split in held_out:
            tally.kept -= 1
            tally.skip(f"replaced by the given {split} split")
        else:
            yield split, document
    for split, found in held_out.items():
        for _, document in corpus.corpus_documents(found, columns, tally, layout=layout):
            yield split, document
