"""Wikitext as plain text: an article's lead paragraph, and a dictionary entry's definitions."""

import re
from collections.abc import Iterator

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from lexigraph.ingest.glossaries.wiki.namespaces import Namespaces, without_project
from lexigraph.ingest.glossaries.wiki.pages import first_paragraph
from lexigraph.ingest.glossaries.wiki.templates import template_text

# The characters of wikitext that are parsed, infoboxes included. Parsing is slow, and a page may be megabytes long.
LONGEST_LEAD = 100_000
LONGEST_GLOSS = 5_000
_DISAMBIGUATION = re.compile(
    r"\{\{\s*(?:(?:[\w-]+ ){0,3}disambiguation(?: cleanup)?|disambig|disamb|dab|hndis|geodis|numberdis)\s*[|}]"
    r"|__DISAMBIG__",
    re.IGNORECASE,
)
_NOT_TEXT = re.compile(r"<!--.*?(?:-->|\Z)|__[A-Z]+__", re.DOTALL)
_HIDDEN_TAGS = {"ref", "table", "gallery", "imagemap", "timeline", "score", "references", "noinclude", "div", "style"}


def is_marked_disambiguation(wikitext: str) -> bool:
    return bool(_DISAMBIGUATION.search(wikitext))


def lead_paragraph(wikitext: str, namespaces: Namespaces) -> str:
    start = _NOT_TEXT.sub("", wikitext[:LONGEST_LEAD])
    lead = re.split(r"^==.*==\s*$", start, maxsplit=1, flags=re.MULTILINE)[0]
    text = re.sub(r"^[:;*#|!{}].*", "", plain(lead, namespaces), flags=re.MULTILINE)  # Hatnotes, lists, table rows.
    unwrapped = re.sub(r"(?<=\S) *\n(?= *\S)", " ", text)
    return first_paragraph(unwrapped)


def senses(wikitext: str, language: str, namespaces: Namespaces) -> Iterator[str]:
    """The numbered definitions under a language's heading, such as `==English==`."""
    wanted = False
    for line in _NOT_TEXT.sub("", wikitext).splitlines():
        if line.startswith("==") and not line.startswith("==="):
            wanted = line.strip("= \t").lower() == language.lower()
        elif wanted and (sense := re.match(r"#++(?![:*])(.*)", line)):
            gloss = first_paragraph(plain(sense[1][:LONGEST_GLOSS], namespaces))
            without_label = re.sub(r"^\([^)]*\)", "", gloss)
            yield gloss if re.search(r"\w", without_label) else ""


def plain(wikitext: str, namespaces: Namespaces) -> str:
    try:
        code = mwparserfromhell.parse(wikitext, skip_style_tags=True)
        return re.sub("'{2,}", "", _text(code, namespaces))
    except (RecursionError, mwparserfromhell.parser.ParserError):
        return ""


def _text(code: Wikicode | None, namespaces: Namespaces) -> str:
    return "".join(_node_text(node, namespaces) for node in code.nodes) if code else ""


def _node_text(node: nodes.Node, namespaces: Namespaces) -> str:
    match node:
        case nodes.Text():
            return node.value
        case nodes.HTMLEntity():
            return node.normalize().encode(errors="replace").decode()
        case nodes.Wikilink() if not namespaces.hides(str(node.title), has_label=bool(node.text)):
            return _text(node.text, namespaces) or without_project(_text(node.title, namespaces))
        case nodes.ExternalLink():
            return _text(node.title, namespaces) if node.brackets else str(node.url)
        case nodes.Tag() if str(node.tag).lower() not in _HIDDEN_TAGS:
            return " " if node.tag == "br" else _text(node.contents, namespaces) or node.wiki_markup or ""
        case nodes.Template():
            return _template_text(node, namespaces)
    return ""


def _template_text(template: nodes.Template, namespaces: Namespaces) -> str:
    values = []
    named = {}
    for parameter in template.params:
        name = str(parameter.name).strip()
        text = _text(parameter.value, namespaces).strip()
        if not name.isdigit():
            named[name] = text
        elif text:
            values.append(text)
    return template_text(str(template.name), values, named)
