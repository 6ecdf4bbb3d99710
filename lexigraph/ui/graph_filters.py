"""The filters of Explore's graph. They hold from one word to the next, so the page says when one is on."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import regex
import streamlit as st

import lexigraph
from lexigraph import Neighbor
from lexigraph.ui import text
from lexigraph.ui.shared import kept, workspace

RANKED = 40
"""Neighbours under each relation at first, and the most that are drawn."""
_DRAWN = 16
_FRAGMENT = regex.compile(r"##\w+|\W+")
_OF_PIECES = ("PMI", "TFIDF", "NEXT", "inverse NEXT")


@dataclass(frozen=True)
class Filters:
    relations: list[str]
    sources: list[str] | None
    min_weight: float | None
    size: int
    pieces: bool

    @classmethod
    def current(cls, status: lexigraph.Status) -> Self:
        """What the fields hold. They are drawn later, when the relations to offer are known."""
        state = st.session_state
        sources = [name for name in state.get("sources", ()) if name in _source_names(status)]
        return cls(
            state.get("relations", []),
            sources or None,
            state.get("least weight") or None,
            state.get("drawn", _DRAWN),
            state.get("pieces", False),
        )

    @property
    def in_force(self) -> list[str]:
        """A few words about each filter that may hide a link."""
        found = []
        if self.relations:
            found.append(f"only {', '.join(f'“{lexigraph.plain_relation(name)}”' for name in self.relations)}")
        if self.sources:
            found.append(f"only from {', '.join(self.sources)}")
        if self.min_weight:
            found.append(f"a weight of at least {self.min_weight:g}")
        return found

    def under_any_relation(self, word: str, top: int) -> list[Neighbor]:
        return workspace().neighbors(word, top=top, sources=self.sources, min_weight=self.min_weight)

    def passing(self, neighbors: list[Neighbor]) -> list[Neighbor]:
        """The relations between word pieces pass only if they are asked for."""
        if self.relations:
            neighbors = [one for one in neighbors if one.relation in self.relations]
        elif not self.pieces:
            neighbors = [one for one in neighbors if one.relation not in _OF_PIECES]
        return [one for one in neighbors if self.pieces or not _FRAGMENT.fullmatch(one.word)]

    def path(self, word: str, other: str) -> list[Neighbor]:
        return workspace().path_between(
            word, other, sources=self.sources, min_weight=self.min_weight, relations=self.relations
        )

    def show_fields(self, status: lexigraph.Status, present: Iterable[str]) -> None:
        """`present` are the relations around the words on the screen."""
        labels = _labels({*present, *self.relations})
        st.multiselect("Relations", labels, format_func=labels.__getitem__, placeholder="All", **kept("relations"))
        st.multiselect("Sources", _source_names(status), placeholder="All", width=320, **kept("sources"))
        hint = "For the links that have a weight, such as those between related terms."
        st.number_input("Least weight", 0.0, step=0.1, help=hint, **kept("least weight"))
        st.slider("Neighbours to draw", 4, RANKED, _DRAWN, **kept("drawn"))
        st.checkbox("Word pieces and punctuation", **kept("pieces"))

    def announce(self) -> None:
        if not self.in_force:
            return
        cleared = {"relations": [], "sources": [], "least weight": 0.0}
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(text.literal(f"Filtered: {'; '.join(self.in_force)}."))
            st.button("Clear filters", type="tertiary", on_click=st.session_state.update, args=(cleared,))


def _source_names(status: lexigraph.Status) -> list[str]:
    return [source.name for source in status.sources if source.kind != "vectors"]


def _labels(relations: set[str]) -> dict[str, str]:
    """Two that read alike also get their own names."""
    plain = {name: lexigraph.plain_relation(name) for name in sorted(relations, key=lexigraph.plain_relation)}
    uses = Counter(plain.values())
    return {name: label if uses[label] == 1 else f"{label} ({name})" for name, label in plain.items()}
