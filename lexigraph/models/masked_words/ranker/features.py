"""The features that the ranker reads for each candidate, in the order of its input columns.

The extractors compute them under these names, and a run's weights are saved under them. Each is scaled to lie near 1.
"""

from typing import NamedTuple

import numpy as np

# What a feature needs. A ranker that is trained without one of these never sees its features or its proposals.
ALWAYS = "the base model and the text"
KNOWLEDGE = "knowledge graph"
COUNTS = "term counts"
SENTENCES = "stored sentences"
SOURCES = (ALWAYS, KNOWLEDGE, COUNTS, SENTENCES)

# The kinds of evidence that an answer cites.
FREQUENCY = "frequency"
CO_OCCURS = "CO_OCCURS"
NEXT = "NEXT"
SIMILAR = "similar sentence"
ABBREVIATES = "ABBREVIATES"
SAME_TEXT = "this text"
RELATED = "RELATED"
GLOSS = "gloss"

COMPANY = {
    "sentence": "the sentences that hold the terms of the gap's sentence",
    "section": "the sections of documents that hold them",
    "subject": "the sections that hold the field's own names among them",
    "far": "the sections that hold the terms of the rest of the text",
}


class Feature(NamedTuple):
    """`kind` is the evidence that an answer cites for it, or None if it only says how far to trust the others."""

    name: str
    source: str
    kind: str | None
    meaning: str


def _group(source: str, kind: str | None, **meanings: str) -> list[Feature]:
    return [Feature(name, source, kind, meaning) for name, meaning in meanings.items()]


def _company(name: str, places: str) -> list[Feature]:
    meanings = {
        f"{name}_share": f"Its share of {places}",
        f"{name}_lift": "How much commoner than elsewhere it is there, for the term that it goes with best",
        f"{name}_linked": "The share of those terms that it is seen with",
        f"{name}_loyalty": "The greatest share of its own occurrences that are with one of them",
    }
    return _group(COUNTS, CO_OCCURS, **meanings)


FEATURES = (
    *_group(
        ALWAYS,
        None,
        start="The base model's log-probability of its first piece, less what other answers that begin so take",
        first_piece="The base model's log-probability of its first piece",
        first_gap="How far that is below the base model's first choice",
        head_piece="The log-probability of the piece that begins its last word",
        mean_piece="The mean over its pieces",
        pieces="The log of its number of pieces",
        is_piece="1 if it is one piece",
        is_phrase="1 if it has several words",
        words="The log of its number of words",
        is_symbol="1 if it is a symbol, such as ATM",
        has_digit="1 if it has a digit",
        is_capitalised="1 if it begins with a capital",
        is_content="1 unless it is a stop word or a number",
        is_common="1 if it is an everyday word",
        is_rest="1 for the row that stands for every answer that is not a candidate",
        repeats_neighbour="1 if it begins with the word before the gap, or ends with the one after it",
        entropy="How unsure the base model is",
        near_terms="The log of the number of terms in the gap's sentence",
        far_terms="The same for the rest of the text",
        near_rarity="The share of the sentence's terms that are not everyday words",
        before_bracket="1 if a short form in brackets follows the gap",
        in_bracket="1 if the gap is alone in brackets",
    ),
    *_group(
        ALWAYS,
        NEXT,
        lift="What the piece prior adds to its first piece",
        head_lift="What it adds to the piece that begins its last word",
    ),
    *_group(
        ALWAYS,
        SAME_TEXT,
        in_sentence="1 if the gap's sentence already holds it",
        in_text="The log of how often the rest of the text does",
        alone_in_text="The same, where it is not part of a longer term",
        text_left="How many tokens before the gap it has before it somewhere in the text",
        text_right="The same for the tokens after the gap",
        text_distance="How near the gap its nearest occurrence is",
    ),
    *_group(
        ALWAYS,
        ABBREVIATES,
        has_initials="1 if it and the words across the bracket are each other's initials",
        has_letters="1 if the short one's letters stand in order in the long one",
    ),
    *_group(
        COUNTS,
        ABBREVIATES,
        is_paired="1 if the corpus gives it as the short or long form of what is across the bracket",
        alias_near="1 if it is a short or long form of a term in the sentence",
        alias_far="The same for the rest of the text",
    ),
    *_group(
        COUNTS,
        FREQUENCY,
        count="The log of its count in the corpus",
        sections="The log of the number of sections that have its term",
        form_share="Its share of all the forms of its term",
        is_seen="1 if the corpus has it",
        is_mined="1 if it is one of the corpus's terms",
        is_abbreviated="1 if it has a short form",
        is_short_form="1 if it is one",
    ),
    *_group(
        COUNTS,
        NEXT,
        left_count="The log of how often it follows the token before the gap",
        left_share="The share of its occurrences that do",
        left_choice="Its share of all that follows that token",
        left_shape="How much commoner forms of its shape are after that token than elsewhere",
        right_count="The same four for the token after the gap",
        right_share="",
        right_choice="",
        right_shape="",
    ),
    *(feature for name, places in COMPANY.items() for feature in _company(name, places)),
    *_group(
        COUNTS,
        None,
        near_seen="The share of the sentence's terms that the corpus has",
        near_mined="The share of them that are the corpus's terms",
        subjects="The log of the number of the field's own names in the sentence",
        subjects_seen="The log of the number of sections that hold the rarest of those",
    ),
    *_group(
        SENTENCES,
        SIMILAR,
        similar_best="How like the gap's sentence the closest one that holds it is",
        similar_sum="The log of the summed squared similarity of those that do",
        similar_left="The best similarity, times the tokens before the gap that it has before it there",
        similar_right="The same for the tokens after the gap",
        similar_both="The same, where both sides match",
        similar_vote="Its share of all that stands like the gap in those sentences",
    ),
    *_group(SENTENCES, None, closest_sentence="How like the gap's sentence the closest one is"),
    *_group(
        KNOWLEDGE,
        None,
        is_named="1 if a field's ontology or table has it as a name",
        is_in_dictionary="1 if a general dictionary has it",
        closest_gloss="How like the gap's sentence the closest gloss is",
    ),
    *_group(
        KNOWLEDGE,
        RELATED,
        same_concept="1 if it is another name of a concept that the text mentions",
        one_link="How narrow the link to it from a concept of the sentence is, by any relation in either direction",
        two_links="The same for a path of two links",
        far_link="The same for one link from a concept of the rest of the text",
    ),
    *_group(
        KNOWLEDGE,
        GLOSS,
        in_gloss="1 if the gloss of a concept of the sentence holds it",
        gloss_left="How many tokens before the gap it has before it there",
        gloss_right="The same for the tokens after the gap",
        gloss_similarity="How like the sentence that gloss is",
        is_described="How like the sentence its own gloss is",
    ),
)

COLUMN = {feature.name: column for column, feature in enumerate(FEATURES)}
KINDS = tuple(dict.fromkeys(feature.kind for feature in FEATURES if feature.kind))
OF_KIND = np.array([[feature.kind == kind for feature in FEATURES] for kind in KINDS])
"""Kind × feature."""


def without(source: str | None) -> np.ndarray:
    """Which features a ranker that lacks a source can read."""
    return np.array([feature.source != source for feature in FEATURES])
