"""BERT and RoBERTa for reading only, straight from a memory-mapped file of weights.

Importing `transformers` takes longer than all the rest of a first answer. This also spends nothing on padding, and in
the last layer nothing on the tokens whose output is not wanted. `tests/test_bert.py` holds it to the same numbers.
"""

import json
from pathlib import Path
from typing import Any, Literal, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from lexigraph.models import linear
from lexigraph.models.linear import FloatLinear
from lexigraph.text.hub import WEIGHTS_FILE

Task = Literal["states", "masks", "relevance", "marks"]
"""A token's output is its hidden state, the vocabulary's logits, a text's score, or an answer's start and end."""

_FAMILIES = ("bert", "roberta")
_PLAIN = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}


class _Weights:
    """A file's tensors, as layers. One that is missing is a KeyError."""

    def __init__(self, file: Path, config: dict[str, Any]) -> None:
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self.tensors = {}
        for name, tensor in load_file(file).items():
            name = name.removeprefix(config["model_type"] + ".").replace(".gamma", ".weight").replace(".beta", ".bias")
            self.tensors[name] = tensor.float()

    def linear(self, name: str) -> nn.Module:
        return FloatLinear(self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"])

    def norm(self, name: str) -> nn.Module:
        norm = nn.LayerNorm(len(self.tensors[f"{name}.weight"]), self._epsilon)
        norm.load_state_dict({part: self.tensors[f"{name}.{part}"] for part in ("weight", "bias")})
        return norm.requires_grad_(False)

    def table(self, name: str) -> nn.Embedding:
        return nn.Embedding.from_pretrained(self.tensors[f"embeddings.{name}_embeddings.weight"])


class _Layer(nn.Module):
    def __init__(self, weights: _Weights, name: str, heads: int) -> None:
        super().__init__()
        self._heads = heads
        self.inputs = nn.ModuleList(weights.linear(f"{name}.attention.self.{own}") for own in ("query", "key", "value"))
        self.attended = weights.linear(f"{name}.attention.output.dense")
        self.first_norm = weights.norm(f"{name}.attention.output.LayerNorm")
        self.widen = weights.linear(f"{name}.intermediate.dense")
        self.narrow = weights.linear(f"{name}.output.dense")
        self.second_norm = weights.norm(f"{name}.output.LayerNorm")

    def forward(self, states: Tensor, present: Tensor, wanted: Tensor | None) -> Tensor:
        """`states` has a row for each token that is present. So has the result, or only for those that are wanted."""
        attended = self._attend(states, present)
        if wanted is not None:
            states, attended = states[wanted], attended[wanted]
        states = self.first_norm(states + self.attended(attended))
        return self.second_norm(states + self.narrow(functional.gelu(self.widen(states))))

    def _attend(self, states: Tensor, present: Tensor) -> Tensor:
        has_padding = len(states) < present.numel()
        parts = []
        for layer in self.inputs:
            rows = layer(states)
            if has_padding:
                rows = rows.new_zeros(*present.shape, rows.shape[1]).index_put_((present,), rows)
            parts.append(rows.view(*present.shape, self._heads, -1).transpose(1, 2))
        query, key, value = parts
        mask = present[:, None, None] if has_padding else None
        attended = functional.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)
        return attended[present] if has_padding else attended.flatten(0, 1)


class Bert(nn.Module):
    def __init__(self, weights: _Weights, config: dict[str, Any], task: Task) -> None:
        super().__init__()
        self.width: int = config["hidden_size"]
        self._first_position = config.get("pad_token_id", 1) + 1 if config["model_type"] == "roberta" else 0
        self.words, self.positions, self.sides = map(weights.table, ("word", "position", "token_type"))
        self.norm = weights.norm("embeddings.LayerNorm")
        names = [f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])]
        self.layers = nn.ModuleList(_Layer(weights, name, config["num_attention_heads"]) for name in names)
        self.head = _head(weights, config, task)

    @classmethod
    def load(cls, folder: Path, task: Task) -> Self | None:
        """None for anything but a whole, plain model of these families, which leaves it to `transformers`."""
        try:
            config = json.loads((folder / "config.json").read_text())
            is_plain = all(config.get(name, usual) == usual for name, usual in _PLAIN.items())
            if config["model_type"] in _FAMILIES and is_plain:
                return cls(_Weights(folder / WEIGHTS_FILE, config), config, task).eval()
        except (OSError, ValueError, KeyError, SafetensorError):
            pass
        return None

    @property
    def device(self) -> torch.device:
        return self.words.weight.device

    def narrow(self, precision: str) -> None:
        """The head stays in fp32: bf16 keeps three digits of a logit, so the best answers would tie."""
        if precision == "int8":
            self.cpu()
        linear.narrow(self.layers, precision)

    def forward(self, ids: Tensor, present: Tensor, wanted: Tensor, sides: Tensor | None = None) -> Tensor:
        """A row for each wanted token. The arguments are texts × length, and `sides` is 1 in the second of a pair."""
        places = present.cumsum(1)[present] - 1 + self._first_position
        sides = torch.zeros_like(places) if sides is None else sides[present].clamp(max=self.sides.num_embeddings - 1)
        states = self.norm(self.words(ids[present]) + self.positions(places) + self.sides(sides))
        for layer in self.layers:
            states = layer(states, present, wanted[present] if layer is self.layers[-1] else None)
        with torch.autocast("cuda" if states.is_cuda else "cpu", enabled=False):
            return self.head(states.float())


def _head(weights: _Weights, config: dict[str, Any], task: Task) -> nn.Module:
    if task == "states":
        return nn.Identity()
    if task == "marks":
        return weights.linear("qa_outputs")
    if task == "relevance":
        return nn.Sequential(weights.linear("pooler.dense"), nn.Tanh(), weights.linear("classifier"))
    if config["model_type"] == "bert":
        head, dense, norm = "cls.predictions", "transform.dense", "transform.LayerNorm"
    else:
        head, dense, norm = "lm_head", "dense", "layer_norm"
    is_tied = config.get("tie_word_embeddings", True)
    table = weights.tensors["embeddings.word_embeddings.weight" if is_tied else f"{head}.decoder.weight"]
    output = FloatLinear(table, weights.tensors[f"{head}.bias" if is_tied else f"{head}.decoder.bias"])
    return nn.Sequential(weights.linear(f"{head}.{dense}"), nn.GELU(), weights.norm(f"{head}.{norm}"), output)
