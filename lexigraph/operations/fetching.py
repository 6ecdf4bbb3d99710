"""Live look-up in a workspace: the catalog is its cache, and the source `wikimedia` its place in the graph."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import closing

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError, NetworkError
from lexigraph.core.fetched import NO_ANSWER, Fetched
from lexigraph.core.progress import stage
from lexigraph.core.schema import EDGES
from lexigraph.ingest.glossaries.wiki.client import Client
from lexigraph.ingest.glossaries.wiki.live import SITES, look_up
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.operations.defining import add_definitions
from lexigraph.operations.naming import FETCHED, FETCHED_ORIGIN
from lexigraph.store.engine import EdgeFilter
from lexigraph.store.settings import Settings
from lexigraph.store.storage import Snapshot, Storage
from lexigraph.text.words import tidy

log = logging.getLogger(__name__)


def fetch(storage: Storage, words: Sequence[str], contact: str | None, refresh: bool, add: bool) -> list[Fetched]:
    tidied = [tidy(word) for word in words]
    words = list(dict.fromkeys(word for word in tidied if word))
    if not words:
        raise InputError("No word was given. Give some with ", Setting("words"), ".")
    cached = storage.read(lambda now: now.catalog.fetched(words)) if storage.exists and not refresh else []
    known = {(entry.word, entry.site): entry for entry in cached}
    missing = {site: [word for word in words if (word, site) not in known] for site in SITES}
    fresh = _look_up(storage, missing, contact) if any(missing.values()) else []
    known |= {(entry.word, entry.site): entry for entry in fresh}
    found = [known.get((word, site), Fetched(word, site, note=NO_ANSWER)) for word in words for site in SITES]
    if add and any(entry.definitions for entry in found):
        _add_to_graph(storage, found, renewed={entry.word for entry in fresh})
    return found


def _look_up(storage: Storage, missing: dict[str, list[str]], contact: str | None) -> list[Fetched]:
    """Ask each site for its missing words. One that fails is left, with a warning, unless they all do."""
    total = sum(len(words) for words in missing.values())
    entries: list[Fetched] = []
    failures: dict[str, NetworkError] = {}
    with closing(Client(contact or os.environ.get("LEXIGRAPH_CONTACT"))) as client, stage("Fetching", total) as advance:
        for site, words in missing.items():
            try:
                for batch in _caching(storage, look_up(client, site, words)):
                    entries += batch
                    advance(len(batch))
            except NetworkError as error:
                failures[site] = error
    if len(failures) == len(SITES):
        first, second = failures.values()
        raise NetworkError(f"Neither Wikipedia nor Wiktionary answers. {first}") from second
    for site, failure in failures.items():
        log.warning("Going on without %s. %s", site.title(), failure)
    return entries


def _caching(storage: Storage, batches: Iterator[list[Fetched]]) -> Iterator[list[Fetched]]:
    """Each reply is cached as it comes, so a failure keeps the earlier ones."""
    for batch in filter(None, batches):
        if not storage.exists:
            storage.create(Settings())
        storage.catalog.add_fetched(batch)
        yield batch


def _words_in_graph(now: Snapshot) -> set[str]:
    edges = now.graph.edges(EDGES["DEFINED_AS"], EdgeFilter(sources=[FETCHED]))
    return set(edges["start"].to_pylist())


def _add_to_graph(storage: Storage, found: list[Fetched], renewed: set[str]) -> None:
    """Add the words that the source lacks, and those that were `renewed` by a new answer."""
    present = storage.read(_words_in_graph)
    words = {entry.word for entry in found if entry.definitions and entry.word not in present} | renewed
    knowledge = Knowledge(FETCHED)
    for entry in storage.catalog.fetched(sorted(words)):
        for text in entry.definitions:
            knowledge.define(entry.word, text, entry.url)
    if knowledge:
        with storage.writing("fetch") as write:
            add_definitions(write, knowledge, FETCHED_ORIGIN, in_place_of=words)
