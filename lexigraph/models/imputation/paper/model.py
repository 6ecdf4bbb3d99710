"""KG2Vec on a workspace's graph: it learns from the known nodes, and gives the other nodes their vectors.

One departure: a word that is defined after training reads its neighbours without changing them.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from scipy import sparse

from lexigraph.core.errors import InputError
from lexigraph.index.words.lexicon import Lexicon, words_to_look_up
from lexigraph.models.imputation.backbone.method import Evidence, Guesses, Request
from lexigraph.models.imputation.paper.features import Centroid
from lexigraph.models.imputation.paper.gcn import GCN, receptive_field, row_normalise
from lexigraph.models.imputation.paper.graph import OverlapGraph
from lexigraph.models.imputation.paper.training import Schedule, fit
from lexigraph.vectors.known import Known


class PaperModel:
    """`edges=False` is the same network with every edge removed."""

    def __init__(self, lexicon: Lexicon, known: Known, device: torch.device, edges: bool = True) -> None:
        self.device = device
        self.lexicon = lexicon
        self.known = known
        self.graph = OverlapGraph(lexicon, known, edges)
        self.network = GCN(known.table.width).to(device)
        self._centroid = Centroid(lexicon, known)

    def load(self, path: Path) -> Self:
        self.network.load_state_dict(load_file(path))
        return self

    def save(self, path: Path) -> None:
        save_file({name: weight.cpu() for name, weight in self.network.state_dict().items()}, path)

    @property
    def can_train(self) -> bool:
        return len(self.graph.known_nodes.nodes) > 0

    def fit(self, schedule: Schedule, seed: int) -> list[float]:
        """Returns each epoch's loss."""
        if not self.can_train:
            raise InputError("No word has both a vector and a definition. Ingest definitions for some known words.")
        nodes, rows = self.graph.known_nodes
        reached, _ = receptive_field(self._adjacency, nodes)
        known_first = np.concatenate([nodes, np.setdiff1d(reached, nodes)])
        adjacency = self._adjacency[known_first][:, known_first]
        targets = torch.as_tensor(self.known.table.matrix[rows], device=self.device)
        self.network, losses = fit(adjacency, self._features(known_first), targets, schedule, seed)
        return losses

    @torch.no_grad()
    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        # Each request gets a new node after the graph's. One that the graph has is read from its own node instead.
        first_new = len(self.lexicon.words)
        adjacency = self._adjacency_with(requests)
        own_nodes = self.lexicon.closest(words_to_look_up(requests), self.lexicon.defined)
        nodes = np.where(own_nodes >= 0, own_nodes, first_new + np.arange(len(requests)))

        inputs, blocks = receptive_field(adjacency, nodes)
        is_new = inputs >= first_new
        centroids = self._centroid.guess(requests, explain)
        new_features = torch.as_tensor(centroids.vectors[inputs[is_new] - first_new], device=self.device)
        features = torch.cat([self._features(inputs[~is_new]), new_features])
        vectors = self.network(features, blocks).cpu().numpy()

        evidence = None
        if explain and centroids.evidence:
            explained = zip(nodes, centroids.evidence, strict=True)
            evidence = [self._explain(adjacency, node, words) for node, words in explained]
        return Guesses(vectors, centroids.found, evidence)

    @cached_property
    def _adjacency(self) -> sparse.csr_array:
        return row_normalise(self.graph.weights)

    def _adjacency_with(self, requests: Sequence[Request]) -> sparse.csr_array:
        """The graph's adjacency, and a row for each request that points at its neighbours and at itself."""
        weights = self.graph.weights_of_new_words(requests)
        self_loops = sparse.diags_array(1 / (1 + weights.sum(axis=1)))
        blocks = [[self._adjacency, None], [self_loops @ weights, self_loops]]
        return sparse.block_array(blocks, format="csr", dtype=np.float32)

    def _features(self, nodes: np.ndarray) -> torch.Tensor:
        requests = [Request(self.lexicon.words[node]) for node in nodes]
        return torch.as_tensor(self._centroid.guess(requests).vectors, device=self.device)

    def _explain(self, adjacency: sparse.csr_array, node: int, definition_words: list[Evidence]) -> list[Evidence]:
        """The node's neighbours by their share of its row. Its own share is split among its definitions' words."""
        edges = adjacency[[node]]
        shares = dict(zip(edges.indices.tolist(), edges.data.tolist(), strict=True))
        own_share = shares.pop(node)
        evidence = [Evidence(self.lexicon.words[other], "overlap", share) for other, share in shares.items()]
        evidence += [Evidence(item.word, item.kind, item.weight * own_share) for item in definition_words]
        return sorted(evidence, key=lambda item: -item.weight)
