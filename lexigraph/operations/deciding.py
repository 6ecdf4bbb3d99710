"""A user's own decisions about terms: `define` and `reject`. They are kept in the source `my-definitions`."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from lexigraph.core.errors import InputError
from lexigraph.core.schema import DEFINITION, EDGES
from lexigraph.index.rejected import Rejected
from lexigraph.ingest.glossaries.collecting import names_in
from lexigraph.ingest.graphs.limits import LONGEST_KEY
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.operations import sources
from lexigraph.operations.defining import add_definitions, growing_source, put_change
from lexigraph.operations.naming import OWN_DEFINITIONS, OWN_DEFINITIONS_ORIGIN
from lexigraph.operations.own_links import OwnLinks
from lexigraph.store.engine import EdgeFilter
from lexigraph.store.records import Source
from lexigraph.store.senses import variants
from lexigraph.store.storage import Snapshot, Storage
from lexigraph.text.words import fold, tidy

log = logging.getLogger(__name__)


def define(
    storage: Storage, word: str, text: str | None, synonyms: Sequence[str], parents: Sequence[str], replaces: bool
) -> Source:
    """With `replaces`, the definition takes the place of those that the word has in this source."""
    if not tidy(text or "") and (text is not None or replaces or not (synonyms or parents)):
        raise InputError("The definition is blank. Give a word, and the text that defines it, a synonym or a parent.")
    word, in_brackets, unqualified = names_in(_checked(word))
    synonyms = list(map(_checked, [*in_brackets, *filter(None, [unqualified]), *synonyms]))
    word, *parents = _as_spelled(storage, [word, *parents])
    if word in parents:
        raise InputError(f"`{word}` cannot be its own parent. Give a broader term.")
    if text:
        knowledge = Knowledge(OWN_DEFINITIONS)
        knowledge.define(word, text)
        with storage.writing(f"define {word[:40]}") as write:
            add_definitions(write, knowledge, OWN_DEFINITIONS_ORIGIN, in_place_of=[word] if replaces else [])
    if synonyms or parents:
        with storage.writing(f"define {word[:40]}") as write:
            links = OwnLinks(write.before)
            links.add(word, text, synonyms, parents)
            put_change(write, _own(write.before), links.change())
    if storage.read(
        lambda now: bool(_own(now).details.get("rejected")) and now.index.rejected.among([word, *synonyms]).any()
    ):
        reject(storage, [word, *synonyms], undo=True)
    return storage.read(_own)


def delete(storage: Storage, word: str, text: str | None, synonyms: Sequence[str], parents: Sequence[str]) -> Source:
    """Delete what `define` gave. Without any text, synonym or parent, that is the word's one definition."""
    word, *parents = _as_spelled(storage, [word, *parents])
    if text or not (synonyms or parents):
        spelling, key = storage.read(lambda now: _own_definition(now, word, text or ""))
        with storage.writing(f"define {word[:40]}") as write:
            add_definitions(write, Knowledge(OWN_DEFINITIONS), OWN_DEFINITIONS_ORIGIN, [spelling], only=key)
    if synonyms or parents:
        with storage.writing(f"define {word[:40]}") as write:
            links = OwnLinks(write.before)
            links.delete(word, synonyms, parents)
            put_change(write, _own(write.before), links.change())
    return storage.read(_own)


def follow_sources(storage: Storage) -> None:
    """Keep the user's synonyms and parents on the concepts that their words have now."""

    def followed(now: Snapshot) -> OwnLinks | None:
        source = now.catalog.sources().get(OWN_DEFINITIONS)
        if source is None or source.origin != OWN_DEFINITIONS_ORIGIN:
            return None
        links = OwnLinks(now)
        links.follow()
        return None if links.change().is_empty else links

    if storage.read(followed):
        with storage.writing("follow the sources") as write:
            if links := followed(write.before):
                put_change(write, _own(write.before), links.change())


def reject(storage: Storage, terms: Sequence[str], undo: bool) -> list[str]:
    """Returns all the rejected terms."""
    if not terms:
        return storage.read(lambda now: now.index.rejected.terms)
    storage.read(_own)  # There must be a workspace.
    terms = _as_spelled(storage, terms)
    with storage.writing("reject") as write:
        index = write.before.index
        given = Rejected(terms, index.tagger.vocabulary.apart)
        earlier = index.rejected.terms
        kept = [term for term, is_given in zip(earlier, given.among(earlier), strict=True) if not is_given]
        if undo and len(kept) == len(earlier):
            raise InputError(f"`{terms[0]}` is not rejected. Those that are: {', '.join(earlier) or 'none'}.")
        for term in (term for term in terms if not undo and index.tagger.spelling(index.key_of(term)) is None):
            log.warning("`%s` is no term of this workspace now. It is rejected in case it becomes one.", term)
        rejected = sorted({*kept, *([] if undo else terms)})
        source = _own(write.before)
        sources.record(write, replace(source, details=source.details | {"rejected": rejected}))
    return rejected


def _own(now: Snapshot) -> Source:
    return growing_source(now, OWN_DEFINITIONS, OWN_DEFINITIONS_ORIGIN)


def _checked(word: str) -> str:
    word = tidy(word)
    if not word:
        raise InputError("The word is blank. Give a word or a phrase.")
    if len(word) > LONGEST_KEY:
        raise InputError(
            f"`{word[:40]}...` has {len(word):,} characters, and a word may have {LONGEST_KEY:,}. "
            "Give the word first, and then its definition."
        )
    return word


def _as_spelled(storage: Storage, words: Sequence[str]) -> list[str]:
    """Each as a corpus or a field's source spells it, if one has it in any case or number."""
    words = list(map(_checked, words))

    def spelled(now: Snapshot, word: str) -> str:
        index = now.index
        for key in map(index.key_of, (word, word.lower(), word.upper())):
            known = [row["term"] for row in index.terms_with(key)] or [index.tagger.named(key)]
            if known[0]:
                own = now.graph.edges(
                    EDGES["NAMES"], EdgeFilter(variants(now.graph, known[:1])[known[0]], sources=[OWN_DEFINITIONS])
                )
                return min(own["start"].to_pylist(), default=known[0])
        return word

    return storage.read(lambda now: [spelled(now, word) for word in words]) if storage.exists else words


def _own_definition(now: Snapshot, word: str, text: str) -> tuple[str, str]:
    """The spelling and the id of the one that is `text`, or else begins with it."""
    edges = now.graph.edges(
        EDGES["DEFINED_AS"], EdgeFilter(variants(now.graph, [word])[word], sources=[OWN_DEFINITIONS])
    )
    texts = {row["id"]: row["text"] for row in now.graph.nodes(DEFINITION, edges["end"].to_pylist()).to_pylist()}
    if not texts:
        raise InputError(f"You have not defined `{word}`. A definition from a file is changed in that file.")
    found = [edge for edge in edges.to_pylist() if fold(texts[edge["end"]]).startswith(fold(tidy(text)))]
    found = [edge for edge in found if texts[edge["end"]] == tidy(text)] or found
    if len(found) != 1:
        listed = "; ".join(f"`{own}`" for own in sorted(texts.values()))
        raise InputError(f"Give the start of the one definition of `{word}` to delete. Yours are: {listed}")
    return found[0]["start"], found[0]["end"]
