"""Weights with the names of their inputs, so that a run still loads when features are added, moved or dropped."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from lexigraph.core.errors import ModelError

Inputs = Mapping[str, Sequence[Sequence[str] | None]]
"""For some tensors, a name for each place along each axis. An axis with None is not over inputs."""


def save_weights(weights: Mapping[str, Tensor], inputs: Inputs, path: Path) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    save_file(tensors, path, metadata={"inputs": json.dumps(inputs)})


def load_weights(path: Path, wanted: Mapping[str, Tensor], inputs: Inputs) -> dict[str, Tensor]:
    """The saved tensors, arranged for today's `inputs`. What the file lacks of `wanted` is 0, and so has no effect."""
    with safe_open(path, "pt") as file:
        saved_inputs = json.loads((file.metadata() or {}).get("inputs", "{}"))
    if not saved_inputs:
        raise ModelError(f"`{path}` does not name its features, so it cannot be read. Train the model again.")
    weights = {name: torch.zeros_like(tensor) for name, tensor in wanted.items()} | load_file(path)
    for name in inputs.keys() & saved_inputs.keys():
        for axis, (names, saved) in enumerate(zip(inputs[name], saved_inputs[name], strict=True)):
            if names is not None:
                places = {input_name: at for at, input_name in enumerate(saved)}
                with_zeros = torch.cat([weights[name], torch.zeros_like(weights[name].narrow(axis, 0, 1))], axis)
                weights[name] = with_zeros.index_select(axis, torch.tensor([places.get(n, len(saved)) for n in names]))
    return weights
