"""The app's two charts."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import streamlit as st

from lexigraph.ui.text import BLUE, GREY, ORANGE

_MAP_HEIGHT = 380
_LABEL_COLUMN = 1.15  # The points lie between 0 and 1.
_LONGEST_LABEL = 150  # In pixels.


def word_map(words: Sequence[str], vectors: Sequence[np.ndarray]) -> None:
    """The first word among the rest, on the two principal directions of their unit vectors."""
    points = _flatten(vectors)
    rows = []
    for word, (x, y), height in zip(words, points.tolist(), label_heights(points), strict=True):
        rows.append({"word": word, "x": x, "y": y, "left": _LABEL_COLUMN, "height": height, "color": BLUE, "size": 60})
    rows[0].update(color=ORANGE, size=200)
    across, up = alt.Scale(domain=[-0.05, _LABEL_COLUMN], nice=False), alt.Scale(domain=[-0.05, 1.05], nice=False)
    base = alt.Chart(alt.Data(values=rows), height=_MAP_HEIGHT)
    at_point = base.encode(alt.X("x:Q", axis=None, scale=across), alt.Y("y:Q", axis=None, scale=up))
    lines = at_point.mark_rule(color=GREY, opacity=0.5).encode(x2="left:Q", y2="height:Q")
    dots = at_point.mark_circle(opacity=1).encode(
        alt.Color("color:N", scale=None), alt.Size("size:Q", scale=None), tooltip="word:N"
    )
    ink = "#fafafa" if st.context.theme.type == "dark" else "#31333f"
    labels = base.mark_text(align="left", dx=4, fontSize=13, color=ink, limit=_LONGEST_LABEL).encode(
        alt.X("left:Q", axis=None, scale=across), alt.Y("height:Q", axis=None, scale=up), text="word:N"
    )
    with st.container(border=True):
        st.altair_chart(lines + dots + labels, alt="The word among its nearest words")


def _flatten(vectors: Sequence[np.ndarray]) -> np.ndarray:
    """A point in the unit square for each vector."""
    unit = np.stack(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)
    components, _, _ = np.linalg.svd(unit - unit.mean(axis=0), full_matrices=False)
    padded = np.pad(components, ((0, 0), (0, 1)))  # A single vector has only one component.
    points = padded[:, :2]
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)


def label_heights(points: np.ndarray) -> list[float]:
    """The labels stand in one column, a row each, in the order of their points. So none can cover another."""
    ranks = np.argsort(np.argsort(points[:, 1], kind="stable"))
    return (ranks / max(len(points) - 1, 1)).tolist()


def loss_curve(losses: Sequence[float]) -> None:
    rows = [{"step": step, "loss": loss} for step, loss in enumerate(losses, 1)]
    chart = alt.Chart(alt.Data(values=rows), height=200).mark_line(color=BLUE, point=len(rows) < 30)
    across = alt.X(
        "step:Q", title="Epoch or step", axis=alt.Axis(tickMinStep=1), scale=alt.Scale(zero=False, nice=False)
    )
    st.altair_chart(
        chart.encode(across, alt.Y("loss:Q", title="Training loss", scale=alt.Scale(zero=False))), alt="Training loss"
    )
