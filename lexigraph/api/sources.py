"""Adding, replacing and removing sources. Input is read in full before the workspace is touched."""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from lexigraph.api.status import definition_sources
from lexigraph.core.errors import InputError, require_at_least
from lexigraph.core.graph import Graph
from lexigraph.core.pieces import Pieces
from lexigraph.core.progress import stage
from lexigraph.core.vectors import VectorTable
from lexigraph.ingest import corpus, datasets, definitions, nltk_data, triples, vectors, wordnet
from lexigraph.ingest.files import empty, existing, stem
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage
from lexigraph.store.vectors import save_vectors

log = logging.getLogger(__name__)

Location = str | Path
LINK = "overlaps"
LONGEST_NAME = 200


def ingest_triples(storage: Storage, location: Location, name: str | None) -> Source:
    with stage("Reading triples"):
        if folder := _wordnet(location):
            knowledge = wordnet.read_wordnet(folder, _name(name, "wordnet"))
        else:
            path, default = _resolve(location, "wn18")
            knowledge = triples.read_triples(path, _name(name, default))
    return _put_knowledge(storage, knowledge, "triples", location)


def ingest_definitions(
    storage: Storage, location: Location, name: str | None, word_column: str | None, text_column: str | None
) -> Source:
    with stage("Reading definitions"):
        if folder := _wordnet(location):
            knowledge = wordnet.read_glosses(folder, _name(name, "wordnet-glosses"))
        else:
            path, default = _resolve(location)
            knowledge = definitions.read_definitions(path, _name(name, default), word_column, text_column)
    return _put_knowledge(storage, knowledge, "definitions", location)


def ingest_corpus(
    storage: Storage,
    locations: Sequence[Location],
    name: str | None,
    held_out: dict[str, Location | None],
    window: int,
    base: str,
    max_edges: int | None,
    text_column: str | None,
) -> Source:
    from lexigraph.ingest.statistics import count_corpus

    require_at_least(2, window=window)
    require_at_least(1, max_edges=max_edges)
    with stage("Reading the corpus"):
        splits, default = _read_corpus(locations, text_column)
        for split, location in held_out.items():
            if location is not None:
                splits[split] = [d for ds in corpus.read_corpus([existing(location)], text_column).values() for d in ds]
    if not splits["dev"]:
        splits["train"], splits["dev"] = corpus.hold_out_dev(splits["train"])
    if not splits["train"]:
        raise empty(Path(locations[0]), "training text")
    name, pieces = _name(name, default), Pieces(base)
    counted = count_corpus(splits["train"], pieces, name, window, max_edges)
    counts = {f"{split} sentences": sum(map(len, documents)) for split, documents in splits.items() if documents}
    counts |= {"documents": len(splits["train"]), "tokens": counted.tokens} | counted.graph.counts()
    details = {"base": pieces.name, "vocabulary": pieces.fingerprint, "window": window}
    details |= {"caps": counted.caps, "tfidf_over": counted.tfidf_over}
    source = Source(name, "corpus", _origin(*locations), counts, details)
    return _put(storage, source, counted.graph, corpus.sentence_table(splits))


def ingest_vectors(storage: Storage, location: Location, name: str | None, limit: int | None, language: str) -> Source:
    require_at_least(1, limit=limit)
    skipped = Counter[str]()
    if _is_model(location):
        table, default = vectors.read_model_vectors(str(location), limit), Path(location).name
    else:
        path, default = _resolve(location, "glove", "numberbatch")
        table, skipped = vectors.read_vectors(path, limit, language)
    counts = {"vectors": len(table), "dimensions": table.width}
    source = Source(_name(name, default), "vectors", _origin(location), counts, {"skipped": dict(skipped)})
    return _put(storage, source, table=table)


def link(storage: Storage, least_overlap: float, max_edges: int) -> Source:
    from lexigraph.ingest.overlaps import link_definitions

    require_at_least(1, max_edges=max_edges)
    if not 0 <= least_overlap <= 1:
        raise InputError(f"`min-overlap` must be between 0 and 1, not {least_overlap}.")
    defined, sources = storage.read(lambda now: (pull(now.graph, Selection(["DEFINED_AS"])), now.catalog.sources()))
    if not len(defined.edges["DEFINED_AS"]):
        raise InputError("The graph has no definitions to link. Add some with `lexigraph ingest definitions PATH`.")
    graph = link_definitions(defined, LINK, least_overlap, max_edges)
    details = {"min_overlap": least_overlap, "caps": {"OVERLAPS": max_edges}, "inputs": definition_sources(sources)}
    return _put(storage, Source(LINK, "link", "definitions", {"OVERLAPS": 0} | graph.counts(), details), graph)


