"""Reading a corpus's files again: `--append`, which deletes nothing, and `sync`, which follows the files."""

import glob
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.advice import Action, Message, Setting
from lexigraph.core.corpus import with_column
from lexigraph.core.errors import InputError
from lexigraph.core.graph import among
from lexigraph.core.progress import stage
from lexigraph.ingest.corpus.reader import Part, documents_in
from lexigraph.ingest.corpus.revising import is_numbered, superseded
from lexigraph.ingest.corpus.splits import Spooled, spool
from lexigraph.ingest.files import lasting_path
from lexigraph.ingest.tally import Tally
from lexigraph.operations.corpus.changing import Revision, ingest, removed_texts, revise
from lexigraph.operations.corpus.readings import Places, Reading
from lexigraph.operations.corpus.storing import Counting, Overtaken, Stored
from lexigraph.operations.locations import Location, lasting_location, paths_of, resolve_corpus, source_name
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage
from lexigraph.text.pieces import Pieces

log = logging.getLogger(__name__)


def append(storage: Storage, reading: Reading, name: str | None, counting: Counting, dry_run: bool) -> Source:
    """To the named corpus, else the one that the path would name, else the only one. With none, it starts one."""
    wanted = source_name(name, resolve_corpus(reading.paths)[1])

    def target(now: Snapshot) -> Source | None:
        known = {source.name: source for source in now.catalog.sources().values() if source.kind == "corpus"}
        if wanted in known or name is not None:
            return known.get(wanted)
        if len(known) > 1:
            raise InputError("There are several corpora. Give ", Setting("name"), f" one of: {', '.join(known)}.")
        return next(iter(known.values()), None)

    while (source := storage.read(target) if storage.exists else None) is None:
        try:
            started = ingest(storage, reading, name, counting, False, dry_run, lambda now: target(now) is not None)
        except Overtaken:
            continue
        log.warning("There was no corpus `%s` to append to, so it is a new one.", wanted)
        return started
    _require_own_counting(source, counting)
    return revise(
        storage, source.name, lambda stored: _appending(stored, reading), dry_run, scheduler=counting.scheduler
    )


def _require_own_counting(source: Source, given: Counting) -> None:
    differs = [
        key
        for key in ("window", "max_edges")
        if getattr(given, key) not in (getattr(Counting, key), source.details[key])
    ]
    if (
        given.base not in (Counting.base, source.details["base"])
        and Pieces(given.base).fingerprint != source.details["vocabulary"]
    ):
        differs.append("base")
    if differs:
        raise InputError(
            f"`{source.name}` was counted with another ",
            Setting(differs[0]),
            ". Leave that out, or ingest all of the corpus again without ",
            Setting("append", True),
            ".",
        )


def _appending(stored: Stored, given: Reading) -> Revision:
    tally = Tally()
    readings = _readings_of(stored)
    parts, others = _as_read_before(given, readings, tally)
    if others.paths:
        known = {part.stamp for part in parts}
        parts += [part for part in others.parts(tally) if part.stamp not in known]
        readings = _with_reading(readings, others.lasting())
    old = stored.text
    new = _read_changed(old, parts, tally)
    unchanged = int(among(old.documents["stamp"], [part.stamp for part in parts]).sum())
    if not tally.kept and not unchanged:
        raise tally.nothing(Path(given.paths[0]), "text")

    is_gone = superseded(old, new)
    is_reread = among(old.documents["path"], new.documents["path"].drop_null())
    # A version in another file must not come back when that file is read again.
    outdated = old.documents["digest"].filter(is_gone & ~is_reread)
    removed = removed_texts(stored) | (set(outdated.to_pylist()) - set(new.documents["digest"].to_pylist()))
    named = set(map(lasting_location, given.paths))  # Naming a removed document's own file asks for it again.
    removed -= {
        row["digest"] for row in new.documents.to_pylist() if row["path"] in named and row["name"] == row["file"]
    }
    is_new, appended = _wanted(stored, is_gone, new, removed, np.ones(len(new.documents), bool))
    for column in ("path", "stamp"):  # What an overwritten file had is in no file now, and `sync` must leave it.
        forgotten = pc.if_else(is_reread, None, old.documents[column])
        old = replace(old, documents=with_column(old.documents, column, forgotten))
    _warn_of_namesakes(stored.source.name, old.documents["name"].filter(~is_gone), new.documents.filter(is_new))

    tally.skip("already in the corpus", unchanged + tally.kept - appended)
    tally.kept = appended
    details: dict[str, Any] = {"skipped_files": {}, "layouts": {}} | tally.details()
    details |= {
        "format": details["format"] or stored.source.details["format"],
        "appended": appended,
        "readings": list(map(asdict, readings)),
    }
    details["paths"] = list(dict.fromkeys([*stored.source.details["paths"], *paths_of(*others.paths)]))
    return Revision(old, is_gone, new, is_new, details, removed)


def _readings_of(stored: Stored) -> list[Reading]:
    return [Reading(**reading) for reading in stored.source.details["readings"]]


def _with_reading(readings: list[Reading], new: Reading) -> list[Reading]:
    """It takes the place of one of the same paths."""
    if any(reading.paths == new.paths for reading in readings):
        return [replace(new, is_appended=old.is_appended) if old.paths == new.paths else old for old in readings]
    return [*readings, replace(new, is_appended=True)] if new.paths else readings


