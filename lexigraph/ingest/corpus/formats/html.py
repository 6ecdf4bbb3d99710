"""A web page's prose, without its navigation, scripts and code."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import webencodings
from lxml import etree

from lexigraph.core.blocks import HEADING, ITEM, PARAGRAPH, ROW, TERM, Block
from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.formats.raised import LOWERED, RAISED
from lexigraph.ingest.corpus.formats.tree import CELL, DESCRIPTION, INLINE, LEFT_OUT, STRONG, Role, blocks_of, text_of
from lexigraph.ingest.corpus.formats.whole import content, titled
from lexigraph.ingest.files import File

LARGEST_HTML_MB = 32

_PARAGRAPHS = """address article aside blockquote caption details div dl fieldset figcaption figure footer form
    header hr main nav ol p section summary table ul""".split()  # noqa: SIM905
_ROLES = {
    **dict.fromkeys(_PARAGRAPHS, Role(PARAGRAPH)),
    **{f"h{level}": Role(HEADING, level) for level in range(1, 7)},
    **dict.fromkeys(("strong", "b", "dfn"), Role(STRONG)),
    "li": Role(ITEM),
    "dt": Role(TERM),
    "dd": Role(DESCRIPTION),
    "tr": Role(ROW),
    "td": Role(CELL),
    "th": Role(CELL),
    "sup": Role(RAISED),
    "sub": Role(LOWERED),
    "br": Role(INLINE, text=" "),
}
_NOT_PROSE = """head script style noscript template nav pre svg math iframe object button select textarea label
    dialog address rt""".split()  # noqa: SIM905
# Inside an article these hold its title, notes and asides. Outside, they are the site's.
_AROUND_THE_TEXT = ("header", "footer", "aside")
_NAVIGATION = re.compile(
    r"(?:(?:site|main|top|page)[-_])?(?:nav(?:bar|igation|header|footer)?|menu|sidebar|breadcrumbs?|footer|banner|contentinfo|toc)"
    r"|search|cookie[-_](?:banner|notice|consent)|skip-link|headerlink|mw-editsection|footnote-(?:back)?ref"
)
_ADDRESS = re.compile(r"""(?:\bhttps?://|\bwww\.)[^\s<>]*[^\s<>.,;:!?)\]"']""")
_NOTICE = re.compile(r"admonition|alert|callout|caution|danger|important|note|tip|warning")
_DECLARED_ENCODING = re.compile(rb"""(?:<meta[^>]{0,200}charset|<\?xml[^>]{0,50}encoding)\s*=\s*["']?([\w-]+)""", re.I)


def read(path: File, name: str) -> Iterator[Document]:
    page = parsed(path, _decoded(path, content(path, "HTML", LARGEST_HTML_MB)))
    return titled(name, page.findtext("head/title") or first_heading(page), blocks_in(page))


def _decoded(path: File, data: bytes) -> str:
    """By the labels that browsers use, under which ISO-8859-1 has curly quotes and dashes."""
    declared = _DECLARED_ENCODING.search(data[:4096])
    encoding = webencodings.lookup(declared[1].decode() if declared else "") or webencodings.UTF8
    try:
        text, _ = webencodings.decode(data, encoding, errors="strict")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"`{path}`, line {line}, is not {encoding.name.upper()} text. Save it as UTF-8.") from error
    return text


def parsed(path: File, text: str) -> Any:
    """The parser repairs bad markup as a browser does. It stops only at a limit, such as 2,048 open tags."""
    data = text.encode()
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(data, parser) if data.strip() else None
    for fault in parser.error_log.filter_from_fatals():
        problem = fault.message.partition(",")[0].strip()
        raise InputError(f"`{path}`, line {fault.line}, cannot be read as HTML ({problem}). Save it again.")
    return etree.Element("html") if page is None else page


def blocks_in(page: Any) -> list[Block]:
    """A page that marks its main part gives only that."""
    main_parts = page.xpath("//*[self::main or @role='main'][not(ancestor::main or ancestor::*[@role='main'])]")
    return [block for root in main_parts or [page] for block in blocks_of(root, _role, partial(_ADDRESS.sub, ""))]


def first_heading(page: Any) -> str | None:
    heading = page.find(".//h1")
    return None if heading is None else text_of(heading, _role).rstrip("¶")


def _role(element: Any) -> Role:
    if _is_not_prose(element):
        return Role(PARAGRAPH, text="") if element.tag in ("pre", *_PARAGRAPHS) else Role(LEFT_OUT)
    return _ROLES.get(element.tag, Role(INLINE))


def _is_not_prose(element: Any) -> bool:
    if element.tag in _NOT_PROSE or element.get("hidden") is not None or element.get("aria-hidden") == "true":
        return True
    if "display:none" in element.get("style", "").replace(" ", ""):
        return True
    labels = " ".join(element.get(name, "") for name in ("role", "id", "class")).lower().split()
    if element.tag in _AROUND_THE_TEXT and not any(map(_NOTICE.fullmatch, labels)):
        return next(element.iterancestors("article", "main", "section"), None) is None and not _has_title(element)
    if element.tag == "sup" and "reference" in labels:  # A wiki's "[1]".
        return True
    is_a_wrapper = element.tag in ("body", "article", "section", "h1", "h2", "h3", "h4", "h5", "h6")
    return not is_a_wrapper and any(map(_NAVIGATION.fullmatch, labels)) and not _has_title(element)


def _has_title(element: Any) -> bool:
    return element.find(".//h1") is not None
