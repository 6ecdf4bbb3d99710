"""Whole words: stop words, and folding spellings."""

import re
import unicodedata

_FUNCTION_WORDS = """
    a an the this that these those some any each both all few more most other such same own no nor not only
    i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers herself
    it its itself they them their theirs themselves who whom whose which what when where why how
    am is are was were be been being have has had having do does did doing
    can could will would shall should may might must
    and or but if because as until while so than then too very just also again once here there now
    of at by for with about against between into through during before after above below
    to from up down in out on off over under s t d ll m re ve
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
"""Nearly NLTK's list, with more modal verbs and without contractions. That one needs a download, and saved runs and
stored OVERLAPS weights depend on this one."""

_ACCENTS = re.compile("[\u0300-\u036f]")
_EXPONENT = re.compile("(?<=[0-9])(?=[⁰¹²³⁴⁵⁶⁷⁸⁹])")  # m² is m2, but 10⁶ is not 106.
_JOINERS = re.compile(r"[\s_\-\u2010-\u2015]+")


def tidy(word: str) -> str:
    """A headword as the graph stores it: composed characters, and single spaces."""
    return " ".join(unicodedata.normalize("NFC", word).split())


def fold(word: str) -> str:
    """A spelling without case or accents, and with a space for each hyphen or underscore."""
    if not word.isascii():
        word = _ACCENTS.sub("", unicodedata.normalize("NFKD", _EXPONENT.sub("^", word)))
    if word.isascii() and word.isalnum():  # Most words, and much faster.
        return word.lower()
    if word.isascii():  # Most phrases, and also faster than the pattern.
        return " ".join(word.lower().replace("-", " ").replace("_", " ").split()) or word
    folded = _JOINERS.sub(" ", word.casefold()).strip()
    return folded or word  # A word that is only hyphens stays as it is.


def spellings(word: str) -> list[str]:
    """The spellings to try for a word, the closest first."""
    word = tidy(word)
    joined = [word, word.replace("_", " "), word.replace(" ", "_"), re.sub("[ _]", "-", word)]
    lower_cased = [form.lower() for form in joined]
    return list(dict.fromkeys([*joined, *lower_cased, fold(word)]))
