"""What an ontology states that is no fact about its concepts: denials, and notes on how it was made."""

import re

_DENIALS = {
    "complementOf",
    "differentFrom",
    "disjointUnionOf",
    "disjointWith",
    "propertyDisjointWith",
    "sourceIndividual",
    "targetIndividual",
    "assertionProperty",
}
_CURATION = re.compile(
    r"(?:https?://purl\.org/(?:dc/\w+(?:/1\.1)?|pav)/|(?:dc|dce|dcterms|terms|pav)[:-])(?!isPartOf|hasPart)"
    r"|http://www\.geneontology\.org/formats/oboInOwl#|oboInOwl:"
    r"|(?:http://purl\.obolibrary\.org/obo/)?IAO[_:](?:0000(?:114|117|119|231|233|234|412)|0006012)$"
)
_CONDITIONS = re.compile(r"""\bgci_\w+\s*=|\ball_only\s*=\s*"?true|\b(?:min|max)?[cC]ardinality\s*=\s*"?0\b""")


def is_denial(predicate: str) -> bool:
    namespace, _, name = predicate.partition("#")
    return namespace == "http://www.w3.org/2002/07/owl" and name in _DENIALS


def is_curation(predicate: str) -> bool:
    """Such as who contributed a class. Of a book, the same predicate would state a fact."""
    return bool(_CURATION.match(predicate))


def is_denied_or_conditional(qualifiers: str) -> bool:
    """Whether the braces after an OBO link say that it does not hold, or not always."""
    return bool(_CONDITIONS.search(qualifiers))
