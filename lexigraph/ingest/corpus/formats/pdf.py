"""PDF, read with PDFium in the order in which its text was set. That follows the columns."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile
from statistics import median_low
from typing import Any

from lexigraph.core.errors import InputError, import_extra
from lexigraph.ingest.corpus.documents import Document, as_blocks
from lexigraph.ingest.corpus.formats.pages import Page, body_lines
from lexigraph.ingest.corpus.formats.raised import LEVEL, RAISED, as_plain_text
from lexigraph.ingest.corpus.formats.whole import content, titled
from lexigraph.ingest.corpus.formats.wrapping import paragraphs, plain_letters
from lexigraph.ingest.files import File

LARGEST_PDF_MB = 256
MOST_PAGES = 10_000
# A dense page has 8,000 characters. Pages may share one text, so a small file can hold any amount.
LONGEST_PDF_TEXT = 20_000_000
# Lines that are this many times further apart than usual, or whose type differs by this ratio, are two paragraphs.
_PARAGRAPH_GAP = 1.35
_OTHER_SIZE = 1.15
_LONGEST_TITLE = 300

_ONE_THREAD = threading.Lock()  # PDFium is not thread-safe, and the app has a thread for each visitor.
# PDFium puts a mark in place of a hyphen that ends a line, and of the line end after it.
_LINE = re.compile(r"[^\s\x02\ufffe][^\r\n\x02\ufffe]*[\x02\ufffe]?")
_HYPHEN_MARK = re.compile(r"[\x02\ufffe]")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\ue000-\uf8ff\ufffd]")
_NUMBER = re.compile(r"\d+[-−–]?\d+")
_CONTENTS_LINE = re.compile(r"(?:\. ?){5}\s*\d+\s*$")
_PLACEHOLDER_TITLE = re.compile(r"(?i)^\(?(?:untitled|anonymous|unspecified)|^microsoft word - |\.[a-z]{3,4}$")


@dataclass(frozen=True)
class _Line:
    """`baseline` and `size` are in points."""

    text: str
    baseline: float
    size: float


def read(path: File, name: str) -> Iterator[Document]:
    data = content(path, "PDF", LARGEST_PDF_MB)
    with _ONE_THREAD:
        stated_title, pages = _extracted(path, data)
    if not any(pages):
        raise InputError(f"`{path}` has no text, as a scan has none. It needs OCR first, for example with OCRmyPDF.")
    has_title = stated_title.strip() and not _PLACEHOLDER_TITLE.search(stated_title)
    title = stated_title if has_title else _largest_text(pages)
    texts = paragraphs(body_lines([_spaced(page) for page in pages if page]))
    worded = (text for text in texts if any(map(str.isalpha, text)))  # A number by itself is a page's or a chart's.
    return titled(name, title, as_blocks(map(plain_letters, worded)))


def _extracted(path: File, data: bytes) -> tuple[str, list[list[_Line]]]:
    pdfium = import_extra("pypdfium2", "documents")
    pages: list[list[_Line]] = []
    place = ""
    characters = 0
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MOST_PAGES:
                raise InputError(f"`{path}` has over {MOST_PAGES:,} pages. Split it into smaller files.")
            for number in range(len(pdf)):
                place = f", page {number + 1},"
                with closing(pdf[number]) as page:
                    text = page.get_textpage()
                    characters += text.count_chars()
                    if characters > LONGEST_PDF_TEXT:
                        raise InputError(f"`{path}` has over {LONGEST_PDF_TEXT:,} characters. Split it.")
                    pages.append(_lines(pdfium.raw, text))
            return pdf.get_metadata_value("Title"), pages
    except (pdfium.PdfiumError, UnicodeError) as error:
        if getattr(error, "err_code", None) in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(f"`{path}` is encrypted. Open it with its password, and save a copy without.") from error
        raise InputError(f"`{path}`{place} is damaged or is not a PDF. Save or download it again.") from error


def _lines(raw: Any, text: Any) -> list[_Line]:
    found = []
    whole = text.get_text_range()
    for match in _LINE.finditer(whole):
        line = _UNPRINTABLE.sub(" ", _HYPHEN_MARK.sub("-", _with_exponents(raw, text, match))).strip()
        if not line or _CONTENTS_LINE.search(line):
            continue
        # A line's first or last letter may be a footnote's mark, so three are measured.
        places = (match.start(), (match.start() + match.end()) // 2, match.end() - 1)
        letters = [_baseline_and_size(raw, text, at) for at in places]
        baseline, size = max(letters, key=lambda letter: letter[1])
        found.append(_Line(line, baseline, size))
    return found


def _with_exponents(raw: Any, text: Any, line: re.Match[str]) -> str:
    """A number's last digits are its exponent if they are smaller and higher than its first."""

    def written(number: re.Match[str]) -> str:
        start = line.start() + number.start()
        baseline, size = _baseline_and_size(raw, text, start)
        split = len(number[0])
        while split > 1:
            own_baseline, own_size = _baseline_and_size(raw, text, start + split - 1)
            if own_size * _OTHER_SIZE > size or own_baseline <= baseline:
                break
            split -= 1
        return as_plain_text(f"{number[0][:split]}{RAISED}{number[0][split:]}{LEVEL}")

    return _NUMBER.sub(written, line[0])


def _baseline_and_size(raw: Any, text: Any, at: int) -> tuple[float, float]:
    index = raw.FPDFText_GetCharIndexFromTextIndex(text, at)
    x = ctypes.c_double()
    y = ctypes.c_double()
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    raw.FPDFText_GetMatrix(text, index, matrix)
    return y.value, raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)


def _spaced(lines: list[_Line]) -> Page:
    """A page's text, with a blank line at each wide gap and each change of type size."""
    drops = [above.baseline - below.baseline for above, below in pairwise(lines)]
    usual_drop = median_low([drop for drop in drops if drop > 1] or [0])
    page = [lines[0].text]
    for (above, below), drop in zip(pairwise(lines), drops, strict=True):
        smaller, larger = sorted((above.size, below.size))
        if drop > _PARAGRAPH_GAP * max(usual_drop, larger) or larger > _OTHER_SIZE * smaller:
            page.append("")
        page.append(below.text)
    return page


def _largest_text(pages: list[list[_Line]]) -> str | None:
    """The first page's text in its largest type, if that stands out from the body."""
    body_size = median_low(line.size for page in pages for line in page)
    largest = max((line.size for line in pages[0]), default=0)
    from_first = dropwhile(lambda line: line.size < largest, pages[0])
    title = " ".join(line.text for line in takewhile(lambda line: line.size == largest, from_first))
    return title if largest > _OTHER_SIZE * body_size and len(title) <= _LONGEST_TITLE else None
