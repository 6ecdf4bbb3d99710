"""What KG2Vec's edges add, as a run has them and under other rules. Each row is trained on the authors' schedule.

A pair is covered if both of its words have a vector or a definition.

Usage: python -m benchmarks.kg2vec WORKSPACE CARD_660 RW        (one with a kg2vec run, whose held-out words are used)
"""

import re
import sys
import time
from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse

from lexigraph import Request, Workspace
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.ingest.test_sets.pairs import read_pairs
from lexigraph.models.imputation.backbone.completion import complete
from lexigraph.models.imputation.backbone.held_out import recover
from lexigraph.models.imputation.backbone.method import Method
from lexigraph.models.imputation.evaluation.similarity import Pair, score, words_of
from lexigraph.models.imputation.paper.features import Centroid
from lexigraph.models.imputation.paper.graph import NO_EDGES, OverlapGraph
from lexigraph.models.imputation.paper.model import PaperModel
from lexigraph.models.imputation.paper.training import AUTHORS
from lexigraph.models.intervals import mean_interval
from lexigraph.vectors.known import Known

OTHER_THRESHOLDS = (0.7, 0.35)
EXAMPLES = 12
WITHOUT_EDGES = "no edges"


class WithStopWords(OverlapGraph):
    def sets_of(self, requests: Sequence[Request]) -> tuple[sparse.csr_array, list[str]]:
        definitions = self._lexicon.definitions(requests)
        columns: dict[str, int] = {}
        cells = set()
        for row, text in zip(definitions.request.tolist(), definitions.text.to_pylist(), strict=True):
            for word in re.findall(r"\w+", text.lower()):
                cells.add((row, columns.setdefault(word, len(columns))))
        ones = np.ones(len(cells), np.float32)
        return sparse.csr_array((ones, np.array(list(cells)).T), (len(requests), len(columns))), list(columns)


def trained_on(graph: OverlapGraph, lexicon: Lexicon, known: Known) -> PaperModel:
    model = PaperModel(lexicon, known, torch.device("cpu"))
    model.graph = graph
    start = time.process_time()
    model.fit(AUTHORS, seed=0)
    spent = time.process_time() - start
    print(f"{graph.weights.nnz // 2:,} edges, {graph.isolated_share:.0%} of the nodes isolated, {spent:.0f} s of CPU")
    return model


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


def show_edges(graph: OverlapGraph, words: list[str], gains: np.ndarray) -> None:
    """What edges do to the held-out words that have some, and the neighbours of a few that they harm."""
    weights = graph.weights_of([Request(word) for word in words])
    linked = np.diff(weights.indptr) > 0
    print(f"{linked.mean():.1%} of the held-out words have an edge. Edges add {gains[linked].mean():.1f} points to")
    print(f"their recovery, and {gains[~linked].mean():.1f} to that of the others.")
    for at in np.flatnonzero(linked & (gains < 0))[:EXAMPLES]:
        others = [graph.known_nodes.words[node] for node in weights[[at]].indices]
        print(f"  {words[at]}, with {len(others)} edges:", *others[:EXAMPLES])


def main(folder: str, card_file: str, rw_file: str) -> None:
    with Workspace(folder) as workspace:
        model = workspace.kg2vec()
        run, lexicon = model._run, model._now().lexicon
    known = model._known.without(run.held_out)
    card, rw = read_pairs(card_file), read_pairs(rw_file)
    graphs = {
        WITHOUT_EDGES: OverlapGraph(lexicon, known, NO_EDGES),
        "as in a run": OverlapGraph(lexicon, known),
        "with stop words": WithStopWords(lexicon, known),
    }
    graphs |= {f"above {threshold}": OverlapGraph(lexicon, known, threshold) for threshold in OTHER_THRESHOLDS}
    methods: dict[str, Method] = {name: trained_on(graph, lexicon, known) for name, graph in graphs.items()}
    methods["node features"] = Centroid(lexicon, known)
    card_covered = covered(model._known, methods["node features"], card)

    print(f"graph | recovery | gain over no edges | Card-660 | its {len(card_covered)} covered pairs | RW")
    hits = {}
    for name, method in methods.items():
        guesses = method.guess([Request(word) for word in run.held_out])
        hits[name] = 100.0 * recover(known.table, run.held_out, guesses, model._known.hidden).hits
        gains = hits[name] - hits[WITHOUT_EDGES]
        correlations = [spearman(model._known, method, pairs) for pairs in (card, card_covered, rw)]
        gain = with_interval(gains.mean(), mean_interval(gains))
        print(name, f"{hits[name].mean():.1f}", gain, *correlations, sep=" | ")
    show_edges(graphs["as in a run"], run.held_out, hits["as in a run"] - hits[WITHOUT_EDGES])


if __name__ == "__main__":
    main(*sys.argv[1:])
