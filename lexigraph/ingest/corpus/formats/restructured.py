"""reStructuredText's prose, without its markup and code. Sphinx's roles and directives are read without Sphinx."""

import re
import textwrap
from collections.abc import Iterator
from functools import cache
from typing import Any

from lxml import etree

from lexigraph.core.blocks import HEADING, ITEM, PARAGRAPH, ROW, TERM
from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.formats.raised import LOWERED, RAISED
from lexigraph.ingest.corpus.formats.tree import CELL, DESCRIPTION, INLINE, STRONG, Role, blocks_of
from lexigraph.ingest.corpus.formats.whole import titled, whole_text
from lexigraph.ingest.files import File

LARGEST_RST_MB = 16
LONGEST_RST_LINE = 10_000  # docutils' own limit. Its time grows with the square of a line's length.

_ROLES = {
    **dict.fromkeys(("paragraph", "line", "section", "caption", "field"), Role(PARAGRAPH)),
    **dict.fromkeys(("term", "option_group", "field_name"), Role(TERM)),
    **dict.fromkeys(("definition", "description", "field_body"), Role(DESCRIPTION)),
    "title": Role(HEADING),
    "list_item": Role(ITEM),
    "row": Role(ROW),
    "entry": Role(CELL),
    "strong": Role(STRONG),
    "superscript": Role(RAISED),
    "subscript": Role(LOWERED),
}
_LEFT_OUT = {"literal_block", "doctest_block", "comment", "substitution_definition", "footnote_reference", "label"}
_NOT_PROSE = re.compile(
    r".*code.*|literalinclude|parsed-literal|doctest|test\w+|toctree|contents|index|math|raw|include|image|highlight"
    r"|productionlist|graphviz|meta|(?:default-)?role|(?:current)?module|\w+author|tabularcolumns|auto\w+"
)
_NOTICE = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|topic|sidebar|rubric"
    r"|version\w+|deprecated.*|only|figure|container|epigraph|impl-detail"
)
_CHANGES = {"versionadded": "New in ", "versionchanged": "Changed in ", "deprecated": "Deprecated since "}
# With this in front of its name docutils runs no directive but a table, and hands its text back in an error.
_DIRECTIVE_START = re.compile(
    r"^(\s*(?:[-*] +)?\.\. +)(?!list-table|table|csv-table|unrun-)(?=[\w:-]+::)", re.MULTILINE
)
_DIRECTIVE = re.compile(r"\.\. +(?:unrun-)?([\w:-]+)::(.*(?:\n +[^:\s].*)*)(?:\n +:.*(?:\n +[^:\s].*)*)*((?s:.*))")
_GLOSSARY_ENTRY = re.compile(r"^((?:\S.*\n)+)((?: .*\n|\n)*)", re.MULTILINE)
_ROLE = re.compile(r":[\w:.+-]+:`[!~]*(.*?)(?:\s*(?<=\S)\s<[^<>]*>)?`", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")  # XML cannot hold these.


def read(path: File, name: str) -> Iterator[Document]:
    text = _CONTROL.sub(" ", whole_text(path, "reStructuredText", LARGEST_RST_MB))
    if max(map(len, text.expandtabs().split("\n"))) > LONGEST_RST_LINE:
        raise InputError(f"`{path}` has a line of over {LONGEST_RST_LINE:,} characters. Break it into lines.")
    root = etree.Element("section")
    try:
        _add_source(root, _DIRECTIVE_START.sub(r"\1unrun-", text))
    except RecursionError as error:
        raise InputError(f"`{path}` is indented too deeply. Check that it is the right file.") from error
    blocks = blocks_of(root, _role)
    return titled(name, next((block.text for block in blocks if block.kind == HEADING), None), blocks)


def _role(element: Any) -> Role:
    if element.tag == "title":
        return Role(HEADING, max(len(list(element.iterancestors("section"))) - 1, 1))
    return _ROLES.get(element.tag, Role(INLINE))


@cache
def _settings() -> Any:
    from docutils import frontend
    from docutils.parsers.rst import Parser

    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # Never.
    settings.file_insertion_enabled = settings.raw_enabled = False
    return settings


def _add_source(parent: Any, source: str) -> None:
    from docutils import utils
    from docutils.parsers.rst import Parser

    if source.strip():
        document = utils.new_document("", _settings())
        Parser().parse(source, document)
        _add_node(parent, document, document)


def _add_node(parent: Any, node: Any, document: Any) -> None:
    if node.tagname == "#text":
        etree.SubElement(parent, "text").text = node.astext()
    elif node.tagname == "problematic":  # A role that only Sphinx knows.
        etree.SubElement(parent, "text").text = _ROLE.sub(r"\1", node.astext())
    elif node.tagname == "substitution_reference":
        shown = document.substitution_defs.get(node["refname"]) or node
        etree.SubElement(parent, "text").text = _ROLE.sub(r"\1", shown.astext())
    elif node.tagname == "system_message":
        for quoted in (child for child in node.children if child.tagname == "literal_block"):
            _add_unparsed(parent, quoted.astext())
    elif node.tagname not in _LEFT_OUT:
        element = etree.SubElement(parent, node.tagname)
        for child in node.children:
            _add_node(element, child, document)


def _add_unparsed(parent: Any, source: str) -> None:
    """A directive that is no notice describes what its argument names, as `.. function:: open(file)` does."""
    directive = _DIRECTIVE.match(source)
    if not directive:
        etree.SubElement(parent, "paragraph").text = source
        return
    name, argument, body = directive[1].lower(), directive[2], textwrap.dedent(directive[3])
    if name == "glossary":
        for terms, definition in _GLOSSARY_ENTRY.findall(body + "\n"):
            if not terms.startswith(".. "):
                _add_entry(parent, [term.partition(" : ")[0] for term in terms.splitlines()], definition, True)
    elif _NOTICE.fullmatch(name) or name.endswith("table"):
        shown = "" if name in ("only", "figure", "container") else " ".join(argument.split())
        shown = f"{_CHANGES.get(name, '')}{shown}"
        _add_source(parent, f"{shown}\n\n{body}")
    elif not _NOT_PROSE.fullmatch(name):
        _add_entry(parent, argument.splitlines(), body, False)


def _add_entry(parent: Any, terms: list[str], definition: str, have_markup: bool) -> None:
    for term in terms:
        element = etree.SubElement(parent, "term")
        if have_markup and not set(term).isdisjoint("`*\\"):
            _add_source(element, term)
        else:
            element.text = term
    _add_source(etree.SubElement(parent, "definition"), textwrap.dedent(definition))
