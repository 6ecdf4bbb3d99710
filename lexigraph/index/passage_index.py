"""A text in passages of a few sentences, each under its headings."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexigraph.core.blocks import BETWEEN_CELLS, HEADING, ROW, TERM
from lexigraph.core.ragged import expand
from lexigraph.index.arrays import Rows, distinct_rows
from lexigraph.index.search import TextSearch
from lexigraph.index.stems import stems_of
from lexigraph.index.text import Citation, Text

# In tokens. A passage ends with its block once it has the fewest, and before a sentence that would pass the most.
FEWEST_TOKENS = 30
MOST_TOKENS = 75

LONGEST_HEADING = 150  # Characters. A function's signature can be longer than its text.
MOST_ALIKE_HEADINGS = 10
BETWEEN_HEADINGS = ": "
PASSAGE = "passage"
DEFINITION = "definition"

_NONE = -1
_NUMBERING = re.compile(r"^(?:\w+ )?(?:[A-Z]|\d+)(?:\.\d+)*\.\s+")


class Line(NamedTuple):
    """A sentence of a passage. A table row's `text` has the names of its columns."""

    text: str
    cited: Citation


@dataclass(frozen=True)
class Passage:
    """`headings` are those that it has of its document's title, its section's heading and the term that it defines.

    `stock_heading` is its section's heading if many sections have that, as with "Description". It names no subject.
    """

    headings: tuple[str, ...]
    lines: tuple[Line, ...]
    kind: str
    stock_heading: str | None = None

    @property
    def body(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def text(self) -> str:
        return BETWEEN_HEADINGS.join([*self.headings, self.body])


@dataclass(frozen=True)
class Layout:
    """`bounds` has each passage's first sentence and the one after its last.

    `above` has four more sentences for each, or -1: its title, its heading, its term and its table's header.
    """

    bounds: np.ndarray
    above: np.ndarray
    lengths: np.ndarray
    of_sentence: Rows  # The passages that each sentence is in, or above.
    stems: list[str]
    keys_of_stem: Rows

    @classmethod
    def of(cls, text: Text, search: TextSearch) -> "Layout":
        sizes = np.diff(search.starts)
        rows = np.array(_cut(text, sizes.tolist()), np.int64).reshape(-1, 6)
        bounds, above = rows[:, :2], rows[:, 2:]
        passage, sentence = expand(bounds[:, 0], bounds[:, 1] - bounds[:, 0])
        passage = np.concatenate([passage, np.nonzero(above != _NONE)[0]])
        sentence = np.concatenate([sentence, above[above != _NONE]])

        tokens = search.tokens
        key_of_form = np.zeros(len(tokens.forms), np.int64)
        key_of_form[tokens.form] = tokens.key
        numbers: dict[str, int] = {}
        pairs = [
            (numbers.setdefault(stem, len(numbers)), key)
            for key, stems in zip(key_of_form.tolist(), stems_of(tokens.forms), strict=True)
            for stem in stems
        ]
        stem, key = np.array(pairs, np.int64).reshape(-1, 2).T
        lengths = np.bincount(passage, sizes[sentence], len(rows))
        of_sentence = distinct_rows(sentence, passage, len(text))
        return cls(bounds, above, lengths, of_sentence, list(numbers), distinct_rows(stem, key, len(numbers)))


def _cut(text: Text, sizes: list[int]) -> list[list[int]]:
    """Each passage's bounds, and then the sentences above it."""
    passages: list[list[int]] = []
    title = heading = header = _NONE
    terms: dict[int, int] = {}  # The open term at each depth of the lists.
    room = 0
    kind = None
    columns = (text.sentences[name].to_pylist() for name in ("block", "level", "place"))
    for at, (block, level, place) in enumerate(zip(*columns, strict=True)):
        if place == 0:
            title = heading = header = _NONE
            terms, room = {}, 0
        if block:
            kind = block
            header = header if kind == ROW else _NONE
            still_open = {depth: term for depth, term in terms.items() if depth < level and kind != HEADING}
            if kind == ROW or still_open != terms or room <= MOST_TOKENS - FEWEST_TOKENS:
                room = 0
            terms = still_open
        if kind in (HEADING, TERM):
            if block == TERM:
                terms[level] = at
            elif block and title == _NONE:
                title = at
            elif block:
                heading = at
            room = 0
        elif sizes[at] <= room and room:
            passages[-1][1] = at + 1
            room -= sizes[at]
        else:
            passages.append([at, at + 1, title, heading, max(terms.values(), default=_NONE), header])
            room = MOST_TOKENS - sizes[at]
            if block == ROW and header == _NONE:
                header = at
    return passages


@dataclass(frozen=True)
class PassageIndex:
    text: Text
    search: TextSearch
    layout: Layout

    @classmethod
    def of(cls, text: Text) -> "PassageIndex":
        search = TextSearch.of(text.sentences["text"])
        return cls(text, search, Layout.of(text, search))

    def __len__(self) -> int:
        return len(self.layout.bounds)

    def __getitem__(self, number: int) -> Passage:
        title, heading, term, header = (
            "" if at == _NONE else self.text.sentences["text"][at].as_py() for at in self.layout.above[number].tolist()
        )
        cited = map(self.text.cite, range(*self.layout.bounds[number]))
        lines = tuple(Line(_with_columns(one.sentence or "", header), one) for one in cited)
        headings = [_NUMBERING.sub("", title), _NUMBERING.sub("", heading), term]
        kind = DEFINITION if term and lines[0].cited.document_id is None else PASSAGE
        stock = headings[1] if self._sections_headed[headings[1]] > MOST_ALIKE_HEADINGS else None
        return Passage(tuple(dict.fromkeys(own[:LONGEST_HEADING] for own in headings if own)), lines, kind, stock)

    @cached_property
    def _sections_headed(self) -> Counter[str]:
        headings = self.text.sentences["text"].take(np.setdiff1d(self.layout.above[:, 1], [_NONE]))
        return Counter(_NUMBERING.sub("", heading) for heading in headings.to_pylist())

    def has(self, stem: str) -> bool:
        return stem in self._stem_numbers

    def counts_of_stem(self, stem: str) -> np.ndarray:
        """How often each passage has it."""
        keys = self.layout.keys_of_stem[self._stem_numbers[stem]] if self.has(stem) else np.zeros(0, np.int64)
        return self._counts(self.search.tokens.text[self.search.places.first(keys)[1]])

    def counts_of_phrases(self, phrases: list[str]) -> np.ndarray:
        """How often each passage has any of them."""
        return self._counts(self.search.find([phrases]).text)

    def _counts(self, sentences: np.ndarray) -> np.ndarray:
        return np.bincount(self.layout.of_sentence.first(sentences)[1], minlength=len(self)).astype(np.float32)

    @cached_property
    def _stem_numbers(self) -> dict[str, int]:
        return {stem: number for number, stem in enumerate(self.layout.stems)}


def _with_columns(row: str, header: str) -> str:
    """`bigint | 8 bytes` under `Name | Size` reads `Name: bigint; Size: 8 bytes`."""
    cells, names = row.split(BETWEEN_CELLS), header.split(BETWEEN_CELLS)
    if len(cells) != len(names) or len(cells) < 2:
        return row
    return "; ".join(f"{name}: {cell}" for name, cell in zip(names, cells, strict=True))
