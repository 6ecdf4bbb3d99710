"""Adding documents to a corpus. The result is what reading all of them at once would give."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.advice import Message, Setting
from lexigraph.core.disk import scratch_folder
from lexigraph.core.errors import InputError
from lexigraph.core.graph import among, rows_by_key
from lexigraph.core.progress import stage
from lexigraph.core.schema import DOCUMENT, document_id
from lexigraph.ingest.appending import joined, without_known
from lexigraph.ingest.counting.kept_pieces import KeptPieces
from lexigraph.ingest.splits import DOCUMENTS, Spooled, respool, with_dev, write_documents
from lexigraph.ingest.tally import Tally
from lexigraph.operations import corpora, sources
from lexigraph.operations.corpora import CorpusOptions
from lexigraph.operations.incoming import Incoming
from lexigraph.operations.locations import Location, origin, paths_of, resolve_corpus, source_name
from lexigraph.operations.naming import source_to_replace
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage
from lexigraph.text.hub import DEFAULT_BASE
from lexigraph.text.pieces import Pieces

log = logging.getLogger(__name__)

_DEFAULTS = {"window": 20, "base": DEFAULT_BASE, "max_edges": None}
"""The settings that a corpus was counted with, and the value of each that stands for "not given"."""
_ADDED_TO = " and later additions"


class _Overtaken(Exception):
    """Another write changed the corpus while it was being counted."""


@dataclass(frozen=True)
class _Stored:
    source: Source
    text: Spooled
    pieces: pa.Table | None


def append(
    storage: Storage, locations: Sequence[Location], name: str | None, options: CorpusOptions, dry_run: bool
) -> Source:
    while True:
        with scratch_folder() as folder:
            stored = _stored(storage, locations, name, folder)
            try:
                if stored is None:
                    return _start(storage, locations, name, options, dry_run, folder)
                return _append(storage, stored, locations, _with_own_settings(options, stored.source), dry_run)
            except _Overtaken:
                log.warning("The corpus changed meanwhile, so the documents are added again.")


def _start(
    storage: Storage,
    locations: Sequence[Location],
    name: str | None,
    options: CorpusOptions,
    dry_run: bool,
    folder: Path,
) -> Source:
    source, text = corpora.read(locations, name, options, _new_folder(folder))
    if dry_run:
        sources.require_name(storage, source, replace=True)
        return source
    incoming = corpora.count(storage, source, text, options, KeptPieces.of(Pieces(options.base)))
    with storage.writing(f"append to {source.name}") as write:
        known = [other.name for other in write.before.catalog.sources().values() if other.kind == "corpus"]
        if source.name in known or (name is None and known):
            raise _Overtaken
        source_to_replace(write.before, source, replace=False)
        source = sources.put_in(write, incoming)
    log.warning("There was no corpus `%s` to append to, so it is a new one.", source.name)
    return source


def _append(
    storage: Storage, stored: _Stored, locations: Sequence[Location], options: CorpusOptions, dry_run: bool
) -> Source:
    old = stored.source
    tally = Tally()
    _, _, documents = corpora.open_corpus(locations, options, tally)
    known: Counter[str] = Counter()
    with stage("Reading the corpus"):
        new = write_documents(without_known(documents, stored.text, known), _new_folder(stored.text.folder))
    tally.kept -= known.total()
    tally.skip("already in the corpus", known.total())
    report = tally.details() | {"appended": len(new.documents)}
    if not dry_run:
        del report["sample"]
    if not len(new.documents):
        return replace(old, details=old.details | report)

    if stored.text.holds_out and not new.count("dev"):
        new = with_dev(new, earlier=stored.text)
    _warn_of_namesakes(old.name, stored.text, new)
    text = joined(stored.text, new, by_split=not stored.text.holds_out, folder=_new_folder(stored.text.folder))
    report |= {key: value for key, value in old.details.items() if key in ("dev_path", "test_path")}
    report["paths"] = list(dict.fromkeys([*old.details.get("paths", [old.origin]), *paths_of(*locations)]))
    source = Source(old.name, "corpus", _origin(old, locations), text.counts(), report)
    if dry_run:
        return source
    incoming = _without_deleted(corpora.count(storage, source, text, options, _pieces(stored, options.base)))
    with storage.writing(f"append to {old.name}", replaces=old.name) as write:
        current = write.before.catalog.sources().get(old.name)
        if current is None or current.fingerprint != old.fingerprint:
            raise _Overtaken
        return sources.put_in(write, incoming)


def _pieces(stored: _Stored, base: str) -> KeptPieces:
    """The corpus's own tokenizer. `base` may name another place for it."""
    details = stored.source.details
    if stored.pieces is not None and base == details["base"]:
        return KeptPieces.from_table(stored.pieces)
    pieces = KeptPieces.of(Pieces(base))
    if pieces.fingerprint != details["vocabulary"]:
        raise InputError(
            f"`{base}` does not split words as `{stored.source.name}` was counted. Leave ",
            Setting("base"),
            " out, or ingest all of the corpus again without ",
            Setting("append", True),
            ".",
        )
    return pieces


