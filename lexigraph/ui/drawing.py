"""Drawing a small graph."""

import math
import textwrap
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit_cytoscape import EdgeStyle, Event, NodeStyle, streamlit_cytoscape

from lexigraph.ui.text import BLUE, GREY, legend

EDGE_COLORS = {
    "Synonym": "#2f9e44",
    "Concept relation": "#4c6ef5",
    "PMI": "#f08c00",
    "TFIDF": "#d6336c",
    "NEXT": "#868e96",
    "OCCURS_WITH": "#a9743a",
    "OVERLAPS": "#15aabf",
    "Other": "#9c6ade",
}
_LONGEST_LABEL = 32
_NODE = {
    "background-color": "data(color)",
    "width": "data(size)",
    "height": "data(size)",
    "font-weight": "data(weight)",
    "font-family": "sans-serif",
    "font-size": 14,
    "text-margin-y": 3,
    "text-outline-width": 2,
    "min-zoomed-font-size": 0,
    "border-width": 0,
    "overlay-opacity": 0,
}
_EDGE = {
    "line-color": "data(color)",
    "target-arrow-color": "data(color)",
    "target-arrow-shape": "data(arrow)",
    "line-opacity": 0.65,
    "arrow-scale": 0.9,
    "width": 1.6,
    "font-family": "sans-serif",
    "font-size": 10,
    "min-zoomed-font-size": 0,
    "events": "no",
    "underlay-opacity": 1e-6,
}
_FORCES = {"name": "fcose", "quality": "proof", "nodeDimensionsIncludeLabels": True, "idealEdgeLength": 85}
_COLUMN_GAP, _ROW_GAP, _SPOKE_GAP, _LEAST_RADIUS = 300, 42, 12, 130


@dataclass
class Drawing:
    """Nodes by id, and edges between them. An edge's `kind` is a key of `EDGE_COLORS`."""

    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    edges: dict[tuple[str, ...], dict[str, Any]] = field(default_factory=dict)

    def node(self, key: str, text: str, main: bool = False, color: str | None = None) -> None:
        if main or key not in self.nodes:
            name = text if len(text) <= _LONGEST_LABEL else textwrap.shorten(text, _LONGEST_LABEL, placeholder="…")
            look = {"size": 22, "weight": "bold", "color": BLUE} if main else {"size": 13, "weight": "normal"}
            self.nodes[key] = (
                {"id": f"n:{key}", "name": name, "color": GREY} | look | ({"color": color} if color else {})
            )

    def edge(self, start: str, end: str, kind: str, label: str = "", directed: bool = False) -> None:
        key = (*((start, end) if directed else sorted((start, end))), kind, label)
        self.edges[key] = {"id": f"e:{key}", "source": f"n:{start}", "target": f"n:{end}", "kind": kind, "name": label}
        self.edges[key] |= {"color": EDGE_COLORS[kind], "arrow": "triangle" if directed else "none"}

    def show(self, key: str, height: int, on_click: Callable[[str], None] | None = None, columns: bool = False) -> None:
        """`on_click` gets a node's id. `columns` puts the edges' starts on the left and their ends on the right."""

        def clicked() -> None:
            if on_click and (event := st.session_state[key]):
                on_click(event["data"]["target_id"].removeprefix("n:"))

        paper, faint = ("#0e1117", "#a6adb7") if st.context.theme.type == "dark" else ("#ffffff", "#626a75")
        elements = {
            group: [{"data": item | {"label": "all"}, "selectable": False} for item in items.values()]
            for group, items in (("nodes", self.nodes), ("edges", self.edges))
        }
        # The component fits the graph to its frame with no padding, so the edges' unseen underlay is the margin.
        margin = {"underlay-padding": max(36, int(height * 0.35) - 20 * len(self.nodes))}
        edge = _EDGE | margin | {"text-background-color": paper, "color": faint}
        placed = self._in_columns() if columns else self._as_star()
        # That margin starts at an edge's end, so a label there needs its own room, clear of the frame's buttons.
        node = _NODE | {"text-outline-color": paper} | ({"bounds-expansion": "0 48"} if placed else {})
        streamlit_cytoscape(
            elements,
            (placed or _FORCES)
            # The component lays out again only when these settings change.
            | {"animate": False, "padding": 0, "contents": zlib.crc32(repr(elements).encode())},
            [NodeStyle("all", caption="name", custom_styles=node)],
            [EdgeStyle("all", caption="name", custom_styles=edge)],
            height,
            key,
            clicked,
            events=[Event("click", "tap", "node")] if on_click else [],
        )
        kinds = {edge["kind"] for edge in self.edges.values()}
        legend({kind: color for kind, color in EDGE_COLORS.items() if kind in kinds})

    def _as_star(self) -> dict[str, Any] | None:
        """If one node is on every edge, the others go evenly around it. Forces would let their edges overlap."""
        ends = [{edge["source"], edge["target"]} for edge in self.edges.values()]
        hubs = set.intersection(*ends) if ends else set()
        if len(hubs) != 1 or len(self.nodes) < 4:
            return None
        spokes = [node["id"] for node in self.nodes.values() if node["id"] not in hubs]
        radius, turn = max(_LEAST_RADIUS, _SPOKE_GAP * len(spokes)), math.tau / len(spokes)
        places = {
            node: {"x": 1.5 * radius * math.cos(turn * at), "y": radius * math.sin(turn * at)}
            for at, node in enumerate(spokes)
        }
        return {"name": "preset", "positions": places | {hubs.pop(): {"x": 0, "y": 0}}}

    def _in_columns(self) -> dict[str, Any]:
        left, right = (list(dict.fromkeys(edge[end] for edge in self.edges.values())) for end in ("source", "target"))
        places = {
            node: {"x": x, "y": (row + 0.5) / len(column) * _ROW_GAP * max(len(left), len(right))}
            for x, column in ((0, left), (_COLUMN_GAP, right))
            for row, node in enumerate(column)
        }
        return {"name": "preset", "positions": places}


def kind_of(relation: str) -> str:
    """The legend's name for a relation between words."""
    return relation if relation in EDGE_COLORS else "Synonym" if relation == "synonym" else "Concept relation"
