"""The XML of the US National Library of Medicine: PubMed's abstracts, and PubMed Central's full texts (JATS)."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from lexigraph.core.blocks import HEADING, ITEM, PARAGRAPH, ROW, TERM, Block
from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.documents import Document, article
from lexigraph.ingest.corpus.formats.raised import LEVEL, LOWERED, RAISED
from lexigraph.ingest.corpus.formats.tree import CELL, DESCRIPTION, INLINE, LEFT_OUT, Role, blocks_of
from lexigraph.ingest.corpus.markup import xml_children
from lexigraph.ingest.files import File

_NOT_PROSE = ("label", "code", "preformat", "ref-list", "object-id", "uri", "tex-math", "annotation")
_ROLES = {
    **dict.fromkeys(_NOT_PROSE, Role(LEFT_OUT)),
    "p": Role(PARAGRAPH),
    "title": Role(HEADING, 2),
    "list-item": Role(ITEM),
    "term": Role(TERM),
    "def": Role(DESCRIPTION),
    "tr": Role(ROW),
    "td": Role(CELL),
    "th": Role(CELL),
    "sup": Role(RAISED),
    "sub": Role(LOWERED),
    "break": Role(INLINE, text=" "),
    "disp-formula": Role(INLINE, text=" "),
}
_CITATION = "\ufdd3"  # Stands for a numbered citation until the brackets and commas around it are gone too.
_CITATIONS = rf"{_CITATION}(?:[\s,;–−-]{{0,5}}{_CITATION})*+"
_CITATION_MARKS = re.compile(rf" ?[\[(] ?{_CITATIONS} ?[\])]| ?{_CITATIONS}")
_FORMULA_SCRIPTS = {"msup": RAISED, "msub": LOWERED}


def read_pubmed(path: File, name: str) -> Iterator[Document]:
    records = (record for _, record in xml_children(path) if record.tag in ("PubmedArticle", "PubmedBookArticle"))
    for number, record in enumerate(records, 1):
        pmid = record.findtext("*/PMID", "").strip()
        if not pmid:
            raise InputError(f"`{path}`, article {number}, has no PMID. Export the file again.")
        titles = (_title(title) for tag in ("ArticleTitle", "BookTitle") for title in record.iter(tag))
        abstract = record.findall(".//Abstract/AbstractText") or record.findall(".//OtherAbstract[1]/AbstractText")
        yield article(pmid, next(filter(None, titles), ""), (block for part in abstract for block in _blocks(part)))


def read_jats(path: File, name: str) -> Iterator[Document]:
    """One `article`, or a set of them."""
    only = Element("article")
    for number, (root, child) in enumerate(xml_children(path), 1):
        if root.tag != "article":
            yield _jats_article(child, f"{name}:{number}")
        elif child.tag in ("front", "body") and only.find(child.tag) is None:
            only.append(child)
    if len(only):
        yield _jats_article(only, name)


def _jats_article(record: Element, name: str) -> Document:
    ids = {id.get("pub-id-type"): _text(id) for id in record.iterfind("front/article-meta/article-id")}
    title = record.find("front/article-meta/title-group/article-title")
    parts = record.findall("front/article-meta/abstract") + record.findall("body")
    blocks = (block for part in parts for block in _blocks(part))
    return article(ids.get("pmid") or ids.get("doi") or name, "" if title is None else _title(title), blocks)


def _blocks(element: Element) -> list[Block]:
    return blocks_of(element, _role, partial(_CITATION_MARKS.sub, ""))


def _title(element: Element) -> str:
    return " ".join(sentence for block in _blocks(element) for sentence in block.sentences)


def _role(element: Element) -> Role:
    tag = element.tag.rpartition("}")[2]
    links = [element, *element] if tag == "sup" else [element]
    if any(link.get("ref-type") in ("bibr", "fn") for link in links) and not any(map(str.isalpha, _text(element))):
        return Role(INLINE, text=_CITATION)
    if tag in _FORMULA_SCRIPTS and len(element) == 2:
        base, script = map(_text, element)
        return Role(INLINE, text=f"{base}{_FORMULA_SCRIPTS[tag]}{script}{LEVEL}")
    if tag == "mfrac" and len(element) == 2:
        return Role(INLINE, text="({})/({})".format(*map(_text, element)))
    return _ROLES.get(tag, Role(INLINE))


def _text(element: Element) -> str:
    return "".join(element.itertext()).strip()
