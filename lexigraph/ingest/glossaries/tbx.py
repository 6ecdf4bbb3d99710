"""TermBase eXchange, versions 2 and 3: each concept's terms in one language, with its definitions."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lexigraph.ingest.corpus.markup import xml_children
from lexigraph.ingest.files import File
from lexigraph.ingest.glossaries.collecting import Glossary
from lexigraph.ingest.glossaries.fields import Links
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.ingest.tables.cells import plain_cell
from lexigraph.text.words import tidy

_ENTRY_LEVEL = 3  # Under the root, `text` and `body`.
# Version 2's names, then version 3's.
_ENTRIES = ("termEntry", "conceptEntry")
_LANGUAGES = ("langSet", "langSec")
_TERMS = ("tig", "ntig", "termSec")
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_tbx(path: File, glossary: Glossary) -> None:
    glossary.tally.reading("TBX")
    for _, element in xml_children(path, _ENTRY_LEVEL):
        if _name(element) in _ENTRIES:
            _add_entry(element, glossary)


def _add_entry(entry: Element, glossary: Glossary) -> None:
    """A term takes the nearest definitions: its own, its language's, another term's, or the whole concept's.

    Terms with the same ones are synonyms.
    """
    knowledge = glossary.knowledge
    sections = _children(entry, _LANGUAGES)
    wanted = [section for section in sections if knowledge.speaks(_language(section))]
    if not any(_children(section, _TERMS) for section in wanted):
        knowledge.tally.skip("entry in another language" if sections and not wanted else "without a word")
    of_concept = _definitions(entry, knowledge)
    for section in wanted:
        terms = [(term, _definitions(term, knowledge)) for term in _children(section, _TERMS)]
        of_synonym = next((own for _, own in terms if own), [])
        shared = _definitions(section, knowledge) or of_synonym or of_concept
        words: dict[tuple[str, ...], list[str]] = {}
        for term, own in terms:
            words.setdefault(tuple(own or shared or [""]), []).append(tidy(_text(term.find(".//{*}term"))))
        for texts, names in words.items():
            word, *synonyms = list(filter(None, names)) or [""]
            glossary.add(word, texts, Links(tuple(synonyms)))


def _definitions(part: Element, knowledge: Knowledge) -> list[str]:
    texts = (_text(element) for element in _definition_elements(part) if knowledge.speaks(_language(element)))
    return [plain_cell(text) for text in texts if text]


def _definition_elements(part: Element) -> Iterator[Element]:
    """Version 3 may have an element of that name. Translation tools write a `descrip` without a type."""
    for child in part:
        if _name(child) == "descripGrp":
            yield from _definition_elements(child)
        elif _name(child) in ("definition", "descrip") and child.get("type", "definition").lower() == "definition":
            yield child


def _children(part: Element, names: tuple[str, ...]) -> list[Element]:
    return [child for child in part if _name(child) in names]


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _language(element: Element) -> str:
    return (element.get(_XML_LANG) or element.get("lang", "")).replace("_", "-")


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()
