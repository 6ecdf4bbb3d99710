"""MediaWiki XML dumps and exports, of Wikipedia or of Wiktionary."""

import re
from xml.etree.ElementTree import Element

from lexigraph.core.progress import stage
from lexigraph.ingest.corpus.markup import xml_children
from lexigraph.ingest.files import File
from lexigraph.ingest.glossaries.wiki import wikitext
from lexigraph.ingest.glossaries.wiki.namespaces import Namespaces
from lexigraph.ingest.glossaries.wiki.pages import Pages, page_url

LANGUAGES = {"en": "English", "de": "German", "es": "Spanish", "fr": "French", "it": "Italian", "nl": "Dutch"}
"""Wiktionary's headings. Any other language is given by its heading."""
_REDIRECT = re.compile(r"\s*#\w+\s*:?\s*\[\[([^\]|]*)")


def read_dump(path: File, pages: Pages) -> None:
    site = ""
    namespaces = Namespaces()
    with stage("Reading pages") as advance:
        for root, element in xml_children(path):
            if not site:
                site = _site(root, element)
                namespaces = Namespaces(element)
                pages.tally.reading("Wiktionary dump" if "wiktionary" in site else "Wikipedia dump")
            if element.tag.rpartition("}")[2] == "page":
                _add_page(element, site, namespaces, pages)
                advance(1)


def _site(root: Element, site_info: Element) -> str:
    """The wiki's address. A dump that does not give it is taken as Wikipedia in its language."""
    if base := re.match("https?://([^/]+)", site_info.findtext("{*}base", "")):
        return f"https://{base[1]}"
    language = root.get("{http://www.w3.org/XML/1998/namespace}lang", "en")
    return f"https://{language}.wikipedia.org"


def _add_page(page: Element, site: str, namespaces: Namespaces, pages: Pages) -> None:
    title = page.findtext("{*}title", "")
    redirect = page.find("{*}redirect")
    revisions = page.findall("{*}revision")
    latest = revisions[-1] if revisions else page
    text = latest.findtext("{*}text", "")
    target = _REDIRECT.match(text)
    if page.findtext("{*}ns", namespaces.number(title)) != "0":  # Older dumps give only the title.
        pages.tally.skip("page that is not an article")
    elif redirect is not None or (target and text.lstrip().upper().startswith("#REDIRECT")):
        destination = target[1] if target else ""
        if redirect is not None and "#" not in destination:  # The element's title is tidier, but drops a section.
            destination = redirect.get("title", destination)
        pages.redirect(title, destination)
    elif "wiktionary" in site:
        language = pages.knowledge.language
        if glosses := list(wikitext.senses(text, LANGUAGES.get(language, language), namespaces)):
            pages.entry(title, glosses, page_url(site, title))
        else:
            pages.tally.skip("page in another language")
    elif wikitext.is_marked_disambiguation(text):
        pages.tally.skip("disambiguation page")
    else:
        pages.article(title, wikitext.lead_paragraph(text, namespaces), page_url(site, title))
