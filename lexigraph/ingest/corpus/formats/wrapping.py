"""Text that was broken into lines of one width: telling it from a sentence a line, and undoing it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from lexigraph.ingest.corpus.formats.hyphens import SOFT_HYPHEN, LineJoiner

# In characters. No page or editor wraps wider, so such lines are whole paragraphs.
_WIDEST_WRAP = 200
# A line is full if the next word would take it past this share of the width. Printed letters vary in width.
_FULL = 0.8
# In wrapped text, most lines stop inside a sentence. Headings, lists and short paragraphs bring the share down.
_RUNNING_ON = 0.25
# Prose has a sentence end in every few lines. A list of phrases has hardly any.
_LINES_A_SENTENCE = 10
# Shares of lines that leave room for a few odd ones, such as a sentence that begins with "mRNA".
_SMALL_BEGINNINGS = 0.15
_FULL_LINES = 0.8

_CLOSED = re.compile(r"""[.!?…。！？।॥][\s"'”’»)\]」]*$""")
_INNER_END = re.compile(r"""[a-z)][.!?]["'”’)]* +["“(]?[A-Z]|[。！？।॥].""")
_LIST_ITEM = re.compile(r"(?:[•◦▪●‣*–-]|\(?\d{1,2}[.)]|\([a-z]\))\s")
_RULE = re.compile(r"[-=_*~ ]{3,}")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})


def plain_letters(text: str) -> str:
    """Without a typesetter's ligatures and soft hyphens."""
    return text if text.isascii() else text.translate(_LIGATURES).replace(SOFT_HYPHEN, "")


def ends_sentence(line: str) -> bool:
    return bool(_CLOSED.search(line[-8:]))


def has_several_sentences(line: str) -> bool:
    return bool(_INNER_END.search(line))


def is_wrapped(sample: list[str]) -> bool:
    """Whether sentences run on from line to line. Where a line is an example, none does, whatever it ends in."""
    lines = [line.strip() for line in sample if line.strip()]
    if len(lines) < 2 or _width(lines) > _WIDEST_WRAP:
        return False
    sentence_ends = sum(ends_sentence(line) or has_several_sentences(line) for line in lines)
    running_on = [(line, following) for line, following in pairwise(lines) if _runs_on(line, following)]
    if sentence_ends * _LINES_A_SENTENCE < len(lines) or len(running_on) < _RUNNING_ON * (len(lines) - 1):
        return False
    after_ends = [following for line, following in pairwise(lines) if ends_sentence(line)]
    begin_small = [line[0].islower() for line in [lines[0], *after_ends]]
    if not begin_small[0] and fmean(begin_small) <= _SMALL_BEGINNINGS:
        return True
    # Where sentences need no capital, a small letter proves nothing. Lines must be full, and sentences end in them.
    width = _width(lines)
    full_share = fmean(_is_full(line, following, width) for line, following in running_on)
    inner_ends = sum(". " in line or has_several_sentences(line) for line in lines)
    has_inner_ends = inner_ends >= 2 and inner_ends * _LINES_A_SENTENCE >= len(lines)
    return full_share >= _FULL_LINES and has_inner_ends


def paragraphs(lines: list[str]) -> Iterator[str]:
    """Wrapped lines as paragraphs. A heading and an item of a list are paragraphs too."""
    lines = ["" if _RULE.fullmatch(line) else " ".join(line.translate(_LIGATURES).split()) for line in lines]
    if not any(lines):
        return
    joiner = LineJoiner(lines)
    width = _width([line for line in lines if line])
    paragraph: list[str] = []
    after_blank = False
    for line in lines:
        if not line:
            after_blank = True
            continue
        if paragraph and not _continues(paragraph, line, width, after_blank):
            yield joiner.joined(paragraph)
            paragraph = []
        paragraph.append(line)
        after_blank = False
    yield joiner.joined(paragraph)


def _continues(paragraph: list[str], following: str, width: int, after_blank: bool) -> bool:
    line = paragraph[-1]
    if _LIST_ITEM.match(following) and (after_blank or not following[0].isdigit() or line.endswith((".", ":"))):
        return False
    if after_blank:  # A page may end inside a sentence.
        return _runs_on(line, following) and (following[0].islower() or _is_full(line, following, width))
    if following[0].islower() or line.endswith((",", "-", SOFT_HYPHEN)):
        return True
    own_width = min(width, max(len(following), *map(len, paragraph[-2:])))  # Columns and quotations are narrower.
    return _is_full(line, following, max(own_width, width // 2))


def _runs_on(line: str, following: str) -> bool:
    return not ends_sentence(line) and following[0].isalpha() and not following[0].isupper()


def _is_full(line: str, following: str, width: int) -> bool:
    next_word, _, _ = following.partition(" ")
    return len(line) + 1 + len(next_word) > _FULL * width


def _width(lines: list[str]) -> int:
    """The length of a long line, leaving out the few longest."""
    return sorted(map(len, lines))[int(0.9 * len(lines))]
