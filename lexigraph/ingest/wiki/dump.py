"""MediaWiki XML dumps and exports, of Wikipedia or of Wiktionary."""

import re
from xml.etree.ElementTree import Element

from lexigraph.core.progress import stage
from lexigraph.ingest.files import File
from lexigraph.ingest.markup import xml_children
from lexigraph.ingest.wiki import wikitext
from lexigraph.ingest.wiki.pages import Pages, page_url

LANGUAGES = {"en": "English", "de": "German", "es": "Spanish", "fr": "French", "it": "Italian", "nl": "Dutch"}
"""Wiktionary's headings. Any other language is given by its heading."""
_REDIRECT = re.compile(r"\s*#\w+\s*:?\s*\[\[([^\]|]*)")


def read_dump(path: File, pages: Pages) -> None:
    site = ""
    with stage("Reading pages") as advance:
        for root, element in xml_children(path):
            if not site:
                language = root.get("{http://www.w3.org/XML/1998/namespace}lang", "en")
                base = re.match("https?://([^/]+)", element.findtext("{*}base", ""))
                site = f"https://{base[1] if base else f'{language}.wikipedia.org'}"
                pages.tally.reading("Wiktionary dump" if "wiktionary" in site else "Wikipedia dump")
            if element.tag.rpartition("}")[2] == "page":
                _add_page(element, site, pages)
                advance(1)


def _add_page(page: Element, site: str, pages: Pages) -> None:
    title, redirect = page.findtext("{*}title", ""), page.find("{*}redirect")
    text = [page, *page.iterfind("{*}revision")][-1].findtext("{*}text", "")
    target = _REDIRECT.match(text)
    if page.findtext("{*}ns", "0") != "0":
        pages.tally.skip("page that is not an article")
    elif redirect is not None or (target and text.lstrip().upper().startswith("#REDIRECT")):
        written = target[1] if target else ""
        pages.redirect(title, written if "#" in written or redirect is None else redirect.get("title", written))
    elif "wiktionary" in site:
        language = pages.knowledge.language
        if glosses := list(wikitext.senses(text, LANGUAGES.get(language, language))):
            pages.entry(title, glosses, page_url(site, title))
        else:
            pages.tally.skip("page in another language")
    elif wikitext.is_marked_disambiguation(text):
        pages.tally.skip("disambiguation page")
    else:
        pages.article(title, wikitext.lead_paragraph(text), page_url(site, title))