def _as_read_before(given: Reading, readings: list[Reading], tally: Tally) -> tuple[list[Part], Reading]:
    """The parts that a recorded reading has of the given paths, and the reading of the other paths.

    So one file of a folder gets the name and the layout that it has in that folder.
    """
    parts: list[Part] = []
    waiting = {path: lasting_location(path) for path in given.paths}
    for reading in readings if given == Reading(given.paths) else ():
        places = Places(reading.paths)
        asked = Places(at for at in waiting.values() if at in places)
        if any(at in asked for at in waiting.values()) and (reading := reading.present()).paths:
            found = [part for part in reading.parts(tally) if any(lasting_path(file) in asked for file in part.files)]
            files = {lasting_path(file) for part in found for file in part.files}
            read = {place for file in filter(None, files) for place in (Path(file), *Path(file).parents)}
            waiting = {path: at for path, at in waiting.items() if not (at and at in asked and Path(at) in read)}
            parts += found
    return parts, replace(given, paths=list(waiting))


def _read_changed(old: Spooled, parts: Sequence[Part], tally: Tally) -> Spooled:
    stamps = set(old.documents["stamp"].to_pylist())
    with stage("Reading the corpus"):
        return spool(documents_in((part for part in parts if part.stamp not in stamps), tally), old.folder)


def _wanted(
    stored: Stored, is_gone: np.ndarray, new: Spooled, removed: set[str], is_appended: np.ndarray
) -> tuple[np.ndarray, int]:
    """Which of the documents that were read come in, and how many of those have a new text.

    An appended one is left out for each copy of it that the corpus keeps.
    """
    digests = stored.text.documents["digest"]
    going, staying = (Counter(digests.filter(own & stored.is_in_graph).to_pylist()) for own in (is_gone, ~is_gone))
    is_wanted = np.zeros(len(new.documents), bool)
    fresh = 0
    for at, digest in enumerate(new.documents["digest"].to_pylist()):
        if going[digest]:
            going[digest] -= 1
            is_wanted[at] = True
        elif is_appended[at] and staying[digest]:
            staying[digest] -= 1
        elif digest not in removed:
            is_wanted[at] = True
            fresh += 1
    return is_wanted, fresh


def _warn_of_namesakes(corpus: str, kept: pa.ChunkedArray, new: pa.Table) -> None:
    names = [row["name"] for row in new.filter(among(new["name"], kept)).to_pylist() if not is_numbered(row)]
    if names:
        others = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
        fact = f"`{corpus}` has another document called `{names[0]}`{others}, and keeps both. Take one out with "
        log.warning(Message(fact, Action("remove"), " and ", Setting("document"), "."))


@dataclass(frozen=True)
class Synced:
    """What `sync` did to a source, or would do. A corpus lists the names of its documents that differed.

    `failure` says why a source could not be made to match its files.
    """

    name: str
    changed: bool = False
    added: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    failure: Message | None = None


def sync_corpus(storage: Storage, name: str, dry_run: bool) -> Synced:
    done = Synced(name)

    def revision(stored: Stored) -> Revision:
        nonlocal done
        found = _syncing(stored)
        before = stored.text.documents.filter(found.is_gone & stored.is_in_graph)
        after = found.new.documents.filter(found.is_new)
        lost, gained = _differing(before, after), _differing(after, before)
        edited = sorted(lost & gained)
        done = Synced(name, bool(lost or gained), sorted(gained - lost), edited, sorted(lost - gained))
        return found

    revise(storage, name, revision, dry_run)
    return done


def _differing(documents: pa.Table, others: pa.Table) -> set[str]:
    """The names of the documents that `others` lacks. A line that has only moved in its file does not count."""

    def key(row: dict[str, str]) -> tuple[str, str]:
        return row["file"] if is_numbered(row) else row["name"], row["digest"]

    known = set(map(key, others.to_pylist()))
    return {row["name"] for row in documents.to_pylist() if key(row) not in known}


def _syncing(stored: Stored) -> Revision:
    tally = Tally()
    parts: dict[str | None, tuple[Part, bool]] = {}
    followed: list[Location] = []
    for reading in _readings_of(stored):
        present = _present(reading, stored.source.name)
        followed += (present if reading.is_appended else reading).locations
        for part in present.parts(tally) if present.paths else ():
            parts.setdefault(lasting_path(part.files[0]), (part, reading.is_appended))
    old = stored.text.documents
    new = _read_changed(stored.text, [part for part, _ in parts.values()], tally)
    places = Places(followed)
    is_followed = among(old["path"], [path for path in old["path"].unique().to_pylist() if path in places])
    is_gone = is_followed & ~among(old["stamp"], [part.stamp for part, _ in parts.values()])
    is_appended = among(new.documents["stamp"], [part.stamp for part, appended in parts.values() if appended])
    is_new, _ = _wanted(stored, is_gone, new, removed_texts(stored), is_appended)
    if is_gone.all() and not is_new.any():
        raise _missing(followed[0], stored.source.name)
    return Revision(stored.text, is_gone, new, is_new)


def _present(reading: Reading, name: str) -> Reading:
    """A file that is gone was deleted. A folder that is gone or empty is more likely on a disk that is not there."""
    present = reading.present()
    for at in map(str, reading.locations):
        if at in present.locations:
            continue
        if reading.is_appended:
            log.warning("`%s`, which was appended to `%s`, is gone. Its documents are kept.", at, name)
        elif at.endswith("/") or glob.has_magic(at) or not present.paths:
            raise _missing(at, name)
    return present


def _missing(location: Location, name: str) -> InputError:
    return InputError(
        f"`{location}` is missing or holds no text, so `{name}` was left as it is. If it has moved, ingest it with ",
        Setting("name", name),
        ". To delete the source, use ",
        Action("remove"),
        ".",
    )
