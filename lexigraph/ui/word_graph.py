"""Explore's graph: a word's links, the words that were expanded, a path, their table and their download."""

import tempfile
from collections import defaultdict
from dataclasses import asdict
from itertools import chain, groupby, zip_longest
from pathlib import Path

import streamlit as st

import lexigraph
from lexigraph import Neighbor
from lexigraph.ui import graph_address, spelling, text
from lexigraph.ui import links as linking
from lexigraph.ui.drawing import Drawing, kind_of
from lexigraph.ui.graph_filters import RANKED, Filters
from lexigraph.ui.shared import explaining, workspace

HEIGHT = 470
MOST_EXPANDED = 8
_TABLE_HEIGHT = 360
_FORMATS = {"CSV": "csv", "GraphML": "graphml", "DGL": "dgl"}
_CSV_COLUMNS = ("of", "word", "relation", "source", "weight", "count", "distance", "via")


def show(word: str, status: lexigraph.Status) -> None:
    state = st.session_state
    if state.get("expanded", [None])[0] != word:
        state.expanded = [word]
        state.listed = RANKED
    graph_address.read(word)
    filters = Filters.current(status)
    with st.container(horizontal=True, vertical_alignment="center"):
        count = f" ({len(filters.in_force)})" if filters.in_force else ""
        filtering = st.popover(f"Filter{count}", icon=":material/filter_list:", key="filter")
        target = st.text_input("Path to", key="target", placeholder="Path to a word", label_visibility="collapsed")
        collapsing = st.container(width="content")
        downloading = st.popover("Download", icon=":material/download:")
    with st.container():  # Whether or not it has anything to say, the drawing keeps its place and so its frame.
        filters.announce()
        path = _path(word, target.strip(), filters) if target.strip() else []

    around, links = _expand(word, path, filters)
    state.expanded = list(around)
    collapsing.button("Collapse", on_click=state.pop, args=("expanded",), disabled=len(around) == 1)
    with filtering:
        filters.show_fields(status, (neighbor.relation for found in around.values() for neighbor in found))
    graph_address.write()
    with downloading, explaining():
        _download(links, filters)
    if not links:
        is_hidden = filters.in_force or around[word]
        st.info("The filters hide every link of this word." if is_hidden else "This word has no links.")
        return
    main_words = [*around, *(link.word for link in path[-1:])]
    _draw(links, main_words).show("graph", HEIGHT, _toggle, "chain" if links == path else "star")
    st.caption("Click a word to add its neighbours, and again to take them away.")
    _table(around, filters)


def _expand(word: str, path: list[Neighbor], filters: Filters) -> tuple[dict[str, list[Neighbor]], list[Neighbor]]:
    """The neighbours of the word and of each expanded one, and the links to draw.

    A word stays expanded only while an earlier link leads to it, so collapsing one also collapses those beyond it.
    """
    top = st.session_state.get("listed", RANKED) + 1  # One more tells whether the table is cut.
    around = {word: filters.under_any_relation(word, top)}
    links = path + _strongest(filters.passing(around[word]), path, filters.size)
    for expanded in st.session_state.expanded[1:]:
        if any(link.word == expanded for link in links):
            around[expanded] = filters.under_any_relation(expanded, top)
            links += _strongest(filters.passing(around[expanded]), links, filters.size // 2)
    return around, path if path and len(around) == 1 else links


def _strongest(neighbors: list[Neighbor], drawn: list[Neighbor], most: int) -> list[Neighbor]:
    """The strongest of each relation in turn, so that one relation does not crowd out the rest."""
    by_relation = defaultdict(list)
    for neighbor in neighbors:
        by_relation[neighbor.relation].append(neighbor)
    joined = {frozenset((link.of, link.word)) for link in drawn}
    chosen: dict[str, Neighbor] = {}
    for neighbor in filter(None, chain(*zip_longest(*by_relation.values()))):
        if neighbor.word != neighbor.of and frozenset((neighbor.of, neighbor.word)) not in joined:
            chosen.setdefault(neighbor.word, neighbor)
    return list(chosen.values())[:most]


def _path(word: str, typed: str, filters: Filters) -> list[Neighbor]:
    other = spelling.in_the_graph(typed)
    if other is None:
        st.info(text.message(f"`{typed}` is not in the graph, so no path leads there."))
        spelling.offer(spelling.suggestions(typed), "target")
        return []
    if other == word:
        st.info("That is the same word. Give another to see the path between them.")
        return []
    path = filters.path(word, other)
    if path:
        steps = [
            text.html(text.note(f" {lexigraph.plain_relation(link.relation)} → "), linking.to_word(link.word))
            for link in path
        ]
        st.html(text.tag("div", word, *steps, style="fact"))
    else:
        advice = "Try another word, or fewer filters." if filters.in_force else "Try another word."
        st.info(f"No path of up to six links was found. {advice}")
    return path


def _draw(links: list[Neighbor], main: list[str]) -> Drawing:
    drawing = Drawing()
    for word in main:
        drawing.node(word, word, main=True)
    for link in links:
        kind = kind_of(link.relation)
        named = kind == "Concept relation"
        is_backwards = link.relation.startswith("inverse ")
        drawing.node(link.of, link.of)
        drawing.node(link.word, link.word)
        label = lexigraph.plain_relation(link.relation.removeprefix("inverse ")) if named else ""
        directed = named or (kind in lexigraph.EDGES and not lexigraph.EDGES[kind].symmetric)
        start, end = (link.word, link.of) if is_backwards else (link.of, link.word)
        drawing.edge(start, end, kind, label, directed)
    return drawing


def _toggle(word: str) -> None:
    first, *rest = st.session_state.expanded
    if word in rest:
        rest.remove(word)
    elif word != first and len(rest) < MOST_EXPANDED:
        rest.append(word)
    elif word != first:
        st.toast(f"At most {MOST_EXPANDED} words can be expanded. Collapse one first.")
    st.session_state.expanded = [first, *rest]


def _table(around: dict[str, list[Neighbor]], filters: Filters) -> None:
    most = st.session_state.get("listed", RANKED)
    rows = []
    is_cut = False
    for word, neighbors in around.items():
        for _, same in groupby(neighbors, lambda neighbor: neighbor.relation):
            found = list(same)
            shown = filters.passing(found[:most])
            is_cut |= bool(shown) and len(found) > most
            for link in shown:
                row = {"from": word if len(around) > 1 else None, "relation": lexigraph.plain_relation(link.relation)}
                row |= {"word": linking.to_word(link.word), "source": link.source}
                rows.append(row | {"weight": link.weight, "count": link.count, "distance": link.distance})
    text.heading("Neighbours")
    with st.container(height=_TABLE_HEIGHT, border=False):
        text.table(rows)
    if is_cut:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"The table has the strongest {most:,} of each relation.")
            st.button("List more", on_click=st.session_state.update, kwargs={"listed": 4 * most})


def _download(links: list[Neighbor], filters: Filters) -> None:
    hint = "GraphML and DGL hold the stored edges, so a link through concepts comes with those concepts."
    name = st.radio("Format", list(_FORMATS), help=hint)
    if name == "CSV":
        data = lexigraph.as_csv([asdict(link) | {"via": " ".join(link.via)} for link in links], _CSV_COLUMNS)
    else:
        with tempfile.TemporaryDirectory() as folder:
            workspace().subgraph_of(links, sources=filters.sources).save(Path(folder, "view"), _FORMATS[name])
            data = Path(folder, "view").read_bytes()
    st.download_button(f"Save as {name}", data, f"lexigraph-view.{_FORMATS[name]}", on_click="ignore", type="primary")
