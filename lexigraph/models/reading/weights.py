"""How likely an offer is to be right.

    p(offer) = exp(score) / (1 + Σ exp(score)),    score = Σ weight × feature

The 1 stands for the sources not answering. `scripts/fit_reader.py` fits the weights on dev questions.
"""

import math

from lexigraph.models.reading.offers import Offer

WEIGHTS = {
    # Any offer
    "unknown_name": -1.52,  # The question has a name that no source has.
    "is_question": 2.99,  # It has no gap.
    "base_sureness": 0.60,  # The base model's probability of its first choice.
    "is_another_name": 1.04,  # The answer is another name of something that the question names.
    # A span of a passage
    "span": -1.51,  # Always 1.
    "marked": 2.11,  # The log of the reader's probability.
    "relevance": 2.02,  # The judge's log-odds for the passage.
    "rank": 0.04,  # The log of the passage's rank.
    "rarity": 0.68,  # The log of the summed rarity of the question's words.
    "in_passage": -0.46,  # The share of that which the passage has.
    "in_sentence": 1.09,  # The share which the cited sentence has.
    "beside": 0.73,  # How many of the gap's neighbours it has too.
    "is_heading": -1.44,  # It stands in a heading.
    "is_subject": 1.77,  # It is what the nearest heading names.
    "words": -1.01,  # The log of its number of words.
    "repeats": -0.48,  # The share of them that the question has.
    "question_length": -0.67,  # How far the question is as long as running text.
    "is_a_stop_word": -1.34,  # It has only stop words.
    "holds_another": -0.82,  # Another marked span is a part of it.
    "is_in_another": -0.38,  # It is a part of another.
    "fit": 0.59,  # How well the base model finds it to fit the gap.
    "in_a_dictionary": -2.87,  # The passage is a general dictionary's definition.
    # A fact
    "fact": 1.16,  # Always 1.
    "fact_marked": 1.19,  # The log of the reader's probability.
    "fact_relevance": 2.10,  # The judge's log-odds for its sentence.
    "fact_behind": -1.61,  # How far that is below the best fact's.
    "fact_shares_a_word": 0.73,  # The question has a word of its relation's name.
    "fact_unexplained": -0.44,  # The log of the number of the question's words that it lacks.
    "fact_question_length": -0.12,  # How far the question is as long as running text.
    "fact_is_a_kind": -4.19,  # It says what kind of thing something is, which the reader likes for any gap.
    "fact_kind_unexplained": 1.71,  # The product of those two.
    "fact_is_unasked": -5.75,  # It is of another relation, and the question has no word that could ask for that.
    "fact_is_in_order": 0.59,  # The subject and the gap are in its own order.
    "fact_gap_is_inside": -0.06,  # A word follows the gap, as in "a disorder of [MASK] transport".
    "fact_sense": 0.40,  # The log of the weight of the subject's sense.
    "fact_subject_words": -1.40,  # The log of the subject's number of words.
    "fact_commonness": -0.94,  # How far the subject is an everyday word.
    "fact_is_general": 1.87,  # It is from a general dictionary.
    "fact_general_fit": 0.79,  # If so, how well the base model finds its answers to fit.
}


def odds(offer: Offer) -> float:
    return math.exp(sum(WEIGHTS[name] * value for name, value in offer.features.items()))
