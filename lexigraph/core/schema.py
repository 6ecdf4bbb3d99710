"""The graph schema, the same on both engines. Types are Arrow type names."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class NodeType:
    label: str
    key: str
    properties: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.key, *self.properties)


@dataclass(frozen=True)
class EdgeType:
    """An edge type. Every edge also has `source`. A symmetric edge is stored once, in either direction."""

    name: str
    start: NodeType
    end: NodeType
    properties: dict[str, str] = field(default_factory=dict)
    symmetric: bool = False

    @property
    def columns(self) -> dict[str, str]:
        return {**self.properties, "source": "string"}


WORD = NodeType("Word", "text")
CONCEPT = NodeType("Concept", "id", ("name", "gloss"))
DEFINITION = NodeType("Definition", "id", ("text", "source", "url"))

SENTENCE_COLUMNS = {"split": "string", "document": "int64", "text": "string"}
NODES = {node.label: node for node in (WORD, CONCEPT, DEFINITION)}
EDGES = {
    edge.name: edge
    for edge in (
        EdgeType("NAMES", WORD, CONCEPT, {"rank": "int64"}),
        EdgeType("RELATED", CONCEPT, CONCEPT, {"relation": "string"}),
        EdgeType("DEFINED_AS", WORD, DEFINITION, {"rank": "int64"}),
        EdgeType("PMI", WORD, WORD, {"weight": "double", "count": "int64"}, symmetric=True),
        EdgeType("TFIDF", WORD, WORD, {"weight": "double"}, symmetric=True),
        EdgeType("NEXT", WORD, WORD, {"distance": "int64", "count": "int64"}),
        EdgeType("OCCURS_WITH", WORD, WORD, {"weight": "double", "count": "int64"}),
        EdgeType("OVERLAPS", WORD, WORD, {"weight": "double"}, symmetric=True),
    )
}
