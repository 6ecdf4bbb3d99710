"""Finding all the evidence of some words, and deciding whether it is enough."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Sense
from lexigraph.models.imputation.backbone.ngrams import letters
from lexigraph.models.imputation.evidence_network.features import TRAITS
from lexigraph.models.imputation.evidence_network.search import Lookups, Search
from lexigraph.models.imputation.evidence_network.slots import Collector, Slots
from lexigraph.models.imputation.evidence_network.spelling import affixes
from lexigraph.models.imputation.evidence_network.stand_ins import StandIns
from lexigraph.text.keys import is_short_form
from lexigraph.text.words import fold
from lexigraph.vectors.known import Known

# Any string shares a few letters with some word. Letters alone count only when this much of the word matches.
ENOUGH_JACCARD = 0.25
ENOUGH_SHARE = 0.5


def is_enough(slots: Slots) -> np.ndarray:
    """Which words have enough evidence to be given a vector."""
    return (
        slots.has("definition", "overlap", "concept", "corpus", "context")
        | (slots.highest("spelling", "jaccard") >= ENOUGH_JACCARD)
        | (slots.highest("part", "share") >= ENOUGH_SHARE)
        | (slots.highest("part", "wholeness") > 0)
    )


class EvidenceFinder:
    def __init__(self, lexicon: Lexicon, known: Known, directions_of: Callable[[np.ndarray], np.ndarray]) -> None:
        self.lexicon = lexicon
        self.known = known
        self._lookups = Lookups(lexicon, known, directions_of)

    def find(self, senses: Sequence[Sense], stand_ins: StandIns | None = None, removed: Collection[str] = ()) -> Slots:
        """Names that lack a vector are entered in `stand_ins`. No slot has a kind of evidence that is `removed`."""
        search = Search(self._lookups, senses, Collector(self.known, [sense.hidden for sense in senses]), stand_ins)
        search.add_definitions()
        search.add_overlaps()
        search.add_concepts()
        search.add_corpus_neighbours()
        search.add_long_forms_and_variants()
        search.add_contexts(corpus="corpus" not in removed)
        spelled = [letters(fold(sense.letters)) for sense in senses]
        search.add_lookalikes(spelled)
        search.add_parts()

        slots = replace(search.collector.slots(), affixes=affixes(spelled))
        slots.traits[:, : TRAITS.index("mentions")] = [_traits(sense) for sense in senses]
        slots.drop("spelling", np.array([not sense.letters for sense in senses]))
        slots = slots.without(*removed)
        _let_spelling_speak_last(slots)
        return slots


def _let_spelling_speak_last(slots: Slots) -> None:
    """The letters of a short form say nothing beside other evidence: PAX6 is not like Paxil.

    A corpus's phrase keeps its own words, but not the words that merely look like them.
    """
    is_short = slots.traits[:, TRAITS.index("short form")] > 0
    is_phrase = slots.traits[:, TRAITS.index("phrase")] > 0
    in_corpus = slots.traits[:, TRAITS.index("mentions")] > 0
    is_described_symbol = is_short & slots.has("definition", "concept", "corpus", "context")
    slots.drop("part", is_described_symbol)
    slots.drop("spelling", is_described_symbol | (is_phrase & in_corpus))


def _traits(sense: Sense) -> tuple[bool, ...]:
    """Those of `TRAITS` that the spelling gives. A short form that has a long form passes for that."""
    word = sense.long_form or sense.word
    is_short = is_short_form(word)
    return not is_short and " " in fold(word), is_short, any(map(str.isdigit, word)), True
