"""A glossary as files for people and for other tools."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lexigraph.core.entries import Entry
from lexigraph.core.paths import writing_output
from lexigraph.core.spreadsheet import as_csv

_COLUMNS = ("term", "definition", "synonyms", "parents", "related")
_LOOKS_LIKE_HTML = re.compile(r"</\w|<br|^<\w+>|&#?\w+;", re.IGNORECASE)
_NEEDS_QUOTES = re.compile(r"[,;|\[<&]")
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_SCHEME = "urn:lexigraph:glossary"
_OBO_ID = re.compile(r"([A-Za-z]+):(\d+)")
_SPECIAL_IN_SOLR = re.compile(r"[\\,#]|=(?=>)")
_QUALIFIED = re.compile(r".+ \(.+\)")


def write_glossary(entries: list[Entry], path: str | Path, format: str) -> None:
    with writing_output(path) as draft:
        draft.write_bytes(GLOSSARY_FORMATS[format](entries, Path(path).suffix.lower()))


def _csv(entries: list[Entry], _: str) -> bytes:
    rows = []
    for entry in entries:
        texts = map(_as_plain_text, (entry.term, entry.definition or ""))
        lists = map(_cell, (entry.synonyms, entry.parents.values(), entry.related.values()))
        rows.append(dict(zip(_COLUMNS, (*texts, *lists), strict=True)))
    return as_csv(rows, _COLUMNS)


def _as_plain_text(text: str) -> str:
    """A reader takes the tags of HTML out of a cell, so text about them is escaped."""
    return html.escape(text, quote=False) if _LOOKS_LIKE_HTML.search(text) else text


def _cell(names: Iterable[str]) -> str:
    """With semicolons between them, or as a JSON list if one has a separator in it."""
    listed = sorted(names)
    return json.dumps(listed, ensure_ascii=False) if any(map(_NEEDS_QUOTES.search, listed)) else "; ".join(listed)


def _skos(entries: list[Entry], suffix: str) -> bytes:
    """Turtle, unless the file's name asks for RDF/XML or N-Triples."""
    from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

    def node(key: str) -> Any:
        if obo := _OBO_ID.fullmatch(key):
            return NamedNode(f"http://purl.obolibrary.org/obo/{obo[1]}_{obo[2]}")
        is_an_address = key.startswith(("http://", "https://", "urn:"))
        return NamedNode(quote(key, safe=":/#?&=%") if is_an_address else f"urn:lexigraph:{quote(key, safe=':/')}")

    def triples() -> Iterator[Any]:
        yield Triple(NamedNode(_SCHEME), NamedNode(_TYPE), NamedNode(f"{_SKOS}ConceptScheme"))
        for entry in entries:
            yield Triple(node(entry.id), NamedNode(_TYPE), NamedNode(f"{_SKOS}Concept"))
            values: dict[str, list[Any]] = {
                "inScheme": [NamedNode(_SCHEME)],
                "prefLabel": [Literal(entry.term)],
                "altLabel": list(map(Literal, entry.synonyms)),
                "definition": [Literal(entry.definition)] if entry.definition else [],
                "broader": list(map(node, entry.parents)),
                "related": list(map(node, entry.related)),
            }
            for name, own in values.items():
                yield from (Triple(node(entry.id), NamedNode(_SKOS + name), value) for value in own)

    syntaxes = {".nt": RdfFormat.N_TRIPLES, **dict.fromkeys((".rdf", ".xml", ".owl"), RdfFormat.RDF_XML)}
    return serialize(triples(), format=syntaxes.get(suffix, RdfFormat.TURTLE), prefixes={"skos": _SKOS}) or b""


def _names_in_text(entry: Entry) -> list[str]:
    """No text has "Float (banking)", and a search engine's analyser leaves nothing of ">>>"."""
    names = [entry.term, *entry.synonyms]
    plain = [name for name in names if not (_QUALIFIED.fullmatch(name) and name.partition(" (")[0] in names)]
    return [name for name in plain if any(map(str.isalnum, name))]


def _synonyms(entries: list[Entry], _: str) -> bytes:
    """Solr's format, which Elasticsearch and OpenSearch read too. It has no place for the rest but a comment."""
    lines = []
    for entry in entries:
        if len(names := _names_in_text(entry)) > 1:
            kinds = f" A kind of: {'; '.join(entry.parents.values())}." if entry.parents else ""
            lines.append(" ".join(f"# {entry.term}: {entry.definition or ''}{kinds}".split()))
            lines.append(", ".join(_SPECIAL_IN_SOLR.sub(r"\\\g<0>", " ".join(name.split())) for name in names))
    return "".join(f"{line}\n" for line in lines).encode()


def _spacy(entries: list[Entry], _: str) -> bytes:
    """An EntityRuler matches a pattern's exact spelling, so each name also comes as a sentence would have it."""
    lines = []
    for entry in entries:
        about = {"id": entry.id, "definition": entry.definition, "parents": list(entry.parents)}
        names = [*_names_in_text(entry), *entry.variants]
        in_a_sentence = [name.lower() for name in names if name == name.capitalize()]
        opening = [name[0].upper() + name[1:] for name in names if name.islower()]
        for pattern in dict.fromkeys([*names, *in_a_sentence, *opening]):
            lines.append(json.dumps({"label": "TERM", "pattern": pattern, **about}, ensure_ascii=False))
    return "".join(f"{line}\n" for line in lines).encode()


GLOSSARY_FORMATS: dict[str, Callable[[list[Entry], str], bytes]] = {
    "csv": _csv,
    "skos": _skos,
    "synonyms": _synonyms,
    "spacy": _spacy,
}