def remove(storage: Storage, name: str) -> None:
    def check(now: Snapshot) -> None:
        known = [*now.catalog.sources(), *now.catalog.runs()]
        if name not in known:
            raise InputError(f"There is no source or run named `{name}`. There are: {', '.join(known) or 'none'}.")

    storage.read(check)
    with storage.writing(f"remove {name}", replaces=name) as write:
        check(write.before)
        source = write.before.catalog.sources().get(name)
        if source is None:
            write.changes.removed_runs.append(name)
        elif source.kind != "vectors":
            write.put_graph(Graph.from_keys({}))


def _put_knowledge(storage: Storage, knowledge: Knowledge, kind: str, location: Location) -> Source:
    if not knowledge:
        raise empty(Path(location), kind)
    graph = knowledge.graph()
    source = Source(knowledge.source, kind, _origin(location), graph.counts(), {"skipped": dict(knowledge.skipped)})
    return _put(storage, source, graph)


def _put(
    storage: Storage,
    source: Source,
    graph: Graph | None = None,
    sentences: pa.Table | None = None,
    table: VectorTable | None = None,
) -> Source:
    tables = [*(graph.nodes | graph.edges).values()] if graph else []
    source = replace(source, fingerprint=_fingerprint([*tables, sentences], table))
    with storage.writing(f"ingest {source.name}", replaces=source.name) as write:
        old = write.before.catalog.sources().get(source.name)
        if old and old.kind != source.kind:
            raise InputError(
                f"`{source.name}` already names a source of {old.kind}. Choose another `--name`, or remove that one."
            )
        if old and old.origin != source.origin:
            log.warning("Replacing `%s`, which came from %s.", old.name, old.origin)
        if graph is not None:
            write.put_graph(graph)
        if sentences is not None:
            write.changes.sentences[source.name] = sentences
        if table is not None:
            save_vectors(table, write.new_folder("vectors", source.name))
        write.changes.sources.append(source)
    return source


def _fingerprint(tables: Iterable[pa.Table | None], vector_table: VectorTable | None) -> str:
    digest = hashlib.sha256()
    for table in filter(None, tables):
        for batch in table.combine_chunks().to_batches():
            digest.update(batch.serialize())
    if vector_table is not None:
        digest.update("\n".join(vector_table.words).encode())
        digest.update(vector_table.matrix.data)
    return digest.hexdigest()[:16]


def _read_corpus(locations: Sequence[Location], text_column: str | None) -> tuple[corpus.Splits, str]:
    if not locations:
        raise InputError("No corpus was given. Give a file, a folder, or one of cola, sst2, brown and wordnet.")
    if len(locations) == 1 and _is_named(locations[0], "brown"):
        return {"train": list(nltk_data.brown_documents()), "dev": []}, "brown"
    if len(locations) == 1 and (folder := _wordnet(locations[0])):
        examples = dict.fromkeys(example for synset in wordnet.read_synsets(folder) for example in synset.examples)
        return {"train": [[example] for example in examples], "dev": []}, "wordnet-examples"
    resolved = [_resolve(location, "cola", "sst2") for location in locations]
    return corpus.read_corpus([path for path, _ in resolved], text_column), resolved[0][1]


def _is_named(location: Location, *names: str) -> bool:
    """A file of the same name wins over a named set."""
    return isinstance(location, str) and location.lower() in names and not Path(location).exists()


def _wordnet(location: Location) -> wordnet.Folder | None:
    """The WordNet database that a location names, if it does."""
    if _is_named(location, "wordnet"):
        return wordnet.require_wordnet()
    return Path(location).expanduser() if Path(location, "data.noun").expanduser().exists() else None


def _resolve(location: Location, *names: str) -> tuple[Path, str]:
    """The path to read, and the source's default name. A file called `train` is named after its folder."""
    if _is_named(location, *names):
        return datasets.download(str(location).lower()), str(location).lower()
    path = existing(location)
    return path, stem(path.resolve().parent) if stem(path).lower() == "train" else stem(path)


def _is_model(location: Location) -> bool:
    path = Path(location).expanduser()
    if path.exists() or isinstance(location, Path):
        return (path / "config.json").exists()
    is_file_name = re.search(r"\.(txt|vec|bin|gz|bz2|xz|zip|w2v|tsv|csv)$", location, re.IGNORECASE)
    return bool(re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", location)) and not (
        is_file_name or _is_named(location, *datasets.DATASETS)
    )


def _name(given: str | None, default: str) -> str:
    name = default if given is None else given.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"{name[:40]!r} cannot name a source. Give `--name` 1 to {LONGEST_NAME} printable characters.")
    return name


def _origin(*locations: Location) -> str:
    return ", ".join(map(str, locations[:3])) + (f" and {len(locations) - 3} more" if locations[3:] else "")
