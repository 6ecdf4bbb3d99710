"""Which source a new one may replace, and which files the sources were read from."""

from lexigraph.core.advice import Action, Setting
from lexigraph.core.errors import InputError
from lexigraph.core.fetched import LOOKED_UP
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot

OWN_DEFINITIONS = "my-definitions"
OWN_DEFINITIONS_ORIGIN = "single definitions"
FETCHED = LOOKED_UP
FETCHED_ORIGIN = "Wikipedia and Wiktionary, CC BY-SA"


def source_to_replace(now: Snapshot, new: Source, replace: bool) -> Source | None:
    """The source whose place `new` takes, if any. Without `replace`, that must have come from the same paths."""
    old = now.catalog.sources().get(new.name)
    if old is None:
        if new.name in now.catalog.runs():
            raise InputError(f"`{new.name}` already names a run. Choose another ", Setting("name"), ".")
        return None
    if old.origin == OWN_DEFINITIONS_ORIGIN:
        raise InputError(
            f"`{old.name}` holds the definitions that you gave with ",
            Action("define"),
            ", which are in no file. Choose another ",
            Setting("name"),
            ".",
        )
    if old.kind != new.kind:
        raise InputError(
            f"`{new.name}` already names a source of {old.kind}. Choose another ",
            Setting("name"),
            ", or remove that one.",
        )
    old_paths = old.details.get("paths", [old.origin])
    if not replace and not set(old_paths) <= set(new.details["paths"]):
        raise InputError(
            f"`{new.name}` already names the source that came from {', '.join(old_paths)}. To keep both, give another ",
            Setting("name"),
            ". To put this one in its place, add ",
            Setting("replace", True),
            ".",
        )
    return old


def source_files(now: Snapshot) -> list[tuple[str, str]]:
    """The paths that the sources were read from, each with the words that say what a file there is."""
    found = []
    for source in now.catalog.sources().values():
        splits = [reading[split] for reading in source.details.get("readings", ()) for split in ("dev", "test")]
        paths = source.details.get("paths", source.origin.split(", "))
        found += [(path, f"a file of the source `{source.name}`") for path in (*paths, *splits) if path]
    return found
