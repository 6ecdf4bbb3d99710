"""What a printed page has around its text: running headers, footers and page numbers."""

import re
from collections import Counter

from lexigraph.ingest.corpus.formats.wrapping import ends_sentence

# The most lines that a header or a footer has.
_MARGIN_LINES = 3
# A line in the margin of this many pages is a running one, such as a chapter's name in a long book.
_REPEATS = 3

_PAGE_NUMBER = re.compile(r"[-–—\[( ]*(?i:page |p\. ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,4})?[-–—\]) ]*")
_NAMES_ITS_PAGE = re.compile(r"(?:^|  |\t|[|·–—-] )Page \d+(?: of \d+)?(?:$|  |\t| [|·–—-])")
_CARRIES_ON = re.compile(r"[a-z]+,? [a-z]")

Page = list[str]


def body_lines(pages: list[Page]) -> list[str]:
    """The pages' lines without those in the margins. A blank line stands between two pages."""
    if len(pages) == 1:  # Text that was copied out of its pages may still have their headers.
        return ["" if _NAMES_ITS_PAGE.search(line) else line for line in pages[0]]
    running = _running_forms(pages)
    bodies = [_trimmed(page, running) for page in pages]
    if not any(bodies):  # Every page has the same few lines, so those are the text.
        bodies = pages
    return [line for body in bodies for line in (*body, "")]


def _running_forms(pages: list[Page]) -> set[str]:
    """Lines that recur in the margins and seldom elsewhere. One that carries on a sentence belongs to the text."""
    in_margins: Counter[str] = Counter()
    elsewhere: Counter[str] = Counter()
    for page in pages:
        forms = [_form(line) for line in page if line.strip()]
        in_margins.update({*forms[:_MARGIN_LINES], *forms[-_MARGIN_LINES:]})
        elsewhere.update(forms[_MARGIN_LINES:-_MARGIN_LINES])
    recurring = (form for form, count in in_margins.items() if count >= min(_REPEATS, len(pages)))
    return {form for form in recurring if 2 * elsewhere[form] <= in_margins[form] and not _CARRIES_ON.match(form)}


def _form(line: str) -> str:
    """What stays the same from page to page. Sentences that differ in a number are different sentences."""
    line = " ".join(line.split())
    return line if ends_sentence(line) else re.sub(r"\d+", "#", line)


def _trimmed(page: Page, running: set[str]) -> Page:
    filled = [at for at, line in enumerate(page) if line.strip()]
    for edge in (0, -1):
        has_number = False
        for _ in range(_MARGIN_LINES):
            if not filled:
                return []
            line = page[filled[edge]].strip()
            if _PAGE_NUMBER.fullmatch(line):
                if has_number:
                    break
                has_number = True
            elif _form(line) not in running and not _NAMES_ITS_PAGE.search(line):
                break
            filled.pop(edge)
    return page[filled[0] : filled[-1] + 1] if filled else []
