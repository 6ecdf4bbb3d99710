"""Splitting long documents into sentences, with NLTK's Punkt.

Punkt is given fixed parameters. A trained model would need a download, and training on the corpus would make a
document's sentences depend on the other documents.
"""

import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from lexigraph.text.words import STOP_WORDS

# In characters. A shorter line is taken as one example, as in CoLA or SST-2, even if it has several sentences.
LONG_DOCUMENT = 300
# In characters: about the 512 pieces that BERT can read.
LONGEST_SENTENCE = 2_000

# None is also a word or symbol that often ends a sentence, as "no", "fig" and "MS" are. Those are _BEFORE_NUMBERS.
_ABBREVIATIONS = """
    mr mrs messrs dr drs prof st jr sr rev gov sen rep gen col capt lt sgt maj hon mt ft ave blvd
    inc ltd co corp bros dept univ vs al cf etc viz approx ca resp sp spp subsp var ph.d
    jan feb aug sept oct nov dec
"""
_BEFORE_NUMBERS = "no nos fig figs eq eqs ref refs vol vols pp ch sec art tab"
_DOTTED_LETTERS = re.compile(r"[a-z](?:\.[a-z])+")
_OTHER_SENTENCE_STARTS = "however although thus therefore moreover furthermore yet since many several among though"

# Places after a full stop at which Punkt would wrongly split.
_GOES_ON = re.compile(
    r"""(?<=\b(?:Ms|Mr|Dr|cf|vs)\.) | (?<=\b(?:Mrs|[Ff]ig|e\.g|i\.e)\.) | (?<=\bProf\.)  # Dr. Who
      | (?<=\b[A-Za-z]\.) (?=\ [\d(])  # E. C. 3
      | (?<=\d\.) (?<!\d{4}\.) (?=\ \d)  # "0. 05" in tokenised text, but not a year
    """,
    re.VERBOSE,
)
_SHORTENED = r"(?:(?!Fig)[A-Z][A-Za-z']{0,7}\.\ ?)"
_CITATION = re.compile(
    rf"""\b{_SHORTENED}{{2,8}} (?:[A-Z&][a-z]*\ ){{0,3}} (?=[\d§¶])  # Fed. R. Civ. P. 12
      | \d (?:st|nd|r?d|th)? \  {_SHORTENED} (?=\d)  # 110 Stat. 1936
      | \b{_SHORTENED} (?:[A-Z][a-z]*\ ){{0,3}} §  # Tex. Penal Code § 19
    """,
    re.VERBOSE,
)
_NOTE_AFTER_AN_END = re.compile(r"(?<=[a-z]{2})[.!?][”\"]?[⁰¹²³⁴-⁹]+(?= [A-Z])")
_POSSIBLE_END = re.compile(r"[.!?]\S{0,4} ")
_OTHER_SCRIPTS_END = re.compile(r"[。！？।॥]+[」』）”’\"')]*")
_SECTION_NUMBER = re.compile(r"[\d.]+|[IVX]+\.")
_WRAPPED_LINE = re.compile(r"(?<![.!?\n])\n(?=[ \t]*[a-z])")


def split_sentences(text: str) -> list[str]:
    """A short line stays whole. Longer text is split at sentence ends, and a run without any at spaces."""
    found = []
    for line in unwrapped_lines(text):
        line = " ".join(line.split())
        sentences = _split(line) if len(line) > LONG_DOCUMENT else [line]
        for sentence in sentences:
            found += _within_limit(sentence)
    return found


def unwrapped_lines(text: str) -> list[str]:
    """A line that goes on in lower case is joined to the one before."""
    return _WRAPPED_LINE.sub(" ", text).split("\n")


def split_prose(paragraph: str) -> list[str]:
    """A paragraph's sentences, however short it is."""
    sentences = _split(" ".join(paragraph.split()))
    if len(sentences) > 1 and _SECTION_NUMBER.fullmatch(sentences[0]):
        sentences[:2] = [" ".join(sentences[:2])]
    return [part for sentence in sentences for part in _within_limit(sentence)]


def _within_limit(sentence: str) -> list[str]:
    if len(sentence) > LONGEST_SENTENCE:
        return textwrap.wrap(sentence, LONGEST_SENTENCE, break_on_hyphens=False)
    return [sentence] if sentence else []


def _split(line: str) -> list[str]:
    ends = {0, len(line), *_punkt_ends(line)}
    ends.update(mark.end() for mark in _OTHER_SCRIPTS_END.finditer(line))
    ends.update(mark.end() for mark in _NOTE_AFTER_AN_END.finditer(line))
    return [line[start:end].strip() for start, end in pairwise(sorted(ends))]


def _punkt_ends(line: str) -> Iterator[int]:
    if not _POSSIBLE_END.search(line):
        return
    in_citations = {at for citation in _CITATION.finditer(line) for at in range(citation.start() + 1, citation.end())}
    for _, end in _punkt().span_tokenize(line):
        is_before_space = line[end : end + 1] == " "  # Punkt also cuts within "known.[1]".
        if is_before_space and not _GOES_ON.match(line, end) and end not in in_citations:
            yield end


class _Abbreviations(set[str]):
    """The listed ones, and all such as "U.S." and "i.v."."""

    def __contains__(self, word: object) -> bool:
        return super().__contains__(word) or bool(_DOTTED_LETTERS.fullmatch(str(word)))


@cache
def _punkt() -> Any:
    from nltk.tokenize import punkt  # NLTK takes seconds to import, and many corpora have only short lines.

    parameters = punkt.PunktParameters()
    parameters.abbrev_types = _Abbreviations(_ABBREVIATIONS.split())
    parameters.collocations = {(word, "##number##") for word in _BEFORE_NUMBERS.split()}
    # With a capital, one of these starts a sentence even after an abbreviation or an initial: "vitamin C. The".
    for word in STOP_WORDS.union(_OTHER_SENTENCE_STARTS.split()):
        if len(word) > 1 and word != "am":  # Not those in "J. A. Smith" and "J. Am. Med. Assoc."
            parameters.add_ortho_context(word, punkt._ORTHO_MID_LC)
    return punkt.PunktSentenceTokenizer(parameters)
