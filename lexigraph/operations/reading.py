"""Reading a knowledge graph, a dictionary or a vector table. Nothing here touches a workspace, so it is the dry run."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from lexigraph.core.errors import InputError, require_at_least
from lexigraph.core.graph import Graph
from lexigraph.core.progress import stage
from lexigraph.ingest import vectors
from lexigraph.ingest.files import File, digest_of, existing
from lexigraph.ingest.glossaries.collecting import Glossary
from lexigraph.ingest.glossaries.reader import read_definitions as read_glossary
from lexigraph.ingest.graphs.columns import TripleColumns
from lexigraph.ingest.graphs.limits import TooLong
from lexigraph.ingest.graphs.reader import read_triples as read_graph
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.ingest.tally import Tally
from lexigraph.operations.incoming import Incoming
from lexigraph.operations.locations import Location, is_model, lasting_location, origin, paths_of, resolve, source_name
from lexigraph.store.records import Source
from lexigraph.vectors.table import VectorTable

_SAMPLE_ROWS = 5
_SAMPLE_VALUES = 4


def read(kind: str, locations: Sequence[Location], name: str | None, options: dict[str, Any]) -> Incoming:
    """`options` are those of the kind's reader. They are recorded with a digest of the files, for `sync`."""
    paths = [lasting_location(location) for location in locations]
    stamp = digest_of(existing(path) for path in paths if path) if all(paths) else None
    incoming = _READERS[kind](locations, name, **options)
    incoming.source.details["reading"] = stamp and {"paths": paths, "options": options, "stamp": stamp}
    return incoming


def _read_triples(locations: Sequence[Location], name: str | None, language: str, **columns: Any) -> Incoming:
    if not locations:
        raise InputError("No knowledge graph was given. Give a file, a folder, wn18 or wordnet.")
    found = [resolve(location, "wn18", "wordnet") for location in locations]
    path, default = found[0]
    name = source_name(name, default)
    with stage("Reading triples"):
        knowledge = read_graph([file for file, _ in found], name, language, TripleColumns(**columns))
        graph = _graph(knowledge, path)
    source = Source(name, "triples", origin(*locations), graph.counts(), _details(knowledge.tally, *locations))
    return Incoming(source, graph, claims=knowledge.claims())


def _read_definitions(
    locations: Sequence[Location],
    name: str | None,
    word_column: str | None,
    text_column: str | None,
    language: str,
    header: bool | None = None,
) -> Incoming:
    [location] = locations
    path, default = resolve(location, "wiktionary", "wordnet")
    name = source_name(name, "wordnet-glosses" if default == "wordnet" else default)
    with stage("Reading definitions"):
        glossary = read_glossary(path, name, word_column, text_column, language, header)
        graph = _graph(glossary, path)
    details = _details(glossary.tally, location)
    return Incoming(Source(name, "definitions", origin(location), graph.counts(), details), graph)


def _details(tally: Tally, *locations: Location) -> dict[str, Any]:
    return tally.details() | {"paths": paths_of(*locations)}


def _graph(knowledge: Knowledge | Glossary, path: File) -> Graph:
    try:
        return knowledge.graph()
    except TooLong as error:
        raise error.found_in(path) from None


def _read_vectors(locations: Sequence[Location], name: str | None, limit: int | None, language: str) -> Incoming:
    [location] = locations
    require_at_least(1, limit=limit)
    if is_model(location):
        default = Path(location).name
        table = vectors.read_model_vectors(str(location), limit)
        tally = Tally({"a model's input embeddings": None}, len(table))
    else:
        path, default = resolve(location, "glove", "numberbatch")
        table, tally = vectors.read_vectors(path, limit, language)
    tally.sample = _first_rows(table)
    counts = {"vectors": len(table), "dimensions": table.width}
    source = Source(source_name(name, default), "vectors", origin(location), counts, _details(tally, location))
    return Incoming(source, vectors=table)


def _first_rows(table: VectorTable) -> list[dict[str, str]]:
    rows = []
    for word, vector in zip(table.words[:_SAMPLE_ROWS], table.matrix, strict=False):
        values = [f"{value:.3g}" for value in vector[:_SAMPLE_VALUES]]
        if table.width > _SAMPLE_VALUES:
            values.append("…")
        rows.append({"word": word, "vector": " ".join(values)})
    return rows


_READERS: dict[str, Callable[..., Incoming]] = {
    "triples": _read_triples,
    "definitions": _read_definitions,
    "vectors": _read_vectors,
}
