"""Questions from a field's own concepts: a synonym, a definition or a leaf is hidden, and then asked about.

A tenth of the concepts give those that calibrate, and another tenth those that score. Tuning sees neither.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lexigraph.core.hashing import hashes
from lexigraph.index.field import FieldConcepts
from lexigraph.models.field.concepts import Asked

SCORING, CALIBRATING = 0, 1
MOST_OF_A_KIND = 1_000


class Question(NamedTuple):
    """With no `right` concept, the field has no answer."""

    asked: Asked
    right: list[int]


def tenth_of(concepts: FieldConcepts) -> np.ndarray:
    return hashes(concepts.ids) % 10


def synonyms(concepts: FieldConcepts, tenth: int) -> list[Question]:
    """Those that are no other concept's name too. A concept gives at most two."""
    found = []
    for concept in _among(concepts, tenth):
        rows = range(concepts.starts[concept] + 1, concepts.starts[concept + 1])
        label = concepts.labels[concept].lower()
        own = [row for row in rows if (name := concepts.names[row].lower()) != label and concepts.meanings[name] == 1]
        chosen = np.argsort(hashes(concepts.names[row] for row in own))[:2]
        found += [Question(Asked(concepts.names[own[at]], name=own[at]), [concept]) for at in chosen]
    return found[:MOST_OF_A_KIND]


def unanswerable(questions: list[Question]) -> list[Question]:
    """The same, with the whole concept hidden."""
    return [Question(replace(one.asked, concept=one.right[0]), []) for one in questions]


def definitions(concepts: FieldConcepts, tenth: int) -> list[Question]:
    defined = [concept for concept in _among(concepts, tenth) if concepts.glosses[concept]][:MOST_OF_A_KIND]
    return [Question(Asked(concepts.glosses[concept], gloss=concept), [concept]) for concept in defined]


def leaves(concepts: FieldConcepts, tenth: int) -> list[Question]:
    """Only its label is given. It is no other concept's name, which would give its parent away."""
    found = []
    for concept in _among(concepts, tenth):
        label, parents = concepts.labels[concept], concepts.parents_of(concept)
        if parents and not concepts.children[concept] and concepts.meanings[label.lower()] == 1:
            found.append(Question(Asked(label, concept=concept), parents))
    return found[:MOST_OF_A_KIND]


def _among(concepts: FieldConcepts, tenth: int) -> list[int]:
    """In a fixed, random order."""
    order = np.argsort(hashes(concepts.ids))
    return order[tenth_of(concepts)[order] == tenth].tolist()
