"""The arithmetic that the base model runs in."""

from contextlib import AbstractContextManager, nullcontext

import torch

from lexigraph.models.device import has_bf16


def resolved(precision: str, device: torch.device) -> str:
    """`auto` is bf16 where the hardware has that arithmetic, else fp32."""
    if precision != "auto":
        return precision
    return "bf16" if has_bf16(device) else "fp32"


def computing_in(precision: str, device: torch.device) -> AbstractContextManager:
    """`fp32` also holds inside a block that computes in bf16."""
    if not torch.amp.is_autocast_available(device.type):
        return nullcontext()
    return torch.autocast(device.type, torch.bfloat16, enabled=resolved(precision, device) == "bf16")
