"""XML, read as a stream and within limits, and HTML as plain text."""

from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.formats.raised import LEVEL, TAGS, as_plain_text
from lexigraph.ingest.files import LONGEST_LINE, File, malformed, opened

# Each child of the root is held whole. Real pages and classes are far below these limits on its depth and its tags.
DEEPEST_XML = 200
MOST_XML_PARTS = 500_000
_CHUNK = 1 << 18
_HIDDEN_TAGS = ("style", "script")
_BREAKING_TAGS = ("br", "li", "p", "dd")
_ADVICE = "Check that it is the right file."


def xml_children(path: File, level: int = 1) -> Iterator[tuple[Element, Element]]:
    """The root element with each of its children in turn, or with each element that is `level` steps below it.

    Expat refuses entities that multiply, and fetches none.
    """
    parser: Any = XMLPullParser(("start", "end"))
    above: list[Element] = []  # From the root down to the parent of the elements that are given.
    depth = 0
    held_bytes = 0
    held_parts = 0
    with opened(path) as file:
        try:
            while chunk := file.read(_CHUNK):
                held_bytes += len(chunk)
                held_parts += chunk.count(b"<") + chunk.count(b'="')
                if held_bytes > LONGEST_LINE or held_parts > MOST_XML_PARTS:
                    size = f"{LONGEST_LINE:,} bytes or {MOST_XML_PARTS:,} tags and attributes"
                    raise InputError(f"`{path}` has an XML element of over {size}. {_ADVICE}")
                parser.feed(chunk)
                for event, element in parser.read_events():
                    depth += 1 if event == "start" else -1
                    if depth > DEEPEST_XML:
                        raise InputError(f"`{path}` nests XML more than {DEEPEST_XML} deep. {_ADVICE}")
                    if depth <= level and event == "start":
                        above[depth - 1 :] = [element]
                    elif depth == level and event == "end":
                        yield above[0], element
                        del above[-1][:]
                        held_bytes = 0
                        held_parts = 0
            parser.close()
        except ParseError as error:
            raise malformed(path, error.position[0], f"not valid XML ({str(error).partition(':')[0]})") from error
        except (LookupError, ValueError) as error:  # It declares an encoding that Expat lacks.
            raise InputError(f"`{path}` is not UTF-8 text ({error}). Save it as UTF-8.") from error


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _HIDDEN_TAGS:
            self._hidden = True
        elif tag in _BREAKING_TAGS:
            self.parts.append(" ")
        elif tag in TAGS:
            self.parts.append(TAGS[tag])

    def handle_endtag(self, tag: str) -> None:
        if tag in _HIDDEN_TAGS:
            self._hidden = False
        elif tag in TAGS:
            self.parts.append(LEVEL)

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data)


def html_text(html: str) -> str:
    parser = _Text()
    parser.feed(html)
    parser.close()
    return " ".join(as_plain_text("".join(parser.parts)).split())
