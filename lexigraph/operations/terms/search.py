"""The sentences that mention some terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from lexigraph.core.errors import InputError, require_at_least
from lexigraph.core.ragged import rank_within
from lexigraph.index.phrases import covering
from lexigraph.index.search import Hits
from lexigraph.index.short_forms import definitions_in
from lexigraph.index.vocabulary import choose, identity
from lexigraph.operations.terms.listing import require_corpus
from lexigraph.store.live_index import LiveIndex
from lexigraph.store.records import Example
from lexigraph.store.storage import Snapshot
from lexigraph.text.tokens import phrase_keys, tokenise


class Found(IntEnum):
    """How a sentence has a term. A search gives them in this order."""

    ITSELF = 0
    IN_A_LONGER_NAME = 1
    AS_A_SHORT_FORM = 2
    AS_ITS_LONG_FORM = 3


@dataclass(frozen=True)
class Mention:
    """`document` is the user's own name for it. `sentence[start:end]` is the first term that was asked for.

    `place` is the sentence's number in the document `document_id`, from 0.
    """

    document: str
    sentence: str
    start: int
    end: int
    title: str | None
    source: str
    split: str
    document_id: str = ""
    place: int = 0


def mentions(now: Snapshot, terms: Sequence[str], corpus: str | None, top: int | None) -> list[Mention]:
    require_at_least(1, top=top)
    if not terms or not all(phrase_keys(terms)):
        raise InputError("A term is empty. Give one or more words or phrases.")
    require_corpus(now, corpus)
    return mentions_of(now.index, terms, top, corpus)


def mentions_of(index: LiveIndex, terms: Sequence[str], top: int | None, corpus: str | None = None) -> list[Mention]:
    """Sentences with the terms themselves come first. Documents take turns, from the one with most such sentences."""
    text = index.whole_text
    (hits, how), *others = (_occurrences(index, term) for term in terms)
    rows = np.lexsort((hits.first, how))
    rows = rows[rank_within(hits.text[rows]) == 0]
    for other, _ in others:
        rows = rows[np.isin(hits.text[rows], other.text)]
    if corpus is not None:
        rows = rows[text.is_from([corpus])[hits.text[rows]]]
    documents = text.document[hits.text[rows]]
    hits = hits.take(rows[np.lexsort((-np.bincount(documents)[documents], rank_within(documents), how[rows]))[:top]])
    tokens = index.whole_search.tokens
    found = zip(
        text.sentences.take(hits.text).to_pylist(),
        text.documents.take(text.document[hits.text]).to_pylist(),
        tokens.start[hits.first].tolist(),
        tokens.end[hits.end - 1].tolist(),
        strict=True,
    )
    return [
        Mention(of["name"], row["text"], start, end, of["title"], of["source"], of["split"], of["id"], row["place"])
        for row, of, start, end in found
    ]


def examples(index: LiveIndex, word: str, top: int) -> list[Example]:
    sentences = np.unique(index.search.find([[word]]).text)[: 10 * top]
    text = index.text
    sources = text.documents["source"].take(text.document[sentences]).to_pylist()
    return list(dict.fromkeys(map(Example, text.sentences["text"].take(sentences).to_pylist(), sources)))[:top]


def _occurrences(index: LiveIndex, term: str) -> tuple[Hits, np.ndarray]:
    """Where the text has a term, its variants, its short forms or its long form, and which kind of `Found` each is."""
    key = index.key_of(term)
    spellings = [term, *(own for row in index.terms_with(key) for own in (row["term"], *row["variants"]))]
    pairs = index.abbreviations()
    long_keys = phrase_keys([pair.long for pair in pairs])
    shorts = [pair.short for pair, long in zip(pairs, long_keys, strict=True) if identity(long) == identity(key)]
    search = index.whole_search
    usual_long_form = index.tagger.long_form(identity(key))
    longs = [pair.long for pair, long in zip(pairs, long_keys, strict=True) if identity(long) == usual_long_form]
    hits = search.find([spellings, *([short] for short in shorts), longs])
    is_long_form = hits.word > len(shorts)

    # The sentences that were found are tagged, to see what each hit is a part of.
    sentences, own = np.unique(hits.text, return_inverse=True)
    texts = index.whole_text.sentences["text"].take(sentences).to_pylist()
    tokens = tokenise(texts)
    vocabulary = index.tagger.vocabulary
    matches = vocabulary.find(tokens)
    first = hits.first - search.starts[hits.text] + np.searchsorted(tokens.text, own)
    match = covering(matches, choose(matches, vocabulary.firm[matches.phrase], len(tokens)), len(tokens))[first]
    starts, ends = np.append(matches.first, 0)[match], np.append(matches.last + 1, 0)[match]
    is_inside = (ends >= first + hits.end - hits.first) & (ends - starts > hits.end - hits.first)
    in_a_name = is_inside & np.append(vocabulary.named[matches.phrase], False)[match]
    kinds = [Found.AS_ITS_LONG_FORM, Found.AS_A_SHORT_FORM, Found.IN_A_LONGER_NAME]
    how = np.select([is_long_form, hits.word > 0, in_a_name], kinds, Found.ITSELF)

    # A short form means what its own document says, and otherwise what the corpora say most often.
    documents = index.whole_text.document
    meant: dict[tuple[int, str], str] = {}
    for defined in definitions_in(texts, documents[sentences].tolist()) if shorts else ():
        meant.setdefault((defined.document, identity(defined.short_key)), identity(defined.long_key))
    short_forms = [identity(short) for short in phrase_keys(shorts)]
    usual = [index.tagger.long_form(short) for short in short_forms]
    is_kept = (hits.word == 0) | is_long_form
    number = vocabulary.number(key)
    if number is not None and vocabulary.is_particular(number):
        is_kept &= is_long_form | np.isin(first, matches.first[matches.phrase == number])
    for at in np.flatnonzero((hits.word > 0) & ~is_long_form & ~is_inside).tolist():
        short = hits.word[at] - 1
        is_kept[at] = bool(usual[short]) and meant.get(
            (documents[hits.text[at]], short_forms[short]), usual[short]
        ) == identity(key)
    return hits.take(is_kept), how[is_kept]
