"""Imputation speed, beside the definition centroid and gensim's `most_similar` on the same words and table.

Usage: python -m benchmarks.impute WORKSPACE        (one with a default kg2vec run)
"""

import statistics
import sys
from functools import partial

import numpy as np
from gensim.models import KeyedVectors

from benchmarks.measure import seconds
from lexigraph import Request, Workspace
from lexigraph.models.imputation.paper.features import Centroid

IN_BULK = 20_000
ONE_AT_A_TIME = 50

with Workspace(sys.argv[1]) as workspace:
    model = workspace.kg2vec()
lexicon = model._now().lexicon
known = model._known
shuffled = np.random.default_rng(0).permutation(len(lexicon.words))
first, *unknown = model.lacks([lexicon.words[node] for node in shuffled[: 5 * IN_BULK]])
single = unknown[:ONE_AT_A_TIME]
bulk = unknown[ONE_AT_A_TIME : ONE_AT_A_TIME + IN_BULK]
print(f"first word: {seconds(lambda: model.impute(first)):.1f} s")

ours = len(bulk) / seconds(lambda: model.vectors(bulk))
peer = len(bulk) / seconds(lambda: Centroid(lexicon, known).guess([Request(word) for word in bulk]))
print(f"bulk: {ours:,.0f} words/s, {ours / peer:.2f}x the centroid's {peer:,.0f}")

table = KeyedVectors(known.table.width)
table.add_vectors(known.table.words, known.table.matrix)
ours = statistics.median(seconds(partial(model.impute, word)) for word in single)
peer = statistics.median(seconds(partial(table.most_similar, word)) for word in known.table.words[:ONE_AT_A_TIME])
print(f"one warm word: {1000 * ours:.0f} ms, {ours / peer:.1f}x gensim's search alone ({1000 * peer:.0f} ms)")
