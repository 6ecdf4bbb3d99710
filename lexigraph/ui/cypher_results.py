"""A query's rows as a table, a file and a drawing."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import text
from lexigraph.ui.drawing import EDGE_COLORS, Drawing

MOST_DRAWN = 150
_MOST_ROWS_DRAWN = 40
_NODE_COLORS = {"Word": text.GREY, "Concept": text.BLUE, "Definition": text.ORANGE, "Document": EDGE_COLORS["MENTIONS"]}
_NAMES_A_RELATION = re.compile(r"\brelation$|\b(type|label)\(", re.IGNORECASE)
_IS_A_REMARK = re.compile(r"\b(source|title|url|split|scope|properties)$", re.IGNORECASE)
_EDGE_KINDS = {"NAMES": "Synonym", "RELATED": "Concept relation"}


@dataclass(frozen=True)
class Result:
    """Rows, with what was asked to get them."""

    query: str
    parameters: dict[str, Any]
    rows: lexigraph.Rows


def show(result: Result, is_current: bool) -> None:
    rows = result.rows
    if not is_current:
        with st.expander("These rows are from an earlier query. Press Run for the one above."):
            given = [f"// ${name} = {_as_json(value)}" for name, value in result.parameters.items()]
            st.code("\n".join([*given, result.query]), language="cypher")
    if not rows:
        not_text = [f"`${name}`" for name, value in result.parameters.items() if not isinstance(value, str)]
        hint = f" If {' or '.join(not_text)} is meant as text, put it in double quotes." if not_text else ""
        st.info(text.message(f"The query found no rows.{hint}"))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"The first {len(rows):,} rows; the rest were cut." if rows.truncated else f"Rows: {len(rows):,}")
        data = lexigraph.as_csv([{name: _in_full(value) for name, value in row.items()} for row in rows])
        st.download_button("Download CSV", data, "rows.csv", on_click="ignore", icon=":material/download:")
    table, graph = st.tabs(["Table", "Graph"], key="view", on_change="rerun")
    table.dataframe({name: _column([row[name] for row in rows]) for name in rows.columns}, placeholder="")
    if graph.open:  # A graph that is laid out while hidden does not fit its frame.
        with graph:
            drawing, caption = draw(result)
            if drawing.nodes:
                drawing.show("results", 480)
            st.caption(caption)


def _column(values: list[Any]) -> list[Any]:
    """A table's column has one type."""
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) == 1 and not kinds & {dict, list}:
        return values
    return [None if value is None else readable(value) for value in values]


def readable(value: Any) -> str:
    """A node reads `dog (Word)`, an edge `PMI (weight: 2.5, ...)`, and a path as its nodes with the edges between."""
    if isinstance(value, list):
        return f"[{', '.join(readable(item) for item in value)}]"
    if not isinstance(value, dict):
        return text.number(value) if isinstance(value, float) else str(value)
    if "_label" in value:
        return f"{_name(value)} ({value['_label']})"
    if "_nodes" in value and "_edges" in value:
        return _path(value["_nodes"], value["_edges"])
    properties = ", ".join(f"{key}: {readable(item)}" for key, item in value.items() if not key.startswith("_"))
    return f"{value['_type']} ({properties})" if "_type" in value else f"{{{properties}}}"


def _path(nodes: list[dict[str, Any]], edges: list[dict[str, Any]]) -> str:
    """The embedded engine gives a repeated edge, such as `e*1..3`, without the nodes at its two ends."""
    if len(nodes) != len(edges) + 1:
        return readable(edges)
    parts = [_name(nodes[0])]
    for edge, node in zip(edges, nodes[1:], strict=True):
        name = edge.get("relation") or edge["_type"]
        parts += [f"<-[{name}]-" if edge.get("_start") == node["_id"] else f"-[{name}]->", _name(node)]
    return " ".join(parts)


def _name(node: dict[str, Any]) -> str:
    return str(node.get("text") or node.get("name") or node.get("id") or node["_label"])


def _in_full(value: Any) -> Any:
    """For a file, which keeps every property."""
    if isinstance(value, dict) and "_id" in value:
        value = {key: item for key, item in value.items() if key in ("_label", "_type") or not key.startswith("_")}
    return _as_json(value) if isinstance(value, dict | list) else value


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def draw(result: Result) -> tuple[Drawing, str]:
    """The drawing, and a sentence that says what it shows."""
    stored = _of_elements(list(_elements(list(result.rows))))
    if stored.nodes:
        return stored, f"The nodes and edges that the query returned, up to {MOST_DRAWN} nodes."
    advice = "To draw the stored edges, return them with their nodes, as in `RETURN a, e, b`."
    of_values = _of_values(result)
    if of_values.nodes:
        return of_values, f"The query returned values, so this draws its first {_MOST_ROWS_DRAWN} rows. {advice}"
    return of_values, f"The rows have no nodes and no words to draw. {advice}"


def _of_values(result: Result) -> Drawing:
    """Each row is a chain: from the words that the query was given, through its texts in their order.

    A relation's name labels the link after it. A source, a title or an address is not drawn.
    """
    drawing = Drawing()
    given = [value for value in result.parameters.values() if isinstance(value, str) and value]
    roles = {column: _role(column, result.query) for column in result.rows.columns}
    for row in result.rows[:_MOST_ROWS_DRAWN]:
        texts = [(roles[column], value) for column, value in row.items() if isinstance(value, str) and value]
        labels = [lexigraph.plain_relation(value) for role, value in texts if role == "relation"]
        things = [value for role, value in texts if role == "thing"]
        ends = [] if set(given) & set(things) or not things else given
        for word in ends:
            drawing.node(word, word, main=True)
        for thing in things:
            drawing.node(thing, thing, main=thing in given)
            label = labels.pop(0) if ends and labels else ""
            for end in (end for end in ends if end != thing):
                drawing.edge(end, thing, "In one row", label)
            ends = [thing]
    return drawing


def _role(column: str, query: str) -> str:
    """By the column's name, and by the expression that it is a name for."""
    named = re.search(rf"(\S+)\s+AS\s+`?{re.escape(column)}(?!\w)", query, re.IGNORECASE)
    words = (column, named[1]) if named else (column,)
    if any(map(_NAMES_A_RELATION.search, words)):
        return "relation"
    return "remark" if any(map(_IS_A_REMARK.search, words)) else "thing"


def _elements(value: Any) -> Iterator[dict[str, Any]]:
    """The nodes and edges anywhere in a value."""
    if isinstance(value, dict) and "_id" in value and value.keys() & {"_label", "_type"}:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _elements(item)


def _of_elements(elements: list[dict[str, Any]]) -> Drawing:
    drawing = Drawing()
    for node in elements:
        if "_label" in node and len(drawing.nodes) < MOST_DRAWN:
            drawing.node(node["_id"], _name(node), color=_NODE_COLORS.get(node["_label"]))
    for edge in elements:
        if "_type" in edge and {edge.get("_start"), edge.get("_end")} <= drawing.nodes.keys():
            name = edge["_type"]
            kind = name if name in EDGE_COLORS else _EDGE_KINDS.get(name, "Other")
            directed = name not in lexigraph.EDGES or not lexigraph.EDGES[name].symmetric
            label = lexigraph.plain_relation(str(edge.get("relation") or name))
            drawing.edge(edge["_start"], edge["_end"], kind, "" if kind == name else label, directed)
    return drawing
