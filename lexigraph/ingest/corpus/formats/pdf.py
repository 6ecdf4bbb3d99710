"""PDF, read with PDFium. Its text mostly comes in reading order, and `pdf_layout` mends the rest."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import dropwhile, pairwise, takewhile
from statistics import median_low

from lexigraph.core.errors import InputError, import_extra
from lexigraph.ingest.corpus.documents import Document, as_blocks
from lexigraph.ingest.corpus.formats.pages import Page, body_lines
from lexigraph.ingest.corpus.formats.pdf_layout import Note, first_note, in_reading_order, notes_after_sentences
from lexigraph.ingest.corpus.formats.pdf_letters import OTHER_SIZE, Line, rows_of
from lexigraph.ingest.corpus.formats.whole import content, titled
from lexigraph.ingest.corpus.formats.wrapping import paragraphs, plain_letters
from lexigraph.ingest.files import File

LARGEST_PDF_MB = 256
MOST_PAGES = 10_000
# A dense page has 8,000 characters. Pages may share one text, so a small file can hold any amount.
LONGEST_PDF_TEXT = 20_000_000
# Lines that are this many times further apart than usual, or whose type differs by this ratio, are two paragraphs.
_PARAGRAPH_GAP = 1.35
_LONGEST_TITLE = 300

_ONE_THREAD = threading.Lock()  # PDFium is not thread-safe, and the app has a thread for each visitor.
_PLACEHOLDER_TITLE = re.compile(r"(?i)^\(?(?:untitled|anonymous|unspecified)|^microsoft word - |\.[a-z]{3,4}$")


def read(path: File, name: str) -> Iterator[Document]:
    data = content(path, "PDF", LARGEST_PDF_MB)
    with _ONE_THREAD:
        stated_title, pages = _extracted(path, data)
    if not any(pages):
        raise InputError(f"`{path}` has no text, as a scan has none. It needs OCR first, for example with OCRmyPDF.")
    has_title = stated_title.strip() and not _PLACEHOLDER_TITLE.search(stated_title)
    title = stated_title if has_title else _largest_text(pages)
    body_size = median_low(line.size for page in pages for line in page)
    texts = paragraphs(notes_after_sentences(body_lines([_spaced(page, body_size) for page in pages if page])))
    worded = (text for text in texts if any(map(str.isalpha, text)))  # A number by itself is a page's or a chart's.
    return titled(name, title, as_blocks(map(plain_letters, worded)))


def _extracted(path: File, data: bytes) -> tuple[str, list[list[Line]]]:
    pdfium = import_extra("pypdfium2", "documents")
    pages: list[list[Line]] = []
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
                    pages.append(in_reading_order(rows_of(pdfium.raw, text)))
            return pdf.get_metadata_value("Title"), pages
    except (pdfium.PdfiumError, UnicodeError) as error:
        if getattr(error, "err_code", None) in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(f"`{path}` is encrypted. Open it with its password, and save a copy without.") from error
        raise InputError(f"`{path}`{place} is damaged or is not a PDF. Save or download it again.") from error


def _spaced(lines: list[Line], body_size: float) -> Page:
    """A page's text, with a blank line at each wide gap and each change of type size."""
    drops = [above.baseline - below.baseline for above, below in pairwise(lines)]
    usual_drop = median_low([drop for drop in drops if drop > 1] or [0])
    page = [lines[0].text]
    notes_from = first_note(lines, body_size)
    for at, ((above, below), drop) in enumerate(zip(pairwise(lines), drops, strict=True), 1):
        smaller, larger = sorted((above.size, below.size))
        if drop > _PARAGRAPH_GAP * max(usual_drop, larger) or larger > OTHER_SIZE * smaller:
            page.append("")
        page.append(Note(below.text) if at >= notes_from else below.text)
    return page


def _largest_text(pages: list[list[Line]]) -> str | None:
    """The first page's text in its largest type, if that stands out from the body."""
    body_size = median_low(line.size for page in pages for line in page)
    largest = max((line.size for line in pages[0]), default=0)
    from_first = dropwhile(lambda line: line.size < largest, pages[0])
    title = " ".join(line.text for line in takewhile(lambda line: line.size == largest, from_first))
    return title if largest > OTHER_SIZE * body_size and len(title) <= _LONGEST_TITLE else None
