"""The features that the graph prior reads for each candidate, in the order of its input columns.

A run's weights are saved under these names. "The context" is the sentence's other distinct tokens.
Each value is multiplied or divided by a small number that brings it near 1, so that one learning rate suits all.
`evidence.py` computes them under these names.
"""

from typing import NamedTuple

OFFSETS = (-2, -1, 1, 2)
"""The neighbours whose NEXT edges are read, counted from the mask. The graph has those edges up to distance 2."""

SHAPES = ((2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2), (0, 3), (2, 2))
"""The phrases that are counted: so many tokens before the mask and so many after it, the shortest first."""


class Feature(NamedTuple):
    """`kind` is the evidence that a prediction cites for it. It is None for what is not evidence from the corpus."""

    name: str
    kind: str | None
    meaning: str


def next_count(offset: int) -> str:
    return f"next_count[{offset}]"


def next_share(offset: int) -> str:
    return f"next_share[{offset}]"


def phrase_count(shape: tuple[int, int]) -> str:
    return f"phrase_count[{shape}]"


def phrase_share(shape: tuple[int, int]) -> str:
    return f"phrase_share[{shape}]"


def _next_features(offset: int) -> list[Feature]:
    return [
        Feature(next_count(offset), "NEXT", "The log of its NEXT count with the token at this offset"),
        Feature(next_share(offset), "NEXT", "The root of its share of all that token's NEXT counts"),
    ]


def _phrase_features(shape: tuple[int, int]) -> list[Feature]:
    return [
        Feature(phrase_count(shape), "phrase", "The log of how often the text has it in this phrase"),
        Feature(phrase_share(shape), "phrase", "Its share of all that fills this phrase in the text"),
    ]


FEATURES = (
    Feature("frequency", "frequency", "The log of its count in the corpus"),
    Feature("surprise", "frequency", "The log of how much commoner it is in the corpus than in general text"),
    Feature("pmi_sum", "PMI", "The log of its summed PMI with the context"),
    Feature("pmi_best", "PMI", "Its strongest PMI with a token of the context"),
    Feature("pmi_linked", "PMI", "The share of the context that it has a PMI edge to"),
    Feature("tfidf_sum", "TFIDF", "The log of its summed TFIDF weight with the context"),
    Feature("tfidf_best", "TFIDF", "Its strongest TFIDF weight with a token of the context"),
    *(feature for offset in OFFSETS for feature in _next_features(offset)),
    *(feature for shape in SHAPES for feature in _phrase_features(shape)),
    Feature("phrase_longest", "phrase", "The most tokens around the mask that one of its phrases matches"),
    Feature("phrase_similarity", "phrase", "How like this sentence the closest one with such a phrase is"),
    Feature("similar_best", "similar sentence", "How like this sentence the closest one that holds it is"),
    Feature("similar_sum", "similar sentence", "The log of the summed squared similarity of those that hold it"),
    Feature("base_score", None, "The base model's log-probability of it"),
    Feature("base_gap", None, "How far that is below the base model's first choice"),
    Feature("base_probability", None, "The base model's probability of it"),
    Feature("in_context", None, "1 if the sentence already holds it"),
    Feature("continues_word", None, "1 if it is a later piece of a word"),
    # The rest are the same for all of a mask's candidates. They tell the prior how far to trust the corpus here.
    Feature("entropy", None, "How unsure the base model is"),
    Feature("context_size", None, "The log of the number of tokens in the context"),
    Feature("context_surprise", None, "The context's mean surprise, which is high in the corpus's own field"),
    Feature("context_unseen", None, "The share of the context that the corpus lacks"),
    Feature("closest_sentence", None, "How like this sentence the closest stored sentence is"),
)

COLUMN = {feature.name: column for column, feature in enumerate(FEATURES)}

KIND_COLUMNS = {
    kind: [COLUMN[feature.name] for feature in FEATURES if feature.kind == kind]
    for kind in dict.fromkeys(feature.kind for feature in FEATURES)
    if kind is not None
}
