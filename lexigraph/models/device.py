"""Where a model runs. Both tasks share this, and importing it loads no torch."""

from __future__ import annotations

import logging
import platform
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError, ModelError

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)

_DEVICE = re.compile(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?")

# Only CUDA has an error class of its own. The allocators of MPS and of the CPU raise a RuntimeError with these words.
_NO_MEMORY = re.compile("out of memory|can't allocate memory|not enough memory", re.IGNORECASE)

TOKENS_ON_A_CPU = 1_024  # Its cache then holds a layer's output.
TOKENS_ON_A_GPU = 16_384  # It needs thousands of rows to keep its cores busy.


def require_device(name: str) -> None:
    """Check only the name, since a run's settings are also read on machines that lack its device."""
    if not _DEVICE.fullmatch(name):
        raise InputError(Setting("device"), f" must be auto, cpu, mps, cuda or a GPU such as cuda:1, not `{name}`.")


def best_device() -> torch.device:
    """MPS is never chosen unasked, because no Mac has run these models."""
    import torch

    if not torch.cuda.is_available():
        return torch.device("cpu")
    if problem := _why_unusable("cuda"):
        log.warning("The GPU cannot be used with torch %s (%s), so the CPU is.", torch.__version__, problem)
        return torch.device("cpu")
    return torch.device("cuda")


@cache
def _why_unusable(device: str) -> str:
    """torch lists a GPU that is too old for its kernels, or whose driver is. Only using it shows that."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(2, 2, device=device)
            (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0].rstrip(".")
    return ""


def find_device(name: str) -> torch.device:
    """The device that a user named, if this machine has it."""
    import torch

    require_device(name)
    if name == "auto":
        return best_device()
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        problem = f"torch {torch.__version__} finds {torch.cuda.device_count()} CUDA GPU(s)"
    elif device.type == "mps" and not torch.backends.mps.is_available():
        problem = f"torch {torch.__version__} finds no Apple GPU"
    elif device.type != "cpu" and (problem := _why_unusable(name)):
        problem = f"The device `{name}` cannot be used with torch {torch.__version__} ({problem}). "
        raise InputError(problem, "Install a torch or a driver that suits it, or use ", Setting("device", "cpu"), ".")
    else:
        return device
    raise InputError(f"The device `{name}` is not here: {problem}. Use ", Setting("device", "auto"), ".")


def has_bf16(device: torch.device) -> bool:
    """Whether the hardware has that arithmetic. Where it is only emulated, it is slower than fp32."""
    import torch

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def tokens_at_once(device: torch.device) -> int:
    """The size of a batch that is only read."""
    return TOKENS_ON_A_CPU if device.type == "cpu" else TOKENS_ON_A_GPU


@contextmanager
def within_memory(device: torch.device, lower: str | None = None) -> Iterator[None]:
    """Turn running out of memory into a message. `lower` is the setting that makes this work need less."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, RuntimeError) and not _NO_MEMORY.search(str(error)):
            raise
        problem = f"The device `{device}` ran out of memory. "
        other_way = ("close other programs",) if device.type == "cpu" else ("use ", Setting("device", "cpu"))
        if lower:
            raise ModelError(problem, "Lower ", Setting(lower), ", or ", *other_way, ".") from error
        raise ModelError(problem, "Use a smaller model, or ", *other_way, ".") from error


def choose_int8_engine() -> None:
    """torch's default engine has kernels for x86 only, and some ARM builds start with no engine at all."""
    import torch

    is_arm = platform.machine().lower().startswith(("arm", "aarch"))
    best_first = ("qnnpack", "onednn") if is_arm else ("x86", "fbgemm", "onednn", "qnnpack")
    usable = [engine for engine in best_first if engine in torch.backends.quantized.supported_engines]
    if not usable:
        raise ModelError("This build of torch has no int8 engine. Use ", Setting("precision", "auto"), ".")
    torch.backends.quantized.engine = usable[0]
