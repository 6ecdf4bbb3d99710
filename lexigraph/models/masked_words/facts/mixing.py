"""Mixing the graph's answers into a model's own.

p'(c) = (1 - Σ g(q)) p(c) + Σ g(q) share(c | q),    g = the gate's probability of the question q
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexigraph.index.arrays import places_in
from lexigraph.models.masked_words.backbone.reasons import LEAST_EFFECT, RIVALS, Reason
from lexigraph.models.masked_words.facts.answers import Answers


@dataclass(frozen=True)
class Mixed:
    """Log-probabilities before and after the facts, and what each question gave each candidate."""

    before: np.ndarray
    scores: np.ndarray
    given: list[tuple[Answers, np.ndarray, np.ndarray]]  # Its answers, each candidate's row there, and the probability.

    def reasons(self, candidate: int) -> list[Reason]:
        """The fact that names the candidate, or else the question whose answers took probability from it."""
        effect = float(self.scores[candidate] - self.before[candidate])
        if not self.given:
            return []
        answers, rows, given = max(self.given, key=lambda entry: (entry[2][candidate], entry[0].question.probability))
        question = answers.question
        if given[candidate] > LEAST_EFFECT * np.exp(self.scores[candidate]):
            return [
                Reason(
                    answers.relation, question.subject, question.probability, effect, path=answers.path(rows[candidate])
                )
            ]
        rival = rows[given.argmax()]
        return [Reason(RIVALS, answers.spelling(rival), float(given.max()), effect, path=answers.path(rival))]


def mix(questions: Sequence[Answers], forms: np.ndarray, scores: np.ndarray) -> Mixed:
    """`scores` has the log-probability of each of `forms`. A question that none of them answers changes nothing."""
    given = []
    for answers in questions:
        rows = places_in(answers.form, forms)
        named = np.flatnonzero(rows < len(answers.form))
        if len(named):
            probability = np.zeros(len(forms))
            probability[named] = answers.question.probability * answers.shares(rows[named], scores[named])
            given.append((answers, rows, probability))
    if not given:
        return Mixed(scores, scores, [])
    from_facts = np.sum([probability for _, _, probability in given], axis=0)
    kept = max(1 - from_facts.sum(), 1e-6)
    with np.errstate(divide="ignore"):
        return Mixed(scores, np.logaddexp(scores + np.log(kept), np.log(from_facts)), given)
