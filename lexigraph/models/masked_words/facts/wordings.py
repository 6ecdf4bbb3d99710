"""Comparing a question with the wordings of the relations that could answer it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraph.index.arrays import greatest
from lexigraph.models.masked_words.facts.meanings import Meanings, likeness
from lexigraph.models.masked_words.facts.patterns import SMALL_WORDS, Pattern
from lexigraph.models.masked_words.facts.phrasebook import Relation, phrasebook
from lexigraph.vectors.table import unit

FEATURES = {
    "meaning": "The cosine of the question and the wording, by the sentence encoder",
    "name_meaning": "The same for the relation's own name",
    "relation_meaning": "The same for the closest wording of the relation",
    "usual_meaning": "The mean over its wordings",
    "rival_meaning": "The same for the closest wording in the whole phrasebook, whatever the graph has",
    "wording_met": "How well the wording's words are matched in the question, on average",
    "wording_stems": "The share of them that have their stem in it",
    "wording_missed": "How much of the wording is left over",
    "wording_is_bare": "1 if the wording has only small words",
    "closest_word": "The likeness of the closest two words",
    "inner_met": "How well the words between the subject and the gap are matched in the wording",
    "inner_missed": "How much of them is left over",
    "outer_missed": "How much of the question's other words is left over",
    "small_shared": "The Jaccard overlap of the two sets of small words",
    "small_missed": "How many of the question's small words the wording lacks",
    "small_lacking": "How many of the wording's the question lacks",
    "same_link": "1 if both have the same small word before the second slot",
    "same_order": "1 if the subject stands where the wording has it",
    "same_roles": "The same, once a passive is turned round",
    "is_passive": "1 if the question is passive",
    "wording_is_passive": "1 if the wording is",
    "name_met": "How well the relation's own name is matched in the question",
    "name_stems": "How many of its words have their stem in it",
    "relation_closest": "The best match of any of the question's words in any wording of the relation",
    "relation_stems": "How many of the question's words have their stem in one of those",
    "relation_theme": "How like the words of all those wordings the question's are",
    "key_met": "How well the question's rarest word is matched in the wording. In `helps to heal`, that is `heal`.",
    "key_in_name": "The same in the relation's name",
    "key_in_relation": "The same in any of its wordings",
    "options": "The log of the number of options that the subject has",
    "is_inverse": "1 if the option reads the relation from its tail",
    "rival": "How well the best wording in the whole phrasebook is matched",
    "inner_words": "How many words stand between the subject and the gap",
    "is_bare": "1 if the question has only small words",
    "has_tail": "1 if it goes on after the second slot",
    "outer_words": "How many other words its clause has, small ones too",
    "beyond": "How many words the sentence has outside that clause",
    "is_forward": "1 if the subject comes before the gap",
    "is_denied": "1 if it is negated",
    "is_particular": "1 if the subject is `my` or `this` one",
    "is_special": "1 if the subject is one of the field's names or a rare word",
}
MOST_WORDS = 5  # Of a wording, other than small ones.
_SMALL_WORD_COLUMN = {word: column for column, word in enumerate(sorted(SMALL_WORDS))}


class Options(NamedTuple):
    """A row for each wording of each option. An option is a relation in one direction."""

    option: np.ndarray
    wording: np.ndarray
    subject_first: np.ndarray  # Whether the wording has the option's subject before its answer.
    name: np.ndarray  # The wording that is only the relation's name.
    is_inverse: np.ndarray

    def where(self, rows: np.ndarray) -> "Options":
        return Options(*(column[rows] for column in self))


class Asked(NamedTuple):
    """A sentence as a question about one of its terms, and the relations that the term has."""

    pattern: Pattern
    is_special: bool
    options: Options


class Wordings:
    """The phrasebook's wordings, and then those that the names of `relations` give."""

    def __init__(self, relations: Sequence[Relation], meanings: Meanings) -> None:
        self.relations = relations
        self._meanings = meanings
        listed = dict.fromkeys(wording for family in phrasebook() for wording in family.wordings)
        self._in_phrasebook = len(listed)
        listed |= dict.fromkeys(wording for relation in relations for wording in relation.own_wordings)
        self.number = {wording: number for number, wording in enumerate(listed)}
        patterns = [Pattern.of_wording(wording) for wording in listed]

        words: dict[str, int] = {}
        self._words = np.full((len(patterns), MOST_WORDS), -1)
        self._small = np.zeros((len(patterns), len(SMALL_WORDS)), np.float32)
        for row, pattern in enumerate(patterns):
            own = (pattern.inner_words + pattern.outer_words)[:MOST_WORDS]
            self._words[row, : len(own)] = [words.setdefault(word, len(words)) for word in own]
            self._small[row, [_SMALL_WORD_COLUMN[word] for word in pattern.small_words]] = 1
        self._vocabulary = meanings.of_words(list(words))
        vectors = meanings.of_phrases([pattern.phrase for pattern in patterns])
        self._centre = vectors[: self._in_phrasebook].mean(axis=0)
        self._vectors = unit(vectors - self._centre)
        self._sizes = (self._words >= 0).sum(axis=1)
        self._is_forward = np.array([pattern.is_forward for pattern in patterns])
        self._is_passive = np.array([pattern.is_passive for pattern in patterns])
        self._link = np.array([pattern.link for pattern in patterns])
        self._rows: dict[int, list[tuple[int, bool, int]]] = {}

    def options(self, directions: Sequence[int]) -> Options:
        """A direction is twice a relation's number, plus 1 if the subject is the tail."""
        rows = [
            (option, *row, direction % 2)
            for option, direction in enumerate(directions)
            for row in self._rows_of(direction)
        ]
        return Options(*np.array(rows, np.int64).T)

    def _rows_of(self, direction: int) -> list[tuple[int, bool, int]]:
        if direction not in self._rows:
            relation = self.relations[direction // 2]
            subject_is_head = direction % 2 == 0
            subject_is_x = [(wording, subject_is_head) for wording in relation.own_wordings]
            if relation.family:
                is_x = subject_is_head != relation.is_inverse
                subject_is_x += [(wording, is_x) for wording in relation.family.wordings]
                if relation.family.is_symmetric:
                    subject_is_x += [(wording, not is_x) for wording, is_x in subject_is_x]
            name = self.number[relation.own_wordings[0]]
            numbered = [(self.number[wording], is_x) for wording, is_x in dict.fromkeys(subject_is_x)]
            self._rows[direction] = [(number, self._is_forward[number] == is_x, name) for number, is_x in numbered]
        return self._rows[direction]

    def compare(self, asked: Asked, vector: np.ndarray, withheld: int = -1) -> np.ndarray:
        """Row of the options × feature. `vector` is the question's phrase, as the encoder reads it.

        Training names a `withheld` wording, which then is no rival.
        """
        question, is_special, options = asked
        inner = len(question.inner_words)
        words = question.inner_words + question.outer_words
        alike = np.zeros((len(words) + 1, len(self._vocabulary.lengths) + 1), np.float32)  # The last are for no word.
        alike[:-1, :-1] = likeness(self._meanings.of_words(words), self._vocabulary)
        met = alike.max(axis=0)[self._words]  # wording × its word
        wording_met = met.sum(axis=1) / np.maximum(self._sizes, 1)
        cosines = 2 * self._vectors @ unit(vector - self._centre)
        is_rival = np.arange(self._in_phrasebook) != withheld

        rows = options.wording
        answered = alike[:-1, self._words[rows]].max(axis=2)  # question's word × row
        telling = question.inner_words or words
        key = words.index(max(telling, key=self._meanings.rarity)) if words else -1
        key_met = alike[key, self._words].max(axis=1)
        columns: dict[str, np.ndarray | float] = {
            "key_met": key_met[rows],
            "key_in_name": key_met[options.name],
            "key_in_relation": greatest(options.option, key_met[rows], options.option.max() + 1)[options.option],
            "options": np.log1p(options.option.max()),
            "is_inverse": options.is_inverse,
            "wording_met": wording_met[rows],
            "wording_stems": (met[rows] == 1).sum(axis=1) / np.maximum(self._sizes[rows], 1),
            "wording_missed": (self._sizes[rows] - met[rows].sum(axis=1)) / 2,
            "wording_is_bare": self._sizes[rows] == 0,
            "closest_word": met[rows].max(axis=1),
            "inner_met": answered[:inner].sum(axis=0) / max(inner, 1),
            "inner_missed": np.log1p(inner - answered[:inner].sum(axis=0)),
            "outer_missed": np.log1p(len(words) - inner - answered[inner:].sum(axis=0)),
            "name_met": wording_met[options.name],
            "name_stems": (met[options.name] == 1).sum(axis=1) / 2,
            "rival": wording_met[: self._in_phrasebook][is_rival].max(),
            "meaning": cosines[rows],
            "name_meaning": cosines[options.name],
            "rival_meaning": cosines[: self._in_phrasebook][is_rival].max(),
            "inner_words": np.log1p(inner),
            "is_bare": not words,
            "has_tail": bool(question.after),
            "outer_words": np.log1p(len(question.before + question.after)),
            "beyond": np.log1p(question.beyond) / 2,
            "is_forward": question.is_forward,
            "is_denied": question.is_denied,
            "is_particular": question.is_particular,
            "is_special": is_special,
        }
        columns |= self._grammar(question, options)
        columns |= _whole_relation(answered, cosines[rows], options.option)
        table = np.empty((len(rows), len(FEATURES)), np.float32)
        for column, name in enumerate(FEATURES):
            table[:, column] = columns[name]
        return table

    def _grammar(self, question: Pattern, options: Options) -> dict[str, np.ndarray | float]:
        small = self._small[options.wording]
        shared = small[:, [_SMALL_WORD_COLUMN[word] for word in question.small_words]].sum(axis=1)
        missed = len(question.small_words) - shared
        lacking = small.sum(axis=1) - shared
        is_passive = self._is_passive[options.wording]
        same_order = options.subject_first == question.is_forward
        return {
            "small_shared": (shared + 0.1) / (shared + missed + lacking + 0.1),
            "small_missed": np.log1p(missed),
            "small_lacking": np.log1p(lacking),
            "same_link": self._link[options.wording] == question.link,
            "same_order": same_order,
            "same_roles": same_order == (is_passive == question.is_passive),
            "is_passive": question.is_passive,
            "wording_is_passive": is_passive,
        }


def _whole_relation(answered: np.ndarray, cosines: np.ndarray, option: np.ndarray) -> dict[str, np.ndarray | float]:
    """`answered` is the question's word × row: that word's best match in the row's wording."""
    _, starts, place, sizes = np.unique(option, return_index=True, return_inverse=True, return_counts=True)
    closest = np.maximum.reduceat(answered, starts, axis=1)
    theme = np.add.reduceat(answered, starts, axis=1) / sizes
    return {
        "relation_meaning": np.maximum.reduceat(cosines, starts)[place],
        "usual_meaning": (np.add.reduceat(cosines, starts) / sizes)[place],
        "relation_closest": closest.max(axis=0, initial=0)[place],
        "relation_stems": (closest == 1).sum(axis=0)[place] / 2,
        "relation_theme": 2 * theme.max(axis=0, initial=0)[place],
    }
