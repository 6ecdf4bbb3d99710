"""How often `fill` finds a hidden word, however many pieces it has. One random word of each test sentence is hidden.

Usage: python -m benchmarks.whole_words WORKSPACE        (the newest mgbert run's corpus has a test split)
"""

import re
import sys
import time

import numpy as np

from lexigraph import Filled, Workspace
from lexigraph.models.intervals import mean_interval

SENTENCES = 500
BASELINE_TOP = 100  # The base model also answers with pieces such as `##s`. Enough to leave five words without them.


def five_words(filled: Filled) -> list[str]:
    words = [prediction.word for prediction in filled.predictions]
    whole = [word.lower() for word in words if not re.fullmatch(r"##.+|\[\w+\]", word)]
    return (whole + [""] * 5)[:5]


with Workspace(sys.argv[1]) as workspace:
    model = workspace.mgbert()
    corpus = next(run.settings["corpus"] for run in workspace.status().runs if run.name == model.name)
    fresh = sorted(set(workspace.sentences(corpus, "test")) - set(workspace.sentences(corpus)))
rng = np.random.default_rng(0)
texts = []
answers = []
for text in rng.permutation(fresh)[:SENTENCES].tolist():
    if found := list(re.finditer(r"\b[A-Za-z]+\b", text)):
        word = found[rng.integers(len(found))]
        texts.append(f"{text[: word.start()]}[MASK]{text[word.end() :]}")
        answers.append(word[0].lower())
long = np.array([len(ids) > 1 for ids in model.pieces.encode(answers)])
print(f"{len(texts)} words, of which {long.sum()} have several pieces")

hits = {}
for name, options in (
    ("base", {"baseline": True, "top": BASELINE_TOP}),
    ("--pieces", {"pieces": True}),
    ("whole words", {}),
):
    model.fill(texts[0], read=False, **options)
    start = time.perf_counter()
    filled = model.fill_all(texts, read=False, **options)
    rate = len(texts) / (time.perf_counter() - start)
    right = np.array([five_words(one) for one in filled]) == np.array(answers)[:, None]
    hits[name] = np.where(right[:, 0], 100.0, 0.0)
    top = np.where(right.any(axis=1), 100.0, 0.0)
    print(f"{name}: Hits@1 {hits[name].mean():.1f}, Hits@5 {top.mean():.1f}, {rate:.1f} sentences/s")
    print(f"  on the long words: {hits[name][long].mean():.1f} and {top[long].mean():.1f}")
print(
    "whole words add [{:.1f}, {:.1f}] points of Hits@1".format(*mean_interval(hits["whole words"] - hits["--pieces"]))
)
