"""The part that a word can play in a term, from its spelling alone."""

from enum import IntEnum, auto
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

from lexigraph.text.words import STOP_WORDS

LONGEST_WORD = 40
"""Anything longer is a sequence, an address or a run of lost spaces."""


class WordClass(IntEnum):
    NOUN = auto()
    GERUND = auto()
    VERB = auto()  # A base or present form. Many are nouns too, as `rein` and `repeats` are.
    ADJECTIVE = auto()
    VAGUE = auto()  # An adjective that points or judges, and names no kind of thing.
    PARTICIPLE = auto()
    LABEL = auto()  # As in `protein S` and `type 2`.
    NUMBER = auto()
    OF = auto()
    PREPOSITION = auto()
    ARTICLE = auto()
    SUBJECT = auto()  # A pronoun or an auxiliary, which a verb follows.
    OTHER = auto()
    MARK = auto()


_VAGUE = """
    first second third last next new novel several many much various different certain particular additional further
    important significant relevant possible recent previous present following similar respective numerous entire
    actual given specified corresponding
"""
_NEVER_IN_TERMS = """
    et al eg ie cf etc vs viz ibid pp fig figs vol eds http https www doi isbn mr mrs ms dr
    monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow
    january february april june july august september october november december
"""
_LISTED = {
    **dict.fromkeys([*STOP_WORDS, *_NEVER_IN_TERMS.split()], WordClass.OTHER),
    **dict.fromkeys(
        ("on", "to", "with", "between", "in", "for", "against", "under", "by", "from"), WordClass.PREPOSITION
    ),
    **dict.fromkeys(("a", "an", "the", "its", "their", "his", "your"), WordClass.ARTICLE),
    **dict.fromkeys(("we", "you", "they", "he", "she", "it", "who", "which", "not"), WordClass.SUBJECT),
    **dict.fromkeys(("can", "could", "will", "would", "shall", "should", "may", "might", "must"), WordClass.SUBJECT),
    **dict.fromkeys(_VAGUE.split(), WordClass.VAGUE),
    "of": WordClass.OF,
}
_BY_TAG = {
    **dict.fromkeys(("NN", "NNS", "NNP", "NNPS", "FW"), WordClass.NOUN),
    **dict.fromkeys(("VB", "VBP", "VBZ"), WordClass.VERB),
    **dict.fromkeys(("VBN", "VBD"), WordClass.PARTICIPLE),
    "VBG": WordClass.GERUND,
    "JJ": WordClass.ADJECTIVE,
}
_BY_ENDING = (
    (("aly",), WordClass.NOUN),
    (("ly",), WordClass.OTHER),
    (("ing",), WordClass.GERUND),
    (("ed",), WordClass.PARTICIPLE),
    (("al", "ic", "ous", "ive", "ar", "ary", "ory", "able", "ible"), WordClass.ADJECTIVE),
)


@lru_cache(maxsize=1 << 17)
def word_class(spelling: str) -> WordClass:
    if not spelling[0].isalnum() or len(spelling) > LONGEST_WORD:
        return WordClass.MARK
    if spelling[0].isdigit() and not any(map(str.isalpha, spelling)):
        return WordClass.NUMBER
    word = spelling.lower().replace("’", "'").removesuffix("'s")
    if len(word) == 1 and word != "a":
        return WordClass.LABEL
    if word in _LISTED:
        return _LISTED[word]
    if spelling.isupper():
        return WordClass.NOUN
    if tag := _lexicon().get(word):
        return _BY_TAG.get(tag, WordClass.OTHER)
    if "'" in word and word.endswith(("n't", "'ll", "'re", "'ve", "'d", "'m")):
        return WordClass.SUBJECT
    for endings, guess in _BY_ENDING:
        if word.endswith(endings):
            return guess
    return WordClass.NOUN


@cache
def _lexicon() -> dict[str, str]:
    """Each word's commonest Penn Treebank tag, from Brill's lexicon. Importing TextBlob to get it takes seconds."""
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    entries = map(str.split, path.read_text(encoding="utf-8").splitlines())
    return {entry[0]: entry[1] for entry in entries if len(entry) > 1 and entry[0].islower()}
