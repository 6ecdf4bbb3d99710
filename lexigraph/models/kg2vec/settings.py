"""KG2Vec's settings."""

from dataclasses import dataclass

from lexigraph.core.errors import require_at_least, require_choice

PRESETS = ("default", "paper")


@dataclass(frozen=True)
class KG2VecSettings:
    """`exclude` lists words whose vectors are never read. `held_out` is how many known words are kept for scoring."""

    preset: str = "default"
    exclude: tuple[str, ...] = ()
    epochs: int | None = None
    held_out: int = 4_000
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("preset", self.preset, PRESETS)
        require_at_least(1, epochs=self.epochs)
        require_at_least(0, held_out=self.held_out, seed=self.seed)
        object.__setattr__(self, "exclude", tuple(self.exclude))
