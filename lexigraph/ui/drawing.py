"""Drawing a small graph."""

import textwrap
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit_cytoscape import EdgeStyle, Event, NodeStyle, streamlit_cytoscape

import lexigraph
from lexigraph.ui import layouts
from lexigraph.ui.text import BLUE, GREY, legend

EDGE_COLORS = {
    "Synonym": "#2f9e44",
    "Concept relation": "#4c6ef5",
    "VARIANT_OF": "#94d82d",
    "ABBREVIATES": "#087f5b",
    "CO_OCCURS": "#e03131",
    "MENTIONS": "#e0b400",
    "PMI": "#f08c00",
    "TFIDF": "#d6336c",
    "NEXT": "#868e96",
    "OCCURS_WITH": "#a9743a",
    "OVERLAPS": "#15aabf",
    "Other": "#9c6ade",
    "In one row": GREY,
}
_LONGEST_RELATION = 20
_LONGEST_LABEL = 36
_LABEL_WIDTH = 20
"""Characters on a line. Two short lines leave the words larger on a phone than one long one does."""
_NODE = {
    "background-color": "data(color)",
    "width": "data(size)",
    "height": "data(size)",
    "font-weight": "data(weight)",
    "font-family": "sans-serif",
    "font-size": 14,
    "text-wrap": "wrap",
    "text-halign": "data(across)",
    "text-valign": "data(down)",
    "text-margin-x": "data(gap_across)",
    "text-margin-y": "data(gap_down)",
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
_FORCES = {"name": "fcose", "quality": "proof", "nodeDimensionsIncludeLabels": True, "idealEdgeLength": 70}
_LABEL_SIDES = {
    "left": {"across": "left", "down": "center", "gap_across": -4, "gap_down": 0},
    "right": {"across": "right", "down": "center", "gap_across": 4, "gap_down": 0},
    "below": {"across": "center", "down": "bottom", "gap_across": 0, "gap_down": 3},
}
_LARGEST_ZOOM = 1.5


@dataclass
class Drawing:
    """Nodes by id, and edges between them. An edge's `kind` is a key of `EDGE_COLORS`."""

    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    edges: dict[tuple[str, ...], dict[str, Any]] = field(default_factory=dict)

    def node(self, key: str, text: str, main: bool = False, color: str | None = None) -> None:
        if key in self.nodes and not main:
            return
        name = _shortened(text, _LONGEST_LABEL)
        caption = textwrap.fill(name, _LABEL_WIDTH, max_lines=2, placeholder="…")
        if main:
            look = {"color": color or BLUE, "size": 22, "weight": "bold"}
        else:
            look = {"color": color or GREY, "size": 13, "weight": "normal"}
        self.nodes[key] = {"id": f"n:{key}", "name": name, "caption": caption} | look

    def edge(self, start: str, end: str, kind: str, label: str = "", directed: bool = False) -> None:
        ends = [start, end] if directed else sorted([start, end])
        key = (*ends, kind, label)
        self.edges[key] = {
            "id": f"e:{key}",
            "source": f"n:{start}",
            "target": f"n:{end}",
            "kind": kind,
            "name": _shortened(label, _LONGEST_RELATION),
            "color": EDGE_COLORS[kind],
            "arrow": "triangle" if directed else "none",
        }

    def show(self, key: str, height: int, on_click: Callable[[str], None] | None = None, shape: str = "star") -> None:
        """`on_click` gets a node's id. `shape` is one of `layouts.SHAPES`. A graph of another shape gets forces."""

        def clicked() -> None:
            if on_click and (event := st.session_state[key]):
                on_click(event["data"]["target_id"].removeprefix("n:"))

        places = layouts.SHAPES[shape]([(edge["source"], edge["target"]) for edge in self.edges.values()])
        if len(places) < len(self.nodes):
            places = {}
        nodes = [node | _LABEL_SIDES[places[node["id"]].label if places else "below"] for node in self.nodes.values()]
        elements = {
            group: [{"data": item | {"label": "all"}, "selectable": False} for item in items]
            for group, items in (("nodes", nodes), ("edges", list(self.edges.values())))
        }
        paper, faint = ("#0e1117", "#a6adb7") if st.context.theme.type == "dark" else ("#ffffff", "#626a75")
        # The component fits the drawing to its frame however small it is, so each node claims room above and below.
        heights = [place.y for place in places.values()] or [0, layouts.ROW_GAP * len(nodes)]
        spare = max(0, height / _LARGEST_ZOOM - (max(heights) - min(heights))) / 2
        node_style = _NODE | {"text-outline-color": paper, "bounds-expansion": f"{spare if places else 0:.0f} 4"}
        edge_style = _EDGE | {"text-background-color": paper, "color": faint}
        layout: dict[str, Any] = _FORCES
        if places:
            layout = {"name": "preset", "positions": {node: {"x": at.x, "y": at.y} for node, at in places.items()}}
        else:
            edge_style["underlay-padding"] = spare
        # The component lays out again only when its settings change, so they carry a checksum of the graph.
        layout = layout | {"animate": False, "padding": 0, "contents": zlib.crc32(repr(elements).encode())}
        streamlit_cytoscape(
            elements,
            layout,
            [NodeStyle("all", caption="caption", custom_styles=node_style)],
            [EdgeStyle("all", caption="name", custom_styles=edge_style)],
            height,
            key,
            clicked,
            events=[Event("click", "tap", "node")] if on_click else [],
        )
        kinds = {edge["kind"] for edge in self.edges.values()}
        legend({_in_the_legend(kind): color for kind, color in EDGE_COLORS.items() if kind in kinds})


def _in_the_legend(kind: str) -> str:
    return lexigraph.EDGES[kind].label.capitalize() if kind in lexigraph.EDGES else kind


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def kind_of(relation: str) -> str:
    """The legend's name for a relation between words."""
    edge_type = relation.removeprefix("inverse ")
    if edge_type in EDGE_COLORS:
        return edge_type
    return "Synonym" if relation == "synonym" else "Concept relation"
