"""The concepts that a text could name, or be a kind of, each described by a few numbers."""

import re
from collections import defaultdict
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np
from rapidfuzz.fuzz import token_sort_ratio
from scipy.special import softmax

from lexigraph.index.field import FieldConcepts
from lexigraph.models.field.concepts import NOTHING, Cosines
from lexigraph.text.keys import ARABIC, token_key, without_possessive
from lexigraph.text.words import STOP_WORDS, fold

NEAREST_NAMES = 60
NEAREST_CONCEPTS = 15
VOTERS = 20
VOTING_TEMPERATURE = 0.07
NAMES_FOR_PARENTS = 200
AS_ITS_LABEL = 0.5  # Of two concepts with one name, it means the one whose label it is.
SCALE = 10  # Of a cosine, so that all weights have about one size.

SAME_AS = {
    "any": -12.5,  # Always 1.
    "closest": 1.4,  # The cosine with its closest name, or with its definition.
    "label": 0.1,  # The cosine with its label.
    "whole": 0.1,  # The cosine with all its names and its definition.
    "letters": 1.0,  # How alike the closest name is spelled, in any order of words.
    "same_words": 1.5,  # That name has just the text's words.
    "extra": -0.5,  # The share of that name's words that the text lacks.
    "other_label": -1.2,  # They differ in a number or a single letter, as "type 1" and "type 2" do.
}
PARENTS = {
    "any": -5.7,
    "whole": 0.45,
    "family": 0.55,  # The cosine with its children together.
    "closest_child": -0.2,
    "votes": 3.7,  # The root of its children's share of the text's nearest concepts.
    "is_part": -1.5,  # The text has all the words of one of its names, and more.
    "part": 4.8,  # If so, their share of the text.
    "is_head": 0.0,  # If so, the text ends with that name's last word.
    "extra": -1.9,
    "children": 0.4,  # The log of its number of children.
    "is_a_leaf": -1.5,
}
"""Each feature's weight, until a field's own hidden names correct it."""

_WORD = re.compile(r"[^\W\d_]+(?:['’]s\b)?|\d+")


class Candidates(NamedTuple):
    """`features` has a row for each of `concepts`. `is_exact` says which have the text as a name."""

    concepts: list[int]
    features: np.ndarray
    is_exact: np.ndarray


@lru_cache(maxsize=1 << 16)
def words_of(text: str) -> tuple[str, ...]:
    keys = (token_key(without_possessive(word).lower()) for word in _WORD.findall(fold(text)))
    return tuple(ARABIC.get(key, key) for key in keys if key == "a" or key not in STOP_WORDS or key in ARABIC)


def highest(scores: np.ndarray, count: int) -> list[int]:
    """The best first, without those that are hidden."""
    rows = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    rows = rows[np.lexsort((rows, -scores[rows]))]
    return rows[scores[rows] > -1].tolist()


def same_as(concepts: FieldConcepts, cosines: Cosines) -> Candidates:
    text = cosines.asked.text
    words = set(words_of(text))
    near = concepts.owner[highest(cosines.names, NEAREST_NAMES)].tolist()
    found = list(
        dict.fromkeys([*list(dict.fromkeys(near))[:NEAREST_CONCEPTS], *highest(cosines.wholes, NEAREST_CONCEPTS)])
    )
    rows = []
    is_exact = []
    for concept in found:
        names = _names(concepts, cosines, concept)
        name = max(names, key=lambda name: names[name] + _overlap(words, set(words_of(name))))
        own = set(words_of(name))
        features = {
            "any": 1,
            "closest": SCALE * max(*names.values(), cosines.glosses[concept]),
            "label": SCALE * cosines.names[concepts.starts[concept]],
            "whole": SCALE * cosines.wholes[concept],
            "letters": token_sort_ratio(" ".join(words_of(text)), " ".join(words_of(name))) / 100,
            "same_words": own == words,
            "extra": len(own - words) / max(len(own), 1),
            "other_label": any(len(word) == 1 or word.isdigit() for word in own ^ words),
        }
        rows.append([features[feature] for feature in SAME_AS])
        is_exact.append(
            (fold(text) in map(fold, names)) + AS_ITS_LABEL * (fold(text) == fold(concepts.labels[concept]))
        )
    return Candidates(found, np.array(rows, float).reshape(-1, len(SAME_AS)), np.array(is_exact, float))


def parents(concepts: FieldConcepts, cosines: Cosines) -> Candidates:
    """The nearest concepts, their parents, and those whose name is a part of the text."""
    words = words_of(cosines.asked.text)
    near_names = highest(cosines.names, NAMES_FOR_PARENTS)
    closest: dict[int, float] = {}
    for row in near_names:
        closest.setdefault(int(concepts.owner[row]), float(cosines.names[row]))
    voters = list(closest)[:VOTERS]
    votes: dict[int, float] = defaultdict(float)
    closest_child: dict[int, float] = {}
    shares = softmax([closest[voter] / VOTING_TEMPERATURE for voter in voters]) if voters else []
    for voter, share in zip(voters, shares, strict=True):
        for parent in concepts.parents_of(voter):
            votes[parent] += share
            closest_child.setdefault(parent, closest[voter])
    parts = [int(concepts.owner[row]) for row in near_names if set(words_of(concepts.names[row])) < set(words)]
    families = [concept for concept in highest(cosines.families, NEAREST_CONCEPTS) if concepts.children[concept]]
    found = [one for one in dict.fromkeys([*voters, *votes, *parts, *families]) if one != cosines.asked.concept]

    lose_a_child = concepts.parents_of(cosines.asked.concept) if cosines.asked.concept != NOTHING else []
    rows = []
    is_exact = []
    for concept in found:
        names = _names(concepts, cosines, concept)
        owns = list(filter(None, map(words_of, names))) or [("",)]
        part = max((own for own in owns if set(own) < set(words)), key=len, default=())
        children = concepts.children[concept] - (concept in lose_a_child)
        features = {
            "any": 1,
            "whole": SCALE * cosines.wholes[concept],
            "family": SCALE * (cosines.families[concept] if children else cosines.wholes[concept]),
            "closest_child": SCALE * closest_child.get(concept, closest[voters[-1]] - VOTING_TEMPERATURE),
            "votes": votes.get(concept, 0) ** 0.5,
            "is_part": bool(part),
            "part": len(part) / max(len(words), 1),
            "is_head": bool(part) and part[-1] == words[-1],
            "extra": min(len(set(own) - set(words)) / len(own) for own in owns),
            "children": log(1 + children),
            "is_a_leaf": len(concepts.parent) > 0 and not children,
        }
        rows.append([features[feature] for feature in PARENTS])
        is_exact.append(fold(cosines.asked.text) in map(fold, names))
    return Candidates(found, np.array(rows, float).reshape(-1, len(PARENTS)), np.array(is_exact, bool))


def _names(concepts: FieldConcepts, cosines: Cosines, concept: int) -> dict[str, float]:
    """With their cosines."""
    rows = range(*concepts.starts[concept : concept + 2])
    return {concepts.names[row]: float(cosines.names[row]) for row in rows if row != cosines.asked.name}


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(len(first | second), 1) / 2
