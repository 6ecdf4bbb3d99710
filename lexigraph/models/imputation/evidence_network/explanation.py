"""A word's slots and their weights as evidence that a person can check."""

from dataclasses import replace
from typing import Any

import numpy as np

from lexigraph.index.words.contexts import CORPUS, DEFINITIONS
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Sense
from lexigraph.models.imputation.backbone.method import Evidence
from lexigraph.models.imputation.evidence_network.features import GROUPS, SLOT_GROUPS
from lexigraph.models.imputation.evidence_network.mentions import text_of
from lexigraph.models.imputation.evidence_network.slots import Slots
from lexigraph.models.imputation.evidence_network.stand_ins import StandIns
from lexigraph.vectors.known import Known


def explain(
    lexicon: Lexicon, known: Known, stand_ins: StandIns, sense: Sense, slots: Slots, at: int, weights: np.ndarray
) -> list[Evidence]:
    """The evidence of word `at`, heaviest first. Slots with the same word and label are added up."""
    items: dict[tuple[str, str], Evidence] = {}
    for slot in np.flatnonzero(slots.rows[at] >= 0).tolist():
        row = int(slots.rows[at, slot])
        word = known.table.words[row] if row < stand_ins.first_row else stand_ins.name(row)
        group = SLOT_GROUPS[slot]
        label = _label(lexicon, group, slots.relations[at, slot])
        if earlier := items.get((word, label)):
            items[word, label] = replace(earlier, weight=earlier.weight + float(weights[slot]))
        else:
            cited = _citation(lexicon, sense, word, group, int(slots.origins[at, slot]))
            items[word, label] = Evidence(word, label, float(weights[slot]), **cited)
    return sorted(items.values(), key=lambda item: -item.weight)


def _label(lexicon: Lexicon, group: str, relation: int) -> str:
    if relation:
        return lexicon.concepts.relations[relation - 1]
    if group in ("lemma", "synonym"):
        return group
    return GROUPS[group].kind


def _citation(lexicon: Lexicon, sense: Sense, word: str, group: str, origin: int) -> dict[str, Any]:
    if group == "concept":
        return {"path": lexicon.path_of(origin)}
    if group == "synonym":
        return {"path": f"{sense.long_form or sense.word} -[synonym]-> {word}"}
    if GROUPS[group].kind != "context":
        return {}
    source, number = text_of(origin)
    if source == CORPUS:
        return lexicon.text.cite(number)._asdict()
    if source == DEFINITIONS:
        headword = lexicon.words[lexicon.headwords[number]]
        return {"document": f"definition of {headword}", "sentence": lexicon.texts[number].as_py()}
    return {"document": "example", "sentence": sense.examples[number]}
