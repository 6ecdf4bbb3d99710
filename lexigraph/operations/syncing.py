"""`sync`: making sources match their files again."""

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError, require_choice
from lexigraph.ingest.files import digest_of, existing
from lexigraph.operations import reading, sources
from lexigraph.operations.corpus.rereading import Synced, sync_corpus
from lexigraph.store.records import Source
from lexigraph.store.storage import Storage


def sync(storage: Storage, name: str | None, dry_run: bool) -> list[Synced]:
    """Without a name, each source that came from files is synced, and one that fails does not stop the others."""
    known = storage.read(lambda now: now.catalog.sources())
    if name is not None:
        require_choice("source", name, known)
        return [_sync(storage, known[name], dry_run)]
    done = []
    for source in sorted(known.values(), key=lambda source: source.kind == "corpus"):  # Terms need today's names.
        if has_files(source) or source.details.get("lacks_its_files"):
            try:
                done.append(_sync(storage, source, dry_run))
            except InputError as error:
                done.append(Synced(source.name, failure=error.message))
    return done


def has_files(source: Source) -> bool:
    return bool(source.details.get("reading") or any(own["paths"] for own in source.details.get("readings", ())))


def _sync(storage: Storage, source: Source, dry_run: bool) -> Synced:
    if not has_files(source):
        raise InputError(
            f"`{source.name}` has no record of files to follow. To give it one, ingest them with ",
            Setting("name", source.name),
            ".",
        )
    if source.kind == "corpus":
        return sync_corpus(storage, source.name, dry_run)
    recorded = source.details["reading"]
    is_changed = digest_of(map(existing, recorded["paths"])) != recorded["stamp"]
    if is_changed:
        sources.put(
            storage, reading.read(source.kind, recorded["paths"], source.name, recorded["options"]), True, dry_run
        )
    return Synced(source.name, is_changed)
