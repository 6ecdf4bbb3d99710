"""Facts that the graph holds, asked in wordings that the model has not seen.

Usage: python -m benchmarks.facts WORKSPACE WORDINGS [dev|test]        (WORDINGS is a file of benchmarks/wordings)

Each wording is asked of a few subjects that have its relation and at least two others. Any of the subject's objects by
that relation is right. The two look-ups that it is compared with choose among all the subject's objects: at random, and
by the words that a relation's name shares with the sentence.
"""

import copy
import csv
import random
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from lexigraph import Workspace
from lexigraph.index.terms.forms import same_answer
from lexigraph.models.intervals import mean_interval
from lexigraph.models.masked_words.backbone.gaps import Gap
from lexigraph.models.masked_words.ranker.features import KNOWLEDGE, without
from lexigraph.models.masked_words.ranker.ranking import Ranking
from lexigraph.text.words import STOP_WORDS

SUBJECTS_A_WORDING = 8
LEAST_RELATIONS = 3
MOST_FACTS = 5_000_000
FACTS = """
MATCH (s:Word)-[:NAMES]->(:Concept)-[r:RELATED]->(:Concept)<-[:NAMES]-(o:Word)
RETURN DISTINCT s.text AS subject, r.relation AS relation, o.text AS object
"""


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall("[a-z]+", text.lower()) if word not in STOP_WORDS}


def by_shared_words(relations: dict[str, set[str]], wording: str, right: set[str]) -> float:
    """The chance that an object of the relations that share most words with the wording is right."""
    shared = {relation: len(stems(relation) & stems(wording)) for relation in relations}
    most = max(shared.values())
    return float(
        np.mean(
            [answer in right for relation in relations if shared[relation] == most for answer in relations[relation]]
        )
    )


with Workspace(sys.argv[1]) as workspace:
    model = workspace.mgbert()
    facts: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in workspace.cypher(FACTS, max_rows=MOST_FACTS, timeout=600):
        facts[row["subject"]][row["relation"]].add(same_answer(row["object"]))

rng = random.Random(0)
asked = []
with Path(sys.argv[2]).open(encoding="utf-8") as file:
    for row in csv.DictReader(file, delimiter="\t"):
        subjects = sorted(name for name, own in facts.items() if row["relation"] in own and len(own) >= LEAST_RELATIONS)
        for wording in row[sys.argv[3] if sys.argv[3:] else "test"].split("|"):
            chosen = rng.sample(subjects, min(SUBJECTS_A_WORDING, len(subjects)))
            asked += [(subject, row["relation"], wording) for subject in chosen]
texts = [
    " ".join({"X": subject, "Y": "[MASK]"}.get(word, word) for word in wording.split()) + "."
    for subject, _, wording in asked
]
rights = [facts[subject][relation] for subject, relation, _ in asked]

hits = {
    name: np.zeros(len(asked)) for name in ("base", "no knowledge graph", "a random object", "shared words", "ours")
}
filler = model._term_filler(model._evidence_now())
without_graph = copy.deepcopy(filler.scorer)
without_graph.lacking = KNOWLEDGE
without_graph.reads *= torch.as_tensor(without(KNOWLEDGE))
without_graph.presumed.zero_()
for at, pool in filler.pools([Gap.first_in(text) for text in texts], 1):
    subject, _, wording = asked[at]
    hits["base"][at] = same_answer(model.pieces.names[pool.context.plain.argmax()]) in rights[at]
    hits["a random object"][at] = by_shared_words(facts[subject], "", rights[at])
    hits["shared words"][at] = by_shared_words(facts[subject], wording, rights[at])
    for name, scorer in (("no knowledge graph", without_graph), ("ours", filler.scorer)):
        (first,) = Ranking(pool, scorer).best(1)
        hits[name][at] = same_answer(pool.candidates.forms.spelling[first]) in rights[at]

wordings = np.array([wording for _, _, wording in asked])
shares_a_word = np.array([bool(stems(relation) & stems(wording)) for _, relation, wording in asked])
print(f"{len(asked)} questions in {len(set(wordings))} wordings, {shares_a_word.sum()} with a word of the relation")
for name, own in hits.items():
    low, high = mean_interval(100 * own, wordings)
    parts = f"{100 * own[shares_a_word].mean():.1f} with a shared word, {100 * own[~shares_a_word].mean():.1f} without"
    print(f"{name}: Hits@1 {100 * own.mean():.1f} [{low:.1f}, {high:.1f}]; {parts}")
