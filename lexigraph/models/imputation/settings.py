"""The settings of an imputation run."""

from dataclasses import dataclass

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError, require_at_least, require_choice
from lexigraph.models.device import require_device

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PRESETS = ("default", "paper")


@dataclass(frozen=True)
class KG2VecSettings:
    """`exclude` lists words whose vectors are never read. `held_out` is how many known words are kept for scoring.

    `encoder` names a sentence encoder to read definitions with. `refine` makes refining the run's default.
    """

    preset: str = "default"
    exclude: tuple[str, ...] = ()
    epochs: int | None = None
    held_out: int = 6_000
    encoder: str | None = None
    refine: bool = False
    seed: int = 0
    device: str = "auto"
    batch_size: int | None = None

    def __post_init__(self) -> None:
        require_choice("preset", self.preset, PRESETS)
        require_device(self.device)
        require_at_least(1, epochs=self.epochs, batch_size=self.batch_size)
        require_at_least(0, held_out=self.held_out, seed=self.seed)
        if self.preset == "paper" and (self.encoder or self.refine):
            raise InputError(
                "The paper's model has no ",
                Setting("encoder" if self.encoder else "refine"),
                ". Leave out that or ",
                Setting("preset", "paper"),
                ".",
            )
        object.__setattr__(self, "exclude", tuple(self.exclude))
