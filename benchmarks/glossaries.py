"""A manual's glossary, terms, tags and suggestions: python -m benchmarks.glossaries WORKSPACE [SEED]

The workspace is made by `add MANUAL`. The entries of each glossary in HTML are compared with its own `<dt>` elements.
The rest is printed for a reader to judge.
"""

import random
import sys

from lxml import html

from lexigraph import Workspace
from lexigraph.core.graph import among
from lexigraph.index.index import FixedIndex
from lexigraph.operations.terms.suggesting import suggestions_for

SENTENCES = 3_000
TAGS = 50
AROUND = 40


def compare_with_markup(workspace: Workspace, name: str, path: str) -> None:
    names = {own for entry in workspace.glossary(name) if entry.definition for own in (entry.term, *entry.synonyms)}
    terms = [" ".join(term.text_content().split()).rstrip("¶") for term in html.parse(path).iter("dt")]
    lost = [term for term in terms if term not in names and not names >= {*term.rstrip(")").split(" (")}]
    print(f"{name}: {len(terms)} terms in its markup, and of those lost: {lost}")


def print_tags(workspace: Workspace, corpus: str, chance: random.Random) -> None:
    marked = workspace.annotate_all(chance.sample(workspace.sentences(corpus), SENTENCES), concepts=True)
    for text, span in chance.sample([(one.text, span) for one in marked for span in one.mentions], TAGS):
        before, after = text[: span.start][-AROUND:], text[span.end :][:AROUND]
        print(f"{before}[{text[span.start : span.end]}]{after} -> {span.concepts[0]}")


def print_suggestions(workspace: Workspace) -> None:
    text = workspace._storage.read_index(lambda index: index.text)
    without_it = FixedIndex(None, text.where(~among(text.documents["name"], ["glossary.html"])[text.document]))
    terms = [entry.term.partition(" (")[0] for entry in workspace.glossary("glossary")]
    found = [own.definitions for own in suggestions_for(without_it, [[term] for term in terms])]
    print(f"Without the glossary's page, {sum(map(bool, found))} of its {len(terms)} terms have a suggestion.")
    for term, own in zip(terms, found, strict=True):
        if own:
            print(f"{term}: {own[0].text}")


with Workspace(sys.argv[1]) as opened:
    for source in opened.status().sources:
        if source.kind == "definitions":
            compare_with_markup(opened, source.name, source.details["reading"]["paths"][0])
        elif source.kind == "corpus":
            print("; ".join(term.term for term in opened.terms(source.name, 100)))
            print_tags(opened, source.name, random.Random(int(sys.argv[2]) if sys.argv[2:] else 0))
    print_suggestions(opened)
