"""What a text says about each term: its company, its neighbours and its abbreviations."""

import zlib
from dataclasses import dataclass

import numpy as np

from lexigraph.core.ragged import rank_within
from lexigraph.index.arrays import Pairs, Rows, best
from lexigraph.index.terms.forms import initials
from lexigraph.index.terms.numbers import UNKNOWN
from lexigraph.index.terms.passages import Occurrences, Passages, Postings
from lexigraph.index.terms.term_list import TermList

SENTENCES_A_SECTION = 12  # About an abstract. A longer document is read as several sections.
FAVOURITES = 16
SHAPES = 8
_INITIALS_ROWS = 2**16


@dataclass(frozen=True)
class Abbreviations:
    """Short forms and their long forms, by term. Each row has the commonest first."""

    long_forms: Rows
    short_forms: Rows

    @classmethod
    def of(cls, short: np.ndarray, long: np.ndarray, count: np.ndarray, terms: int) -> "Abbreviations":
        return cls(Rows.grouped(short, long, terms, count), Rows.grouped(long, short, terms, count))

    def with_long_forms(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some terms and then their commonest long forms, after the position in `terms` that each comes from."""
        owner, long_forms = self.long_forms.first(terms, 1)
        return np.concatenate([np.arange(len(terms)), owner]), np.concatenate([terms, long_forms])


@dataclass(frozen=True)
class Neighbours:
    """The forms that have each token on one side of them."""

    counts: Pairs  # By the token's term and the form.
    shapes: np.ndarray  # term × SHAPES: how many of those forms have each shape.
    favourites: Rows  # The commonest of several pieces, which the base model cannot propose.

    @classmethod
    def of(cls, token: np.ndarray, form: np.ndarray, shape: np.ndarray, lexicon: TermList) -> "Neighbours":
        size = len(lexicon.is_content)
        is_known = token != UNKNOWN
        counts = Pairs.counted(token[is_known], form[is_known])
        tokens, forms = counts.sides()
        shapes = np.bincount(tokens * SHAPES + shape[forms], counts.values, size * SHAPES).reshape(size, SHAPES)
        long = np.flatnonzero(lexicon.forms.piece_count[forms] > 1)
        long = long[rank_within(tokens[long], counts.values[long]) < FAVOURITES]
        return cls(counts, shapes.astype(np.float32), Rows.grouped(tokens[long], forms[long], size))


@dataclass(frozen=True)
class TermCorpus:
    sentences: Passages
    sections: Postings
    left: Neighbours
    right: Neighbours
    abbreviations: Abbreviations
    # These have an entry for each form.
    count: np.ndarray
    shape: np.ndarray  # Forms of one shape stand in like places: gene symbols before `gene`, say.
    shape_share: np.ndarray
    # These have an entry for each piece.
    words_begun: np.ndarray  # How many of the corpus's words begin with it.
    whole_words: np.ndarray  # How many are only it.
    by_first_piece: Rows  # The longer forms that begin with it, the commonest first.
    by_head_piece: Rows  # The phrases whose last word does.
    commonest: np.ndarray  # The corpus's commonest terms, as forms.
    by_initials: Rows  # The field's phrases, by `initials_row`.

    @classmethod
    def of(
        cls, found: Occurrences, words: np.ndarray, documents: np.ndarray, short: Abbreviations, lexicon: TermList
    ) -> "TermCorpus":
        """`words` marks the occurrences that are single tokens. `documents` has the document of each sentence."""
        forms = lexicon.forms
        terms = len(lexicon.is_content)
        pieces = len(lexicon.form_of_piece)
        count = np.bincount(found.form, minlength=len(forms))
        as_word = np.bincount(found.form[words], minlength=len(forms))
        is_long = forms.piece_count > 1
        shape = _shapes(lexicon)

        content = found.where(lexicon.is_content[found.term])
        origin, meant = short.with_long_forms(content.term)
        sentence = content.passage[origin]
        section = _sections(documents)

        is_name = (lexicon.is_named | lexicon.is_in_dictionary)[forms.term]
        longer = np.flatnonzero(is_long & ((count > 0) | is_name))
        phrases = longer[forms.words[longer] > 1]
        merit = count + 0.5 * lexicon.is_named[forms.term]  # A field's name comes before a dictionary's.
        typical = np.flatnonzero((count > 0) & lexicon.is_mined[forms.term] & ~lexicon.is_common[forms.term])
        of_field = phrases[(lexicon.is_named | lexicon.is_mined)[forms.term[phrases]]]
        initial_rows = np.array([initials_row(initials(forms.spelling[form])) for form in of_field], np.int64)
        return cls(
            Passages.of(content, Postings.of(sentence, meant, len(documents), terms)),
            Postings.of(section[sentence], meant, section.max(initial=0) + 1, terms),
            Neighbours.of(found.around[:, 1], found.form, shape, lexicon),
            Neighbours.of(found.around[:, 2], found.form, shape, lexicon),
            short,
            count.astype(np.int32),
            shape,
            shape_share=(np.bincount(shape, count, SHAPES) + 1) / (count.sum() + SHAPES),
            words_begun=np.bincount(forms.first_piece, as_word, pieces),
            whole_words=np.bincount(forms.first_piece[~is_long], count[~is_long], pieces),
            by_first_piece=Rows.grouped(forms.first_piece[longer], longer, pieces, merit[longer]),
            by_head_piece=Rows.grouped(forms.head_piece[phrases], phrases, pieces, merit[phrases]),
            commonest=best(typical, count[typical], 2 * FAVOURITES),
            by_initials=Rows.grouped(initial_rows, of_field, _INITIALS_ROWS, merit[of_field]),
        )


def initials_row(letters: str) -> int:
    """A hash. A row may also hold a few phrases with other initials."""
    return zlib.crc32(letters.encode(errors="replace")) % _INITIALS_ROWS


def _shapes(lexicon: TermList) -> np.ndarray:
    """One of `SHAPES` for each form. The first condition that holds decides."""
    forms = lexicon.forms
    is_named = lexicon.is_named[forms.term]
    conditions = [
        ~lexicon.is_content[forms.term],
        forms.has_digit,
        forms.is_symbol,
        is_named & (forms.words > 1),
        forms.words > 1,
        is_named,
        lexicon.is_common[forms.term],
    ]
    return np.select(conditions, list(range(SHAPES - 1)), SHAPES - 1).astype(np.int32)


def _sections(documents: np.ndarray) -> np.ndarray:
    """The section of each sentence."""
    return np.cumsum(rank_within(documents) % SENTENCES_A_SECTION == 0) - 1
