"""Training the graph convolutions to give the known nodes their own vectors."""

import math
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from lexigraph.core.progress import add_loss, track
from lexigraph.models.imputation.paper.gcn import GCN, receptive_field


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    learning_rate: float


AUTHORS = Schedule(250, 400, 7.5e-4)
BRIEF = Schedule(20, 256, 1e-3)  # For KG2Vec as a baseline of another model, which should not wait long for it.

FEWEST_STEPS = 200  # A small graph has few batches, so it may need more epochs than a schedule's.


def adapted(schedule: Schedule, nodes: int, epochs: int | None, batch_size: int | None) -> Schedule:
    """The schedule for a graph with this many known nodes, and with what the user chose."""
    batch_size = batch_size or schedule.batch_size
    batches = max(math.ceil(nodes / batch_size), 1)
    return Schedule(epochs or max(schedule.epochs, FEWEST_STEPS // batches), batch_size, schedule.learning_rate)


def batches_of(adjacency: sparse.csr_array, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Nodes that are joined stay together. Otherwise every batch would have to compute each large clique."""
    count, components = connected_components(adjacency, directed=False)
    order = np.lexsort((rng.permutation(len(components)), rng.permutation(count)[components]))
    return np.array_split(order, math.ceil(len(order) / size))


def fit(
    adjacency: sparse.csr_array, features: Tensor, targets: Tensor, schedule: Schedule, seed: int
) -> tuple[GCN, list[float]]:
    """Minimise the mean squared error with Adam. Returns each epoch's loss.

    The batches are drawn once and only their order changes, so each one's part of the graph is worked out once.
    """
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = GCN(features.shape[1]).to(features.device)
    can_fuse = features.is_cpu or features.is_cuda
    optimizer = torch.optim.Adam(network.parameters(), schedule.learning_rate, fused=can_fuse)
    batches = []
    for rows in batches_of(adjacency, schedule.batch_size, rng):
        inputs, blocks = receptive_field(adjacency, rows)
        batches.append((features[inputs], blocks, targets[rows]))

    losses: list[float] = []
    for _ in track(range(schedule.epochs), "Training KG2Vec"):
        total = 0.0
        for number in rng.permutation(len(batches)):
            own_features, blocks, own_targets = batches[number]
            loss = torch.nn.functional.mse_loss(network(own_features, blocks), own_targets)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item()
        add_loss(losses, total / len(batches))
    return network, losses
