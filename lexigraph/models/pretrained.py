"""A pretrained network for reading only, whatever its family."""

from typing import Any

import torch
from torch import Tensor, nn

from lexigraph.core.errors import ModelError
from lexigraph.models import linear
from lexigraph.models.bert import Bert, Task
from lexigraph.models.device import within_memory
from lexigraph.text.hub import folder_with_weights, from_pretrained

_AUTO_CLASSES = {
    "states": "AutoModel",
    "masks": "AutoModelForMaskedLM",
    "relevance": "AutoModelForSequenceClassification",
    "marks": "AutoModelForQuestionAnswering",
}


class OtherFamily(nn.Module):
    """A `transformers` model, called as a `Bert` is."""

    def __init__(self, model: Any, task: Task) -> None:
        super().__init__()
        self.model = model
        self.width: int = model.config.hidden_size
        self._task = task

    def narrow(self, precision: str) -> None:
        if precision != "bf16":  # Its other layers would not take that.
            linear.narrow(self.model.base_model, precision)

    def forward(self, ids: Tensor, present: Tensor, wanted: Tensor, sides: Tensor | None = None) -> Tensor:
        has_sides = sides is not None and getattr(self.model.config, "type_vocab_size", 0) > 1
        output = self.model(
            input_ids=ids, attention_mask=present.long(), **{"token_type_ids": sides} if has_sides else {}
        )
        if self._task == "relevance":
            return output.logits
        return (torch.stack(output[:2], -1) if self._task == "marks" else output[0])[wanted]


def plain_bert(name: str, task: Task) -> Bert | None:
    folder = folder_with_weights(_AUTO_CLASSES[task], name)
    return Bert.load(folder, task) if folder else None


def load_pretrained(name: str, task: Task, device: torch.device) -> Bert | OtherFamily:
    network: Bert | OtherFamily | None = plain_bert(name, task)
    if network is None:
        model, about = from_pretrained(_AUTO_CLASSES[task], name, output_loading_info=True)
        if about["missing_keys"] and task != "states":
            raise ModelError(
                f"`{name}` was not trained to answer questions. Name an extractive question-answering model."
            )
        network = OtherFamily(model, task)
    with within_memory(device):
        return network.to(device)
