"""What the name of a knowledge graph's relation says, in plain words."""

import re
from typing import NamedTuple

from lexigraph.core.schema import EDGES

INVERSE = "inverse "

_KIND_OF = {"isa", "subclassof", "hypernym", "instancehypernym", "broader", "instanceof", "type"}
"""How OBO, OWL, WordNet, SKOS and ConceptNet say "is a kind of", in lower case and without separators."""
_HAS_KIND = {"hyponym", "instancehyponym", "narrower"}

_PREFIX = re.compile(r"^.*[:/#]")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_\-.]+")
_NEEDS_A_VERB = re.compile(r"(?!(?:has|is|was|can|may) )\w*[^s ](?: \w+)* (?:of|to|by|in|with|for|from|as|at|on)")


class Phrase(NamedTuple):
    """The `words` that stand between a triple's head and its tail. If it `is_turned`, the tail comes first."""

    words: str
    is_turned: bool = False


KIND_OF = "is a kind of"
IS_KIND = Phrase(KIND_OF)
HAS_KIND = Phrase(KIND_OF, is_turned=True)
_WORDNET = {
    "member holonym": Phrase("is a member of"),
    "member meronym": Phrase("is a member of", True),
    "has part": Phrase("is part of", True),
    "substance meronym": Phrase("is made of"),
    "substance holonym": Phrase("is made of", True),
    "synset domain topic of": Phrase("is a term in the field of"),
    "member of domain topic": Phrase("is a term in the field of", True),
    "synset domain region of": Phrase("is a word used in"),
    "member of domain region": Phrase("is a word used in", True),
    "synset domain usage of": Phrase("is used as"),
    "member of domain usage": Phrase("is used as", True),
    "derivationally related form": Phrase("has the same root as"),
    "also see": Phrase("is related to"),
    "verb group": Phrase("is related to"),
    "attribute": Phrase("has the attribute"),
    "pertainym": Phrase("pertains to"),
    "antonym": Phrase("is the opposite of"),
    "entailment": Phrase("entails"),
    "cause": Phrase("causes"),
}
"""WordNet names its relations in linguists' terms."""

FROM_THE_OTHER_END = {"is part of": "has the part", "is a member of": "has the member", "is made of": "is used to make"}


def phrase_of(relation: str | None) -> Phrase:
    """`biolink:causedBy` reads "is caused by", and `hyponym` reads "is a kind of", turned round."""
    words = _WORD_BREAK.sub(" ", _PREFIX.sub("", relation or "") or relation or "").strip().lower()
    if words.replace(" ", "") in _KIND_OF:
        return IS_KIND
    if words.replace(" ", "") in _HAS_KIND:
        return HAS_KIND
    return _WORDNET.get(words) or Phrase(f"is {words}" if _NEEDS_A_VERB.fullmatch(words) else words)


_OF_EDGES = {"ABBREVIATES": "stands for", "inverse ABBREVIATES": "is abbreviated as", "inverse NEXT": "previous word"}


def plain_relation(relation: str) -> str:
    """An edge type or a relation, perhaps an `inverse` one, as it reads from one word to its neighbour."""
    name = relation.removeprefix(INVERSE)
    if name in EDGES:
        return _OF_EDGES.get(relation, EDGES[name].label)
    phrase = phrase_of(name)
    if phrase.is_turned == (name != relation):
        return phrase.words
    return (FROM_THE_OTHER_END | {KIND_OF: "has the kind"}).get(phrase.words, f"{phrase.words} (reversed)")
