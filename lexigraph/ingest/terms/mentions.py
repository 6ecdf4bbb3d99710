"""Finding a vocabulary's terms in a whole corpus, a few shards at a time."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from lexigraph.core.progress import stage
from lexigraph.core.ragged import rank_within
from lexigraph.index.vocabulary import Vocabulary
from lexigraph.ingest.corpus.splits import Spooled
from lexigraph.ingest.counting.scheduling import Scheduler, constant, task
from lexigraph.ingest.counting.shards import spilled
from lexigraph.ingest.terms.shards import Found, find_terms
from lexigraph.search.pairs import MOST_UNCAPPED_PAIRS

DOCUMENTS_A_TERM = 100
"""The MENTIONS edges that a term keeps in a corpus that has too many. `mentions` still finds them all."""
_SHARDS_AT_ONCE = 4


@dataclass
class Totals:
    """What the shards have found so far. The arrays have an entry for each term of the vocabulary."""

    count: np.ndarray
    documents: np.ndarray
    holding: np.ndarray  # The sentences that mention it, outside the test split.
    by_document: pa.Table = field(default_factory=lambda: pa.table({}))
    spellings: pa.Table = field(default_factory=lambda: pa.table({}))
    sentences: list[Any] = field(default_factory=list)  # Each shard's term × sentence matrix.

    @property
    def is_capped(self) -> bool:
        return bool(self.documents.sum() > MOST_UNCAPPED_PAIRS)

    def add(self, found: Found) -> None:
        terms = found.by_document["term"].to_numpy()
        np.add.at(self.count, terms, found.by_document["count"].to_numpy())
        np.add.at(self.documents, terms, 1)
        self.holding += np.diff(found.sentences.indptr)
        self.by_document = _joined(self.by_document, found.by_document)
        if self.is_capped:
            self.by_document = _strongest(self.by_document)
        spellings = _joined(self.spellings, found.spellings).group_by(["term", "spelling", "opens_sentence"])
        self.spellings = spellings.aggregate([("count", "sum")]).rename_columns({"count_sum": "count"})


def find_mentions(corpus: Spooled, vocabulary: Vocabulary, scheduler: Scheduler) -> Totals:
    sent = constant(vocabulary)
    tasks = [task(find_terms, constant(batch), sent) for batch in corpus.sentences.to_batches()]
    totals = Totals(*np.zeros((3, len(vocabulary)), np.int64))
    with stage("Finding terms", len(tasks)) as advance:
        for at in range(0, len(tasks), _SHARDS_AT_ONCE):
            for found in scheduler.run(tasks[at : at + _SHARDS_AT_ONCE]):
                totals.add(found)
                totals.sentences.append(spilled(found.sentences, corpus.folder))
                advance(1)
    return totals


def _joined(earlier: pa.Table, new: pa.Table) -> pa.Table:
    return pa.concat_tables([earlier, new.select(earlier.column_names)]) if len(earlier) else new


def _strongest(by_document: pa.Table) -> pa.Table:
    """Each term's documents with the most mentions. A tie goes to the earlier, however the corpus was cut up."""
    table = by_document.sort_by("document")
    ranks = rank_within(table["term"].to_numpy(), table["count"].to_numpy())
    return table.filter(ranks < DOCUMENTS_A_TERM)
