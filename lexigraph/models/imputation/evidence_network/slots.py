"""The evidence of some words as arrays: a fixed number of slots for each group of known words."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from lexigraph.core.ragged import rank_within
from lexigraph.models.imputation.evidence_network.features import (
    GROUP_COLUMNS,
    GROUPS,
    SLOT_GROUPS,
    SPANS,
    STORED_COLUMNS,
    SUMMARIES,
    TRAITS,
    column_of,
    slots_of,
)
from lexigraph.models.imputation.evidence_network.spelling import AFFIXES
from lexigraph.vectors.known import Known


@dataclass
class Slots:
    rows: np.ndarray  # word × slot: a row of the vector table, or -1 for an empty slot
    features: np.ndarray  # word × slot × STORED_COLUMNS
    relations: np.ndarray  # word × slot: 1 + a concept relation's place in the lexicon's list, or 0
    affixes: np.ndarray  # word × AFFIXES: a bucket, or -1
    origins: np.ndarray  # word × slot: the link or the text that the evidence came from
    summaries: np.ndarray  # word × SUMMARIES × width
    traits: np.ndarray  # word × TRAITS

    @classmethod
    def empty(cls, words: int, width: int) -> "Slots":
        shape = (words, len(SLOT_GROUPS))
        return cls(
            rows=np.full(shape, -1, np.int32),
            features=np.zeros((*shape, STORED_COLUMNS), np.float16),
            relations=np.zeros(shape, np.int32),
            affixes=np.zeros((words, AFFIXES), np.int64),
            origins=np.zeros(shape, np.int32),
            summaries=np.zeros((words, len(SUMMARIES), width), np.float16),
            traits=np.zeros((words, len(TRAITS)), np.float32),
        )

    def __getitem__(self, words: np.ndarray) -> "Slots":
        return Slots(*(getattr(self, field.name)[words] for field in fields(self)))

    def __setitem__(self, words: slice, other: "Slots") -> None:
        for field in fields(self):
            getattr(self, field.name)[words] = getattr(other, field.name)

    def keep(self, words: np.ndarray) -> None:
        """Drop the other words. One array is copied at a time, since all of them take much of training's memory."""
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name)[words])

    @property
    def filled(self) -> np.ndarray:
        return self.rows >= 0

    def has(self, *kinds: str) -> np.ndarray:
        """Which words have any evidence of these kinds."""
        return np.count_nonzero(self.filled[:, slots_of(*kinds)], axis=1) > 0

    def highest(self, group: str, feature: str) -> np.ndarray:
        """Each word's highest value of a feature in a group. An empty slot counts as 0."""
        span = SPANS[group]
        values = self.features[:, span, column_of(group, feature)]
        return np.where(self.rows[:, span] >= 0, values, 0).max(axis=1)

    def without(self, *kinds: str) -> "Slots":
        if not kinds:
            return self
        other = self[np.arange(len(self.rows))]
        for kind in kinds:
            other.drop(kind, np.ones(len(self.rows), bool))
        return other

    def drop(self, kind: str, words: np.ndarray) -> None:
        """Take a kind of evidence from the words where `words` is true."""
        self.rows[words[:, None] & slots_of(kind)] = -1
        if kind == "spelling":
            self.affixes[words] = -1
            self.traits[words, TRAITS.index("letters")] = 0
        if kind == "context":
            self.summaries[words] = 0
            self.traits[words, TRAITS.index("mentions") :] = 0


class _Candidates(NamedTuple):
    word: np.ndarray
    row: np.ndarray
    weight: np.ndarray
    relation: np.ndarray
    origin: np.ndarray
    features: np.ndarray  # candidate × GROUP_COLUMNS


class Collector:
    """Takes any number of candidates for each group, and keeps the heaviest. A word is never its own evidence."""

    def __init__(self, known: Known, words: list[str]) -> None:
        self._families = known.table.index.families
        self._own_family = known.families_of(words)
        self.summaries = np.zeros((len(words), len(SUMMARIES), known.table.width), np.float32)
        self.mentions = np.zeros((len(words), 2))  # In a corpus or examples, and in definitions.
        self._candidates: dict[str, list[_Candidates]] = defaultdict(list)

    def add(
        self,
        group: str,
        word: np.ndarray,
        row: np.ndarray,
        weight: np.ndarray,
        features: Mapping[str, np.ndarray | float],
        relation: np.ndarray | None = None,
        origin: np.ndarray | None = None,
    ) -> None:
        """Each candidate is a word's position and a row, of the table or of a stand-in. A row of -1 is left out."""
        columns = np.zeros((len(word), GROUP_COLUMNS))
        for column, name in enumerate(GROUPS[group].features):
            columns[:, column] = features[name]
        if relation is None:
            relation = np.full(len(word), -1)
        if origin is None:
            origin = np.zeros(len(word), np.int64)
        is_stand_in = row >= len(self._families)
        is_other = self._families.take(row, mode="clip") != self._own_family[word]
        keep = (row >= 0) & (is_stand_in | is_other)
        candidates = _Candidates(word, row, weight, relation, origin, columns)
        self._candidates[group].append(_Candidates(*(array[keep] for array in candidates)))

    def slots(self) -> Slots:
        slots = Slots.empty(len(self._own_family), self.summaries.shape[-1])
        slots.summaries[:] = self.summaries
        slots.traits[:, TRAITS.index("mentions") :] = np.log1p(self.mentions) / 3
        for group, parts in self._candidates.items():
            joined = _Candidates(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
            if len(joined.word):
                _fill(slots, group, _merge_repeats(joined))
        return slots


def _merge_repeats(found: _Candidates) -> _Candidates:
    """A row that was found several times for one word adds up its weights, and keeps its heaviest features."""
    order = np.lexsort((-found.weight, found.row, found.word))
    word_and_row = found.word[order].astype(np.int64) << 32 | found.row[order]
    firsts = np.flatnonzero(np.diff(word_and_row, prepend=-1))
    totals = np.add.reduceat(found.weight[order], firsts)
    heaviest = order[firsts]
    return _Candidates(*(array[heaviest] for array in found))._replace(weight=totals)


def _fill(slots: Slots, group: str, found: _Candidates) -> None:
    place = rank_within(found.word, found.weight)
    fits = place < GROUPS[group].slots
    cells = (found.word[fits], SPANS[group].start + place[fits])
    prior = np.log(found.weight[fits])
    slots.rows[cells] = found.row[fits]
    slots.features[cells] = np.column_stack([prior, found.features[fits]])
    slots.relations[cells] = found.relation[fits] + 1
    slots.origins[cells] = found.origin[fits]
