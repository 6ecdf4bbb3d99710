"""Throughput of `fill --file`, with and without `--pieces`, beside the `transformers` pipeline.

Usage: python -m benchmarks.masked_words WORKSPACE RUN [LARGER_WORKSPACE]

RUN is a default mgbert run whose corpus has a test split. The newest run of LARGER_WORKSPACE fills the same sentences,
to show what a larger corpus costs. Rates are by CPU time and by the clock: on a busy machine only the first holds.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from transformers import pipeline

from lexigraph import Workspace
from lexigraph.models.masked_words.backbone import masks
from lexigraph.models.masked_words.backbone.precision import resolved

SENTENCES = 400
WARM_UP = 40

with Workspace(sys.argv[1]) as workspace:
    model = workspace.mgbert(sys.argv[2])
    corpus = next(run.settings["corpus"] for run in workspace.status().runs if run.name == model.name)
    test = workspace.sentences(corpus, "test")
pieces = model.pieces
asked = masks.sample_masks(masks.encode(test, pieces), pieces, SENTENCES, np.random.default_rng(0))
texts = [pieces.spell(mask.hidden(pieces)) for mask in asked]


def rates(fill: Callable[[list[str]], object]) -> np.ndarray:
    """Sentences a second of CPU, and a second of the clock."""
    fill(texts[:WARM_UP])
    start = np.array([time.process_time(), time.perf_counter()])
    fill(texts)
    return len(texts) / (np.array([time.process_time(), time.perf_counter()]) - start)


def show(name: str, own: np.ndarray, peer_name: str, peer: np.ndarray) -> None:
    by_cpu, by_clock = own / peer
    print(f"{name}: {own[1]:.0f} sentences/s; {by_clock:.2f}x {peer_name}, and {by_cpu:.2f}x by CPU time")


peer = pipeline("fill-mask", model.settings.base, device="cpu")
by_batch = {size: rates(partial(peer, batch_size=size)) for size in (8, 16, 32)}
best = max(by_batch, key=lambda size: by_batch[size][0])
print(f"pipeline, fp32, batch {best}: {by_batch[best][1]:.0f} sentences/s")
default_precision = resolved("auto", model.device)
for precision in dict.fromkeys(("fp32", default_precision, "int8")):
    by_pieces = rates(partial(model.fill_all, pieces=True, precision=precision))
    show(f"--pieces, {precision}", by_pieces, "the pipeline", by_batch[best])
    whole = rates(partial(model.fill_all, precision=precision, read=False))
    show(f"whole terms, {precision}", whole, "--pieces", by_pieces)
    if precision == default_precision and sys.argv[3:]:
        with Workspace(sys.argv[3]) as workspace:
            larger = workspace.mgbert()
        show("the larger corpus, --pieces", rates(partial(larger.fill_all, pieces=True)), "the smaller", by_pieces)
        show("the larger corpus, whole terms", rates(partial(larger.fill_all, read=False)), "the smaller", whole)
