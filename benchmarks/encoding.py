"""The encoder and `similar` beside sentence-transformers: python -m benchmarks.encoding WORKSPACE

The workspace has a large ontology, such as MEDIC. Times are CPU times.
"""

import random
import sys
from collections.abc import Callable
from time import process_time

import torch
from sentence_transformers import SentenceTransformer, util

from lexigraph import Workspace
from lexigraph.models.imputation.settings import DEFAULT_ENCODER

TEXTS = 4_000
QUERIES = 100


def cpu_seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


with Workspace(sys.argv[1]) as workspace:
    space = workspace.field()
    vectors = space._linker().space
    texts = random.Random(0).sample(vectors.concepts.names, TEXTS)
    peer = SentenceTransformer(DEFAULT_ENCODER, device="cpu")
    ours, theirs = (
        min(cpu_seconds(lambda embed=embed: embed(texts)) for _ in range(2))
        for embed in (space._kept.encoder.embed, peer.encode)
    )
    cosines = (space._kept.encoder.embed(texts[:QUERIES]) * peer.encode(texts[:QUERIES])).sum(axis=1)
    print(f"Embedding: {theirs / ours:.1f}x its rate. The least cosine with its vectors is {cosines.min():.4f}.")

    names = torch.as_tensor(vectors._names)
    queries = [f"{text} type" for text in texts[:QUERIES]]
    theirs = cpu_seconds(
        lambda: [util.semantic_search(peer.encode(one, convert_to_tensor=True), names) for one in queries]
    )
    ours = cpu_seconds(lambda: [workspace.similar(one, concepts=True) for one in queries])
    print(f"A search of {len(names):,} names: {1000 * ours / QUERIES:.0f} ms, {ours / theirs:.2f}x its time.")
