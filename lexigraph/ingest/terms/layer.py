"""A corpus's term layer: its terms and abbreviations, where they occur, and their edges.

Terms, variants, abbreviations and CO_OCCURS are learned without the test split. Every document is then searched, so
that a user finds it whatever its split.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import edge_table
from lexigraph.index import short_forms
from lexigraph.index.names import Names, can_be_term
from lexigraph.index.vocabulary import TERMS, Vocabulary
from lexigraph.ingest.corpus.splits import Spooled
from lexigraph.ingest.counting.edges import strongest_pairs
from lexigraph.ingest.counting.scheduling import Scheduler, constant, task
from lexigraph.ingest.counting.scoring import PMI, Scoring
from lexigraph.ingest.mining import mine
from lexigraph.ingest.terms.mentions import DOCUMENTS_A_TERM, Totals, find_mentions
from lexigraph.ingest.terms.shards import shared_sentences
from lexigraph.ingest.terms.spellings import ranked_spellings
from lexigraph.search.pairs import undirected
from lexigraph.text.letters import is_alphanumeric
from lexigraph.text.tokens import phrase_keys

RELATED_TERMS = 20
"""The CO_OCCURS edges that each term keeps: more than a page shows, and few enough to grow in line with the terms."""

_OTHER_FORM = 0.8
"""The most that a short or long form gains from its commoner one. So the first terms of a list are not repeats."""

Pairs = Counter[tuple[int, int]]
"""How often each short form is given for each long form, by term number."""


@dataclass(frozen=True)
class TermLayer:
    """`terms` is best first. `edges` have keys for their ends.

    `candidates` is what mining found, which depends on the text alone. `proper_names` are the keys of the field's
    everyday words that this text mostly writes with a capital.
    """

    terms: pa.Table
    abbreviations: pa.Table
    edges: dict[str, pa.Table]
    caps: dict[str, int]
    candidates: pa.Table
    proper_names: list[str]

    def counts(self) -> dict[str, int]:
        sizes = {"terms": len(self.terms), "abbreviations": len(self.abbreviations)}
        return sizes | {name: len(table) for name, table in self.edges.items()}


def derive_terms(
    corpus: Spooled, names: Names, source: str, scheduler: Scheduler, candidates: pa.Table | None = None
) -> TermLayer:
    """With the `candidates` of an earlier layer of the same text, it is not mined again."""
    shards = [constant(batch) for batch in corpus.batches("train", "dev")]
    if candidates is None:
        candidates = mine(shards, scheduler, corpus.folder)
    by_shard = scheduler.compute([task(short_forms.definitions_in_shard, shard) for shard in shards], "Abbreviations")
    definitions = [found for part in by_shard for found in part]
    usable = [found for found in definitions if found.joins_terms]
    mined = filter(can_be_term, candidates["key"].filter(candidates["chosen"]).to_pylist())
    proper = sorted(names.capitalised.intersection(candidates["key"].filter(candidates["is_a_name"]).to_pylist()))
    abbreviated = (key for found in usable for key in (found.short_key, found.long_key))
    vocabulary = Vocabulary.of(mined, abbreviated, names, proper)
    pairs = Counter((vocabulary[found.short_key], vocabulary[found.long_key]) for found in usable)

    totals = find_mentions(corpus, vocabulary, scheduler)
    spellings = ranked_spellings(totals.spellings, vocabulary)
    own_names = _names_by_term(names, vocabulary)
    words = _words(totals, spellings, own_names, usable, vocabulary)
    edges = {
        "MENTIONS": _mention_edges(totals, corpus.documents["id"], words, source),
        "VARIANT_OF": _variant_edges(words, spellings, own_names, vocabulary, source),
        "ABBREVIATES": _abbreviation_edges(pairs, words, source),
        "CO_OCCURS": _co_occurrence_edges(
            totals, corpus.count("train") + corpus.count("dev"), words, source, scheduler
        ),
    }
    terms = _term_table(words, spellings, totals, _scores(candidates, pairs, totals.count, vocabulary))
    caps = {"MENTIONS": DOCUMENTS_A_TERM} if totals.is_capped else {}
    return TermLayer(terms, short_forms.listed(definitions), edges, caps, candidates, proper)


def _names_by_term(names: Names, vocabulary: Vocabulary) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    for key, spellings in names.spellings.items():
        term = vocabulary.number(key)
        if term is not None:
            found.setdefault(term, []).extend(spellings)
    return found


def _words(
    totals: Totals,
    spellings: dict[int, list[str]],
    own_names: dict[int, list[str]],
    definitions: list[short_forms.Defined],
    vocabulary: Vocabulary,
) -> pa.Array:
    """The Word that stands for each term, or null for one that the text lacks."""
    words: list[str | None] = [None] * len(vocabulary)
    for found in definitions:  # A long form may be seen only inside a longer name.
        words[vocabulary[found.short_key]] = found.short
        words[vocabulary[found.long_key]] = found.long
    for term in np.flatnonzero(totals.count).tolist():
        known = spellings.get(term) or own_names.get(term)  # A name that only the test split has keeps its spelling.
        if known:
            words[term] = known[0]
    return pa.array(words, pa.string())


def _scores(candidates: pa.Table, pairs: Pairs, counts: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """A short form and its long form are nearly as much a term as the better of the two, unless they met only once."""
    scores = np.zeros(len(vocabulary))
    for key, score in zip(candidates["key"].to_pylist(), candidates["score"].to_pylist(), strict=True):
        term = vocabulary.number(key)
        if term is not None:
            scores[term] = max(scores[term], score)
    own = scores.copy()
    for (short, long), times in pairs.items():
        if times > 1:
            rarer, commoner = sorted((short, long), key=counts.__getitem__)
            scores[commoner] = max(scores[commoner], own[rarer])
            scores[rarer] = max(scores[rarer], min(own[commoner], _OTHER_FORM))
    return scores


def _term_table(words: pa.Array, spellings: dict[int, list[str]], totals: Totals, scores: np.ndarray) -> pa.Table:
    numbers = np.flatnonzero((totals.count > 0) & words.is_valid().to_numpy(zero_copy_only=False))
    variants = [spellings.get(term, [])[1:] for term in numbers.tolist()]
    columns = [words.take(numbers), variants, totals.count[numbers], totals.documents[numbers]]
    table = pa.table([*columns, scores[numbers]], schema=TERMS)
    return table.sort_by([("score", "descending"), ("count", "descending"), ("term", "ascending")])


def _mention_edges(totals: Totals, ids: pa.ChunkedArray, words: pa.Array, source: str) -> pa.Table:
    rows = totals.by_document.sort_by([("document", "ascending"), ("term", "ascending")])
    documents = ids.take(rows["document"])
    counts = rows["count"].combine_chunks()
    return edge_table("MENTIONS", source, documents, words.take(rows["term"]), count=counts).drop_null()


def _variant_edges(
    words: pa.Array,
    spellings: dict[int, list[str]],
    own_names: dict[int, list[str]],
    vocabulary: Vocabulary,
    source: str,
) -> pa.Table:
    """To each term from its other spellings: the text's, the workspace's names, and an uncased tokenizer's."""
    numbers = np.flatnonzero(words.is_valid().to_numpy(zero_copy_only=False))
    terms = words.take(numbers).to_pylist()
    lower_cased = [term.lower() for term in terms]
    same_in_lower_case = pc.equal(
        pa.array(phrase_keys(terms), pa.string()), pa.array(phrase_keys(lower_cased), pa.string())
    )
    starts = []
    ends = []
    for at, (number, term) in enumerate(zip(numbers.tolist(), terms, strict=True)):
        others = {*spellings.get(number, ()), *own_names.get(number, ())}
        if is_alphanumeric(term) and same_in_lower_case[at].as_py() and not vocabulary.needs[number]:
            others.add(lower_cased[at])
        others.discard(term)
        starts += sorted(others)
        ends += [term] * len(others)
    return edge_table("VARIANT_OF", source, pa.array(starts, pa.string()), pa.array(ends, pa.string()))


def _abbreviation_edges(pairs: Pairs, words: pa.Array, source: str) -> pa.Table:
    ordered = sorted(pairs)
    shorts, longs = np.array(ordered, np.int64).reshape(-1, 2).T
    counts = [pairs[pair] for pair in ordered]
    return edge_table("ABBREVIATES", source, words.take(shorts), words.take(longs), count=counts)


def _co_occurrence_edges(
    totals: Totals, sentences: int, words: pa.Array, source: str, scheduler: Scheduler
) -> pa.Table:
    """Positive PMI over sentences."""
    holding = totals.holding.astype(np.float64)
    scoring = Scoring(PMI, holding > 0, holding, sentences)
    parts = [constant(matrix) for matrix in totals.sentences]
    rows = np.flatnonzero(holding)
    block, _ = strongest_pairs(scheduler, "CO_OCCURS", shared_sentences, parts, scoring, rows, RELATED_TERMS)
    found = undirected(block, len(words), RELATED_TERMS)
    weight = np.log(found.value * sentences / (holding[found.start] * holding[found.end]))
    count = found.value.astype(np.int64)
    return edge_table("CO_OCCURS", source, words.take(found.start), words.take(found.end), weight=weight, count=count)
