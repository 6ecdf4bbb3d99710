"""How often `fill` finds a hidden word, however many pieces it has. One random word of each test sentence is hidden.

Usage: python -m benchmarks.whole_words WORKSPACE        (the newest mgbert run's corpus has a test split)
"""

import re
import sys
import time

import numpy as np

from lexigraph import Workspace
from lexigraph.models.intervals import mean_interval

SENTENCES = 500

with Workspace(sys.argv[1]) as workspace:
    model = workspace.mgbert()
    corpus = next(run.settings["corpus"] for run in workspace.status().runs if run.name == model.name)
    fresh = sorted(set(workspace.sentences(corpus, "test")) - set(workspace.sentences(corpus)))
rng, texts, answers = np.random.default_rng(0), [], []
for text in rng.permutation(fresh)[:SENTENCES].tolist():
    if found := list(re.finditer(r"\b[A-Za-z]+\b", text)):
        word = found[rng.integers(len(found))]
        texts.append(f"{text[: word.start()]}[MASK]{text[word.end() :]}")
        answers.append(word[0].lower())
long = np.array([len(ids) > 1 for ids in model.pieces.encode(answers)])
print(f"{len(texts)} words, of which {long.sum()} have several pieces")

hits = {}
for name, options in (("base", {"baseline": True}), ("--pieces", {"pieces": True}), ("whole words", {})):
    model.fill(texts[0], **options)
    start, filled = time.perf_counter(), model.fill_all(texts, **options)
    rate = len(texts) / (time.perf_counter() - start)
    right = np.array([[p.word.lower() == word for p in f.predictions] for f, word in zip(filled, answers, strict=True)])
    hits[name], top = 100.0 * right[:, 0], 100.0 * right.any(axis=1)
    print(f"{name}: Hits@1 {hits[name].mean():.1f}, Hits@5 {top.mean():.1f}, {rate:.1f} sentences/s")
    print(f"  on the long words: {hits[name][long].mean():.1f} and {top[long].mean():.1f}")
print(
    "whole words add [{:.1f}, {:.1f}] points of Hits@1".format(*mean_interval(hits["whole words"] - hits["--pieces"]))
)
