"""Finding the passages that share most with a text, by BM25, whichever of a thing's names they use."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from wordfreq import zipf_frequency

from lexigraph.index.arrays import best
from lexigraph.index.library import Library
from lexigraph.index.names import is_common
from lexigraph.index.passage_index import Passage
from lexigraph.models.reading.words import Words
from lexigraph.text.keys import token_key

SATURATION = 1.2  # BM25's k1
LENGTH_SHARE = 0.6  # BM25's b
PAIR_WEIGHT = 0.25  # Of two neighbouring words that a passage has side by side, beside 1 for each of them.
OTHER_NAME_WEIGHT = 0.7
SPELLED_OUT_WEIGHT = 5  # Of a passage that gives a short form with its long one, if the query is about nothing else.
RAREST_WORD = 2.0  # On the Zipf scale: once in ten million words. Anything rarer is taken for a name.


@dataclass(frozen=True)
class Found:
    """`relevance` is the judge's log-odds, once it has seen the passage."""

    passage: Passage
    score: float
    relevance: float = 0


class Query:
    """A text's stems, each with its `rarity` in the library. `unknown` are its names that no source has."""

    def __init__(self, text: str, library: Library, uses_names: bool = True) -> None:
        self.text = text
        self.words = words = Words(text)
        self._indexes = (library.documents, library.definitions)
        self._size = sum(map(len, self._indexes))
        by_token = words.stems
        self._counts = {
            stem: np.concatenate([index.counts_of_stem(stem) for index in self._indexes])
            for stems in by_token
            for stem in stems
        }
        self.rarity = {stem: self._rarity(counts) for stem, counts in self._counts.items()}

        self.names = names = library.thesaurus.names_in(words.tokens)
        self._spelled_out: list[tuple[float, np.ndarray]] = []
        is_named = np.zeros(len(by_token), bool)
        for term, first, last in zip(names.phrase.tolist(), names.first.tolist(), names.last.tolist(), strict=True):
            is_named[first : last + 1] = True
            if uses_names:
                elsewhere = OTHER_NAME_WEIGHT * self._counts_of_phrases(library.thesaurus.other_names(term))
                own = {stem for stems in by_token[first : last + 1] for stem in stems}
                for stem in own:
                    self._counts[stem] = np.maximum(self._counts[stem], elsewhere)
                counts = self._counts_of_phrases(library.thesaurus.as_defined(term))
                self._spelled_out.append((SPELLED_OUT_WEIGHT * self.share_of(own) ** 2 * self._rarity(counts), counts))

        self.named = list(map(words.span, names.first.tolist(), names.last.tolist()))

        content = [at for at, stems in enumerate(by_token) if stems]
        self._pairs = [words.span(one, other) for one, other in pairwise(content) if other - one <= 2]
        absent = [at for at in content if not (is_named[at] or self._counts[by_token[at][0]].any())]
        self.unknown = list(dict.fromkeys(words.spellings[at] for at in absent if self._looks_like_a_name(at)))

    @property
    def subjects(self) -> list[str]:
        """Its names, other than everyday words."""
        return [name for name in (*self.named, *self.unknown) if not is_common(token_key(name))]

    def share_of(self, stems: set[str]) -> float:
        """How much of the query some stems are. Each counts by its rarity."""
        return sum(rarity for stem, rarity in self.rarity.items() if stem in stems) / (self.weight or 1)

    @property
    def weight(self) -> float:
        return sum(self.rarity.values())

    def best_passages(self, count: int, uses_pairs: bool = True) -> list[Found]:
        columns = [(self.rarity[stem], counts) for stem, counts in self._counts.items()] + self._spelled_out
        for pair in dict.fromkeys(self._pairs) if uses_pairs else ():
            counts = self._counts_of_phrases([pair])
            columns.append((PAIR_WEIGHT * self._rarity(counts), counts))
        lengths = np.concatenate([index.layout.lengths for index in self._indexes])
        usual_length = lengths.mean() if self._size else 1
        scores = np.zeros(self._size)
        for weight, counts in columns:
            at = np.flatnonzero(counts)
            damping = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * lengths[at] / usual_length)
            scores[at] += weight * counts[at] * (SATURATION + 1) / (counts[at] + damping)
        matching = np.flatnonzero(scores)
        chosen = best(matching, scores[matching] - 1e-12 * matching, count)  # Of equals, the first is taken.
        chosen = chosen[np.lexsort((chosen, -scores[chosen]))]
        return [Found(self._passage(at), float(scores[at])) for at in chosen.tolist()]

    def _passage(self, number: int) -> Passage:
        documents, definitions = self._indexes
        return documents[number] if number < len(documents) else definitions[number - len(documents)]

    def _rarity(self, counts: np.ndarray) -> float:
        having = np.count_nonzero(counts)
        return float(np.log(1 + (self._size - having + 0.5) / (having + 0.5)))

    def _counts_of_phrases(self, phrases: list[str]) -> np.ndarray:
        return np.concatenate([index.counts_of_phrases(phrases) for index in self._indexes])

    def _looks_like_a_name(self, at: int) -> bool:
        word = self.words.spellings[at]
        has_own_capital = not (word[1:] if at == 0 and is_common(token_key(word)) else word).islower()
        return len(word) > 1 and word[0].isalpha() and (has_own_capital or zipf_frequency(word, "en") < RAREST_WORD)
