"""An index of short texts by their terms: a corpus's sentences, or a graph's glosses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexigraph.index.arrays import Rows, best, distinct_rows, places_in

# A term's passages are sampled, so that a look-up does not grow with the corpus. A rare term loses none.
PASSAGES_A_TERM = 48
MOST_TERMS_A_PASSAGE = 120  # A longer one is a table or a list.


class Occurrences(NamedTuple):
    """Where terms stand in some texts, in the order of the texts. `around` is occurrence × `AROUND`."""

    passage: np.ndarray
    term: np.ndarray
    form: np.ndarray
    around: np.ndarray

    def where(self, rows: np.ndarray) -> "Occurrences":
        return Occurrences(*(column[rows] for column in self))


@dataclass(frozen=True)
class Postings:
    """Which terms each passage holds, and which passages hold each term."""

    terms: Rows
    passages: Rows

    @classmethod
    def of(cls, passage: np.ndarray, term: np.ndarray, passages: int, terms: int) -> "Postings":
        by_passage = distinct_rows(passage, term, passages)
        return cls(by_passage, by_passage.transposed(terms))

    def idf(self, terms: np.ndarray) -> np.ndarray:
        return np.log((2 + len(self.terms)) / (1 + self.passages.lengths(terms)))


@dataclass(frozen=True)
class Passages:
    """`occurrences` numbers each passage's rows of `form` and `around`. `length` is the norm of its terms' IDF."""

    postings: Postings
    occurrences: Rows
    form: np.ndarray
    around: np.ndarray
    length: np.ndarray

    @classmethod
    def of(cls, found: Occurrences, postings: Postings) -> "Passages":
        size = len(postings.terms)
        passage, term = postings.terms.first(np.arange(size))
        length = np.sqrt(np.bincount(passage, postings.idf(term) ** 2, size)).astype(np.float32)
        occurrences = Rows.grouped(found.passage, np.arange(len(found.passage)), size)
        return cls(postings, occurrences, found.form, found.around, length)

    def most_similar(self, terms: np.ndarray, count: int, tried_a_term: int = PASSAGES_A_TERM) -> np.ndarray:
        """The passages that share most with some terms."""
        owner, passages = self.postings.passages.sample(terms, tried_a_term)
        distinct, place = np.unique(passages, return_inverse=True)
        shared = np.bincount(place, self.postings.idf(terms)[owner] ** 2)
        return best(distinct, shared / self.length[distinct], count)

    def similarity(self, terms: np.ndarray, passages: np.ndarray) -> np.ndarray:
        """The TF-IDF cosine of some sorted, distinct terms with each passage."""
        squares = np.append(self.postings.idf(terms) ** 2, 0)
        owner, theirs = self.postings.terms.first(passages, MOST_TERMS_A_PASSAGE)
        shared = np.bincount(owner, squares[places_in(terms, theirs)], len(passages))
        return shared / np.maximum(self.length[passages] * np.sqrt(squares.sum()), 1e-9)

    def inside(self, passages: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each occurrence in some passages: its passage's place among them, its form, and what is around it."""
        owner, rows = self.occurrences.first(passages, MOST_TERMS_A_PASSAGE)
        return owner, self.form[rows], self.around[rows]
