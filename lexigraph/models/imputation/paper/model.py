"""KG2Vec on a workspace's graph: it learns from the known nodes, and gives the other nodes their vectors.

One departure: a word that is asked about joins the graph after training,
and reads its neighbours without changing them.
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
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.imputation.backbone.method import Evidence, Guesses, Request
from lexigraph.models.imputation.paper.features import Centroid
from lexigraph.models.imputation.paper.gcn import GCN, receptive_field, row_normalise
from lexigraph.models.imputation.paper.graph import NO_EDGES, THRESHOLD, OverlapGraph
from lexigraph.models.imputation.paper.training import Schedule, fit
from lexigraph.vectors.known import Known


class PaperModel:
    """`edges=False` is the same network with every edge removed."""

    def __init__(self, lexicon: Lexicon, known: Known, device: torch.device, edges: bool = True) -> None:
        self.device = device
        self.known = known
        self.graph = OverlapGraph(lexicon, known, THRESHOLD if edges else NO_EDGES)
        self.network = GCN(known.table.width).to(device)
        self._centroid = Centroid(lexicon, known)

    def load(self, path: Path) -> Self:
        self.network.load_state_dict(load_file(path))
        return self

    def save(self, path: Path) -> None:
        save_file({name: weight.cpu() for name, weight in self.network.state_dict().items()}, path)

    @property
    def can_train(self) -> bool:
        return len(self.graph.known_nodes.words) > 0

    def fit(self, schedule: Schedule, seed: int) -> list[float]:
        """Returns each epoch's loss."""
        if not self.can_train:
            raise InputError("No word has both a vector and a definition. Ingest definitions for some known words.")
        targets = torch.as_tensor(self.known.table.matrix[self.graph.known_nodes.rows], device=self.device)
        features = torch.as_tensor(self._features, device=self.device)
        self.network, losses = fit(self._adjacency, features, targets, schedule, seed)
        return losses

    @torch.no_grad()
    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        adjacency = self._adjacency_with(requests)
        nodes = len(self._features) + np.arange(len(requests))
        inputs, blocks = receptive_field(adjacency, nodes)
        centroids = self._centroid.guess(requests, explain)
        features = np.concatenate([self._features, centroids.vectors])[inputs]
        vectors = self.network(torch.as_tensor(features, device=self.device), blocks).cpu().numpy()

        evidence = None
        if explain and centroids.evidence:
            explained = zip(nodes.tolist(), centroids.evidence, strict=True)
            evidence = [self._explain(adjacency, node, words) for node, words in explained]
        return Guesses(vectors, centroids.found, evidence)

    @cached_property
    def _adjacency(self) -> sparse.csr_array:
        return row_normalise(self.graph.weights)

    def _adjacency_with(self, requests: Sequence[Request]) -> sparse.csr_array:
        """The graph's adjacency, and a row for each request that points at its neighbours and at itself."""
        weights = self.graph.weights_of(requests)
        self_loops = sparse.diags_array(1 / (1 + weights.sum(axis=1)))
        blocks = [[self._adjacency, None], [self_loops @ weights, self_loops]]
        return sparse.block_array(blocks, format="csr", dtype=np.float32)

    @cached_property
    def _features(self) -> np.ndarray:
        return self._centroid.guess([Request(word) for word in self.graph.known_nodes.words]).vectors

    def _explain(self, adjacency: sparse.csr_array, node: int, definition_words: list[Evidence]) -> list[Evidence]:
        """The node's neighbours by their share of its row. Its own share is split among its definitions' words."""
        edges = adjacency[[node]]
        shares = dict(zip(edges.indices.tolist(), edges.data.tolist(), strict=True))
        own_share = shares.pop(node)
        words = self.graph.known_nodes.words
        evidence = [Evidence(words[other], "overlap", share) for other, share in shares.items()]
        evidence += [Evidence(item.word, item.kind, item.weight * own_share) for item in definition_words]
        return sorted(evidence, key=lambda item: -item.weight)
