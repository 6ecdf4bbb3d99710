"""OBO ontologies.

Only a few tags are read. fastobo refuses a whole file for a fault in any other, and for OBO 1.2's shorter synonyms.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from lexigraph.ingest.files import File, lines, malformed
from lexigraph.ingest.graphs.mappings import mapping_relation
from lexigraph.ingest.graphs.non_facts import is_curation, is_denied_or_conditional
from lexigraph.ingest.knowledge import SCOPES, Knowledge

_SYNONYMS = ("synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym")
_LINKS = ("is_a", "relationship", "intersection_of")
_NOT_STATED = "not stated"  # Where a stanza keeps the links that do not simply hold.
_REFERENCES = ("xref", "xref_analog", "alt_id", "property_value")
_TAGS = {"id", "name", "def", "is_obsolete", "is_metadata_tag", "replaced_by", *_SYNONYMS, *_LINKS, *_REFERENCES}
_IDS_NEEDED = {"id": 1, "is_a": 1, "relationship": 2, "intersection_of": 1}
_ESCAPES = {"n": " ", "t": " ", "W": " "}

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_SCOPE_AND_TYPE = r'(?:\s+(?:EXACT|BROAD|NARROW|RELATED)(?:\s+[^\s\["]+)?)?'
_SOURCES = r'(?:\[(?:[^\]"\\]|\\.|"(?:[^"\\]|\\.)*+")*+\])?'
# People leave quotes in a text unescaped. The closing one is the first after which the line ends as it should.
_LOOSELY_QUOTED = re.compile(rf'"((?:[^\\]|\\.)*?)"(?={_SCOPE_AND_TYPE}\s*+{_SOURCES}\s*+(?:\{{[\w:.-]+=|(?<=\s)!|$))')
# That search is quadratic at worst, so a longer line must escape its quotes.
_LONGEST_LOOSE_LINE = 10_000
_PLAIN = re.compile(r"((?:(?!\s!|\s\{\s?[\w:./#-]+\s?=)[^\\]|\\.)*+)")

Stanza = dict[str, list[str]]


def read_obo(path: File, knowledge: Knowledge) -> None:
    """Names and exact synonyms become words, `def` the gloss, and the tags of `_LINKS` triples."""
    tally = knowledge.tally
    tally.reading("OBO")
    links = []
    replacements = {}
    relations = {}
    notes = set()
    for kind, stanza in _stanzas(path):
        key = stanza["id"][0]
        if kind == "typedef":
            relations[key] = "_".join(stanza["name"][0].split()) if stanza["name"] else key
            if "true" in map(str.lower, stanza["is_metadata_tag"]):
                notes.add(key)
        elif "true" in map(str.lower, stanza["is_obsolete"]):
            replacements[key] = stanza["replaced_by"]
            tally.skip("obsolete term")
        else:
            _add_term(key, stanza, knowledge)
            tally.skip("link that is denied or conditional", len(stanza[_NOT_STATED]))
            links += [(key, relation, tail) for relation, tail in _links(stanza)]
    for head, relation, tail in links:
        if tail in replacements:
            tally.skip("link to an obsolete term")
        elif relation in notes or is_curation(relation):
            tally.skip("annotation")
        else:
            knowledge.relate(head, relations.get(relation, relation), tail)
    for obsolete, successors in replacements.items():
        for successor in filter(knowledge.has_name, successors):
            knowledge.cross_refer(successor, "alt_id", obsolete)
    knowledge.standardise_ids()


def _add_term(key: str, stanza: Stanza, knowledge: Knowledge) -> None:
    names = stanza["name"] + stanza["exact_synonym"]
    gloss = next(iter(stanza["def"]), "")
    knowledge.entity(key, names, gloss)
    knowledge.tally.keep(id=key, names=", ".join(names), definition=gloss)
    for scope in SCOPES:
        for synonym in stanza[f"{scope}_synonym"]:
            knowledge.near_synonym(key, scope, synonym)
    for reference in stanza["xref"] + stanza["xref_analog"]:
        knowledge.cross_refer(key, "xref", reference.partition(' "')[0])  # A description may follow the id.
    for other in stanza["alt_id"]:
        knowledge.cross_refer(key, "alt_id", other)
    for words in map(str.split, stanza["property_value"] + stanza["relationship"]):
        if len(words) > 1 and (mapping := mapping_relation(words[0])):
            knowledge.cross_refer(key, mapping, words[1].strip('"'))


def _links(stanza: Stanza) -> list[tuple[str, str]]:
    """A term's relations and their tails, each once: a defined class usually states its parts again."""
    found = [("is_a", parent.split()[0]) for parent in stanza["is_a"]]
    for words in map(str.split, stanza["relationship"] + stanza["intersection_of"]):
        if len(words) == 1:
            found.append(("is_a", words[0]))
        elif not mapping_relation(words[0]):
            found.append((words[0], words[1]))
    return list(dict.fromkeys(found))


def _stanzas(path: File) -> Iterator[tuple[str, Stanza]]:
    kind = ""  # Empty in the file's header.
    start = 0
    stanza: Stanza = defaultdict(list)

    def finished() -> Iterator[tuple[str, Stanza]]:
        if kind and not stanza["id"]:
            raise malformed(path, start, "this stanza has no id")
        if kind:
            yield kind, stanza

    for number, line in lines(path):
        line = line.strip()
        if heading := re.match(r"\[(\w+)\]", line):
            yield from finished()
            kind = heading[1].lower()
            start = number
            stanza = defaultdict(list)
        elif line and not line.startswith("!"):
            tag, colon, text = line.partition(":")
            if not colon:
                raise malformed(path, number, "expected a tag, a colon and a value")
            if kind and tag in _TAGS:
                value, rest = _value(path, number, tag, text.strip())
                if tag == "synonym":
                    tag = _synonym_tag(rest)
                elif tag in _LINKS and is_denied_or_conditional(rest.partition("}")[0]):
                    tag = _NOT_STATED
                stanza[tag].append(value)
    yield from finished()


def _synonym_tag(after_text: str) -> str:
    """The format says that a synonym with no scope is a related one."""
    scope = re.split(r"\W", after_text.strip().lower(), maxsplit=1)[0]
    return f"{scope}_synonym" if scope in ("exact", *SCOPES) else "related_synonym"


def _value(path: File, number: int, tag: str, text: str) -> tuple[str, str]:
    """A tag's value, and the rest of its line."""
    quoted = tag == "def" or tag in _SYNONYMS
    found = (_QUOTED if quoted else _PLAIN).match(text)
    if quoted and text.count('"') > 2 and len(text) <= _LONGEST_LOOSE_LINE:
        found = _LOOSELY_QUOTED.match(text) or found
    value = _unescaped(found[1]).strip() if found else ""
    if not found or len(value.split()) < _IDS_NEEDED.get(tag, 0):
        raise malformed(path, number, f"`{tag}` needs {'text in quotes' if quoted else 'an id'}")
    return value, text[found.end() :]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
