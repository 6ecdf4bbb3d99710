"""Converting what a workspace or a dump of format 1 or 2 holds. No other operation knows those formats.

Each source and run shows by itself whether it has been converted, so an upgrade that was killed can start again.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pyarrow.compute as pc

from lexigraph.core.corpus import with_column
from lexigraph.core.disk import scratch_folder
from lexigraph.core.graph import Graph, among
from lexigraph.core.schema import PIECE_EDGES, TERM_EDGES
from lexigraph.index.names import Names
from lexigraph.index.vocabulary import TERMS
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.splits import Spooled, spool
from lexigraph.ingest.glossaries.entries import entries_of
from lexigraph.operations.concepts import CLAIMS_FILE, claims_in_graph
from lexigraph.operations.corpus.storing import Prepared, save_files, with_terms
from lexigraph.operations.derived import edge_hashes
from lexigraph.operations.kinds import MODEL_KINDS, trained_on
from lexigraph.operations.naming import FETCHED_ORIGIN, OWN_DEFINITIONS_ORIGIN
from lexigraph.operations.status import evidence_for, name_sources
from lexigraph.operations.syncing import has_files
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.corpus_files import SENTENCES_FILE, read_kept
from lexigraph.store.dump import Contents, put_contents
from lexigraph.store.export.folders import write_table
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.integrity.checksums import folder_faults
from lexigraph.store.records import Run, Source
from lexigraph.store.storage import Write

Sentences = Callable[[str], Iterable[tuple[str, int, str]]]


def convert_workspace(write: Write) -> None:
    now = write.before
    sources, runs = list(now.catalog.sources().values()), list(now.catalog.runs().values())
    folders = {key: now.unchecked_folder(*key) for key in now.catalog.folders()}
    with scratch_folder() as scratch:
        old = Contents(pull(now.graph, Selection()), sources, runs, folders)
        put_contents(write, convert(old, now.catalog.old_sentences, scratch))
    write.changes.runs = [run for run in write.changes.runs if ("runs", run.name) in write.changes.folders]


def convert(old: Contents, sentences: Sentences, scratch: Path) -> Contents:
    """Returns every source and run, with only the nodes, edges and folders that are new. A damaged run is left."""
    added = Graph.from_keys({})
    folders = {}
    sources = {}
    for number, source in enumerate(old.sources):
        own = old.folders.get((SOURCE_FILES, source.name))
        folder = scratch / f"source-{number}"
        folder.mkdir()
        if source.kind == "corpus" and not (own and (own / SENTENCES_FILE).exists()):
            source, graph = _corpus(old, source, sentences(source.name), folder, scratch)
            added = added.plus(graph)
        elif source.kind == "definitions" and "NAMES" not in source.counts:
            defined = old.graph.keyed("DEFINED_AS")
            entries = entries_of(defined.filter(among(defined["source"], [source.name])), old.graph.nodes["Definition"])
            source = replace(source, counts=entries.counts() | source.counts)
            added = added.plus(entries)
        elif source.kind == "triples" and own is None:
            write_table(claims_in_graph(old.graph, source.name), folder / CLAIMS_FILE)
        elif source.kind == "link" and own and not folder_faults(own, thorough=True):
            write_table(read_kept(own, "search"), folder / "search.parquet")
            write_table(edge_hashes(old.graph, ["OVERLAPS"]), folder / "derived.parquet")
        if any(folder.iterdir()):
            folders[SOURCE_FILES, source.name] = folder
        may_have_files = source.kind != "link" and source.origin not in (OWN_DEFINITIONS_ORIGIN, FETCHED_ORIGIN)
        if may_have_files and not has_files(source):
            source = replace(source, details=source.details | {"lacks_its_files": True})
        sources[source.name] = source

    runs = []
    for number, run in enumerate(old.runs):
        own = old.folders["runs", run.name]
        if run.kind in MODEL_KINDS and "learned_from" not in run.details and not folder_faults(own, thorough=True):
            folders["runs", run.name] = scratch / f"run-{number}"
            run = _run(run, own, folders["runs", run.name], sources, sentences)
        runs.append(run)
    return Contents(added, list(sources.values()), runs, folders)


def _corpus(
    old: Contents, source: Source, rows: Iterable[tuple[str, int, str]], folder: Path, scratch: Path
) -> tuple[Source, Graph]:
    """Its splits and its documents' ids stay as they are. Format 1 had no Document nodes and no terms."""
    own = old.folders.get((SOURCE_FILES, source.name))
    nodes = {node["id"]: node for node in old.graph.nodes["Document"].to_pylist()}
    splits: list[str] = []

    def documents() -> Iterator[tuple[str, Document]]:
        by_document = groupby(rows, lambda row: row[1] if own else row[:2])  # Format 1 numbered each split apart.
        for number, (_, group) in enumerate(by_document):
            own_splits, places, texts = zip(*group, strict=True)
            splits.extend(own_splits)
            node = nodes.get(f"{source.name}:{number}", {})
            name = node.get("name") or f"{own_splits[0]} {places[0] + 1}"
            file, _, line = name.rpartition(":")
            document = Document.of(list(texts), name, node.get("title"))
            yield max(own_splits), replace(document, file=file if line.isdecimal() else "")

    text = spool(documents(), scratch)
    stored = with_column(text.documents, "id", [f"{source.name}:{number}" for number in range(len(text.documents))])
    if source.details.get("holds_out", "dev sentences" not in source.counts):
        stored = with_column(stored, "given", pc.replace_substring(stored["given"], "dev", "train"))
    is_train = [split == "train" for split in splits]
    text = Spooled(with_column(with_column(text.sentences, "split", splits), "counted", is_train), stored, scratch)

    caps = {source.details["caps"].get(name) for name in ("PMI", "TFIDF", "NEXT")}
    given_cap = caps.pop() if len(caps) == 1 else None  # Only a cap that was given is the same for all three.
    details = {"max_edges": given_cap, "paths": [source.origin], "readings": []} | source.details
    edges = {name: table.filter(among(table["source"], [source.name])) for name, table in old.graph.edges.items()}
    tables = {"derived": edge_hashes(Graph(old.graph.nodes, edges), PIECE_EDGES + TERM_EDGES)}
    corpus = Prepared(replace(source, details=details), text, tables)
    if own and not folder_faults(own, thorough=True):
        kept = {path.stem for path in own.glob("*.parquet")} - {"mentions", "candidates"}
        tables |= {name: read_kept(own, name) for name in kept}
        tables["terms"] = tables["terms"].select(TERMS.names)
    else:
        names = Names.of(old.graph.keyed("NAMES"), old.graph.keyed("DEFINED_AS"))
        derived = with_terms(corpus, names, name_sources({other.name: other for other in old.sources}))
        corpus = replace(corpus, tables=derived.tables) if own else derived
    save_files(corpus, folder)
    return corpus.source, corpus.graph


def _run(run: Run, old: Path, new: Path, sources: dict[str, Source], sentences: Sentences) -> Run:
    """Our own models of format 1 lack whole parts of today's. They count as having had no evidence to learn from."""
    if run.kind == "mgbert":
        from lexigraph.models.masked_words.upgrade import convert as convert_filler

        rows = [row for corpus in trained_on(run) for row in sentences(corpus)]
        convert_filler(old, new, *([text for own, _, text in rows if own == split] for split in ("train", "dev")))
        is_format_2 = (old / "ranker.safetensors").exists()
        is_fine_tuned = bool(run.settings.get("epochs") or run.settings.get("max_steps"))
    else:
        from lexigraph.models.imputation.upgrade import convert as convert_imputer

        convert_imputer(old, new)
        is_format_2 = "format" in json.loads((old / "kg2vec.json").read_text())
        is_fine_tuned = False
    learned_from = None
    if run.settings["preset"] != "paper" and not is_fine_tuned:
        used = {name: sources[name] for name in run.sources if name in sources and is_format_2}
        learned_from = evidence_for(run.kind, run.sources, used)
    return replace(run, details=run.details | {"learned_from": learned_from})
