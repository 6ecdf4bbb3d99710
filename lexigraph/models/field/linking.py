"""The chance that a text names a concept, or is a kind of it.

    p(concept) = exp(score) / (1 + Σ exp(score)),    score = Σ weight × feature

The 1 stands for none of them. A parent's weights are fitted on the field's own hidden leaves. Its hidden synonyms only
set how sure a match is, since a text's mentions differ from them: a mention often says more than its concept's name.
Both stay near their defaults where the field has few.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from lexigraph.core.entries import Match
from lexigraph.core.progress import stage
from lexigraph.index.field import FieldConcepts
from lexigraph.models.field import hidden, matching
from lexigraph.models.field.concepts import Asked, ConceptSpace, Cosines

PULL_TO_DEFAULTS = 1.0
EXACT_NAME = 8.0  # Added to the score of a concept that has the text as a name, and taken from it as a parent.
ANSWERED_FOR_EACH_UNANSWERED = 2

Matching = Callable[[FieldConcepts, Cosines], matching.Candidates]


@dataclass(frozen=True)
class Weights:
    same_as: np.ndarray
    parents: np.ndarray

    @classmethod
    def fitted(cls, space: ConceptSpace) -> "Weights":
        synonyms = hidden.synonyms(space.concepts, hidden.CALIBRATING)
        synonyms += hidden.unanswerable(synonyms[::ANSWERED_FOR_EACH_UNANSWERED])
        leaves = hidden.leaves(space.concepts, hidden.CALIBRATING)
        same_as, parents = (np.array(list(own.values())) for own in (matching.SAME_AS, matching.PARENTS))
        shift = np.eye(len(same_as))[0]
        shift_and_scale = np.stack([shift, same_as * (1 - shift) / matching.SCALE], axis=1)
        with stage("Calibrating"):
            return cls(
                _fit(space, matching.same_as, synonyms, same_as, shift_and_scale),
                _fit(space, matching.parents, leaves, parents, np.eye(len(parents))),
            )


@dataclass(frozen=True)
class Linker:
    space: ConceptSpace
    weights: Weights

    def same_as(self, asked: Sequence[Asked], top: int) -> list[list[Match]]:
        return list(self._ranked(asked, top, matching.same_as, self.weights.same_as, EXACT_NAME))

    def parents(self, asked: Sequence[Asked], top: int) -> list[list[Match]]:
        return list(self._ranked(asked, top, matching.parents, self.weights.parents, -EXACT_NAME))

    def _ranked(
        self, asked: Sequence[Asked], top: int, match: Matching, weights: np.ndarray, if_exact: float
    ) -> Iterator[list[Match]]:
        concepts = self.space.concepts
        for cosines in self.space.cosines(asked):
            found = match(concepts, cosines)
            odds = np.exp(found.features @ weights + if_exact * found.is_exact)
            chances = odds / (1 + odds.sum())
            best = [(found.concepts[at], float(chances[at])) for at in np.argsort(-odds, kind="stable")[:top]]
            yield [Match(concepts.ids[concept], concepts.labels[concept], round(chance, 4)) for concept, chance in best]


def _fit(
    space: ConceptSpace, match: Matching, questions: list[hidden.Question], start: np.ndarray, ways: np.ndarray
) -> np.ndarray:
    """The weights move from `start` along the columns of `ways`."""
    if not questions:
        return start
    tables = []
    rights = []
    for question, cosines in zip(questions, space.cosines([one.asked for one in questions]), strict=True):
        found = match(space.concepts, cosines)
        is_right = np.isin(found.concepts, question.right)
        tables.append(np.vstack([found.features, np.zeros(len(start))]))  # The last row is for none of them.
        rights.append(np.append(is_right, not is_right.any()))
    table, right = np.concatenate(tables), np.concatenate(rights)
    owner = np.repeat(np.arange(len(rights)), list(map(len, rights)))

    def loss(moved: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((table @ (start + ways @ moved)).clip(-60, 60))
        total, of_right = np.bincount(owner, odds), np.bincount(owner, odds * right)
        gradient = (odds / total[owner] - odds * right / of_right[owner]) @ table @ ways + PULL_TO_DEFAULTS * moved
        return np.log(total / of_right).sum() + PULL_TO_DEFAULTS * moved @ moved / 2, gradient

    return start + ways @ minimize(loss, np.zeros(ways.shape[1]), jac=True, method="L-BFGS-B").x
