"""A pretrained masked language model of the BERT family."""

from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from lexigraph.core.errors import ModelError
from lexigraph.models import linear
from lexigraph.models.masked_words.backbone.families import head_of, require_fit
from lexigraph.models.masked_words.backbone.precision import computing_in
from lexigraph.text.hub import DEFAULT_BASE, from_pretrained, quietly


class MaskedLM(nn.Module):
    """`model` is a `transformers` masked language model. A subclass may replace its token embeddings in `embed`."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self._head = head_of(model)

    @classmethod
    def load(cls, name: str) -> Self:
        """A Hub model, a local folder, or a folder that `save` wrote."""
        require_fit(name)
        model, loading = from_pretrained("AutoModelForMaskedLM", name, output_loading_info=True)
        if any(key.endswith("weight") for key in loading["missing_keys"]):
            raise ModelError(f"`{name}` was not trained to fill masks. Use a model such as {DEFAULT_BASE}.")
        return cls(model).eval()

    @property
    def device(self) -> torch.device:
        return self.model.device

    def embed(self, ids: Tensor, present: Tensor) -> Tensor:
        """Token embeddings, before positions are added: batch × length × width."""
        return self.model.get_input_embeddings()(ids)

    def forward(self, ids: Tensor, present: Tensor, masked: Tensor) -> Tensor:
        """Logits, masks × vocabulary. The output head runs only where `masked` is true.

        It runs in fp32: bf16 keeps three digits of a logit, so the best answers would tie.
        """
        encoded = self.model.base_model(inputs_embeds=self.embed(ids, present), attention_mask=present)
        hidden = encoded[0][masked].float()
        with computing_in("fp32", hidden.device):
            for name in self._head:
                hidden = getattr(self.model, name)(hidden)
        return hidden

    def add_words(self, first: int, vectors: Tensor) -> None:
        """Give the ids from `first` an input row and an output row, and make them as rare as the later ids are.

        The model reads rarity from the bias, and from how far a row lies along those ids' mean.
        """
        self.model.resize_token_embeddings(first + len(vectors), mean_resizing=False)
        output = self.model.get_output_embeddings()
        rare = slice(first // 2, first)  # A vocabulary is in order of frequency.
        mean = output.weight.data[rare].mean(0)
        vectors = vectors.to(self.device)
        along_mean = vectors @ mean / (mean @ mean)
        vectors = vectors + torch.outer(1 - along_mean, mean)
        self.model.get_input_embeddings().weight.data[first:] = vectors
        output.weight.data[first:] = vectors
        if output.bias is not None:
            output.bias.data[first:] = output.bias.data[rare].median()

    def narrow(self, precision: str) -> None:
        """Ready the encoder for reading only: in bf16, so that no call converts it, or in int8, which needs the CPU."""
        if precision == "int8":
            self.cpu()
        linear.narrow(self.model.base_model, precision)

    def save(self, folder: Path) -> None:
        """Write a `transformers` folder."""
        weights = self.model.state_dict()
        if not self.model.config.tie_word_embeddings:
            # The head's bias has two names, and an untied model is loaded from both.
            weights = {name: tensor.clone() if tensor.ndim == 1 else tensor for name, tensor in weights.items()}
        with quietly():
            self.model.save_pretrained(folder, state_dict=weights)
