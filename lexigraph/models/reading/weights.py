"""How likely an offer is to be right.

    p(offer) = exp(score) / (1 + Σ exp(score)),    score = Σ weight × feature

The 1 stands for the sources not answering. `scripts/fit_reader.py` fits the weights on dev questions.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from lexigraph.models.reading.offers import Offer

WEIGHTS = {
    # Any offer
    "unknown_name": -2.30,  # The question has a name that no source has.
    "is_question": 2.97,  # It has no gap.
    "base_sureness": 1.13,  # The base model's probability of its first choice.
    "is_another_name": 0.14,  # The answer is another name of something that the question names.
    # A span of a passage
    "span": -2.19,  # Always 1.
    "marked": 2.77,  # The log of the reader's probability.
    "relevance": 2.99,  # The judge's log-odds for the passage.
    "rank": -0.28,  # The log of the passage's rank.
    "rarity": 1.70,  # The log of the summed rarity of the question's words.
    "in_passage": 0.31,  # The share of that which the passage has.
    "in_sentence": 1.12,  # The share which the cited sentence has.
    "beside": -0.46,  # How many of the gap's neighbours it has too.
    "is_heading": -2.08,  # It stands in a heading.
    "is_subject": 2.96,  # It is what the nearest heading names.
    "words": -1.39,  # The log of its number of words.
    "repeats": -0.41,  # The share of them that the question has.
    "is_a_stop_word": -1.87,  # It has only stop words.
    "holds_another": -0.87,  # Another marked span is a part of it.
    "is_in_another": -0.72,  # It is a part of another.
    "fit": 0.81,  # How well the base model finds it to fit the gap.
    "in_a_dictionary": -3.06,  # The passage is a general dictionary's definition.
    # A fact
    "fact": -0.74,  # Always 1.
    "fact_marked": 1.28,  # The log of the reader's probability.
    "fact_relevance": 1.70,  # The judge's log-odds for its sentence.
    "fact_behind": -1.68,  # How far that is below the best fact's.
    "fact_shares_a_word": 1.35,  # The question has a word of its relation's name.
    "fact_unexplained": 1.73,  # The log of the number of the question's words that it lacks.
    "fact_is_a_kind": -1.99,  # It says what kind of thing something is, which the reader likes for any gap.
    "fact_kind_unexplained": -0.95,  # The product of those two.
    "fact_is_in_order": 0.72,  # The subject and the gap are in its own order.
    "fact_gap_is_inside": 0.31,  # A word follows the gap, as in "a disorder of [MASK] transport".
    "fact_sense": 0.43,  # The log of the weight of the subject's sense.
    "fact_subject_words": -1.34,  # The log of the subject's number of words.
    "fact_commonness": -0.97,  # How far the subject is an everyday word.
    "fact_is_general": 1.02,  # It is from a general dictionary.
    "fact_general_fit": 0.47,  # If so, how well the base model finds its answers to fit.
}


def probabilities(offers: Sequence[Offer]) -> np.ndarray:
    scores = [sum(WEIGHTS[name] * value for name, value in offer.features.items()) for offer in offers]
    return softmax([*scores, 0])[:-1]
