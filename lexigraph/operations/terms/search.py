"""The sentences that mention some terms, from the documents of every split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from lexigraph.core.errors import InputError, require_at_least
from lexigraph.core.graph import among
from lexigraph.core.ragged import rank_within
from lexigraph.core.schema import DOCUMENT, MENTION_COLUMNS, Place, document_id
from lexigraph.operations.terms.corpora import Corpus, required_corpora
from lexigraph.search.phrases import PhraseIndex
from lexigraph.store.storage import Snapshot
from lexigraph.text.tokens import phrase_keys, tokenise

_MENTIONS = pa.schema(MENTION_COLUMNS.items())


@dataclass(frozen=True)
class Mention:
    """`document` is the user's own name for it. `sentence[start:end]` is the first term that was asked for."""

    document: str
    sentence: str
    start: int
    end: int
    title: str | None
    source: str
    split: str


def mentions(now: Snapshot, terms: Sequence[str], corpus: str | None, top: int | None) -> list[Mention]:
    require_at_least(1, top=top)
    keys = phrase_keys(terms)
    if not keys or not all(keys):
        raise InputError("A term is empty. Give one or more words or phrases.")
    return mentions_of(now, required_corpora(now, corpus), keys, top)


def mentions_of(now: Snapshot, corpora: list[Corpus], keys: list[str], top: int | None) -> list[Mention]:
    """Sentences with the terms themselves come first. Documents take turns, from the one with most such sentences."""
    ranked = []
    for number, corpus in enumerate(corpora):
        rows = _with_all(now, corpus, keys)
        rows = _without_deleted(now, corpus.name, rows)
        documents = rows["document"].to_numpy()
        rows = rows.append_column("turn", pa.array(rank_within(documents)))
        rows = rows.append_column("in_document", pa.array(np.bincount(documents)[documents]))
        ranked.append(rows.append_column("corpus", pa.repeat(number, len(rows))))
    if not ranked:
        return []
    order = [("place", "ascending"), ("turn", "ascending"), ("in_document", "descending")]  # The sort is stable.
    best = pa.concat_tables(ranked).sort_by(order)[:top].to_pylist()
    cited: dict[int, Mention] = {}
    for number, corpus in enumerate(corpora):
        cited |= _cited(now, corpus.name, {at: row for at, row in enumerate(best) if row["corpus"] == number})
    return [cited[at] for at in sorted(cited)]


def _without_deleted(now: Snapshot, corpus: str, rows: pa.Table) -> pa.Table:
    """A document that a user deleted from the graph is not cited."""
    numbers, place = np.unique(rows["document"].to_numpy(), return_inverse=True)
    ids = pa.array([document_id(corpus, number) for number in numbers], pa.string())
    return rows.filter(among(ids, now.graph.nodes(DOCUMENT, ids.to_pylist())["id"])[place])


def _with_all(now: Snapshot, corpus: Corpus, keys: list[str]) -> pa.Table:
    """The first key's best mention in each sentence that has all the keys."""
    first, *others = (_occurrences(now, corpus, key) for key in keys)
    first = first.sort_by([(column, "ascending") for column in ("place", "sentence", "start")])
    sentences = first["sentence"].to_numpy()
    wanted = rank_within(sentences) == 0
    for other in others:
        wanted &= np.isin(sentences, other["sentence"].to_numpy())
    return first.filter(wanted)


def _occurrences(now: Snapshot, corpus: Corpus, key: str) -> pa.Table:
    """A term's are stored. Any other phrase is searched for in the text."""
    term = corpus.term(key)
    if term:
        return corpus.files.mentions(term["number"])
    index = PhraseIndex([key])
    parts = [_MENTIONS.empty_table()]
    before = 0
    for batch in now.catalog.sentence_batches(corpus.name):
        tokens = tokenise(batch["text"].to_pylist())
        found = index.find(tokens)
        sentence = tokens.text[found.first].astype(np.int64)
        places = np.full(len(found), Place.ITSELF)
        documents = batch["document"].to_numpy()[sentence]
        columns = [
            found.phrase,
            sentence + before,
            documents,
            tokens.start[found.first],
            tokens.end[found.last],
            places,
        ]
        parts.append(pa.table(columns, _MENTIONS.names).cast(_MENTIONS))
        before += len(batch)
    return pa.concat_tables(parts)


def _cited(now: Snapshot, corpus: str, rows: dict[int, dict]) -> dict[int, Mention]:
    ids = [document_id(corpus, row["document"]) for row in rows.values()]
    documents = {node["id"]: node for node in now.graph.nodes(DOCUMENT, ids).to_pylist()}
    texts = now.catalog.sentences_at(corpus, [row["sentence"] for row in rows.values()])
    cited = {}
    for (at, row), key, text in zip(rows.items(), ids, texts, strict=True):
        if node := documents.get(key):
            cited[at] = Mention(node["name"], text, row["start"], row["end"], node["title"], corpus, node["split"])
    return cited
