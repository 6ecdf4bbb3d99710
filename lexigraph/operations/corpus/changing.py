"""Ingesting a corpus, and changing its documents. The result is always what reading them all at once would give."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import regex

from lexigraph.core.disk import scratch_folder
from lexigraph.core.errors import InputError
from lexigraph.core.graph import among
from lexigraph.core.hashing import hashes
from lexigraph.core.paths import user_path
from lexigraph.core.progress import stage
from lexigraph.ingest.corpus.reader import documents_in
from lexigraph.ingest.corpus.revising import with_ids
from lexigraph.ingest.corpus.splits import Spooled, arranged, spool
from lexigraph.ingest.files import lasting_path
from lexigraph.ingest.tally import Tally
from lexigraph.operations import sources
from lexigraph.operations.corpus.readings import Reading
from lexigraph.operations.corpus.storing import (
    REMOVED,
    Counting,
    Overtaken,
    Prepared,
    Stored,
    names_in,
    put_in,
    stored_documents,
    with_counts,
    with_terms,
)
from lexigraph.operations.locations import origin, paths_of, resolve_corpus, source_name
from lexigraph.operations.naming import source_to_replace
from lexigraph.operations.runs import pick_source
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage

log = logging.getLogger(__name__)

# The statistics of word pieces wait for `update` in a corpus of more characters than this, which takes seconds to
# count, until they lag behind this share of it.
ALWAYS_COUNTED = 1_000_000
MOST_UNCOUNTED_SHARE = 0.1

_ADDED_TO = " and later additions"
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


def ingest(
    storage: Storage,
    reading: Reading,
    name: str | None,
    counting: Counting,
    replaces: bool,
    dry_run: bool,
    is_overtaken: Callable[[Snapshot], bool] = lambda _: False,
) -> Source:
    """A dry run only reads, and counts nothing."""
    tally = Tally()
    parts = reading.parts(tally)
    files, default = resolve_corpus(reading.paths)
    name = source_name(name, default)
    with scratch_folder() as folder:
        with stage("Reading the corpus"):
            read = spool(documents_in(parts, tally), folder)
        if not read.count("train"):
            raise tally.nothing(files[0], "training text" if tally.kept else "text")
        text = arranged((read, np.ones(len(read.documents), bool)))
        details = tally.details() | {"paths": paths_of(*reading.paths), "readings": [asdict(reading.lasting())]}
        source = Source(name, "corpus", origin(*reading.paths), text.counts(), details, _fingerprint(text, counting))
        sources.require_name(storage, source, replaces)
        if dry_run:
            return source
        earlier = storage.read(lambda now: stored_documents(now, name).to_pylist()) if storage.exists else []
        corpus = Prepared(source, with_ids(text, name, earlier, [row["id"] for row in earlier]), {})
        corpus = with_terms(with_counts(corpus, counting), *names_in(storage), counting.scheduler)
        with storage.writing(f"ingest {name}", replaces=name) as write:
            if is_overtaken(write.before):
                raise Overtaken
            old = source_to_replace(write.before, source, replaces)
            source, change = put_in(write, corpus)
            write.change_graph(change)
    if old:
        sources.say_replaced(old, source)
    return source


def _fingerprint(text: Spooled, counting: Counting) -> str:
    settings = repr(replace(counting, scheduler=None))
    columns = (" ".join(text.documents[column].to_pylist()) for column in ("digest", "given"))
    return f"{hashes([settings + ''.join(columns)])[0]:016x}"


@dataclass(frozen=True)
class Revision:
    """`is_gone` marks the stored documents that go, and `is_new` those of `new` that come.

    `removed` has the digests of texts that must not be read again, if that changes. `details` are for the source.
    """

    old: Spooled
    is_gone: np.ndarray
    new: Spooled
    is_new: np.ndarray
    details: dict[str, Any] = field(default_factory=dict)
    removed: set[str] | None = None

    @classmethod
    def removing(cls, stored: Stored, is_gone: np.ndarray) -> "Revision":
        removed = removed_texts(stored) | set(stored.text.documents["digest"].filter(is_gone).to_pylist())
        return cls(stored.text, is_gone, spool([], stored.text.folder), np.zeros(0, bool), removed=removed)


def removed_texts(stored: Stored) -> set[str]:
    deleted = stored.text.documents["digest"].filter(~stored.is_in_graph)
    return {*stored.tables["removed"]["digest"].to_pylist(), *deleted.to_pylist()}


def revise(
    storage: Storage,
    name: str,
    revision_of: Callable[[Stored], Revision],
    dry_run: bool = False,
    counts: bool = False,
    scheduler: str | None = None,
) -> Source:
    """Change a corpus's documents. Those that a user has deleted from the graph go too."""
    while True:
        with scratch_folder() as folder:
            stored = storage.read(lambda now: Stored.read(now, pick_source(now, "corpus", name), folder))
            try:
                return _revise(storage, stored, revision_of(stored), dry_run, counts, scheduler)
            except Overtaken:
                log.warning("The corpus changed meanwhile, so it is read again.")


