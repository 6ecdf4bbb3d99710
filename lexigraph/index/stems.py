"""The stems by which passages are searched. They are looser than keys: `indexing` and `IndexError` share one."""

import re
from collections.abc import Sequence

from Stemmer import Stemmer

from lexigraph.text.keys import without_possessive
from lexigraph.text.words import STOP_WORDS, fold

_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def stems_of(tokens: Sequence[str]) -> list[list[str]]:
    """Each token's own stem, and then those of its parts. A stop word or a punctuation mark has none."""
    stemmer = Stemmer("english", 0)
    found = []
    for token in map(without_possessive, tokens):
        parts = [] if token.islower() else _CAMEL_HUMP.split(token)
        words = [fold(word).replace(" ", "") for word in (token, *(parts if len(parts) > 1 else ()))]
        is_symbol = len(token) > 1 and token.isupper()
        is_word = token[:1].isalnum() and (is_symbol or words[0] not in STOP_WORDS)
        found.append(stemmer.stemWords(words) if is_word else [])
    return found
