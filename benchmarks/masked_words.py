"""Throughput of `fill --file --pieces` beside the `transformers` pipeline, and a paper-preset step beside BERT's.

Usage: python benchmarks/masked_words.py WORKSPACE RUN        (a default mgbert run whose corpus has a test split)
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from transformers import pipeline

from lexigraph import Workspace
from lexigraph.models.mgbert import masks
from lexigraph.models.mgbert.finetune import FineTuner, epoch_batches, new_accelerator
from lexigraph.models.mgbert.graphs import add_paper_layer, paper_graphs
from lexigraph.models.mgbert.network import MaskedLM

SENTENCES, STEPS = 400, 8


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


with Workspace(sys.argv[1]) as workspace:
    model = workspace.mgbert(sys.argv[2])
    corpus = next(run.settings["corpus"] for run in workspace.status().runs if run.name == model.name)
    train, test = workspace.sentences(corpus), workspace.sentences(corpus, "test")
pieces, settings, rng = model.pieces, model.settings, np.random.default_rng(0)
asked = masks.sample_masks(masks.encode(test, pieces), pieces, SENTENCES, rng)
texts = [pieces.spell(mask.hidden(pieces)) for mask in asked]

peer = pipeline("fill-mask", settings.base, device="cpu")
peer(texts[:8])
rates = {size: len(texts) / seconds(partial(peer, texts, batch_size=size)) for size in (4, 8, 16, 32)}
best = max(rates, key=rates.__getitem__)
print(f"pipeline, fp32, batch {best}: {rates[best]:.0f} sentences/s")
for precision in ("fp32", "int8"):
    fill = partial(model.fill_all, pieces=True, precision=precision)
    fill(texts[:8])
    start, answers = time.perf_counter(), fill(texts)
    rate = len(texts) / (time.perf_counter() - start)
    hits = np.mean([a.predictions[0].word == pieces.names[m.answer] for a, m in zip(answers, asked, strict=True)])
    print(f"ours, {precision}: {rate:.0f} sentences/s, {rate / rates[best]:.1f}x, Hits@1 {100 * hits:.1f}")

plain, graphed = MaskedLM.load(settings.base), MaskedLM.load(settings.base)
add_paper_layer(graphed, paper_graphs(model._prior.graph, pieces, "KPT"), settings)
tuners = [FineTuner(network, pieces, settings, new_accelerator()) for network in (plain, graphed)]
batches = epoch_batches(masks.encode(train, pieces), pieces, settings, 0)[: STEPS + 1]
times = [[seconds(partial(tuner.step, batch, 100)) for tuner in tuners] for batch in batches][1:]
print(f"a paper-preset step costs {statistics.median(ours / bert for bert, ours in times):.2f}x a BERT step")
