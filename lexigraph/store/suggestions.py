"""The words of the graph that someone may mean by what they have typed so far."""

from itertools import dropwhile
from string import ascii_lowercase

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA
from wordfreq import zipf_frequency

from lexigraph.core.schema import WORD
from lexigraph.store.engine import View
from lexigraph.text.words import STOP_WORDS, tidy

_AROUND_A_WORD = regex.compile(r"^[^\p{L}\p{N}]+|[^\p{L}\p{M}\p{N}]+$")
_TAG = regex.compile(r"</?[A-Za-z][^<>]*>")
_MOST_WORDS_READ = 12
_MOST_COMPARED = 30_000
"""For one first letter. WordNet has 15,000 words that begin with s. The shortest are kept."""
_SHORTEST_MISSPELLING = 3
_SHORTEST_WITH_TWO_SLIPS = 6
"""Two slips turn a shorter word into hundreds of others."""


def suggest(view: View, text: str, top: int) -> list[str]:
    """The text without its quotes or article, then its completions. If it is no word, also words spelled like it.

    Failing all those, the words and phrases that it holds.
    """
    text = tidy(text)
    if not text:
        return []
    readings = _readings(text)
    meant = _present(view, [form for reading in readings for form in _cases(reading)])
    completions = [word for reading in readings for word in _beginning(view, reading, top)]
    if meant:
        return list(dict.fromkeys([*meant, *completions]))[:top]
    alike = [word for reading in readings for word in _spelled_like(view, reading, top)]
    half = (top + 1) // 2
    found = [*completions[:half], *alike, *completions[half:]] or _present(view, _parts(readings[-1]))
    return list(dict.fromkeys(found))[:top]


def _parts(text: str) -> list[str]:
    """The shorter phrases and the words of a text, the longest first."""
    words = text.split()[:_MOST_WORDS_READ]
    spans = [words[at : at + size] for size in range(len(words), 0, -1) for at in range(len(words) - size + 1)]
    phrases = [" ".join(span) for span in spans if STOP_WORDS.isdisjoint({span[0].lower(), span[-1].lower()})]
    return [form for phrase in phrases for form in _cases(_AROUND_A_WORD.sub("", phrase)) if len(form) > 1]


def _readings(text: str) -> list[str]:
    """The text as it is, without tags and the marks around it, and then without the stop words before it."""
    bare = _AROUND_A_WORD.sub("", _TAG.sub("", text))
    content = " ".join(dropwhile(lambda word: word.lower() in STOP_WORDS, bare.split()))
    return [reading for reading in dict.fromkeys([text, bare, _AROUND_A_WORD.sub("", content)]) if reading]


def _cases(text: str) -> list[str]:
    return list(dict.fromkeys([text, text.lower(), text.capitalize(), text.upper()]))


def _present(view: View, words: list[str]) -> list[str]:
    stored = set(view.nodes(WORD, words)["text"].to_pylist())
    return [word for word in dict.fromkeys(words) if word in stored]


def _beginning(view: View, prefix: str, limit: int) -> list[str]:
    found = dict.fromkeys(word for form in _cases(prefix) for word in view.words_from(form, limit))
    return sorted(found, key=len)


def _spelled_like(view: View, text: str, top: int) -> list[str]:
    """A slip is a letter added, lost or changed, or two swapped. Of words that are equally near, the commoner wins."""
    if len(text) < _SHORTEST_MISSPELLING:
        return []
    text = text.lower()
    compared = dict.fromkeys([*_beginning(view, text[0], _MOST_COMPARED), *_with_another_start(view, text)])
    most_slips = 2 if len(text) >= _SHORTEST_WITH_TWO_SLIPS else 1
    near = process.extract(
        text, list(compared), scorer=OSA.distance, processor=str.lower, score_cutoff=most_slips, limit=None
    )
    slips = {word: count for word, count, _ in near}
    return sorted(slips, key=lambda word: (slips[word], -zipf_frequency(word, "en"), word != word.lower(), word))[:top]


def _with_another_start(view: View, text: str) -> list[str]:
    """The words that one slip in the first letter would turn into `text`."""
    swapped = text[1] + text[0] + text[2:]
    changed = [letter + rest for letter in ascii_lowercase for rest in (text, text[1:])]
    return _present(view, [form for word in (text[1:], swapped, *changed) for form in _cases(word)])
