"""Cells that hold HTML, as plain text. Text that only has angle brackets, as in `a < b` and `List<T>`, stays."""

import html
import re

from lexigraph.ingest.corpus.formats.raised import LEVEL, TAGS, as_plain_text

_INLINE = {"a", "abbr", "b", "big", "cite", "code", "del", "dfn", "em", "font", "i", "ins", "kbd", "mark", "q", "s"}
_INLINE |= {"samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"}
_BLOCKS = {"article", "blockquote", "body", "br", "caption", "center", "dd", "div", "dl", "dt", "figcaption", "figure"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "hr", "html", "img", "li", "ol", "p", "pre", "section", "table"}
_BLOCKS |= {"tbody", "td", "tfoot", "th", "thead", "tr", "ul", "o:p"}  # Word writes the last.
_UNSEEN = {"script", "style", "head"}
_ELEMENTS = _INLINE | _BLOCKS | _UNSEEN
# Dictionary exports cut definitions short, which leaves these closing tags without their openings.
_FORMATTING = {"sup", "sub", "i", "b", "em", "strong", "small", "span", "abbr"}

_ATTRIBUTE = r"""\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>"']++)"""
_TAG = re.compile(rf"<(?P<end>/?)(?P<name>[A-Za-z][\w:]*+)(?:{_ATTRIBUTE}(?:\s++[\w-]++(?![\s=]*=))*+)*+\s*+/?>")
# A break that touches a word is markup, where "the <br> tag" speaks of it.
_BREAK = re.compile(r"[\w.,;:!?]<br ?/?>|<br ?/?>\w|<br ?/>|^<(?:p|li|div)>\w", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ENTITY = re.compile(r"&#?\w{1,32};")


def plain_cell(cell: str) -> str:
    """A space stands between paragraphs, list items and lines."""
    if "<" in cell:
        cell = _without_tags(cell)
    if "&" in cell:
        cell = _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)
    return cell


def _without_tags(cell: str) -> str:
    opened = set()
    closed = set()
    for tag in _TAG.finditer(cell):
        name = tag["name"].lower()
        if not tag["end"]:
            opened.add(name)
        elif name in _FORMATTING or (name in opened and name in _ELEMENTS):
            closed.add(name)
    if not closed and not _BREAK.search(cell):
        return cell
    return _text_between_tags(_COMMENT.sub("", cell), closed)


def _text_between_tags(cell: str, closed: set[str]) -> str:
    """`closed` are the elements that the cell closes. Without that, `<B>` or `<P>` may be a type's parameter."""
    parts = []
    unseen = None  # The element whose content is being passed over.
    at = 0
    for tag in _TAG.finditer(cell):
        name = tag["name"].lower()
        is_parameter = len(name) == 1 and tag["name"].isupper()
        if name not in closed and (name not in _BLOCKS or is_parameter):
            continue
        if unseen is None:
            parts.append(cell[at : tag.start()])
            if name in TAGS:
                parts.append(LEVEL if tag["end"] else TAGS[name])
            else:
                parts.append("" if name in _INLINE else " ")
            unseen = name if name in _UNSEEN and not tag["end"] else None
        elif name == unseen:
            unseen = None
        at = tag.end()
    return as_plain_text("".join(parts) + cell[at:])
