"""Whether an everyday word that is also a field's term has the field's sense where a text has it.

It has if it is written with the name's capital. Otherwise it must not be a verb or in a set phrase, and one of the
commonest words also needs a sentence that is about the field.
"""

import re
from dataclasses import dataclass

import numpy as np

from lexigraph.index.names import EVERYDAY_WORDS, Names, is_common
from lexigraph.index.phrases import Matches
from lexigraph.index.vocabulary import Vocabulary
from lexigraph.text.tokens import Tokens, phrase_keys
from lexigraph.text.word_classes import WordClass, word_class
from lexigraph.text.words import STOP_WORDS

COMMONEST_WORDS = 2_000

_IS_AN_ACTION = re.compile(r"(?i:to |(?:the|an?) (?:act|action|process|operation) )")
_DETERMINERS = {"this", "these", "those", "each", "every", "any", "some", "no", "all", "another", "my", "our", "her"}
_AFTER_A_SUBJECT = {"is", "are", "was", "were", "has", "have", "can", "will", "may", "must", "should", "of"}
_PRAISE = {"good", "great", "nice", "fine", "decent", "excellent", "bad", "poor", "terrible", "better", "best", "worse"}
_SET_PHRASES = {
    "for": ("instance", "example"),
    "in": (
        "addition",
        "case",
        "detail",
        "effect",
        "fact",
        "general",
        "order",
        "place",
        "practice",
        "term",
        "turn",
        "view",
    ),
    "of": ("course",),
    "by": ("mean", "way"),
    "take": ("place", "part", "care"),
    "into": ("account",),
}
_SENTENCE_ENDS = (".", "!", "?")


@dataclass(frozen=True)
class EverydayWords:
    """`terms` are the numbers of a field's names that are everyday words, in order, as the next four are.

    `cues` are the keys of the telling words of its definitions. `is_telling` has an entry for each term of the
    vocabulary, and says that a sentence which has it is about the field.
    """

    terms: np.ndarray
    is_very_common: np.ndarray
    is_capitalised: np.ndarray
    is_an_action: np.ndarray
    cues: list[str]
    is_telling: np.ndarray

    @classmethod
    def of(cls, vocabulary: Vocabulary, names: Names, glosses: dict[str, list[str]]) -> "EverydayWords":
        """`glosses` are those of each name."""
        keys = sorted(key for key in names.field if is_common(key))
        own = [[gloss for name in names.spellings[key] for gloss in glosses.get(name, ())] for key in keys]
        cues = [
            " ".join(sorted(word for word in set(words.split()) - {key} if _is_telling(word)))
            for key, words in zip(keys, phrase_keys([" ".join(texts) for texts in own]), strict=True)
        ]
        return cls(
            np.array([vocabulary[key] for key in keys], np.int64),
            np.array([is_common(key, COMMONEST_WORDS) for key in keys], bool),
            np.array([key in names.capitalised for key in keys], bool),
            np.array([any(map(_IS_AN_ACTION.match, texts)) for texts in own], bool),
            cues,
            np.array([not is_common(term) for term in vocabulary.identities], bool),
        )

    def are_meant(self, matches: Matches, tokens: Tokens) -> np.ndarray:
        """For each match. That of any other term is."""
        is_meant = np.ones(len(matches), bool)
        rows = np.flatnonzero(np.isin(matches.phrase, self.terms) & (matches.first == matches.last))
        if not len(rows):
            return is_meant
        word = np.searchsorted(self.terms, matches.phrase[rows])
        places = _Places(tokens, matches.first[rows])
        is_a_name = self.is_capitalised[word] & tokens.spelled(places.at, str.istitle) & places.has_previous
        is_misused = (places.are_verbs() & ~self.is_an_action[word]) | places.are_in_set_phrases()

        telling = np.bincount(places.sentences[matches.first], self.is_telling[matches.phrase], len(tokens))
        pairs = np.unique(places.sentence * len(self.terms) + word)
        names = np.bincount(pairs // len(self.terms), minlength=len(tokens))
        is_in_field = (telling[places.sentence] > 0) | (names[places.sentence] > 2)
        is_doubtful = self.is_very_common[word] & (~is_in_field | places.follow(_PRAISE))
        for at in np.flatnonzero(is_doubtful & ~is_misused & ~is_a_name).tolist():
            others = places.other_words(at)
            is_doubtful[at] = bool(others) and others.isdisjoint(self.cues[word[at]].split())
        is_meant[rows] = is_a_name | ~(is_misused | is_doubtful)
        return is_meant


def _is_telling(key: str) -> bool:
    return len(key) > 2 and key not in STOP_WORDS and not is_common(key, EVERYDAY_WORDS)


class _Places:
    """Some tokens, `at`, each with its neighbours in its `sentence`. `sentences` numbers that of every token."""

    def __init__(self, tokens: Tokens, at: np.ndarray) -> None:
        self._tokens = tokens
        self.at = at
        is_an_end = np.array([key in _SENTENCE_ENDS for key in tokens.keys])[tokens.key]
        begins = (np.diff(tokens.text) > 0) | (is_an_end[:-1] & (tokens.before[1:] <= ord(" ")))
        self.sentences = np.concatenate([[0], np.cumsum(begins)])
        self.sentence = self.sentences[at]
        self._previous = np.maximum(at - 1, 0)
        self._next = np.minimum(at + 1, len(tokens) - 1)
        self.has_previous = (self._previous < at) & (self.sentences[self._previous] == self.sentence)
        self._has_next = (self._next > at) & (self.sentences[self._next] == self.sentence)

    def follow(self, words: set[str]) -> np.ndarray:
        return self.has_previous & self._tokens.spelled(self._previous, lambda form: form.lower() in words)

    def are_verbs(self) -> np.ndarray:
        spelled = self._tokens.spelled
        own = spelled(self.at, word_class, int)
        before = np.where(self.has_previous, spelled(self._previous, word_class, int), WordClass.MARK)
        after = np.where(self._has_next, spelled(self._next, word_class, int), WordClass.MARK)
        follows_to = self.follow({"to"})
        introducers = (WordClass.ARTICLE, WordClass.ADJECTIVE, WordClass.VAGUE, WordClass.OF, WordClass.PREPOSITION)
        is_introduced = (np.isin(before, introducers) & ~follows_to) | self.follow(_DETERMINERS)
        is_a_subject = self._has_next & spelled(self._next, _AFTER_A_SUBJECT.__contains__)
        stands_alone = (before == WordClass.MARK) & (after == WordClass.MARK)
        seems_one = (own == WordClass.VERB) | (before == WordClass.SUBJECT) | (after == WordClass.ARTICLE)
        seems_one |= follows_to & ~spelled(self.at, lambda form: form.endswith("s"))
        return seems_one & ~(is_introduced | is_a_subject | stands_alone)

    def are_in_set_phrases(self) -> np.ndarray:
        found = np.zeros(len(self.at), bool)
        keys, key = self._tokens.keys, self._tokens.key
        for row in np.flatnonzero(self.follow(set(_SET_PHRASES))).tolist():
            found[row] = keys[key[self.at[row]]] in _SET_PHRASES.get(keys[key[self._previous[row]]], ())
        return found

    def other_words(self, row: int) -> set[str]:
        """The keys of the other words in a token's sentence, without stop words."""
        start, end = np.searchsorted(self.sentences, [self.sentence[row], self.sentence[row] + 1])
        keys = {self._tokens.keys[key] for key in self._tokens.key[start:end].tolist()}
        return set(filter(str.isalpha, keys - STOP_WORDS)) - {self._tokens.keys[self._tokens.key[self.at[row]]]}
