"""The answers that a model can give. A term has a form for each of its numbers: `mutation` and `mutations`."""

from dataclasses import dataclass, fields
from itertools import chain

import numpy as np
import regex

from lexigraph.core.ragged import expand
from lexigraph.text.keys import is_symbol
from lexigraph.text.pieces import Pieces
from lexigraph.text.words import STOP_WORDS

KEPT_PIECES = 8  # Later pieces say little about whether a long name fits a gap.
_OTHER_CHARACTERS = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_PLAIN_HYPHENS = str.maketrans("\u2010\u2011\u2012\u2013\u2212", "-----")
_JOINERS = regex.compile(
    r"""[\s_'’"“”()\[\]]
      | (?<=\p{L}\p{M}*\ ?) [-/] (?=\ ?[\p{L}\p{N}]) | (?<=\p{N}\ ?) [-/] (?=\ ?\p{L})  # Not in -5, 1-5 or CD4-.
      | (?<=\p{L}) [.,:;] | [.,:;] (?![\p{L}\p{N}]) | (?<=\p{N}) , (?=\p{N}{3}(?!\p{N}))  # Not in 1.5 or .NET.
    """,
    regex.VERBOSE,
)
_DIGIT = regex.compile(r"\p{N}")


def letters(text: str) -> str:
    """A text's letters and digits."""
    return text if text.isalnum() else _OTHER_CHARACTERS.sub("", text)


def same_answer(text: str) -> str:
    """What two ways to write one answer share. `A-T` and `AT` are one answer, but `CD4+` and `CD4-` are two."""
    return text.lower() if text.isalnum() else without_joiners(text).lower()


def without_joiners(text: str) -> str:
    """Without the spaces, hyphens and punctuation that only join a name's words, or stand around it."""
    return _JOINERS.sub("", text.translate(_PLAIN_HYPHENS))


def initials(text: str) -> str:
    """The first letters of a phrase's words, in lower case, without stop words and the s of a possessive."""
    words = _OTHER_CHARACTERS.split(text.lower())
    return "".join(word[0] for word in words if word and word not in STOP_WORDS)


@dataclass(frozen=True)
class Forms:
    """Each field has an entry for each form."""

    spelling: list[str]
    term: np.ndarray
    pieces: np.ndarray  # form × KEPT_PIECES, and 0 after the last
    piece_count: np.ndarray
    head_piece: np.ndarray  # The first piece of its last word, which in English says what kind of thing it is.
    words: np.ndarray
    is_symbol: np.ndarray
    has_digit: np.ndarray
    is_capitalised: np.ndarray

    @classmethod
    def of(cls, spellings: list[str], terms: np.ndarray, pieces: Pieces) -> "Forms":
        encoded = [ids or [pieces.tokenizer.ids["unk"]] for ids in pieces.encode_answers(spellings)]
        counts = np.array([len(ids) for ids in encoded], np.int64)
        flat = np.fromiter(chain.from_iterable(encoded), np.int32, counts.sum())
        owner, place = expand(np.zeros(len(counts), np.int64), counts)
        table = np.zeros((len(counts), KEPT_PIECES), np.int32)
        is_kept = place < KEPT_PIECES
        table[owner[is_kept], place[is_kept]] = flat[is_kept]

        opens_word = pieces.opens_word[flat]
        head_piece = table[:, 0].copy()
        head_piece[owner[opens_word]] = flat[opens_word]  # The last one to be assigned stays.
        return cls(
            spellings,
            terms.astype(np.int32),
            table,
            counts.astype(np.int32),
            head_piece,
            words=np.bincount(owner[opens_word], minlength=len(counts)).clip(1).astype(np.int32),
            is_symbol=np.array([is_symbol(letters(spelling)) for spelling in spellings], bool),
            has_digit=np.array([bool(_DIGIT.search(spelling)) for spelling in spellings], bool),
            is_capitalised=np.array([spelling[:1].isupper() for spelling in spellings], bool),
        )

    def __len__(self) -> int:
        return len(self.term)

    @property
    def first_piece(self) -> np.ndarray:
        return self.pieces[:, 0]

    def take(self, rows: np.ndarray) -> "Forms":
        spellings = [self.spelling[at] for at in rows.tolist()]
        return Forms(spellings, *(array[rows] for array in self._arrays()))

    def plus(self, other: "Forms") -> "Forms":
        both = zip(self._arrays(), other._arrays(), strict=True)
        return Forms(self.spelling + other.spelling, *(np.concatenate(pair) for pair in both))

    def _arrays(self) -> list[np.ndarray]:
        return [getattr(self, field.name) for field in fields(self)[1:]]
