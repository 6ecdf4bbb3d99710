"""What other tools extract from the dumps: kaikki's dictionary entries, and WikiExtractor's articles."""

import html
import re

from lexigraph.ingest.files import File, lines, malformed
from lexigraph.ingest.glossaries.wiki.pages import Pages, first_paragraph, page_url
from lexigraph.ingest.tables.records import Record

_DOCUMENT = re.compile(r'<doc id="[^"]*"(?: revid="[^"]*")? url="([^"]*)" title="(.*)">')
_WIKTIONARY = "https://en.wiktionary.org"
_OTHER_LANGUAGE = "entry in another language"


def skips_line(line: str, pages: Pages) -> bool:
    """Pass over a line of kaikki's that never names the language. Most of its file is that, and parsing is slow."""
    language = pages.knowledge.language.partition("-")[0]
    is_entry = '"senses": [' in line and line.endswith("}")
    has_other_language = is_entry and '"lang_code": "' in line and f'"lang_code": "{language}' not in line
    if has_other_language:
        pages.tally.skip(_OTHER_LANGUAGE)
    return has_other_language


def add_record(record: Record, pages: Pages) -> bool:
    """Add a JSON record if it is one of theirs."""
    if "senses" in record or ("redirects" in record and "lang_code" in record):
        pages.tally.reading("kaikki")
        _add_senses(record, pages)
    elif "redirect" in record and "title" in record and "text" not in record:
        pages.redirect(record["title"].strip(), record["redirect"])
    elif record.keys() >= {"id", "url", "title", "text"} and "curid=" in str(record["url"]):
        pages.tally.reading("WikiExtractor")
        _add_article(record["title"], record["text"], record["url"], pages)
    else:
        return False
    return True


def _add_senses(record: Record, pages: Pages) -> None:
    word = record.get("word", "")
    if not pages.knowledge.speaks(record.get("lang_code")):
        pages.tally.skip(_OTHER_LANGUAGE)
        return
    glosses = [_gloss(sense) for sense in record.get("senses") or [{}]]
    if record.get("redirects") and not any(glosses):  # A soft redirect: an entry that only points to others.
        pages.redirect(word.strip(), next(iter(record["redirects"])))
    else:
        pages.entry(word, glosses, page_url(_WIKTIONARY, word))


def _gloss(sense: Record) -> str:
    """A sub-sense lists its parents' glosses first."""
    for key, phrase in (("form_of", "form of"), ("alt_of", "alternative form of")):
        if not sense.get("glosses") and sense.get(key):
            return f"{phrase} {next(iter(sense[key])).get('word', '')}"
    glosses = sense.get("glosses") or [""]
    if not isinstance(glosses, list):
        raise TypeError("The glosses are not a list.")
    return glosses[-1]


def _add_article(title: str, text: str, url: str, pages: Pages) -> None:
    """Older versions repeat the title as the first line."""
    body = html.unescape(text).lstrip().removeprefix(f"{title}\n")
    pages.article(title.strip(), first_paragraph(body), url)


def read_documents(path: File, pages: Pages) -> None:
    pages.tally.reading("WikiExtractor")
    opening = None
    kept: list[str] = []  # The first two lines, since the first may be the title.
    for number, line in lines(path):
        if opening is None:
            opening = _DOCUMENT.fullmatch(line.strip())
            kept = []
            if opening is None and line.strip():
                raise malformed(path, number, "expected <doc> with an id, a url and a title")
        elif line.strip() == "</doc>":
            url, title = opening.groups()
            _add_article(html.unescape(title), "\n".join([*kept, ""]), url, pages)
            opening = None
        elif line.strip() and len(kept) < 2:
            kept.append(line)
    if opening:
        raise malformed(path, number, "the file ends inside a <doc>, so it looks cut off")
