"""A PDF page's lines, from the places of its letters: what is raised, what has an accent, and where the gaps are."""

import ctypes
import math
import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from lexigraph.ingest.corpus.formats.raised import LEVEL, RAISED, as_plain_text

OTHER_SIZE = 1.15  # Type that differs by this ratio is of another size.
_WIDE_GAP = 0.8  # As a share of the type's size. A space is about 0.3.

# PDFium puts a mark in place of a hyphen that ends a line, and of the line end after it.
_LINE = re.compile(r"[^\s\x02\ufffe][^\r\n\x02\ufffe]*[\x02\ufffe]?")
_HYPHEN_MARK = re.compile(r"[\x02\ufffe]")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\ue000-\uf8ff\ufffd]")
_CONTENTS_LINE = re.compile(r"(?:\. ?){5}\s*\d+\s*$")
_SPACE = re.compile(r"(?<=\S) +(?=\S)")
_ENDS_IN_DIGITS = re.compile(r"\S[-−–]?\d+")
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")


@dataclass(frozen=True)
class Line:
    """A line, or a part of one between wide gaps. Its measures are in points."""

    text: str
    baseline: float
    size: float
    left: float
    right: float


Row = list[Line]
"""The parts of one line of the page, from left to right."""


def rows_of(raw: Any, text: Any) -> list[Row]:
    letters = _Letters(raw, text)
    rows: list[Row] = []
    for match in _LINE.finditer(letters.whole):
        row = (
            []
            if _CONTENTS_LINE.search(match[0])
            else letters.row(match.start(), match.start() + len(match[0].rstrip()))
        )
        if row and rows and _goes_on(rows[-1][-1], row[0]):  # PDFium ends a line after anything raised.
            rows[-1] += row
        elif row:
            rows.append(row)
    return rows


def _goes_on(before: Line, after: Line) -> bool:
    return abs(before.baseline - after.baseline) < before.size / 2 and after.left > before.right - 1


class _Letters:
    """A letter is known by its place in `whole`."""

    def __init__(self, raw: Any, text: Any) -> None:
        self._raw = raw
        self._text = text.raw
        self.whole: str = text.get_text_range()
        self._numbers = [ctypes.c_double() for _ in range(4)]

    def row(self, start: int, end: int) -> Row:
        # A line's first or last letter may be a footnote's mark, so three are measured.
        measures = map(self._baseline_and_size, (start, (start + end) // 2, end - 1))
        baseline, size = max(measures, key=lambda measure: measure[1])
        bounds = [start]
        for space in _SPACE.finditer(self.whole, start, end):
            if self._sides(space.end())[0] - self._sides(space.start() - 1)[1] > _WIDE_GAP * size:
                bounds += space.span()
        parts = [
            Line(self._written(first, last), baseline, size, self._sides(first)[0], self._sides(last - 1)[1])
            for first, last in list(pairwise([*bounds, end]))[::2]
        ]
        return [part for part in parts if part.text]

    def _written(self, start: int, end: int) -> str:
        letters = dict(enumerate(self.whole[start:end], start))
        for accent in _ACCENT.finditer(self.whole, start, end):
            self._join_accent(letters, accent.start())
        for number in _ENDS_IN_DIGITS.finditer(self.whole, start, end):
            self._mark_raised(letters, *number.span())
        text = _HYPHEN_MARK.sub("-", as_plain_text("".join(letters.values())))
        return unicodedata.normalize("NFC", _UNPRINTABLE.sub(" ", text).strip())

    def _join_accent(self, letters: dict[int, str], at: int) -> None:
        """TeX draws an accent and its letter one over the other."""
        middle = sum(self._sides(at)) / 2
        for beside in (at + 1, at - 1):
            if letters.get(beside, "").isalpha() and self._sides(beside)[0] < middle < self._sides(beside)[1]:
                letters[beside] = letters[beside].replace("ı", "i") + _ACCENTS[self.whole[at]]
                letters[at] = ""
                return

    def _mark_raised(self, letters: dict[int, str], start: int, end: int) -> None:
        """The last digits are an exponent or a note's mark if they are smaller and higher than what they follow."""
        baseline, size = self._baseline_and_size(start)
        first = end
        while first > start + 1:
            own_baseline, own_size = self._baseline_and_size(first - 1)
            if own_size * OTHER_SIZE > size or own_baseline <= baseline:
                break
            first -= 1
        if first < end:
            letters[first] = RAISED + letters[first]
            letters[end - 1] += LEVEL

    def _index(self, at: int) -> int:
        return self._raw.FPDFText_GetCharIndexFromTextIndex(self._text, at)

    def _sides(self, at: int) -> tuple[float, float]:
        self._raw.FPDFText_GetCharBox(self._text, self._index(at), *self._numbers)
        return self._numbers[0].value, self._numbers[1].value

    def _baseline_and_size(self, at: int) -> tuple[float, float]:
        index = self._index(at)
        matrix = self._raw.FS_MATRIX()
        self._raw.FPDFText_GetCharOrigin(self._text, index, *self._numbers[:2])
        self._raw.FPDFText_GetMatrix(self._text, index, matrix)
        size = self._raw.FPDFText_GetFontSize(self._text, index) * math.hypot(matrix.c, matrix.d)
        return self._numbers[1].value, size
