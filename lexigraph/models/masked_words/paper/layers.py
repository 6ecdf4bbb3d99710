"""The two halves of MG-BERT's graph layer, which stands in for BERT's token embeddings:

    h'ᵢ = (1 - λ) Σᵣ Âᵢʳ H Wᵣ  +  λ (‖ₖ Σⱼ αᵢⱼᵏ hⱼ Wₖᵛᵃˡ) Wᴼ          (equations 3 and 4)

The paper gives no initial values. Random ones destroy the pretrained input, so Wᵣ starts at I / (|R| (1 - λ)) and Wᴼ
at zero: with no edges, the untrained layer returns BERT's own embeddings.
"""

from collections.abc import Sequence

import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

_FOLD_ROWS = 2_048  # Folding this many rows at a time bounds its memory.
_BERT_DEVIATION = 0.02


class StaticGraph(nn.Module):
    """The R-GCN term. `adjacencies` are the normalised Âʳ, vocabulary × vocabulary."""

    def __init__(self, adjacencies: Sequence[sparse.csr_array], width: int, dynamic: float) -> None:
        super().__init__()
        self.adjacencies = adjacencies
        self.share = 1 - dynamic
        identities = torch.eye(width).repeat(len(adjacencies), 1)
        self.weight = nn.Parameter(identities / (len(adjacencies) * self.share))  # Each Wᵣ, one below the other.

    def forward(self, ids: Tensor, table: Tensor, sparse_gradient: bool = False) -> Tensor:
        """`ids` is any shape and `table` is H, vocabulary × width. Only the rows of Â that `ids` names are touched."""
        unique, inverse = ids.unique(return_inverse=True)
        wanted = unique.cpu().numpy()
        rows = sparse.vstack([adjacency[wanted] for adjacency in self.adjacencies], format="csr")
        neighbours = torch.as_tensor(rows.indices, device=ids.device).long()
        offsets = torch.as_tensor(rows.indptr[:-1], device=ids.device).long()
        weights = torch.as_tensor(rows.data, device=ids.device)
        needed, columns = neighbours.unique(return_inverse=True)
        needed_rows = functional.embedding(needed, table, sparse=sparse_gradient)
        mixed = functional.embedding_bag(columns, needed_rows, offsets, mode="sum", per_sample_weights=weights)  # Âʳ H
        by_relation = torch.cat(mixed.chunk(len(self.adjacencies)), dim=1)
        return functional.embedding(inverse, self.share * by_relation @ self.weight)

    @torch.no_grad()
    def fold(self, table: Tensor) -> Tensor:
        """The term for the whole vocabulary. It does not depend on the sentence, so inference needs no graph."""
        ids = torch.arange(len(table), device=table.device)
        return torch.cat([self(chunk, table) for chunk in ids.split(_FOLD_ROWS)])


class SentenceAttention(nn.Module):
    """The dynamic term: attention over the sentence's tokens. As in equation 5, it has no scaling and no biases."""

    def __init__(self, width: int, heads: int, dynamic: float) -> None:
        super().__init__()
        self.heads = heads
        self.share = dynamic
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.output = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.output.weight)

    def forward(self, embeddings: Tensor, present: Tensor) -> Tensor:
        """`embeddings` is batch × length × width. `present` is batch × length, false for padding."""
        query = self._by_head(self.query(embeddings))
        key = self._by_head(self.key(embeddings))
        value = self._by_head(self.value(embeddings))
        mixed = functional.scaled_dot_product_attention(query, key, value, present[:, None, None, :], scale=1.0)
        joined_heads = mixed.transpose(1, 2).flatten(2)
        return self.share * self.output(joined_heads)

    def _by_head(self, projected: Tensor) -> Tensor:
        """From batch × length × width to batch × head × length × a head's width."""
        return projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)


class SentenceLayer(nn.Module):
    """The dynamic term in the authors' code: a whole BERT layer with BERT's random start, in place of equation 5."""

    def __init__(self, width: int, heads: int, dynamic: float) -> None:
        super().__init__()
        self.share = dynamic
        self.layer = nn.TransformerEncoderLayer(
            width, heads, 4 * width, activation="gelu", layer_norm_eps=1e-12, batch_first=True
        )
        self.layer.dropout = nn.Dropout(0)  # BERT has none inside its feed-forward part.
        for name, weight in self.layer.named_parameters():
            if weight.ndim == 2:
                nn.init.normal_(weight, std=_BERT_DEVIATION)
            elif name.endswith("bias"):
                nn.init.zeros_(weight)

    def forward(self, embeddings: Tensor, present: Tensor) -> Tensor:
        return self.share * self.layer(embeddings, src_key_padding_mask=~present)
