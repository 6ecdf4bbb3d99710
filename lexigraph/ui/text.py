"""Users' text as Markdown, HTML and CSV in which it stays text."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

import regex
import streamlit as st

BLUE = "#4c6ef5"
GREY = "#9aa1ab"
ORANGE = "#f08c00"
_MOST_DECIMALS = 6
_LEAST_SHARE = 0.0001
_LONGEST_BAR = 70
"""A percentage of the row, which leaves room for the bar's number."""


class Figure(str):
    """A number that is already written out. A table aligns it as a number."""


class Html(str):
    """Markup that this package built, in which any of a user's text is escaped already."""


def html(*parts: str, between: str = "") -> Html:
    """Markup and plain text, joined. This is where the text is escaped."""
    return Html(escape(between).join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, *parts: str, style: str = "", **attributes: str) -> Html:
    """An element. `style` is one of the classes of style.css, without its `lx-`."""
    if style:
        attributes["class"] = f"lx-{style}"
    listed = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{listed}>{html(*parts)}</{name}>")


def note(*parts: str) -> Html:
    return tag("span", *parts, style="note")


def folded(summary: str, *parts: str) -> Html:
    """A line that opens when it is clicked."""
    return tag("details", tag("summary", summary), *parts)


def numbered(items: Iterable[str], start: int = 1) -> Html:
    return tag("ol", *(tag("li", item) for item in items), style="list", start=str(start))


def with_mark(text: str, start: int, end: int) -> Html:
    return html(text[:start], tag("mark", text[start:end]), text[end:])


def place_of(word: str, text: str) -> tuple[int, int] | None:
    """Where a text first has a whole word, in any case."""
    found = regex.search(rf"(?i)(?<!\w){regex.escape(word)}(?!\w)", text) if word else None
    return found.span() if found else None


def literal(text: str) -> str:
    """Markdown that shows `text` as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def message(text: str) -> str:
    """One of Lexigraph's messages as Markdown. What stands between backticks is code, which is literal already."""
    parts = re.split(r"(`[^`\r\n]+`)(?!`)", text)
    return "".join(part if at % 2 else literal(part) for at, part in enumerate(parts))


def title(text: str) -> None:
    st.html(f'<div class="lx-title" role="heading" aria-level="1">{escape(text)}</div>')


def heading(text: str) -> None:
    st.html(tag("div", text, style="heading", role="heading", **{"aria-level": "2"}))


def credited(text: str, source: str | None, url: str | None) -> Html:
    """A text with its source, which is a link if it has a web address."""
    credit = source or ""
    if url and re.match("https?://", url, re.IGNORECASE):
        credit = tag("a", credit or "source", href=url, target="_blank", rel="noopener noreferrer")
    return html(text, " ", note(credit))


def table(rows: Sequence[Mapping[str, Any]], capitals: bool = True) -> None:
    """A short table. Columns that are empty in every row are left out."""
    every_column = dict.fromkeys(column for row in rows for column in row)
    columns = [column for column in every_column if any(row.get(column) is not None for row in rows)]
    numeric = {c for c in columns if all(isinstance(row.get(c), int | float | Figure | None) for row in rows)}

    def line(element: str, cells: Mapping[str, Any]) -> Html:
        styles = {column: "number" if column in numeric else "" for column in columns}
        return tag("tr", *(tag(element, _cell(cells.get(column)), style=styles[column]) for column in columns))

    header = line("th", {column: column[:1].upper() + column[1:] if capitals else column for column in columns})
    body = tag("table", header, *(line("td", row) for row in rows), style="table")
    st.html(tag("div", body, style="scroll"))


def _cell(value: Any) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return number(value)
    if isinstance(value, str):
        return value
    return "" if value is None else str(value)


def number(value: float, decimals: int = 2) -> str:
    """A number with some decimals, or with two significant digits if that takes more. Only zero reads as zero."""
    if value == 0 or not math.isfinite(value):
        return f"{value:.{decimals}f}"
    needed = 1 - math.floor(math.log10(abs(value)))
    return f"{value:.1e}" if needed > _MOST_DECIMALS else f"{value:,.{max(decimals, needed)}f}"


def percent(share: float) -> str:
    return "under 0.01%" if share < _LEAST_SHARE else number(100 * share, 1) + "%"


def searchable(text: str) -> str:
    """Without case or accents, so that "sjogren" finds "Sjögren"."""
    return regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFKD", text.casefold())).strip()


def bar(value: float, longest: float, color: str, label: str) -> Html:
    width = _LONGEST_BAR * max(value / (longest or 1), 0)
    return tag("div", Html(f'<i style="width:{width:.1f}%;background:{color}"></i>'), label, style="bar")


def bars(rows: Sequence[tuple[str, float]]) -> None:
    """A bar for each label and value."""
    longest = max((value for _, value in rows), default=0)
    cells = [html(tag("span", label), bar(value, longest, BLUE, number(value))) for label, value in rows]
    st.html(tag("div", *cells, style="bars"))


def legend(colors: Mapping[str, str]) -> None:
    items = (f'<span><i style="background:{color}"></i>{escape(name)}</span>' for name, color in colors.items())
    st.html(f'<div class="lx-legend">{"".join(items)}</div>')
