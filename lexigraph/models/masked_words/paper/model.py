"""MG-BERT: BERT with the graph layer in place of its token embeddings (the paper's Figure 1)."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_model, save_model
from scipy import sparse
from torch import Tensor, nn

from lexigraph.models.bert import Bert
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.files import ATTENTION_FILE
from lexigraph.models.masked_words.paper.graphs import normalise
from lexigraph.models.masked_words.paper.layers import SentenceAttention, SentenceLayer, StaticGraph
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.models.pretrained import plain_bert


class MGBert(MaskedLM):
    """H, the plain token embeddings, is the model's output table.

    `static` is None once it is folded into the input table. `attention` is None in the paper's `base` variant.
    """

    def __init__(self, model: Any, static: StaticGraph | None = None, dynamic: float = 0) -> None:
        super().__init__(model)
        width = model.get_input_embeddings().weight.shape[1]
        self.static = static
        self.attention: SentenceAttention | SentenceLayer | None = None
        if dynamic:
            self.attention = SentenceAttention(width, model.config.num_attention_heads, dynamic)

    @classmethod
    def untrained(cls, base: MaskedLM, weights: Mapping[str, sparse.csr_array], settings: MGBertSettings) -> Self:
        """A new graph layer on `base`'s own modules. `weights` has the relations that `settings` names."""
        rows, width = base.model.get_input_embeddings().weight.shape
        adjacencies = []
        for letter, scale in settings.lambdas.items():
            adjacency = normalise(weights[letter], scale)
            padding = sparse.eye_array(rows - adjacency.shape[0], dtype="float32")  # Some models pad their table.
            adjacencies.append(sparse.block_diag([adjacency, padding], "csr"))
        return cls(base.model, StaticGraph(adjacencies, width, settings.dynamic), settings.dynamic)

    def start_as_the_authors_code(self) -> None:
        """Each Wᵣ is the identity, and the dynamic term a whole layer. Such a network is scored, and never saved."""
        assert self.static and self.attention
        width = self.static.weight.shape[1]
        self.static.weight = nn.Parameter(torch.eye(width).repeat(len(self.static.adjacencies), 1))
        self.attention = SentenceLayer(width, self.model.config.num_attention_heads, self.attention.share)

    def embed(self, ids: Tensor, present: Tensor) -> Tensor:
        """h' of equations 3 and 4: batch × length × width."""
        table = self.model.get_input_embeddings()
        plain_table = self.model.get_output_embeddings().weight
        # The output layer gives its table a dense gradient anyway. On a CPU, adding rows to that beats a second one.
        adds_rows = ids.device.type == "cpu"
        if self.static:
            embedded = self.static(ids, table.weight, sparse_gradient=adds_rows and table.weight is plain_table)
        else:
            embedded = table(ids)
        if self.attention:
            plain = nn.functional.embedding(ids, plain_table, sparse=adds_rows)
            embedded = embedded + self.attention(plain, present)
        return embedded

    def fold(self) -> None:
        """Make the static term the input embeddings. The output embeddings stay H, so the two are untied."""
        if self.static:
            table = copy.deepcopy(self.model.get_input_embeddings())
            table.weight = nn.Parameter(self.static.fold(table.weight))
            self.model.set_input_embeddings(table)
            self.model.config.tie_word_embeddings = False
            self.static = None

    def save(self, folder: Path) -> None:
        """Without sentence attention, `transformers` alone gives the same answers from this folder."""
        self.fold()
        if self.attention:
            self.model.config.sentence_attention_share = self.attention.share
        super().save(folder)
        if self.attention:
            save_model(self.attention, str(folder / ATTENTION_FILE))


def load_network(name: str) -> MaskedLM:
    """A base model or a saved MG-BERT. With its static term folded, only attention makes that more than a BERT."""
    network = MaskedLM.load(name)
    attention_file = Path(name, ATTENTION_FILE)
    if not attention_file.exists():
        return network
    mgbert = MGBert(network.model, dynamic=network.model.config.sentence_attention_share)
    assert mgbert.attention
    load_model(mgbert.attention, attention_file)
    return mgbert.eval()


def load_for_reading(name: str) -> MaskedLM | Bert:
    """The same network, loaded much sooner where it is a plain BERT. It cannot be trained or saved."""
    has_attention = Path(name, ATTENTION_FILE).exists()
    return (None if has_attention else plain_bert(name, "masks")) or load_network(name)
