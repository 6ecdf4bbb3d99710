"""What RDF statements say about words: OWL ontologies, SKOS vocabularies, lemon lexicons and plain data."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import File
from lexigraph.ingest.graphs.mappings import mapping_relation
from lexigraph.ingest.graphs.non_facts import is_curation, is_denial
from lexigraph.ingest.graphs.owl_classes import CLASS_PARTS, SUBCLASS_OF, stated_links
from lexigraph.ingest.graphs.rdf_syntax import parse_rdf
from lexigraph.ingest.knowledge import Knowledge

_SCOPES = {"hasBroadSynonym": "broad", "hasNarrowSynonym": "narrow", "hasRelatedSynonym": "related"}
# Predicates, by the last part of their IRI. The first name that a concept has in this order is its own.
NAMES = (
    "prefLabel",
    "label",
    "name",
    "altLabel",
    "hiddenLabel",
    "IAO_0000118",
    "literalForm",
    "writtenRep",
    "hasExactSynonym",
    "hasSynonym",
)
GLOSSES = ("definition", "hasDefinition", "IAO_0000115", "gloss", "description", "comment")
_VALUE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#value"
_LEXICON = ("canonicalForm", "sense", "reference", "isLexicalizedSenseOf", "prefLabel", "altLabel")
_BOOKKEEPING = {"inSubset", "inScheme", "topConceptOf", "hasTopConcept", "isDefinedBy", "seeAlso"}
_BOOKKEEPING |= {"part_of_speech", "partOfSpeech", "synset_member", "lexical_domain"}
_VOCABULARIES = (  # The languages that an ontology is written in. Their terms are not its concepts.
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "http://www.w3.org/2000/01/rdf-schema#",
    "http://www.w3.org/2001/XMLSchema#",
    "http://www.w3.org/2002/07/owl#",
    "http://www.w3.org/2003/11/swrl",
    "http://www.w3.org/2004/02/skos/",
    "http://www.w3.org/2008/05/skos-xl#",
    "http://www.w3.org/ns/lemon/",
    "http://www.w3.org/ns/shacl#",
    "http://lemon-model.net/",
    "http://wordnet-rdf.princeton.edu/ontology",
)
_CODE = re.compile(r"\d{2}|:|^\W*$")
_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_OBO = re.compile(r"http://purl\.obolibrary\.org/obo/([A-Za-z]+)_(\w+)")


def read_rdf(files: list[File], knowledge: Knowledge) -> None:
    knowledge.tally.reading("RDF")
    statements = _Statements(knowledge)
    for file in files:
        for quad in parse_rdf(file):
            statements.add(quad)
    try:
        statements.finish()
    except InputError as error:
        raise InputError(f"In `{files[0]}`, {error}. Fix or remove that class.") from error


def _kind(term: Any) -> str:
    """NamedNode, BlankNode, Literal or Triple."""
    return type(term).__name__


def _node(term: Any) -> str:
    return f"_:{term.value}" if _kind(term) == "BlankNode" else term.value


def _local(iri: str) -> str:
    return re.split("[#/]", iri.rstrip("/#"))[-1]


def _key(iri: str) -> str:
    """An OBO Foundry term keeps the id that it has in OBO files."""
    return f"{term[1]}:{term[2]}" if (term := _OBO.fullmatch(iri)) else iri


class _Statements:
    """Statements come in any order, so they are sorted by their role first and become concepts at the end."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._tally = knowledge.tally
        self._texts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._structure: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._links: list[tuple[str, str, str]] = []
        self._references: list[tuple[str, str, str]] = []
        self._notes: list[tuple[str, str, str]] = []
        self._values: dict[str, str] = {}
        self._left_out: dict[str, str] = {}
        self._parts: set[str] = set()
        self._typed: dict[str, set[str]] = defaultdict(set)  # The subjects of each type, such as `Class`.

    def add(self, quad: Any) -> None:
        if _kind(quad.subject) == "Triple" or _kind(quad.object) == "Triple":
            self._tally.skip("annotation")
            return
        subject = _node(quad.subject)
        value = _node(quad.object)
        name = _local(quad.predicate.value)
        is_text = _kind(quad.object) == "Literal"
        if (mapping := mapping_relation(name)) and not value.startswith(("_:", *_VOCABULARIES)):
            self._references.append((subject, mapping, value))
        elif is_text and quad.predicate.value == _VALUE and self._knowledge.speaks(quad.object.language):
            self._values.setdefault(subject, value)
            self._tally.keep()
        elif is_text:
            self._add_text(subject, name, value, quad.object.language)
        elif name in GLOSSES:
            self._notes.append((subject, name, value))
        elif quad.predicate.value in CLASS_PARTS or name in _LEXICON:
            self._structure[name][subject].append(value)
            self._tally.keep()
        elif is_denial(quad.predicate.value):
            self._tally.skip("negation or disjointness")
        elif name in _BOOKKEEPING or value.startswith(_VOCABULARIES):
            if name == "type" and value.endswith(("Property", "#Ontology", "#ConceptScheme")):
                self._left_out[subject] = "about the schema"
            if name == "type":
                self._typed[_local(value)].add(subject)
            self._tally.skip("about the schema" if name == "type" else "annotation")
        else:
            self._links.append((subject, quad.predicate.value, value))

    def _add_text(self, subject: str, name: str, text: str, language: str | None) -> None:
        if name == "deprecated" and text.lower() in ("true", "1"):
            self._left_out[subject] = "about an obsolete term"
        if name not in NAMES and name not in GLOSSES and name not in _SCOPES:
            self._tally.skip("annotation")
        elif not self._knowledge.speaks(language):
            self._tally.skip("in another language")
        else:
            self._texts[subject].append((name, text))

    def finish(self) -> None:
        senses = self._join_lexicon()
        self._join_notes()
        entities = dict.fromkeys(self._knowledge.relate_all(self._triples(senses)))
        for subject, found in self._texts.items():
            if subject not in self._parts and (reason := self._why_not(subject)):
                self._tally.skip(reason, len(found))
                continue
            self._tally.kept += len(found)
            entities.pop(_key(subject), None)
            if subject in self._parts:
                continue
            for name, text in found:
                if name in _SCOPES:
                    self._knowledge.near_synonym(_key(subject), _SCOPES[name], text)
            names = _in_order(found, NAMES)
            glosses = _in_order(found, GLOSSES)
            if names or glosses:
                gloss = glosses[0] if glosses else None
                self._knowledge.entity(_key(subject), names or self._name_from(subject), gloss)
            else:
                entities[_key(subject)] = None
        for subject, mapping, other in self._references:
            subject = senses.get(subject, subject)
            if reason := self._why_not(subject):
                self._tally.skip(reason)
                continue
            self._knowledge.cross_refer(_key(subject), mapping, other)
            if subject not in self._texts:
                entities[_key(subject)] = None
        for key in entities:
            for name in self._name_from(key):
                self._knowledge.guess(key, name)
        self._knowledge.standardise_ids()

    def _join_notes(self) -> None:
        """Give concepts the definitions that sit on nodes of their own, as `rdf:value` or as the node's label."""
        for concept, predicate, note in self._notes:
            texts = [self._values[note]] if note in self._values else []
            if predicate in ("definition", "hasDefinition") or note.startswith("_:"):
                texts += _in_order(self._texts.get(note, []), NAMES + GLOSSES)
            if texts:
                self._texts[concept].append((predicate, texts[0]))
                self._parts.add(note)
            else:
                self._tally.skip("definition that is only a link")

    def _join_lexicon(self) -> dict[str, str]:
        """Give concepts the text that lemon and SKOS-XL keep on nodes of their own. Returns each sense's concept."""
        links = self._structure
        senses = {}
        for name in ("reference", "isLexicalizedSenseOf"):
            for sense, concepts in links[name].items():
                senses[sense] = concepts[0]
        owned = []  # A concept, the role of a text, and the node that holds the text.
        for entry, entry_senses in links["sense"].items():
            forms = links["canonicalForm"].get(entry, ())
            for sense in entry_senses:
                if sense in senses:
                    owned += [(senses[sense], "altLabel", form) for form in forms]
        for role in ("prefLabel", "altLabel"):
            for concept, labels in links[role].items():
                owned += [(concept, role, label) for label in labels]
        owned += [(concept, "gloss", sense) for sense, concept in senses.items()]
        for concept, role, part in owned:
            predicates = NAMES if role in NAMES else GLOSSES
            found = [(role, text) for text in _in_order(self._texts.get(part, []), predicates)]
            self._texts[concept] += found
            self._tally.kept -= len(found)  # They are counted where they were stated.
        self._parts = {part for _, _, part in owned}.union(senses, *links["canonicalForm"].values())
        return senses

    def _triples(self, senses: dict[str, str]) -> Iterator[tuple[str, str, str]]:
        defined = [(node, SUBCLASS_OF, node) for node in self._structure["intersectionOf"] if not node.startswith("_:")]
        notes = self._parts.intersection(note for _, _, note in self._notes)
        for subject, predicate, target in stated_links(self._links + defined, self._structure):
            if subject in notes or self._is_a_note(subject, predicate):
                self._tally.skip("annotation")
                continue
            subject = senses.get(subject, subject)
            target = senses.get(target, target)
            if reason := self._why_not(subject) or self._why_not(target):
                self._tally.skip(reason)
            else:
                labels = _in_order(self._texts.get(predicate, []), NAMES)
                relation = "_".join(labels[0].split()) if labels else _local(predicate)
                yield _key(subject), relation, _key(target)

    def _is_a_note(self, subject: str, predicate: str) -> bool:
        if subject not in self._typed["Class"] and subject not in self._typed["Concept"]:
            return False
        is_declared_a_note = predicate in self._typed["AnnotationProperty"] and not predicate.startswith(_VOCABULARIES)
        return is_declared_a_note or is_curation(predicate)

    def _why_not(self, node: str) -> str | None:
        return "about an anonymous node" if node.startswith("_:") else self._left_out.get(node)

    @staticmethod
    def _name_from(iri: str) -> list[str]:
        """An entity without a label is called by the end of its IRI, unless that is a code."""
        name = unquote(_local(iri)).replace("_", " ")
        if _CODE.search(name):
            return []
        return [_CAMEL_CASE_JOINT.sub(" ", name)]


def _in_order(texts: list[tuple[str, str]], predicates: tuple[str, ...]) -> list[str]:
    """The texts that these predicates state, in the order of the predicates."""
    wanted = [(name, text) for name, text in texts if name in predicates and text.strip()]
    wanted.sort(key=lambda stated: predicates.index(stated[0]))
    return [text for _, text in wanted]
