"""The odds that a candidate is a term:

    odds = typicality of its words × evidence of its count × shape × completeness × use as a noun × independence

docs/results.md says how the settings were chosen.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import wordfreq

from lexigraph.ingest.mining.shapes import PLAIN

TYPICAL_RATIO = 20
"""A word that is this many times as frequent as in general English is half typical."""
LEAST_EXPECTED = 0.02
"""The count expected of a word that general English lacks, so that one occurrence is not infinitely surprising."""
LEAST_WORDS = 2_000
"""A corpus counts as at least this long. In a few sentences, every word is more frequent than in general English."""

# Evidence is a power of the count. Any word recurs, but a phrase seldom recurs unless it is a fixed expression.
WORD_GROWTH = 0.2
PHRASE_GROWTH = 0.75
SINGLE_USE = 0.7
"""Of a word that is seen once. Typing slips and pieces of formulae are among these."""
PHRASE_ODDS = 0.35
"""Of a phrase of two words that is seen once, beside those of a word."""
EXTRA_WORD = 0.75
NAME_TYPICALITY = 0.5
"""Capitals inside a sentence make up this share of what a word lacks in typicality, and all that a phrase lacks."""
NESTED_LOSS = 0.75
"""What a candidate loses if it occurs only inside one longer candidate."""
INCOMPLETE_LOSS = 0.9
"""What a candidate loses if a preposition or a number always follows it."""
USUALLY_INTRODUCED = 0.3
"""A noun phrase follows an article, an adjective or a preposition at least this often. A verb with its object seldom
does, and nor does a signature or a link's label."""
FEW_USES = 5  # Fewer prove nothing about that.
NEARLY_A_NOUN = 0.7
QUALIFIED = 0.4
"""For a phrase that picks out an instance or an aspect of a thing, as `current row` and `row name` do."""
_QUALIFIERS = "current|default|empty|optional|original|single|standard|existing|whole|usual|typical"
_ASPECTS = "name|value|result|version"
ODD_SPELLING = 0.5
"""For a word of one or two letters, or one that starts with a digit. Most are units, labels or variables."""
REPORT_WORD = 0.02
"""For the words below, on their own. Reports in every field use them, so general English makes them look typical."""
_REPORT_WORDS = """
    abstract aim analysis annex appendix approach article author background case chapter conclusion data discussion
    evidence example figure finding introduction method objective page paragraph participant patient purpose reference
    result section study subject summary table
"""


@dataclass(frozen=True)
class Vocabulary:
    keys: pa.Array
    typicality: np.ndarray  # From 0 to 1.
    words: int  # The length of the corpus.
    typical_words: int  # How many of those are at least half typical.

    @classmethod
    def of(cls, counts: pa.Table) -> "Vocabulary":
        keys = counts["key"].combine_chunks()
        seen = counts["count"].to_numpy()
        words = int(seen.sum())
        frequency = _in_english(keys.to_pylist())
        ratio = seen / (max(words, LEAST_WORDS) * frequency + LEAST_EXPECTED)
        typicality = ratio / (ratio + TYPICAL_RATIO)
        return cls(keys, typicality, words, int(seen[typicality >= 0.5].sum()))


def _in_english(keys: list[str]) -> np.ndarray:
    """The frequency of each key's singular and plural together."""
    english = wordfreq.get_frequency_dict("en")
    frequencies = []
    for word in map(str.lower, keys):
        plural = word[:-1] + "ies" if word.endswith("y") else word + "es"
        frequencies.append(english.get(word, 0) + english.get(word + "s", 0) + english.get(plural, 0))
    return np.array(frequencies, float)


def own_odds(candidates: pa.Table, vocabulary: Vocabulary) -> np.ndarray:
    """All the factors but independence, which needs the other candidates."""
    keys = candidates["key"].combine_chunks()
    count = candidates["count"].to_numpy()
    length, typicality = _lengths_and_typicality(keys, vocabulary)
    is_word = length == 1
    named = candidates["named"].to_numpy() / count
    typicality += (1 - typicality) * named * np.where(is_word, NAME_TYPICALITY, 1)

    spread_count = np.sqrt(count * candidates["documents"].to_numpy())
    phrase_evidence = PHRASE_ODDS * EXTRA_WORD ** (length - 2) * spread_count**PHRASE_GROWTH
    word_evidence = np.where(count > 1, spread_count**WORD_GROWTH, SINGLE_USE)
    evidence = np.where(is_word, word_evidence, phrase_evidence)
    shape = candidates["shape"].to_numpy() / (PLAIN * count)
    shape[_match(keys, r"^(..?$|\d)")] *= ODD_SPELLING
    shape[_match(keys, f"^({'|'.join(_REPORT_WORDS.split())})( .)?$")] *= REPORT_WORD  # With its label: Appendix F.
    shape[_match(keys, f"^({_QUALIFIERS}) | ({_ASPECTS})$")] *= QUALIFIED
    as_a_noun = (candidates["introduced"].to_numpy() + FEW_USES) / (USUALLY_INTRODUCED * count + FEW_USES)
    shape *= np.where(is_word | (as_a_noun > NEARLY_A_NOUN), 1, as_a_noun)
    completeness = 1 - INCOMPLETE_LOSS * candidates["incomplete"].to_numpy() / (
        count + 1
    )  # The 1 keeps one occurrence from ruling it out.
    return typicality * evidence * shape * completeness


def _match(keys: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(keys, pattern).to_numpy(zero_copy_only=False)


def _lengths_and_typicality(keys: pa.Array, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """Each key's number of words and their mean typicality. An `of` does not count."""
    split = pc.split_pattern(pc.replace_substring(keys, " of ", " "), " ")
    length = pc.list_value_length(split).to_numpy()
    word = pc.index_in(split.flatten(), vocabulary.keys).fill_null(-1).to_numpy()
    # The key of a rare token, such as a ligature, holds a space. Its halves are no words of the corpus.
    typicality = np.where(word >= 0, vocabulary.typicality[word], 0)
    return length, np.bincount(pc.list_parent_indices(split).to_numpy(), typicality, len(keys)) / length
