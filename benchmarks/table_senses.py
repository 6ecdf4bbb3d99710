"""A manual's terms in a table's space, for a reader to judge: python -m benchmarks.table_senses WORKSPACE

The workspace has a manual and a default kg2vec run. The terms are drawn at random: about half from the glossary's
headwords that the table has, and the rest from the best mined terms that it lacks.
"""

import random
import sys

from lexigraph import Workspace

IN_THE_TABLE = 12
LACKING = 13
BEST_TERMS = 300
HEADWORDS = "MATCH (w:Word)-[:DEFINED_AS {source: 'glossary'}]->() RETURN DISTINCT w.text AS text ORDER BY text"

with Workspace(sys.argv[1]) as workspace:
    model = workspace.kg2vec()
    headwords = [row["text"] for row in workspace.cypher(HEADWORDS)]
    known = [word for word in headwords if model._known.row(word) >= 0]
    lacking = [term.term for term in workspace.terms()[:BEST_TERMS] if model._known.row(term.term) < 0]
    chance = random.Random(0)
    for answer in model.impute_all(chance.sample(known, IN_THE_TABLE) + chance.sample(lacking, LACKING), top=6):
        how = "kept" if answer.known else f"{'set aside' if answer.set_aside else 'imputed'}, {answer.confidence:.2f}"
        print(f"{answer.word} ({how}):", *(near.word for near in answer.neighbors))
