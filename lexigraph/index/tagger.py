"""Marking a workspace's terms in new text."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from lexigraph.core.graph import among
from lexigraph.index.everyday import EverydayWords
from lexigraph.index.names import Names, is_common, term_keys
from lexigraph.index.phrases import Matches, PhraseIndex
from lexigraph.index.short_forms import definitions_in
from lexigraph.index.vocabulary import Vocabulary, choose, identity
from lexigraph.text.code import without_addresses
from lexigraph.text.tokens import Tokens, phrase_keys, tokenise

_CHARACTERS_AT_ONCE = 2_000_000


@dataclass(slots=True)
class Span:
    """`text[start:end]` is a mention of `term`. A short form has its `long_form`, and that one's concepts.

    If no source has the name and its concept was `inferred`, that is the chance that it is right.
    """

    start: int
    end: int
    term: str
    concepts: tuple[str, ...]
    long_form: str | None = None
    inferred: float | None = None


@dataclass(frozen=True)
class Annotated:
    """The mentions are in reading order, and do not overlap. A text from a file of documents has its `document`."""

    text: str
    mentions: list[Span]
    document: str | None = None


@dataclass(frozen=True, slots=True)
class _Meaning:
    term: str
    concepts: tuple[str, ...]
    long_form: str | None = None


_KNOWN = pa.schema({"spelling": pa.string(), "concepts": pa.list_(pa.string()), "long_form": pa.string()})


@dataclass(frozen=True)
class Tagger:
    """`known` has a row for each of the sorted `identities`, which are those of every term and name.

    A row has the workspace's own spelling, the concepts, and the identity of the commonest long form.
    """

    vocabulary: Vocabulary
    identities: list[str]
    known: pa.Table
    everyday: EverydayWords

    @classmethod
    def of(
        cls, terms: pa.Table, long_forms: list[tuple[str, str, int]], names: Names, naming: pa.Table, proper: list[str]
    ) -> "Tagger":
        """From the corpora's terms, their abbreviations with the commonest first, and the keys of their proper names.

        `naming` is the NAMES edges, each with its concept's `gloss`.
        """
        owners = [(row["term"], spelling) for row in terms.to_pylist() for spelling in (row["term"], *row["variants"])]
        keys = term_keys([spelling for _, spelling in owners], names.apart)
        spellings: dict[str, str] = {}
        for key, (term, _) in zip(keys, owners, strict=True):
            spellings.setdefault(identity(key), term)
        short_keys = phrase_keys([short for short, _, _ in long_forms])
        long_keys = phrase_keys([long for _, long, _ in long_forms])
        vocabulary = Vocabulary.of(keys, filter(None, [*short_keys, *long_keys]), names, proper)
        for key, found in names.spellings.items():
            spellings.setdefault(identity(key), found[0])
        meant: dict[str, str] = {}
        for (short, long, _), short_key, long_key in zip(long_forms, short_keys, long_keys, strict=True):
            spellings.setdefault(identity(short_key), short)
            spellings.setdefault(identity(long_key), long)
            meant.setdefault(identity(short_key), identity(long_key))
        concepts = _concepts_by_identity(naming, names)
        identities = sorted(spellings)
        columns = [[table.get(term) for term in identities] for table in (spellings, concepts, meant)]
        common = [name for key in filter(is_common, names.field) for name in names.spellings[key]]
        glosses: dict[str, list[str]] = {}
        for edge in naming.filter(among(naming["start"], common)).to_pylist():
            glosses.setdefault(edge["start"], []).append(edge["gloss"] or "")
        return cls(
            vocabulary, identities, pa.table(columns, schema=_KNOWN), EverydayWords.of(vocabulary, names, glosses)
        )

    def spelling(self, key: str) -> str | None:
        """How the workspace spells the term or the name that has this key."""
        return self._row(identity(key)).get("spelling")

    def named(self, key: str) -> str | None:
        """The same, if a field's source has it."""
        term = self.vocabulary.number(key)
        return self.spelling(key) if term is not None and self.vocabulary.named[term] else None

    def long_form(self, term: str) -> str | None:
        """The identity of what a short form with this identity mostly stands for."""
        return self._row(term).get("long_form")

    def _row(self, term: str) -> dict:
        at = bisect_left(self.identities, term)
        return self.known.slice(at, 1).to_pylist()[0] if self.identities[at : at + 1] == [term] else {}

    def _meaning(self, term: str, spelling: str = "", long_form: tuple[str, str] | None = None) -> _Meaning:
        """`term` is an identity, and `long_form` an identity and a spelling. The workspace's own spellings win."""
        own = self._row(term)
        long, long_spelling = long_form or (own.get("long_form"), None)
        meant = self._row(long) if long else {}
        concepts = tuple(meant.get("concepts") or own.get("concepts") or ())
        return _Meaning(own.get("spelling", spelling), concepts, meant.get("spelling", long_spelling))

    @cached_property
    def _meanings(self) -> dict[int, _Meaning]:
        """Those of the terms that have been met, by number."""
        return {}

    def annotate(
        self, texts: Sequence[str], rejected: Collection[str] = (), documents: Sequence[int] | None = None
    ) -> list[Annotated]:
        """`rejected` are identities. `documents` numbers each text's, if several share their abbreviations."""
        numbers = np.arange(len(texts)) if documents is None else np.array(documents, np.int64)
        batch_of_text = np.cumsum([len(text) for text in texts], dtype=np.int64) // _CHARACTERS_AT_ONCE
        bounds = np.flatnonzero(np.diff(batch_of_text, prepend=-1, append=-1)).tolist()
        batches = (self._batch(texts[start:end], numbers[start:end], rejected) for start, end in pairwise(bounds))
        return [found for batch in batches for found in batch]

    def _batch(self, texts: Sequence[str], documents: np.ndarray, rejected: Collection[str]) -> list[Annotated]:
        prose = without_addresses(list(texts))
        tokens = tokenise(prose)
        own, own_meanings = self._own_abbreviations(prose, documents, tokens, rejected)
        known = self.vocabulary.find(tokens)
        if rejected:
            known = known[~np.isin(known.phrase, [self.vocabulary.numbers.get(term, -1) for term in rejected])]
        known = known[self.everyday.are_meant(known, tokens)]
        for term in set(np.unique(known.phrase).tolist()) - self._meanings.keys():
            self._meanings[term] = self._meaning(self.vocabulary.identities[term])
        # Of two matches on the same tokens the first is kept, so a text's own definition wins.
        matches = Matches(
            np.concatenate([~own.phrase, known.phrase]),
            np.concatenate([own.first, known.first]),
            np.concatenate([own.last, known.last]),
        )
        firm = np.concatenate([np.ones(len(own), bool), self.vocabulary.firm[known.phrase]])
        matches = matches[choose(matches, firm, len(tokens))]
        matches = matches[np.argsort(matches.first)]

        meanings = (self._meanings[term] if term >= 0 else own_meanings[~term] for term in matches.phrase.tolist())
        places = zip(tokens.start[matches.first].tolist(), tokens.end[matches.last].tolist(), meanings, strict=True)
        spans = [Span(start, end, meaning.term, meaning.concepts, meaning.long_form) for start, end, meaning in places]
        bounds = np.searchsorted(tokens.text[matches.first], np.arange(len(texts) + 1)).tolist()
        return [Annotated(text, spans[bounds[at] : bounds[at + 1]]) for at, text in enumerate(texts)]

    def _own_abbreviations(
        self, texts: list[str], documents: np.ndarray, tokens: Tokens, rejected: Collection[str]
    ) -> tuple[Matches, list[_Meaning]]:
        """The matches of the short and long forms that each document defines for itself, and what each match means."""
        defined: dict[tuple[int, str], _Meaning] = {}
        for found in definitions_in(texts, documents.tolist()):
            if found.joins_terms:
                long_form = (identity(found.long_key), found.long)
                short = self._meaning(identity(found.short_key), found.short, long_form)
                defined.setdefault((found.document, found.short_key), short)
                defined.setdefault((found.document, found.long_key), self._meaning(*long_form))
        keys = sorted({key for _, key in defined if identity(key) not in rejected})
        if not keys:
            return Matches(*np.zeros((3, 0), np.int64)), []
        matches = PhraseIndex.of(keys).find(tokens)
        places = zip(documents[tokens.text[matches.first]].tolist(), matches.phrase.tolist(), strict=True)
        meanings = [defined.get((document, keys[phrase])) for document, phrase in places]
        own = matches[np.array([meaning is not None for meaning in meanings], bool)]
        return Matches(np.arange(len(own)), own.first, own.last), [meaning for meaning in meanings if meaning]


def _concepts_by_identity(edges: pa.Table, names: Names) -> dict[str, tuple[str, ...]]:
    edges = edges.sort_by([("rank", "ascending"), ("source", "ascending"), ("end", "ascending")])
    identities = {name: identity(key) for key, spellings in names.spellings.items() for name in spellings}
    found: dict[str, dict[str, None]] = {}
    for name, concept in zip(edges["start"].to_pylist(), edges["end"].to_pylist(), strict=True):
        if name in identities:
            found.setdefault(identities[name], {})[concept] = None
    return {term: tuple(concepts) for term, concepts in found.items()}
