"""Linear layers for reading only, in the fastest arithmetic that a device has."""

import warnings

import torch
from torch import Tensor, nn

from lexigraph.models.device import choose_int8_engine


class FloatLinear(nn.Module):
    """In fp32 on a CPU it uses oneDNN, which is twice as fast as torch's MKL for a short text, or on AMD processors."""

    weight: Tensor
    bias: Tensor | None

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.register_buffer("weight", weight.detach())
        self.register_buffer("bias", None if bias is None else bias.detach())

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs.to(self.weight.dtype)
        if inputs.is_cpu and inputs.dtype == torch.float32 and torch.backends.mkldnn.is_available():
            return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), self.weight, self.bias, "none", [], "")
        return nn.functional.linear(inputs, self.weight, self.bias)


class Int8Linear(nn.Module):
    """Each token has its own scale, so a text's result does not depend on the others in its batch. It needs the CPU."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        choose_int8_engine()
        weight = weight.detach().float()
        scales = weight.abs().amax(1).clamp(min=1e-8) / 127
        with warnings.catch_warnings(action="ignore"):  # torch announces that this will move to another package.
            rounded = torch.quantize_per_channel(
                weight, scales, torch.zeros(len(scales), dtype=torch.long), 0, torch.qint8
            )
        self._packed = torch.ops.quantized.linear_prepack(rounded, None)
        self._bias = torch.zeros(len(weight)) if bias is None else bias.detach().float()
        # torch takes one range from a whole batch. A last row that spans -1 to 1 makes that always the same.
        self._whole_range = torch.linspace(-1, 1, weight.shape[1])

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-8)
        scaled = rows.new_empty(len(rows) + 1, rows.shape[1])
        torch.mul(rows, 1 / scales, out=scaled[:-1])
        scaled[-1] = self._whole_range
        products = torch.ops.quantized.linear_dynamic(scaled, self._packed, True)[:-1]
        return torch.addcmul(self._bias, products, scales, out=products).unflatten(0, inputs.shape[:-1])


def narrow(model: nn.Module, precision: str) -> None:
    """Make a model's linear layers compute in `fp32`, `bf16` or `int8`. It cannot be trained afterwards."""
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if type(layer) is not nn.Linear and type(layer) is not FloatLinear:
                continue
            if precision == "int8":
                setattr(parent, name, Int8Linear(layer.weight, layer.bias))
            else:
                numbers = torch.bfloat16 if precision == "bf16" else torch.float32
                setattr(parent, name, FloatLinear(layer.weight, layer.bias).to(numbers))
