"""The graph's answers to one question, and the path to each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from lexigraph.index.terms.facts import SENSES_OF_A_TERM
from lexigraph.index.terms.term_index import TermIndex

# A field's ontology is asked for its own hierarchy, so the direct parent leads. With a general dictionary the everyday
# answer is often several steps up (robin, thrush, ..., bird), and only the model's own preference can pick it.
# Going down, any depth is as good as another.
FIELD_STEPS = 4
FIELD_DISCOUNT = 0.2
GENERAL_STEPS = 8
GENERAL_DISCOUNT = 0.8
WIDEST_STEP = 1_000  # Going down from `animal` must not walk the whole dictionary.
FIELD_PREFERENCE = 0.8  # The power of the model's own probability. Below 1, a long name is not lost for its length.
OTHER_NAME = 0.02  # A field's concept is given by its label, and a synonym is only accepted.


class Step(NamedTuple):
    """The concepts that one more link reaches. `origin` is the place of the one before, in the previous step."""

    concept: np.ndarray
    weight: np.ndarray
    origin: np.ndarray


@dataclass(frozen=True)
class Question:
    """How likely it is that a sentence asks for the links of one direction from its `subject`'s concepts."""

    probability: float
    subject: str
    term: int
    direction: int
    rises: bool  # It asks for a thing's kind, and that kind's kind is an answer too.
    descends: bool  # It asks for any thing of a kind.


class Answers:
    """`form`, `weight`, `step` and `place` have an entry for each answer, sorted by form."""

    def __init__(self, question: Question, sources: TermIndex) -> None:
        self.question = question
        self._sources = sources
        self.relation = sources.knowledge.links.relation(question.direction)
        names = sources.knowledge.names
        _, concepts, edges = sources.knowledge.senses(np.array([question.term]), SENSES_OF_A_TERM)
        start = Step(concepts, 1 / (1 + names.rank[edges]), np.zeros(len(concepts), np.int64))
        first = self._next(start)
        is_field = ~names.is_general[edges][first.origin]
        self._is_general = not is_field.any()
        self._steps = [start, first if self._is_general else Step(*(column[is_field] for column in first))]
        self._takes_any_step = self._is_general or question.descends
        most_steps = GENERAL_STEPS if self._takes_any_step else FIELD_STEPS
        while (question.rises or question.descends) and len(self._steps) <= most_steps:
            if not 0 < len(self._steps[-1].concept) <= WIDEST_STEP:
                break
            self._steps.append(self._next(self._steps[-1]))

        parts = [self._named(number) for number in range(1, len(self._steps))]
        form, weight, step, place = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = np.lexsort((-weight, step, form))
        order = order[np.unique(form[order], return_index=True)[1]]
        order = order[sources.lexicon.forms.term[form[order]] != question.term]
        self.form = form[order]
        self.weight = weight[order]
        self.step = step[order]
        self.place = place[order]
        self.is_offered = self._is_general | (self.weight > OTHER_NAME)

    def shares(self, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """How some of the answers divide the question's probability, given the model's own log-probabilities."""
        weights = np.log(self.weight[rows])
        steps = self.step[rows]
        if self._takes_any_step:
            return softmax(scores + weights + steps * np.log(GENERAL_DISCOUNT))
        shares = np.zeros(len(rows))
        for step in np.unique(steps):
            at_step = steps == step
            shares[at_step] = FIELD_DISCOUNT**step * softmax(FIELD_PREFERENCE * scores[at_step] + weights[at_step])
        return shares / shares.sum()

    def spelling(self, row: int) -> str:
        return self._sources.lexicon.forms.spelling[self.form[row]]

    def path(self, row: int) -> str:
        knowledge = self._sources.knowledge
        concepts = []
        place = self.place[row]
        for step in self._steps[self.step[row] :: -1]:
            concepts.append(step.concept[place])
            place = step.origin[place]
        arrow = knowledge.links.arrow(self.question.direction)
        return f" {arrow} ".join(knowledge.label_texts[concept] for concept in reversed(concepts))

    def _next(self, last: Step) -> Step:
        links = self._sources.knowledge.links
        owner, bundles = links.bundles.first(last.concept)
        is_asked = links.direction[bundles] == self.question.direction
        bundle_owner, targets = links.targets.first(bundles[is_asked])
        origin = owner[is_asked][bundle_owner]
        likeliest_first = np.argsort(-last.weight[origin], kind="stable")
        concepts, first = np.unique(targets[likeliest_first], return_index=True)
        origin = origin[likeliest_first][first]
        return Step(concepts, last.weight[origin], origin)

    def _named(self, number: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Every form of every name of a step's concepts."""
        step = self._steps[number]
        names = self._sources.knowledge.names
        lexicon = self._sources.lexicon
        place, edges = names.by_concept.first(step.concept)
        owner, forms = lexicon.forms_of_term.first(lexicon.forms.term[names.form[edges]])
        if self._is_general:
            weight = (1 + names.rank[edges][owner]) ** -0.5
        else:
            is_label = np.diff(place, prepend=-1) > 0
            weight = np.where(is_label[owner] & (forms == names.form[edges][owner]), 1, OTHER_NAME)
        return forms, weight * step.weight[place[owner]], np.full(len(forms), number), place[owner]