def recount(storage: Storage, name: str) -> None:
    """Bring a corpus's statistics of word pieces up to date."""
    revise(storage, name, lambda stored: Revision.removing(stored, ~stored.is_in_graph), counts=True)


def remove_documents(storage: Storage, name: str, wanted: Sequence[str] = ()) -> None:
    """`wanted` are documents' names or ids."""

    def revision(stored: Stored) -> Revision:
        documents = stored.text.documents
        is_gone = np.zeros(len(documents), bool)
        for document in wanted:
            is_named = among(documents["name"], [document]) & stored.is_in_graph
            if is_named.sum() > 1 and len(set(documents["path"].filter(is_named).to_pylist()) - {None}) != 1:
                ids = ", ".join(documents["id"].filter(is_named).to_pylist())
                raise InputError(f"`{name}` has several documents called `{document}`. Give one of their ids: {ids}.")
            is_meant = is_named | among(documents["id"], [document])
            if not is_meant.any():
                is_meant = among(documents["path"], [lasting_path(user_path(document)) or ""])
            if not is_meant.any():
                raise InputError(f"`{name}` has no document `{document}`. Give its name, its id or its file's path.")
            is_gone |= is_meant
        return Revision.removing(stored, is_gone)

    revise(storage, name, revision)


def _revise(
    storage: Storage, stored: Stored, revision: Revision, dry_run: bool, must_count: bool, scheduler: str | None
) -> Source:
    old = stored.source
    is_gone = revision.is_gone | ~stored.is_in_graph
    details = {key: value for key, value in old.details.items() if key != "appended"} | revision.details
    if not dry_run:
        details.pop("sample", None)
    if not (must_count or is_gone.any() or revision.is_new.any() or details["readings"] != old.details["readings"]):
        return replace(old, details=details)
    if is_gone.all() and not revision.is_new.any():
        if not dry_run:
            sources.remove(storage, old.name, "source")
        return old

    before = revision.old.documents.to_pylist()
    new = arranged((revision.new, revision.is_new)) if revision.is_new.any() else spool([], stored.text.folder)
    new = with_ids(
        new, old.name, list(compress(before, revision.is_gone & stored.is_in_graph)), [row["id"] for row in before]
    )
    text = arranged((revision.old, ~is_gone), (new, np.ones(len(new.documents), bool)))
    if not text.count("train"):
        raise InputError(f"That would leave `{old.name}` with no training text. Remove the whole source instead.")
    counting = Counting(details["window"], details["base"], details["max_edges"], scheduler)
    counts = {key: count for key, count in old.counts.items() if not key.endswith(" sentences")}
    source = replace(old, counts=text.counts() | counts | text.counts(), details=details)
    if details["paths"] != old.details["paths"]:
        source = replace(source, origin=old.origin.removesuffix(_ADDED_TO) + _ADDED_TO)
    if dry_run:
        return source

    tables = dict(stored.tables)
    if is_gone.any() or len(new.documents):
        source = replace(source, fingerprint=_fingerprint(text, counting))
        tables.pop("candidates", None)
    removed = removed_texts(stored) if revision.removed is None else revision.removed
    corpus = Prepared(source, text, tables | {"removed": pa.table([sorted(removed)], schema=REMOVED)})
    waits = not must_count and _may_wait(corpus, revision.old, is_gone, new)
    corpus = with_terms(corpus if waits else with_counts(corpus, counting), *names_in(storage), scheduler)
    with storage.writing(f"revise {old.name}", replaces=None if waits else old.name) as write:
        source, change = put_in(write, corpus, stored)
        write.change_graph(replace(change, loses_no_word=waits))
    return source


def _may_wait(corpus: Prepared, old: Spooled, is_gone: np.ndarray, new: Spooled) -> bool:
    """Whether the statistics of word pieces may stay as they are. If they then lag, the source's details say so.

    They never wait when a word leaves the corpus, since the graph would still have that word.
    """
    text = corpus.text
    characters = text.characters()
    was_counted = is_gone[old.sentences["document"].to_numpy()] & old.sentences["counted"].to_numpy()
    lost = corpus.source.details.get("uncounted", 0) + int(old.characters()[was_counted].sum())
    lag = lost + characters[text.sentences["counted"].to_numpy() != among(text.sentences["split"], ["train"])].sum()
    if characters.sum() <= ALWAYS_COUNTED or lag > MOST_UNCOUNTED_SHARE * characters.sum():
        return False
    missing = _words(old.texts_of(is_gone)) - _words(new.sentences["text"].to_pylist())
    for batch in text.sentences.to_batches() if missing else ():
        remaining = " ".join(batch["text"].to_pylist()).lower()
        missing = {word for word in missing if word not in remaining}
    if lag and not missing:
        corpus.source.details["uncounted"] = lost
    return not missing


def _words(sentences: list[str]) -> set[str]:
    return set(_WORD.findall(" ".join(sentences).lower()))