def _new_folder(parent: Path) -> Path:
    return Path(mkdtemp(dir=parent))


def _origin(old: Source, locations: Sequence[Location]) -> str:
    return old.origin if old.origin == origin(*locations) else old.origin.removesuffix(_ADDED_TO) + _ADDED_TO


def _stored(storage: Storage, locations: Sequence[Location], name: str | None, folder: Path) -> _Stored | None:
    """The corpus to append to: the named one, else the one that the path would name, else the only one."""
    if not storage.exists:
        return None
    _, default = resolve_corpus(locations)
    wanted = source_name(name, default)

    def read(now: Snapshot) -> _Stored | None:
        known = {source.name: source for source in now.catalog.sources().values() if source.kind == "corpus"}
        source = known.get(wanted)
        if source is None and name is None and known:
            if len(known) > 1:
                raise InputError("There are several corpora. Give ", Setting("name"), f" one of: {', '.join(known)}.")
            [source] = known.values()
        if source is None:
            return None
        pieces = corpora.kept_with(now, source.name, "pieces")
        return _Stored(source, _text_of(now, source, _new_folder(folder)), pieces)

    return storage.read(read)


def _text_of(now: Snapshot, source: Source, folder: Path) -> Spooled:
    """A document whose node a user deleted has no name. A corpus that does not say it holds out was given its dev."""
    is_format_1 = not now.has_folder(SOURCE_FILES, source.name)
    text = respool(now.catalog.sentence_batches(source.name), folder, renumber=is_format_1)
    holds_out = source.details.get("holds_out", "dev sentences" not in source.counts)
    if is_format_1:
        return replace(text, holds_out=holds_out)
    count = pc.max(text.sentences["document"]).as_py() + 1
    ids = pa.array([document_id(source.name, number) for number in range(count)])
    documents = rows_by_key(now.graph.nodes(DOCUMENT), "id", ids).select(DOCUMENTS.names)
    documents = documents.set_column(DOCUMENTS.names.index("split"), "split", _document_splits(text))
    return replace(text, documents=documents, holds_out=holds_out)


def _document_splits(text: Spooled) -> pa.Array:
    """The sentences have the last word. Of the splits that one document can mix, `train` sorts last."""
    splits = text.sentences.group_by("document").aggregate([("split", "max")]).sort_by("document")
    return splits["split_max"].combine_chunks()


def _without_deleted(incoming: Incoming) -> Incoming:
    """A document that a user deleted from the graph stays deleted."""
    assert incoming.graph and incoming.terms
    documents = incoming.graph.nodes["Document"]
    documents = documents.filter(documents["name"].is_valid())
    incoming.graph.nodes["Document"] = documents
    mentions = incoming.terms.edges["MENTIONS"]
    incoming.terms.edges["MENTIONS"] = mentions.filter(among(mentions["start"], documents["id"]))
    return incoming


def _with_own_settings(options: CorpusOptions, source: Source) -> CorpusOptions:
    details = source.details
    caps = {details["caps"].get(name) for name in ("PMI", "TFIDF", "NEXT")}
    given_cap = caps.pop() if len(caps) == 1 else None  # Only a cap that was given is the same for all three.
    own = {"window": details["window"], "base": details["base"], "max_edges": details.get("max_edges", given_cap)}
    for setting in ("window", "max_edges"):
        if getattr(options, setting) not in (_DEFAULTS[setting], own[setting]):
            raise InputError(
                f"`{source.name}` was counted with another ",
                Setting(setting),
                ". Leave that out, or ingest all of the corpus again without ",
                Setting("append", True),
                ".",
            )
    if options.base != _DEFAULTS["base"]:
        own["base"] = options.base
    return replace(options, **own)


def _warn_of_namesakes(corpus: str, stored: Spooled, new: Spooled) -> None:
    names = new.documents["name"].filter(among(new.documents["name"], stored.documents["name"].drop_null()))
    if len(names):
        others = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
        log.warning(
            Message(
                f"`{corpus}` has other text under the name of `{names[0]}`{others}, and keeps both. "
                "To keep only the new text, ingest all of the corpus again without ",
                Setting("append", True),
                ".",
            )
        )
