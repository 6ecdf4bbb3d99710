"""Looking words up: Wikipedia's lead paragraph, and Wiktionary's definitions."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from lexigraph.core.errors import NetworkError
from lexigraph.core.fetched import Fetched
from lexigraph.ingest.corpus.markup import html_text
from lexigraph.ingest.glossaries.wiki.client import Client
from lexigraph.ingest.glossaries.wiki.pages import first_paragraph, is_disambiguation, page_url

SITES = ("wikipedia", "wiktionary")
TITLES_A_REQUEST = 20  # The most extracts that MediaWiki gives in one reply.
_QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "redirects": 1,
    "maxlag": 5,
    "exlimit": "max",
    "prop": "extracts|pageprops",
    "exintro": 1,
    "explaintext": 1,
    "ppprop": "disambiguation",
}
# MediaWiki would cut such a title short, split it, or read it as another.
_NOT_A_TITLE = re.compile(r"[#|<>\[\]{}\x00-\x1f\x7f]|%[0-9A-Fa-f]{2}|&\w+;|^:|(?:^|/)\.\.?(?:/|$)")
_LONGEST_TITLE_BYTES = 255


def look_up(client: Client, site: str, words: Sequence[str]) -> Iterator[list[Fetched]]:
    """The answer for each word, a request's worth at a time."""
    address = os.environ.get(f"LEXIGRAPH_{site.upper()}_URL", f"https://en.{site}.org").rstrip("/")
    titles = dict.fromkeys(filter(_is_title, words))
    yield [Fetched(word, site, note="not a possible title") for word in words if word not in titles]
    ask = _wikipedia if site == "wikipedia" else _wiktionary
    size = TITLES_A_REQUEST if site == "wikipedia" else 1
    left = list(titles)
    for at in range(0, len(left), size):
        try:
            yield list(ask(client, address, left[at : at + size]))
        except (KeyError, TypeError, AttributeError) as error:
            raise NetworkError(f"`{address}` does not answer as {site.title()} does. Check that address.") from error


def _is_title(word: str) -> bool:
    return not _NOT_A_TITLE.search(word) and len(word.encode()) <= _LONGEST_TITLE_BYTES


def _wikipedia(client: Client, address: str, words: list[str]) -> Iterator[Fetched]:
    pages: dict[str, dict[str, Any]] = {}
    steps: dict[str, dict[str, Any]] = {"normalized": {}, "redirects": {}}
    more: dict[str, Any] = {}
    for _ in range(TITLES_A_REQUEST + 1):
        reply: Any = client.get(f"{address}/w/api.php", **_QUERY | more, titles="|".join(words))
        for name, found in steps.items():
            found.update({step["from"]: step for step in reply["query"].get(name, [])})
        for page in reply["query"].get("pages", []):
            pages.setdefault(page["title"], {}).update(page)
        more = reply.get("continue", {})
        if reply.get("batchcomplete") or not more:
            break
    for word in words:
        title = steps["normalized"].get(word, {}).get("to", word)
        section = None
        for _ in steps["redirects"]:  # No chain is longer than all of them, so a loop of redirects ends.
            if step := steps["redirects"].get(title):
                title = step["to"]
                section = section or step.get("tofragment")
        page = pages.get(title, {"missing": True})
        lead = first_paragraph(page.get("extract", ""))
        if "missing" in page or "invalid" in page or page.get("ns", 0) != 0:
            yield Fetched(word, "wikipedia", note="no such page")
        elif "disambiguation" in page.get("pageprops", {}) or is_disambiguation(title, lead):
            yield Fetched(word, "wikipedia", note="disambiguation page")
        elif section or not lead:
            yield Fetched(word, "wikipedia", note="redirect to a section" if section else "no lead paragraph")
        else:
            yield Fetched(word, "wikipedia", [lead], page_url(address, title))


def _wiktionary(client: Client, address: str, words: list[str]) -> Iterator[Fetched]:
    for word in words:
        yield _wiktionary_entry(client, address, word)


def _wiktionary_entry(client: Client, address: str, word: str) -> Fetched:
    """Wiktionary tells `Polish` from `polish`, and has no `Puppy`. The word as it is written comes first."""
    note = "no such page"
    for spelling in dict.fromkeys([word, word.lower()]):
        title = quote(spelling.replace(" ", "_"), safe="")
        reply = client.get(f"{address}/api/rest_v1/page/definition/{title}")
        if reply is None:
            continue
        if glosses := _english_glosses(reply):
            return Fetched(word, "wiktionary", glosses, page_url(address, spelling))
        note = "no English definition"
    return Fetched(word, "wiktionary", note=note)


def _english_glosses(reply: dict[str, Any]) -> list[str]:
    """The key `en` also holds the Translingual senses, such as symbols and codes, and a page lists those first."""
    glosses = []
    for part_of_speech in sorted(reply.get("en", []), key=lambda part: part.get("language", "English") != "English"):
        for sense in part_of_speech["definitions"]:
            # A sense holds its sub-senses as a list, and they also follow on their own.
            own_html = sense.get("definition", "").partition("<ol")[0]
            if gloss := html_text(own_html):
                glosses.append(gloss)
    return list(dict.fromkeys(glosses))
