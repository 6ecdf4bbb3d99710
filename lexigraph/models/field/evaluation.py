"""Scoring links on a field's own hidden synonyms, definitions and leaves."""

import numpy as np
from scipy.stats import rankdata

from lexigraph.core.errors import InputError
from lexigraph.models.field import hidden, matching
from lexigraph.models.field.concepts import ConceptSpace
from lexigraph.models.field.linking import Linker
from lexigraph.models.intervals import mean_interval
from lexigraph.models.report import Report

PARENTS_SHOWN = 5
FEWEST_QUESTIONS = 5

Hits = dict[str, np.ndarray]
"""For each kind of question, which were answered rightly."""


def questions_of(space: ConceptSpace) -> dict[str, list[hidden.Question]]:
    kinds = {"synonyms": hidden.synonyms, "definitions": hidden.definitions, "parents": hidden.leaves}
    found = {kind: own for kind, make in kinds.items() if (own := make(space.concepts, hidden.SCORING))}
    if sum(map(len, found.values())) < FEWEST_QUESTIONS:
        raise InputError(
            f"The workspace's {len(space.concepts):,} concepts are too few to hold some out for a score. "
            "Add a glossary or an ontology with about a hundred definitions, synonyms or parents."
        )
    return found


def by_cosine(space: ConceptSpace) -> Hits:
    """The encoder alone: the concept of the nearest name, and as parents the nearest concepts that have children."""
    concepts = space.concepts
    hits = {}
    for kind, questions in questions_of(space).items():
        own = []
        for question, cosines in zip(questions, space.cosines([one.asked for one in questions]), strict=True):
            if kind == "parents":
                found = matching.highest(np.where(concepts.children > 0, cosines.wholes, -1), PARENTS_SHOWN)
            else:
                found = [concepts.owner[cosines.names.argmax()]]
            own.append(np.isin(found, question.right).any())
        hits[kind] = np.array(own)
    return hits


def score_links(linker: Linker) -> Report:
    ids = linker.space.concepts.ids
    hits = {}
    notes = []
    for kind, questions in questions_of(linker.space).items():
        asked = [one.asked for one in questions]
        found = linker.parents(asked, PARENTS_SHOWN) if kind == "parents" else linker.same_as(asked, 1)
        pairs = zip(questions, found, strict=True)
        right = [[match.concept in {ids[at] for at in one.right} for match in own] for one, own in pairs]
        hits[kind] = np.array(list(map(any, right)))
        first, chances = np.array([own[0] for own in right]), np.array([own[0].score for own in found])
        notes.append(
            f"For {kind}, first answers state a chance of {chances.mean():.0%}, and {first.mean():.0%} are right. "
            f"The chance tells right from wrong with an AUC of {area_under_curve(chances, first):.2f}."
        )
    report = compared({"encoder alone": by_cosine(linker.space), "ours": hits})
    report.notes += notes
    return report


def compared(rows: dict[str, Hits]) -> Report:
    """The first row has the `gain` of the last over it, on all questions together."""
    (baseline, theirs), *_, (_, ours) = rows.items()
    metrics: dict[str, dict] = {
        name: {kind: 100 * float(own.mean()) for kind, own in row.items()} for name, row in rows.items()
    }
    gains = 100.0 * np.concatenate(list(ours.values())) - 100.0 * np.concatenate(list(theirs.values()))
    metrics[baseline] |= {"gain": float(gains.mean()), "gain_interval": list(mean_interval(gains))}
    return Report(metrics, {kind: len(own) for kind, own in ours.items()})


def area_under_curve(scores: np.ndarray, is_right: np.ndarray) -> float:
    """The chance that a right answer has a higher score than a wrong one. With only one kind it is a half."""
    right, wrong = is_right.sum(), (~is_right).sum()
    return (
        float((rankdata(scores)[is_right].sum() - right * (right + 1) / 2) / (right * wrong))
        if right and wrong
        else 0.5
    )
