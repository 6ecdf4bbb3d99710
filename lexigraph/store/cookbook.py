"""The queries of `cookbook.md`, which is also the manual's page about them."""

import re
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Recipe:
    title: str
    query: str
    note: str = ""


def cookbook() -> list[Recipe]:
    """Useful queries that run on both engines. Some take the parameters `$word` and `$other`."""
    text = files("lexigraph.store").joinpath("cookbook.md").read_text(encoding="utf-8")
    found = re.findall(r"^## ([^\n]+)\n([^#]*?)```cypher\n(.*?)\n```", text, re.M | re.S)
    return [Recipe(title, query, " ".join(note.split())) for title, note, query in found]
