"""What the base model and the piece prior say of a candidate's pieces, and what sort of answer it is."""

from collections.abc import Iterable

import numpy as np

from lexigraph.index.arrays import best
from lexigraph.index.terms.forms import KEPT_PIECES
from lexigraph.index.terms.term_list import NO_FORM
from lexigraph.models.masked_words.ranker.context import Candidates, GapContext
from lexigraph.models.masked_words.ranker.extractors.extractor import Columns, Extractor
from lexigraph.models.masked_words.ranker.features import ALWAYS, KNOWLEDGE

WORDS = 32
LEADING_PIECES = 24
FORMS_A_PIECE = 6
LONGER_FORMS = 24
UNSEEN_NAMES = 16

UNSEEN_COUNT = 0.05  # A name that the corpus lacks can still be an answer, after those that it has.
PER_FURTHER_WORD = -1.5  # Before any training, a phrase stays behind its own first word.
SCORE_SCALE = 5
LIFT_SCALE = 2
LOWEST_SCORE = -25.0


class BaseModel(Extractor):
    source = ALWAYS

    def __init__(self, context: GapContext, wanted: int, added_words: list[str]) -> None:
        """`wanted` is how many answers will be shown. `added_words` are the pieces after the lexicon's own."""
        super().__init__(context)
        self._wanted = wanted
        self._added_words = added_words
        size = len(self.lexicon.form_of_piece)
        is_word = self.lexicon.form_of_piece != NO_FORM
        pieces = np.arange(size)
        leading = best(pieces, np.maximum(context.adjusted, context.plain)[:size], 3 * max(WORDS, wanted))
        leading = leading[np.argsort(-np.maximum(context.adjusted, context.plain)[leading], kind="stable")]
        self._words = self.lexicon.form_of_piece[leading[is_word[leading]][: max(WORDS, wanted + 8)]]
        self._leading = leading[:LEADING_PIECES]
        self.begun = self.corpus.by_first_piece.first(self._leading, FORMS_A_PIECE)[1]
        self.headed = self.corpus.by_head_piece.first(self._leading, FORMS_A_PIECE)[1]

    def forms(self) -> np.ndarray:
        """The likeliest words, and the corpus's longer forms that begin or end with a likely piece."""
        forms = self.lexicon.forms
        count = self.corpus.count
        begun = self.begun[count[self.begun] > 0]
        headed = self.headed[count[self.headed] > 0]
        by_head = self.context.adjusted[forms.head_piece[headed]] + np.log(count[headed])
        return np.concatenate(
            [self._words, best(begun, self.rough(begun), LONGER_FORMS), best(headed, by_head, LONGER_FORMS)]
        )

    def spellings(self) -> Iterable[str]:
        return self._added_words

    def rough(self, ids: np.ndarray) -> np.ndarray:
        """A score for choosing among many forms, from the piece prior and the counts alone."""
        forms = self.lexicon.forms
        first = forms.first_piece[ids]
        return self.context.adjusted[first] + self._log_share(ids, first, forms.piece_count[ids], forms.words[ids])

    def columns(self, candidates: Candidates) -> Columns:
        context = self.context
        forms = candidates.forms
        first = forms.first_piece
        is_piece = forms.piece_count == 1
        kept = np.minimum(forms.piece_count, KEPT_PIECES)
        by_piece = context.plain[forms.pieces].clip(LOWEST_SCORE)
        start = by_piece[:, 0] + self._log_share(candidates.ids, first, forms.piece_count, forms.words)

        # The prior raises a piece for all the words that begin with it. The piece alone gets only its own part.
        lift = context.adjusted[first] - context.plain[first]
        whole_share = (self.corpus.whole_words.take(first, mode="clip") + 0.5) / (self._begun(first) + 0.5)
        own_lift = np.minimum(lift, np.maximum(0, lift + np.log(whole_share)))
        return {
            "start": start / SCORE_SCALE,
            "first_piece": by_piece[:, 0] / SCORE_SCALE,
            "first_gap": np.exp((by_piece[:, 0] - context.plain.max()) / 2),
            "head_piece": context.plain[forms.head_piece].clip(LOWEST_SCORE) / SCORE_SCALE,
            "mean_piece": by_piece.sum(axis=1, where=np.arange(KEPT_PIECES) < kept[:, None]) / kept / SCORE_SCALE,
            "lift": np.where(is_piece, own_lift, lift) / LIFT_SCALE,
            "head_lift": (context.adjusted[forms.head_piece] - context.plain[forms.head_piece]) / LIFT_SCALE,
            "pieces": np.log(forms.piece_count),
            "is_piece": is_piece,
            "is_phrase": forms.words > 1,
            "words": np.log(forms.words),
            "is_symbol": forms.is_symbol,
            "has_digit": forms.has_digit,
            "is_capitalised": forms.is_capitalised,
            "is_content": self.lexicon.is_content[forms.term] | (candidates.ids == NO_FORM),
            "is_common": self.lexicon.is_common[forms.term],
            "is_rest": 0,
            "entropy": -float(np.exp(context.plain) @ context.plain.clip(LOWEST_SCORE)) / 3,
        }

    def _begun(self, first: np.ndarray) -> np.ndarray:
        return self.corpus.words_begun.take(first, mode="clip")

    def _log_share(self, ids: np.ndarray, first: np.ndarray, pieces: np.ndarray, words: np.ndarray) -> np.ndarray:
        """How much of its first piece's probability each form has. `WAS` and `was` divide one piece's."""
        count = self.corpus.count[ids]
        is_usual = (self.lexicon.form_of_piece.take(first, mode="clip") == ids) | (ids == NO_FORM)
        as_piece = (count + np.where(is_usual, 1, UNSEEN_COUNT)) / (
            self.corpus.whole_words.take(first, mode="clip") + 1
        )
        as_start = (count + UNSEEN_COUNT) / (self._begun(first) + 1)
        return np.log(np.where(pieces == 1, as_piece, as_start).clip(max=1)) + PER_FURTHER_WORD * (words > 1)


class UnseenNames(Extractor):
    """The graph's names that begin or end with a likely piece, though the corpus lacks them."""

    source = KNOWLEDGE

    def __init__(self, context: GapContext, base: BaseModel) -> None:
        super().__init__(context)
        self._base = base

    def forms(self) -> np.ndarray:
        forms = self.lexicon.forms
        names = np.concatenate([self._base.begun, self._base.headed])
        names = names[self.corpus.count[names] == 0]
        merit = self.context.adjusted[forms.first_piece[names]] + self.context.adjusted[forms.head_piece[names]]
        return best(names, merit - forms.piece_count[names], UNSEEN_NAMES)

    def columns(self, candidates: Candidates) -> Columns:
        terms = candidates.forms.term
        return {"is_named": self.lexicon.is_named[terms], "is_in_dictionary": self.lexicon.is_in_dictionary[terms]}
