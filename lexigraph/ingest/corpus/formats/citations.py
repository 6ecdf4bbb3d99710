"""MEDLINE (PubMed's .nbib) and RIS. Both give a field as a tag, a hyphen and text that may go on below."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lexigraph.ingest.corpus.documents import Document, article, as_blocks
from lexigraph.ingest.corpus.formats.blocks import Block, blocks
from lexigraph.ingest.corpus.formats.raised import LEVEL, LOWERED, TAGS, as_plain_text
from lexigraph.ingest.files import File, malformed

MEDLINE_START = re.compile(r"PMID *- *\d|PMC *- *PMC\d")  # PubMed Central puts its own id first.
RIS_START = re.compile(r"TY {1,2}- ")
_MEDLINE_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,2}-(?: |$)(.*)")
_RIS_FIELD = re.compile(r"([A-Z][A-Z0-9]) {1,2}-(?: |$)(.*)")
# Scopus and Crossref leave these in an abstract.
_INLINE_TAG = re.compile(r"</?(?:i|b|u|em|strong|jats:(?:italic|bold|sc))>")
_SCRIPT_TAG = re.compile(r"<(/?)(?:jats:)?(sup|sub|inf)>")
_BLOCK_TAG = re.compile(r"</?(?:p|br|h\d|jats:\w+)(?: [^<>]*)?/?>")

Fields = dict[str, list[str]]


def read_medline(path: File, name: str) -> Iterator[Document]:
    for block in blocks(path, _MedlineStarts()):
        first, line = block[0]
        if not MEDLINE_START.match(line):
            raise malformed(path, first, "expected a MEDLINE record, which begins as in `PMID- 12345`")
        for number, line in block:
            if not line[0].isspace() and not _MEDLINE_FIELD.match(line):
                raise malformed(path, number, "expected a MEDLINE field, as in `AB  - text`, or an indented line")
        fields = _fields(block, _MEDLINE_FIELD)
        abstract = fields["AB"] or fields["OAB"][:1]
        yield article(_first(fields, "PMID", "PMC"), _first(fields, "TI", "BTI"), as_blocks(abstract))


class _MedlineStarts:
    """Says of each line in turn whether it begins a record. In PubMed's own, the line `PMC` comes in the middle."""

    def __init__(self) -> None:
        self._after_blank = True
        self._after_start = False

    def __call__(self, line: str) -> bool:
        may_begin = not self._after_start if line.startswith("PMID") else self._after_blank
        begins = may_begin and bool(MEDLINE_START.match(line))
        self._after_blank = not line.strip()
        if line.strip():
            self._after_start = begins and not line.startswith("PMID")
        return begins


def read_ris(path: File, name: str) -> Iterator[Document]:
    for block in blocks(path, RIS_START.match):
        first, line = block[0]
        fields = _fields(block, _RIS_FIELD)
        if not fields:
            continue  # A publisher's note above the first record.
        if not RIS_START.match(line):
            raise malformed(path, first, "expected an RIS record, which begins as in `TY  - JOUR`")
        if len(fields["ER"]) != 1:
            raise malformed(path, first, "this RIS record does not end with one `ER  -` line, so it may be cut off")
        own_name = _first(fields, "AN", "DO", "ID") or f"{name}:{first}"
        title = _untagged(_first(fields, "TI", "T1", "CT", "BT"))
        yield article(own_name, title, as_blocks(map(_untagged, fields["AB"] or fields["N2"])))


def _fields(block: Block, field_line: re.Pattern[str]) -> Fields:
    found: list[tuple[str, list[str]]] = []
    for _, line in block:
        if field := field_line.match(line):
            found.append((field[1], [field[2].strip()]))
        elif found:
            _, parts = found[-1]
            parts.append(line.strip())
    fields = defaultdict(list)
    for tag, parts in found:
        fields[tag].append(" ".join(parts).strip())
    return fields


def _first(fields: Fields, *tags: str) -> str:
    return next((value for tag in tags for value in fields[tag] if value), "")


def _untagged(text: str) -> str:
    text = _SCRIPT_TAG.sub(lambda tag: LEVEL if tag[1] else TAGS.get(tag[2], LOWERED), text)
    return as_plain_text(_BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text)))
