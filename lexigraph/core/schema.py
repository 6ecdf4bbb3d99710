"""The graph schema, the same on both engines. Types are Arrow type names."""

from dataclasses import dataclass, field
from enum import Enum


@dataclass(frozen=True)
class NodeType:
    """A node lasts as long as it has an edge. One that is `owned` instead lasts as long as its `source`."""

    label: str
    key: str
    properties: tuple[str, ...] = ()
    owned: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.key, *self.properties)


class Role(Enum):
    """What an edge type is for. Each list of edge types is derived from this."""

    MEANING = "what a knowledge graph or a glossary states"
    SAME_TERM = "joins two names of one term"
    TERM_USE = "where a corpus has its terms"
    LIKENESS = "joins words whose definitions are alike"
    PIECE_USE = "how a corpus uses word pieces"


@dataclass(frozen=True)
class EdgeType:
    """An edge type. Every edge also has `source`. A symmetric edge is stored once, in either direction.

    `label` is what people call one such edge.
    """

    name: str
    start: NodeType
    end: NodeType
    role: Role
    label: str
    properties: dict[str, str] = field(default_factory=dict)
    symmetric: bool = False

    @property
    def columns(self) -> dict[str, str]:
        return {**self.properties, "source": "string"}


WORD = NodeType("Word", "text")
CONCEPT = NodeType("Concept", "id", ("name", "gloss"))
DEFINITION = NodeType("Definition", "id", ("text", "source", "url"))
DOCUMENT = NodeType("Document", "id", ("name", "title", "source", "split"), owned=True)
EXTERNAL_ID = NodeType("ExternalId", "id")

NODES = {node.label: node for node in (WORD, CONCEPT, DEFINITION, DOCUMENT, EXTERNAL_ID)}

_RANK = {"rank": "int64"}
_WEIGHT = {"weight": "double"}
_COUNT = {"count": "int64"}
_FACT = {"relation": "string", "weight": "double", "properties": "string"}

EDGES = {
    edge.name: edge
    for edge in (
        EdgeType("NAMES", WORD, CONCEPT, Role.MEANING, "name", _RANK),
        EdgeType("RELATED", CONCEPT, CONCEPT, Role.MEANING, "relation", _FACT),
        EdgeType("DEFINED_AS", WORD, DEFINITION, Role.MEANING, "definition", _RANK),
        EdgeType("PMI", WORD, WORD, Role.PIECE_USE, "nearby word", _WEIGHT | _COUNT, symmetric=True),
        EdgeType("TFIDF", WORD, WORD, Role.PIECE_USE, "word of the same documents", _WEIGHT, symmetric=True),
        EdgeType("NEXT", WORD, WORD, Role.PIECE_USE, "next word", {"distance": "int64"} | _COUNT),
        EdgeType("OCCURS_WITH", WORD, WORD, Role.PIECE_USE, "nearby whole word", _WEIGHT | _COUNT),
        EdgeType("OVERLAPS", WORD, WORD, Role.LIKENESS, "similar definition", _WEIGHT, symmetric=True),
        EdgeType("MENTIONS", DOCUMENT, WORD, Role.TERM_USE, "mention", _COUNT),
        EdgeType("VARIANT_OF", WORD, WORD, Role.SAME_TERM, "variant spelling"),
        EdgeType("ABBREVIATES", WORD, WORD, Role.SAME_TERM, "abbreviation", _COUNT),
        EdgeType("CO_OCCURS", WORD, WORD, Role.TERM_USE, "related term", _WEIGHT | _COUNT, symmetric=True),
        EdgeType("XREF", CONCEPT, EXTERNAL_ID, Role.MEANING, "cross-reference", {"relation": "string"}),
        EdgeType("NEAR_SYNONYM", WORD, CONCEPT, Role.MEANING, "near synonym", {"scope": "string"}),
    )
}


def edges_with(*roles: Role) -> tuple[str, ...]:
    """The names of the edge types that have some roles, in the order of the roles."""
    return tuple(name for role in roles for name, edge in EDGES.items() if edge.role == role)


TERM_EDGES = edges_with(Role.TERM_USE, Role.SAME_TERM)
PIECE_EDGES = edges_with(Role.PIECE_USE)

FILL_EDGES = ("PMI", "TFIDF", "NEXT", "CO_OCCURS", "ABBREVIATES", "NAMES", "RELATED", "XREF")
READ_EDGES = ("NAMES", "RELATED", "XREF", "DEFINED_AS", *edges_with(Role.SAME_TERM))
IMPUTE_EDGES = (
    "DEFINED_AS",
    "OVERLAPS",
    "NAMES",
    "RELATED",
    "PMI",
    "OCCURS_WITH",
    "CO_OCCURS",
    *edges_with(Role.SAME_TERM),
)
"""The edges that each model reads, in training and each time that it answers."""

OPTIONAL_COLUMNS = {"RELATED": ("weight", "properties")}
"""The properties that only some sources give their edges."""
