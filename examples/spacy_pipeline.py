"""A spaCy component that marks a workspace's concepts as entities, and follows each change to the glossary.

python examples/spacy_pipeline.py WORKSPACE "We counted two varroa mites."
"""

import sys
from collections.abc import Callable

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans

from lexigraph import Workspace


@Language.factory("lexigraph")
def make_component(nlp: Language, name: str, workspace: str) -> Callable[[Doc], Doc]:
    opened = Workspace(workspace)

    def mark(doc: Doc) -> Doc:
        spans = [
            doc.char_span(mention.start, mention.end, "CONCEPT", kb_id=mention.concepts[0], alignment_mode="expand")
            for mention in opened.annotate(doc.text, concepts=True).mentions
        ]
        doc.ents = filter_spans([*spans, *doc.ents])
        return doc

    return mark


if __name__ == "__main__":
    pipeline = spacy.blank("en")
    pipeline.add_pipe("lexigraph", config={"workspace": sys.argv[1]})
    for entity in pipeline(sys.argv[2]).ents:
        print(entity.text, entity.kb_id_, sep="\t")
