"""What the evidence network reads. A piece of evidence is a known word in a slot, with a few numbers about it.

A run's weights are saved under the names of the groups. Within a group, they follow the order of its features.
"""

from typing import NamedTuple

import numpy as np

from lexigraph.core.ragged import offsets_of

FEATURES = {
    # Of every slot. The first is its first column, and the second its last.
    "prior": "log of the weight that the finder gives the word, summed over the times that it was found",
    "rarity": "log of the word's row in the table, scaled to lie about zero",
    # Of a definition's words.
    "place": "log(1 + the word's place in the definition)",
    "length": "log of the number of words in the definition",
    "sense": "log(1 + the rank of the definition or concept among the senses of the word asked about)",
    "exact": "1 if the graph has the exact spelling asked about, 0 for another, -1 in the definition of its lemma",
    # Of the graph's neighbours.
    "jaccard": "the overlap of the two words' definitions, or of their character n-grams",
    "their_sense": "log(1 + the rank of the concept among the senses of the known word)",
    "fan_out": "log of the number of concepts that the relation leads to",
    "association": "log(1 + the strength of the corpus edge)",
    # Of the words around its mentions.
    "times": "log of the number of times that the word is near a mention",
    "distance": "log of its mean distance from the mention, in tokens",
    "surprise": "log(1 + those times over the number that chance would give), scaled",
    "in_corpus": "1 in a corpus or an example, 0 in other words' definitions",
    # Of words that are spelled alike.
    "shared_start": "the letters that both words start with, as a share of the shorter word",
    "shared_end": "the same for the letters that they end with",
    "length_ratio": "log of the known word's length over that of the word asked about",
    # Of the words inside a word.
    "share": "the part's share of the letters",
    "starts": "1 if the word starts with the part",
    "ends": "1 if it ends with the part",
    "wholeness": "1 for a word of a phrase, 0.5 for a half of a compound, 0 for a stem or an ending",
}


class Group(NamedTuple):
    """`kind` is what users see and ablations remove. `trust` is the group's share of attention before training."""

    kind: str
    slots: int
    trust: float
    features: tuple[str, ...]


# What states a word's meaning is trusted most, and what may be a coincidence least.
GROUPS = {
    # The first words of its first definitions, which tend to say what kind of thing it is.
    "opening": Group("definition", 6, 2.0, ("place", "sense", "length", "exact")),
    # All the words of its definitions.
    "definition": Group("definition", 26, 2.0, ("place", "sense", "length", "exact")),
    # The X of "plural of X" or "misspelling of X".
    "lemma": Group("definition", 2, 4.0, ("sense", "exact")),
    # Words with similar definitions.
    "overlap": Group("overlap", 8, 1.0, ("jaccard", "exact")),
    # Other names of its concepts.
    "synonym": Group("concept", 6, 2.0, ("sense", "their_sense")),
    # Names of related concepts. These slots also carry the relation.
    "concept": Group("concept", 10, 1.0, ("sense", "their_sense", "fan_out")),
    # Words that occur near it, by a corpus's edges.
    "corpus": Group("corpus", 10, 0.5, ("association",)),
    # Words that are spelled like it.
    "spelling": Group("spelling", 14, 0.5, ("jaccard", "shared_start", "shared_end", "length_ratio")),
    # Words inside it.
    "part": Group("part", 6, 0.5, ("share", "starts", "ends", "wholeness")),
    # The most telling words around its mentions.
    "context": Group("context", 14, 1.0, ("times", "distance", "surprise", "in_corpus")),
    # Words whose definitions mention it.
    "mentioner": Group("context", 4, 0.5, ("place", "length")),
    # Terms that share its sentences.
    "term": Group("corpus", 6, 0.5, ("association",)),
}

# Besides its slots, a word has these means of its contexts: of the tokens next to a mention, and of the whole window.
SUMMARIES = ("beside", "around")

# And these numbers about itself. The last two are log(1 + its mentions), scaled.
TRAITS = ("phrase", "short form", "digit", "letters", "mentions", "mentions in definitions")

# A slot's columns are the prior, its group's features padded with zeros, and the rarity.
PRIOR_COLUMN = 0
GROUP_COLUMNS = max(len(group.features) for group in GROUPS.values())
STORED_COLUMNS = 1 + GROUP_COLUMNS
COLUMNS = STORED_COLUMNS + 1

KINDS = tuple(dict.fromkeys(group.kind for group in GROUPS.values()))
SLOT_GROUPS = [name for name, group in GROUPS.items() for _ in range(group.slots)]
GROUP_OF_SLOT = np.array([list(GROUPS).index(name) for name in SLOT_GROUPS])
_STARTS = offsets_of(np.array([group.slots for group in GROUPS.values()])).tolist()
SPANS = {name: slice(_STARTS[at], _STARTS[at + 1]) for at, name in enumerate(GROUPS)}


def slots_of(*kinds: str) -> np.ndarray:
    """Which slots hold evidence of these kinds."""
    return np.array([GROUPS[name].kind in kinds for name in SLOT_GROUPS])


def column_of(group: str, feature: str) -> int:
    return 1 + GROUPS[group].features.index(feature)


def rarity(rows: np.ndarray) -> np.ndarray:
    """-3 for the first row, 0 near row 8,000, and 1.6 at a million."""
    return np.log1p(rows.clip(0), dtype=np.float32) / 3 - 3
