"""KG2Vec as published, against dense transcriptions of the paper's equations."""

import random

import numpy as np
import pytest
import torch
from scipy import sparse

from lexigraph.index.words.lexicon import Lexicon, Request
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.models.imputation.paper.gcn import GCN, receptive_field, row_normalise
from lexigraph.models.imputation.paper.graph import OverlapGraph
from lexigraph.models.imputation.paper.training import AUTHORS, BRIEF, Schedule, adapted, batches_of, fit
from lexigraph.vectors.known import Known
from lexigraph.vectors.table import VectorTable
from tests.samples import index_of


def random_weights(size, seed, density):
    upper = sparse.triu(sparse.random_array((size, size), density=density, rng=seed), 1)
    return sparse.csr_array(upper + upper.T)


@pytest.mark.parametrize("density", [0.02, 0.05, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_kg2vec_is_equation_3(seed, density):
    weights, network, features = random_weights(40, seed, density), GCN(5), torch.randn(40, 5)
    s, hidden = torch.tensor(weights.toarray(), dtype=torch.float32), features
    for depth, layer in enumerate(network.layers):
        mixed = torch.stack([(hidden[v] + s[v] @ hidden) / (1 + s[v].sum()) for v in range(40)])
        hidden = mixed @ layer.weight.T + layer.bias
        hidden = hidden.relu() if depth < 2 else hidden
    rows = np.array([7, 3, 7, 20])
    inputs, blocks = receptive_field(row_normalise(weights), rows)
    torch.testing.assert_close(network(features[inputs], blocks), hidden[rows])
    assert [layer.out_features for layer in GCN(300).layers] == [400, 400, 300]


def test_training_in_one_batch_is_adam_on_the_whole_graph():
    adjacency, features, targets = row_normalise(random_weights(40, 0, 0.05)), torch.randn(40, 5), torch.randn(40, 5)
    _, losses = fit(adjacency, features, targets, Schedule(4, 40, 1e-3), seed=1)
    torch.manual_seed(1)
    network = GCN(5)
    optimizer = torch.optim.Adam(network.parameters(), 1e-3)
    for found in losses:
        loss = ((network(features, [adjacency] * 3) - targets) ** 2).mean()
        assert found == pytest.approx(loss.item(), rel=1e-4)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    assert len(losses) == 4 and losses[-1] < losses[0]


def test_the_presets_schedule_is_the_authors_and_a_small_graph_trains_longer():
    assert adapted(AUTHORS, 9_000, None, None) == (250, 400, 7.5e-4)
    assert adapted(BRIEF, 100, None, None).epochs == 200 and adapted(AUTHORS, 100, 3, 8)[:2] == (3, 8)


@pytest.mark.parametrize("seed", range(3))
def test_the_edges_are_every_overlap_above_the_threshold(seed, monkeypatch):
    monkeypatch.setattr("lexigraph.models.imputation.paper.graph.ROWS_AT_ONCE", 7)
    chance, knowledge = random.Random(seed), Knowledge("test")
    names = [a + b + "x" for a in "bcdfghjk" for b in "aeiou"]
    sets = {name: set(chance.sample(["red", "bird", "tall", "tree", "fish"], chance.randint(1, 4))) for name in names}
    sets[names[-1]].add("unshared")
    for name, words in sets.items():
        knowledge.define(name, "the " + " ".join(sorted(words)))
    known = Known(VectorTable(names[:30], np.eye(30)))
    graph = OverlapGraph(Lexicon(index_of(knowledge.graph())), known)
    nodes = graph.known_nodes.words

    def expected(words):
        overlaps = np.array([[len(sets[a] & sets[b]) / len(sets[a] | sets[b]) for b in nodes] for a in words])
        return overlaps * (overlaps > 0.5)

    assert nodes == names[6:30] and graph.weights.nnz
    assert graph.weights.toarray() == pytest.approx(expected(nodes) - np.eye(24))
    assert graph.weights_of([Request(name) for name in names[30:]]).toarray() == pytest.approx(expected(names[30:]))


def test_batches_hold_each_node_once_and_split_few_cliques():
    cliques = sparse.block_diag([np.ones((5, 5))] * 20, format="csr")
    batches = batches_of(cliques, 25, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(100))
    assert [len(set(batch // 5)) for batch in batches] == [5] * 4
