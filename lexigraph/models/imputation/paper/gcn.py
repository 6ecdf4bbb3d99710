"""KG2Vec's graph convolutions:

    hᵥᵗ = ReLU(Wᵗ Σ_{u ∈ N(v) ∪ {v}} s_vu hᵤᵗ⁻¹ / C + bᵗ),   C = 1 + Σ_{u ∈ N(v)} s_vu          (equation 3)

There are three, and the last has no ReLU.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

# The paper's T. It states no hidden width, so ours is a little over the 300 of its tables.
LAYERS = 3
HIDDEN = 400

DENSE_SHARE = 0.1  # A block that is fuller, as a clique's is, is multiplied faster as a dense one.


def row_normalise(weights: sparse.csr_array) -> sparse.csr_array:
    """s_vu / C, with s_vv = 1."""
    looped = weights + sparse.eye_array(weights.shape[0])
    divide_by_c = sparse.diags_array(1 / looped.sum(axis=1))
    return sparse.csr_array(divide_by_c @ looped).astype(np.float32)


def receptive_field(adjacency: sparse.csr_array, rows: np.ndarray) -> tuple[np.ndarray, list[sparse.csr_array]]:
    """The nodes that reach `rows` within the network's depth, and each layer's part of the adjacency, first to last.

    Running the network on those gives exactly what it would give for `rows` on the whole graph.
    """
    blocks = []
    for _ in range(LAYERS):
        block = adjacency[rows]
        rows, columns = np.unique(block.indices, return_inverse=True)
        blocks.append(sparse.csr_array((block.data, columns, block.indptr), shape=(block.shape[0], len(rows))))
    return rows, blocks[::-1]


class GCN(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        sizes = (width, *[HIDDEN] * (LAYERS - 1), width)
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))

    def forward(self, features: Tensor, blocks: Sequence[sparse.csr_array]) -> Tensor:
        """`features` is nodes × width. Each block is its layer's output nodes × input nodes."""
        hidden = features
        for depth, (layer, block) in enumerate(zip(self.layers, blocks, strict=True)):
            hidden = layer(_multiply(block, hidden))
            if depth < LAYERS - 1:
                hidden = hidden.relu()
        return hidden


def _multiply(block: sparse.csr_array, hidden: Tensor) -> Tensor:
    """`block @ hidden`, with a gradient for `hidden`."""
    if block.nnz > DENSE_SHARE * block.shape[0] * block.shape[1]:
        return torch.as_tensor(block.toarray(), device=hidden.device) @ hidden
    columns = torch.as_tensor(block.indices, device=hidden.device).long()
    row_starts = torch.as_tensor(block.indptr[:-1], device=hidden.device).long()
    weights = torch.as_tensor(block.data, device=hidden.device)
    return nn.functional.embedding_bag(columns, hidden, row_starts, mode="sum", per_sample_weights=weights)
