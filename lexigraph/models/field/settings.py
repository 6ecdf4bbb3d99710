"""The settings of an encoder's tuning."""

from dataclasses import dataclass

from lexigraph.core.errors import require_at_least
from lexigraph.models.device import require_device
from lexigraph.models.imputation.settings import DEFAULT_ENCODER


@dataclass(frozen=True)
class EncoderSettings:
    """Training ends after `epochs` passes over the pairs, or after `seconds` if that is sooner."""

    base: str = DEFAULT_ENCODER
    epochs: int = 2
    seconds: int = 300
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        require_device(self.device)
        require_at_least(1, epochs=self.epochs, seconds=self.seconds)
        require_at_least(0, seed=self.seed)
