"""Word's DOCX: the paragraphs of its body, its tables and its text boxes, with tracked changes accepted."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from lxml import etree

from lexigraph.core.blocks import HEADING, ITEM, PARAGRAPH, ROW, Block
from lexigraph.core.errors import InputError, import_extra
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.formats.raised import LOWERED, RAISED
from lexigraph.ingest.corpus.formats.symbol_fonts import FONTS, shown_character
from lexigraph.ingest.corpus.formats.tree import CELL, INLINE, LEFT_OUT, STRONG, Role, blocks_of, text_of
from lexigraph.ingest.corpus.formats.whole import content, titled
from lexigraph.ingest.files import File, checked_zip

LARGEST_DOCX_MB = 256
# Parsed XML takes ten times its size. A thousand pages are about 10 MB.
LARGEST_DOCX_XML_MB = 64

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
# Strict OOXML has the same elements under other namespaces, which python-docx does not know.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_ROLES = {
    # Deleted text, the old place of moved text, a field's code, and a text box's second copy for old versions of Word.
    **dict.fromkeys([f"{_W}del", f"{_W}moveFrom", f"{_W}instrText", f"{_W}pPr", _FALLBACK], Role(LEFT_OUT)),
    **dict.fromkeys([f"{_W}tab", f"{_W}br", f"{_W}cr"], Role(INLINE, text=" ")),
    f"{_W}noBreakHyphen": Role(INLINE, text="-"),
    f"{_W}tr": Role(ROW),
    f"{_W}tc": Role(CELL),
    f"{_MATH}sup": Role(RAISED),
    f"{_MATH}sub": Role(LOWERED),
}
_SCRIPTS = {"superscript": RAISED, "subscript": LOWERED}
_OFF = ("0", "false", "off")
_HEADING = re.compile(r"heading ([1-9])")
_NOT_PROSE = re.compile(r"toc\b|table of figures|.*\bcode\b|html preformatted|macro")
# What python-docx raises for parts that are missing, damaged or of another kind.
_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    etree.LxmlError,
    LookupError,
    ValueError,
    AttributeError,
    TypeError,
    EOFError,
)


def read(path: File, name: str) -> Iterator[Document]:
    docx = import_extra("docx", "documents")
    data = content(path, "Word document", LARGEST_DOCX_MB)
    if data.startswith(_OLE_SIGNATURE):
        raise InputError(f"`{path}` is encrypted, or is an old .doc file. Save it as .docx, without a password.")
    try:
        document = docx.Document(_transitional(path, data))
        body = _Body(document)
        blocks = body.blocks()
        stated_title = document.core_properties.title
    except (*_DAMAGED, NotImplementedError) as error:
        raise InputError(f"`{path}` is damaged or is not a Word document ({error}). Save it again.") from error
    if stated_title == "Word Document":  # What python-docx gives a file with no properties.
        stated_title = None
    return titled(name, body.first_in("title") or stated_title or body.first_in("heading 1"), blocks)


def _transitional(path: File, data: bytes) -> io.BytesIO:
    """The file in the usual dialect of OOXML, and with its pictures emptied."""
    archive = checked_zip(io.BytesIO(data), path)
    size = sum(member.file_size for member in archive.infolist() if "/media/" not in member.filename)
    if size > LARGEST_DOCX_XML_MB << 20:
        raise InputError(f"`{path}` holds over {LARGEST_DOCX_XML_MB} MB besides its pictures. Split it.")
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as converted:
        for member in dict.fromkeys(archive.namelist()):
            part = b"" if "/media/" in member else archive.read(member)
            converted.writestr(member, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", part))
    return copy


class _Body:
    """A document's text as Word shows it."""

    def __init__(self, document: Any) -> None:
        self._root = etree.fromstring(etree.tostring(document.element.body))  # python-docx redefines `text`.
        self._styles = {style.style_id: style.element for style in document.styles}
        # Every language's Word stores a built-in style under its English name.
        self._style_names = {style.style_id: (style.name or "").lower() for style in document.styles}
        for element in self._root.iter():
            element.tail = None
            if element.tag not in (f"{_W}t", f"{_MATH}t"):  # Other elements hold only settings and positions.
                element.text = None
        for box in list(self._root.iter(f"{_W}txbxContent"))[::-1]:  # It would cut its paragraph's sentence in two.
            paragraph = next(box.iterancestors(f"{_W}p"), None)
            if paragraph is not None and not any(self._role(above).kind == LEFT_OUT for above in box.iterancestors()):
                paragraph.addnext(box)

    def blocks(self) -> list[Block]:
        return blocks_of(self._root, self._role)

    def first_in(self, style: str) -> str:
        styled = (one for one in self._root.iter(f"{_W}p") if self._style_of(one) == style)
        return next(filter(None, (text_of(paragraph, self._role) for paragraph in styled)), "")

    def _role(self, element: Any) -> Role:
        if element.tag == f"{_W}p":
            return self._of_paragraph(element)
        if element.tag == f"{_W}r":
            if self._is_on(element, "vanish"):
                return Role(LEFT_OUT)
            alignment = self._run_property(element, "vertAlign")
            level = STRONG if self._is_on(element, "b") else INLINE
            return Role(level if alignment is None else _SCRIPTS.get(alignment.get(f"{_W}val"), level))
        if element.tag == f"{_W}sym":
            return Role(INLINE, text=shown_character(element.get(f"{_W}font", ""), int(element.get(f"{_W}char"), 16)))
        if element.tag == f"{_W}t":
            fonts = self._run_property(element.getparent(), "rFonts")
            font = "" if fonts is None else fonts.get(f"{_W}ascii", "")
            if font.lower() in FONTS:
                return Role(INLINE, text="".join(shown_character(font, ord(letter)) for letter in element.text or ""))
        return _ROLES.get(element.tag, Role(INLINE))

    def _style_of(self, paragraph: Any) -> str:
        style = paragraph.find(f"{_W}pPr/{_W}pStyle")
        return "" if style is None else self._style_names.get(style.get(f"{_W}val"), "")

    def _of_paragraph(self, paragraph: Any) -> Role:
        style = self._style_of(paragraph)
        if _NOT_PROSE.match(style):
            return Role(LEFT_OUT)
        if heading := _HEADING.fullmatch(style):
            return Role(HEADING, int(heading[1]))
        if style == "title":
            return Role(HEADING, 1)
        depth = paragraph.find(f"{_W}pPr/{_W}numPr/{_W}ilvl")
        if depth is not None:
            return Role(ITEM, int(depth.get(f"{_W}val", 0)) + 1)
        return Role(ITEM if style.startswith(("list bullet", "list number")) else PARAGRAPH)

    def _is_on(self, run: Any, name: str) -> bool:
        switch = self._run_property(run, name)
        return switch is not None and switch.get(f"{_W}val", "1") not in _OFF

    def _run_property(self, run: Any, name: str) -> Any:
        """The run's own, else that of its style or of its paragraph's."""
        paragraph = next(run.iterancestors(f"{_W}p"), None)
        named = [run.find(f"{_W}rPr/{_W}rStyle")]
        if paragraph is not None:
            named.append(paragraph.find(f"{_W}pPr/{_W}pStyle"))
        styles = [self._styles.get(style.get(f"{_W}val")) for style in named if style is not None]
        found = (owner.find(f"{_W}rPr/{_W}{name}") for owner in (run, *styles) if owner is not None)
        return next((value for value in found if value is not None), None)
