"""Cypher: a read-only editor, with the schema and the cookbook."""

import json
import re
from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import cypher_results, text
from lexigraph.ui.cypher_results import Result
from lexigraph.ui.explore import first_words
from lexigraph.ui.shared import NextStep, explaining, filled_status, kept, workspace, writable
from lexigraph.ui.wording import LABELS

MOST_ROWS = 5_000
"""A browser shows this many without a wait."""
_SECONDS = 30
_MOST_SECONDS = 600
"""For the app's owner. A visitor to a read-only app cannot raise the limit."""
_FIRST_RECIPE = "Draw a word's concepts and their relations"
_FIRST_WITHOUT_RELATIONS = "Draw a term's documents"
_PARAMETER_HELP = 'A number, true, false or a list such as ["a", "b"] keeps its type. For a number as text, write "12".'


def show() -> None:
    text.title("Cypher")
    status = filled_status()
    editor, schema = st.columns([5, 3], gap="large")
    with schema:
        st.subheader("Schema")
        _schema(status)
    with editor:
        _editor(status)


def _editor(status: lexigraph.Status) -> None:
    state = st.session_state
    recipes = {recipe.title: recipe for recipe in lexigraph.cookbook()}
    if "query" not in state:
        state.recipe = _FIRST_RECIPE if status.edges["RELATED"] else _FIRST_WITHOUT_RELATIONS
        state.query = recipes[state.recipe].query
        examples = dict.fromkeys(filter(None, [state.get("last_word"), *first_words(status)]))
        state.update(zip(("parameter word", "parameter other"), examples, strict=False))
    _cookbook(recipes)
    query = st.text_area("Query", height=160, **kept("query"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        asked = st.button("Run", type="primary", icon=":material/play_arrow:")
        most = _MOST_SECONDS if writable() else _SECONDS
        seconds = st.number_input(LABELS["timeout"], 1, most, _SECONDS, width=130, **kept("timeout"))
        parameters = {name: _parameter_field(name) for name in dict.fromkeys(re.findall(r"\$(\w+)", query))}
    if asked:
        state.result = None
        with explaining(), st.spinner("Running"):
            state.result = Result(query, parameters, _run(query, parameters, seconds))
    if result := state.get("result"):
        cypher_results.show(result, is_current=(result.query, result.parameters) == (query, parameters))


def _cookbook(recipes: dict[str, lexigraph.Recipe]) -> None:
    """Choosing a recipe replaces another recipe. A query that was typed goes only on a click, and can be had back."""
    state = st.session_state

    def use_recipe(is_asked: bool) -> None:
        if state.query.strip() not in ("", *(recipe.query for recipe in recipes.values())):
            if not is_asked:
                return
            state["typed query"] = state.query
        state.query = recipes[state.recipe].query

    chosen = recipes[st.selectbox("Cookbook", recipes, on_change=use_recipe, args=(False,), **kept("recipe"))]
    with st.container(gap="xsmall"):
        if chosen.note:
            st.caption(text.message(chosen.note))
        if state.query != chosen.query:
            st.button("Use this recipe in place of the query", on_click=use_recipe, args=(True,))
        elif "typed query" in state:
            st.button("Bring back my query", on_click=state.update, kwargs={"query": state["typed query"]})


def _parameter_field(name: str) -> Any:
    label = text.literal(f"${name}")
    return typed_value(st.text_input(label, help=_PARAMETER_HELP, width=180, **kept(f"parameter {name}")))


def typed_value(entered: str) -> Any:
    """JSON keeps its type, as on the command line. Anything else is text."""
    if entered in ("null", "NaN", "Infinity", "-Infinity"):  # JSON has a meaning for these, but here they are words.
        return entered
    try:
        return json.loads(entered)
    except ValueError:
        return entered


def _run(query: str, parameters: dict[str, Any], seconds: int) -> lexigraph.Rows:
    try:
        return workspace().cypher(query, parameters, max_rows=MOST_ROWS, timeout=seconds)
    except lexigraph.InputError as error:
        if error.setting == "write":
            advice = "To change the graph, add or remove a source on the Data page."
            raise NextStep(f"The query writes, and this page is read-only. {advice}", "data") from error
        raise


def _schema(status: lexigraph.Status) -> None:
    nodes = []
    for label, node in lexigraph.NODES.items():
        nodes.append({"node": label, "properties": ", ".join(node.columns), "count": status.nodes[label]})
    text.table(nodes)
    edges = []
    for name, edge in lexigraph.EDGES.items():
        arrow = "–" if edge.symmetric else "→"
        joins = f"{edge.start.label} {arrow} {edge.end.label}"
        properties = ", ".join(edge.properties)
        edges.append(
            {"edge": name, "meaning": edge.label, "joins": joins, "properties": properties, "count": status.edges[name]}
        )
    text.table(edges)
    st.caption("Every edge also has `source`. Match an edge marked – without a direction. Queries here can only read.")
