"""Joining the lines of a paragraph, and the words that were broken at their ends."""

from collections.abc import Iterable

import regex

from lexigraph.text.letters import is_alphabetic

SOFT_HYPHEN = "\u00ad"
# Frequencies are on the Zipf scale, where 3 is once in a million words. Rarer parts are mostly fragments and names.
_COMMON_WORD = 3.0
# "without" is about as frequent as its parts, while "longterm" is a hundred times rarer than "term".
_RARITY_OF_A_MISSPELLING = 1.6
# Longer than any word, so that a search does not go back through a whole line.
_WORD_REACH = 80

_WORD = regex.compile(r"\w+(?:-\w+)*")
_BROKEN = regex.compile(r"(?P<earlier>-?)(?P<part>\w+)[-‐]$")
_UNSPACED_SCRIPT = regex.compile(r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]{2}")


class LineJoiner:
    """A broken word is spelled as the rest of its text spells it, or else as English usually does."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._spellings = set(_WORD.findall("\n".join(lines).lower()))

    def joined(self, lines: list[str]) -> str:
        parts = lines[:1]
        for line in lines[1:]:
            parts[-1] = self._ending(parts[-1], line)
            parts.append(line)
        return "".join(parts).replace(SOFT_HYPHEN, "")

    def _ending(self, line: str, following: str) -> str:
        """`line` as it must end for `following` to be put straight after it."""
        if line.endswith(SOFT_HYPHEN) or _UNSPACED_SCRIPT.match(line[-1:] + following[:1]):
            return line
        broken = _BROKEN.search(line[-_WORD_REACH:]) if line.endswith(("-", "‐")) else None
        rest = _WORD.match(following)
        if not broken or not rest:
            return line + " "
        left = broken["part"]
        right, hyphen, _ = rest[0].partition("-")
        if right in ("and", "or", "to") and not hyphen and _frequency(left + right) < _COMMON_WORD:
            return line + " "  # "pre- and postnatal"
        in_compound = bool(broken["earlier"] or hyphen)
        return line if self._has_own_hyphen(left, right, in_compound) else line[:-1]

    def _has_own_hyphen(self, left: str, right: str, in_compound: bool) -> bool:
        if f"{left}-{right}".lower() in self._spellings:
            return True
        if (left + right).lower() in self._spellings:
            return False
        if not is_alphabetic(left + right) or len(left) == 1 or left[-1].isupper() != right[0].isupper():
            return True  # "IL-6", "X-linked", "DNA-binding", "non-Hodgkin"
        whole = _frequency(left + right)
        rarer_part = min(_frequency(left), _frequency(right))
        if not whole:
            return in_compound or (rarer_part >= _COMMON_WORD and len(right) > 3)
        if rarer_part < _COMMON_WORD or min(len(left), len(right)) < 3:
            return False
        return rarer_part - whole > _RARITY_OF_A_MISSPELLING


def _frequency(word: str) -> float:
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "en")
