"""What KG2Vec's edges add, under the rule that a run uses and under the paper's own.

A run's graph has every defined word that lacks a vector, and at most ten overlaps a word. The paper's has only the
words that are asked about, and no cap. Each row is trained on the authors' schedule. A pair is covered if both of its
words have a vector or a definition.

Usage: python -m benchmarks.kg2vec WORKSPACE CARD_660 RW        (its last kg2vec run is of `--preset paper`)
"""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from lexigraph import Request, Workspace
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.ingest.test_sets.pairs import read_pairs
from lexigraph.models.imputation.backbone.completion import complete
from lexigraph.models.imputation.backbone.held_out import recover
from lexigraph.models.imputation.backbone.method import Guesses, Method
from lexigraph.models.imputation.evaluation.similarity import Pair, score, words_of
from lexigraph.models.imputation.paper.features import Centroid, definition_sets
from lexigraph.models.imputation.paper.gcn import receptive_field, row_normalise
from lexigraph.models.imputation.paper.graph import THRESHOLD, OverlapGraph
from lexigraph.models.imputation.paper.training import AUTHORS, fit
from lexigraph.models.intervals import mean_interval
from lexigraph.vectors.known import Known

LOWER_THRESHOLDS = (0.3, 0.2)
ROWS_AT_ONCE = 1_000
EXAMPLES = 12
NO_EDGES = "no edges"


@dataclass
class LookUp:
    """A method that has its answers ready."""

    words: list[str]
    guesses: Guesses

    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        place = {word: at for at, word in enumerate(self.words)}
        rows = [place[request.word] for request in requests]
        return Guesses(self.guesses.vectors[rows], self.guesses.found[rows])


def with_stop_words(lexicon: Lexicon, requests: list[Request]) -> sparse.csr_array:
    definitions = lexicon.definitions(requests)
    columns: dict[str, int] = {}
    cells = set()
    for row, text in zip(definitions.request.tolist(), definitions.text.to_pylist(), strict=True):
        for word in re.findall(r"\w+", text.lower()):
            cells.add((row, columns.setdefault(word, len(columns))))
    return sparse.csr_array((np.ones(len(cells), np.float32), np.array(list(cells)).T), (len(requests), len(columns)))


def overlaps_above(sets: sparse.csr_array, threshold: float) -> sparse.csr_array:
    sizes = np.diff(sets.indptr)
    blocks = []
    for start in range(0, len(sizes), ROWS_AT_ONCE):
        shared = (sets[start : start + ROWS_AT_ONCE] @ sets.T).toarray()
        jaccard = shared / np.maximum(sizes[start : start + ROWS_AT_ONCE, None] + sizes - shared, 1)
        np.fill_diagonal(jaccard[:, start:], 0)
        blocks.append(sparse.csr_array(jaccard * (jaccard > threshold)))
    return sparse.vstack(blocks, format="csr")


def on_the_papers_graph(lexicon: Lexicon, known: Known, asked: list[str]) -> dict[str, Method]:
    nodes, rows = OverlapGraph(lexicon, known, edges=False).known_nodes
    words = [lexicon.words[node] for node in nodes] + asked
    requests = [Request(word) for word in words]
    centroids = Centroid(lexicon, known).guess(requests)
    features, targets = torch.as_tensor(centroids.vectors), torch.as_tensor(known.table.matrix[rows])
    sets, _ = definition_sets(lexicon, requests)
    graphs = {"the paper's rule": overlaps_above(with_stop_words(lexicon, requests), THRESHOLD)}
    for threshold in (THRESHOLD, *LOWER_THRESHOLDS):
        graphs[f"no stop words, above {threshold}"] = overlaps_above(sets, threshold)

    methods: dict[str, Method] = {}
    for name, weights in graphs.items():
        linked = np.diff(weights.indptr) > 0
        print(f"{name}: {weights.nnz // 2:,} edges, which reach {linked[: len(rows)].mean():.1%} of the known nodes")
        adjacency = row_normalise(weights)
        network, _ = fit(adjacency, features, targets, AUTHORS, seed=0)
        inputs, blocks = receptive_field(adjacency, np.arange(len(words)))
        vectors = network(features[inputs], blocks).detach().numpy()
        methods[name] = LookUp(words, Guesses(vectors, centroids.found))
    return methods


def with_interval(value: float, interval: list[float]) -> str:
    return f"{value:.1f} [{interval[0]:.1f}, {interval[1]:.1f}]"


def spearman(known: Known, method: Method, pairs: list[Pair]) -> str:
    done = complete(known, method, [Request(word) for word in words_of(pairs)])
    scores = score(pairs, done.vectors, done.found)
    return with_interval(scores["spearman"], scores["spearman_interval"])


def covered(known: Known, method: Method, pairs: list[Pair]) -> list[Pair]:
    words = words_of(pairs)
    found = dict(zip(words, complete(known, method, [Request(word) for word in words]).found, strict=True))
    return [pair for pair in pairs if found[pair[0]] and found[pair[1]]]


def show_edges(lexicon: Lexicon, weights: sparse.csr_array, words: list[str], gains: np.ndarray) -> None:
    """What the run's edges do to the held-out words that have some, and the neighbours of a few that they harm."""
    nodes = lexicon.closest(words, lexicon.defined)
    linked = np.diff(weights.indptr)[nodes] > 0
    print(f"{linked.mean():.1%} of the held-out words have an edge. Edges add {gains[linked].mean():.1f} points to")
    print(f"their recovery, and {gains[~linked].mean():.1f} to that of the others.")
    for node in nodes[linked & (gains < 0)][:EXAMPLES]:
        print(f"  {lexicon.words[node]}:", *(lexicon.words[other] for other in weights[[node]].indices[:EXAMPLES]))


def main(folder: str, card_file: str, rw_file: str) -> None:
    with Workspace(folder) as workspace:
        model = workspace.kg2vec()
        run, lexicon = model._run, model._now().lexicon
    known = model._known.without(run.held_out)
    card, rw = read_pairs(card_file), read_pairs(rw_file)
    unknown = [word for word in words_of(card + rw) if known.rows([word])[0] < 0]
    as_run = run.paper_model(lexicon, known)
    methods: dict[str, Method] = {
        NO_EDGES: run.paper_model(lexicon, known, edges=False),
        "node features": Centroid(lexicon, known),
        "the run": as_run,
    }
    methods |= on_the_papers_graph(lexicon, known, list(dict.fromkeys(run.held_out + unknown)))
    card_covered = covered(model._known, methods["node features"], card)

    print(f"graph | recovery | gain over no edges | Card-660 | its {len(card_covered)} covered pairs | RW")
    hits = {}
    for name, method in methods.items():
        guesses = method.guess([Request(word) for word in run.held_out])
        hits[name] = 100.0 * recover(known.table, run.held_out, guesses, model._known.hidden).hits
        gains = hits[name] - hits[NO_EDGES]
        correlations = [spearman(model._known, method, pairs) for pairs in (card, card_covered, rw)]
        gain = with_interval(gains.mean(), mean_interval(gains))
        print(name, f"{hits[name].mean():.1f}", gain, *correlations, sep=" | ")
    show_edges(lexicon, as_run.graph.weights, run.held_out, hits["the run"] - hits[NO_EDGES])


if __name__ == "__main__":
    main(*sys.argv[1:])
