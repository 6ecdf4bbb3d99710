"""KG2Vec as published, against dense transcriptions of the paper's equations."""

import numpy as np
import pytest
import torch
from scipy import sparse

from lexigraph.models.imputation.paper.gcn import GCN, receptive_field, row_normalise
from lexigraph.models.imputation.paper.training import AUTHORS, BRIEF, Schedule, adapted, fit


def random_weights(size, seed, density):
    upper = sparse.triu(sparse.random_array((size, size), density=density, rng=seed), 1)
    return sparse.csr_array(upper + upper.T)


@pytest.mark.parametrize("seed", range(3))
def test_kg2vec_is_equation_3(seed):
    weights, network, features = random_weights(40, seed, 0.05), GCN(5), torch.randn(40, 5)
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
    adjacency, features, targets = row_normalise(random_weights(40, 0, 0.05)), torch.randn(40, 5), torch.randn(25, 5)
    _, losses = fit(adjacency, features, targets, Schedule(4, 25, 1e-3), seed=1)
    torch.manual_seed(1)
    network = GCN(5)
    optimizer = torch.optim.Adam(network.parameters(), 1e-3)
    for found in losses:
        loss = ((network(features, [adjacency] * 3)[:25] - targets) ** 2).mean()
        assert found == pytest.approx(loss.item(), rel=1e-4)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    assert len(losses) == 4 and losses[-1] < losses[0]


def test_the_presets_schedule_is_the_authors_and_a_small_graph_trains_longer():
    assert adapted(AUTHORS, 9_000, None, None) == (250, 400, 7.5e-4)
    assert adapted(BRIEF, 100, None, None).epochs == 200 and adapted(AUTHORS, 100, 3, 8)[:2] == (3, 8)
