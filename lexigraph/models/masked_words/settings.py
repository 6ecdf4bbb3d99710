"""The settings of the graph prior and of MG-BERT. Importing them loads no torch."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError, require_at_least, require_choice
from lexigraph.models.device import require_device
from lexigraph.text.hub import DEFAULT_BASE

FORMAT = 3
PRESETS = ("default", "paper")
TRAINING_PRECISIONS = ("auto", "fp32", "bf16")
PAPER_EPOCHS = 2  # The authors train for up to 100, and two suit a CPU.


@dataclass(frozen=True)
class MGBertSettings:
    """The default is the graph prior on a frozen base. `epochs` or `max_steps` fine-tunes the paper's model under it.

    `prior_tokens` is how much dev text the base model reads for the prior, which sets the training time.
    `graphs` is a subset of K (knowledge), P (PMI) and T (TF-IDF). `dynamic=0` is the paper's `base` variant.
    The lambdas are the paper's for CoLA and Brown. For SST-2 it uses K 0.001, P 1.0 and T 0.001.
    `compare` also fine-tunes the plain base model for the same steps on the same masks.
    """

    preset: str = "default"
    base: str = DEFAULT_BASE
    prior_tokens: int = 90_000
    graphs: str = "KPT"
    dynamic: float = 0.8
    lambda_k: float = 0.01
    lambda_p: float = 0.001
    lambda_t: float = 0.001
    epochs: int | None = None
    max_steps: int | None = None
    batch_size: int = 32
    learning_rate: float = 5e-5
    patience: int = 2
    precision: str = "auto"
    checkpoint_seconds: float = 300
    dev_masks: int = 1_000
    compare: bool = True
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        require_device(self.device)
        require_choice("preset", self.preset, PRESETS)
        require_choice("precision", self.precision, TRAINING_PRECISIONS)
        if not re.fullmatch("[KPT]+", self.graphs, re.IGNORECASE):
            raise InputError(Setting("graphs"), f" must be letters from K, P and T, such as KP, not `{self.graphs}`.")
        if not 0 <= self.dynamic < 1:
            raise InputError(Setting("dynamic"), f" must be at least 0 and below 1, not {self.dynamic}.")
        require_at_least(0, epochs=self.epochs, seed=self.seed, learning_rate=self.learning_rate)
        require_at_least(0, lambda_k=self.lambda_k, lambda_p=self.lambda_p, lambda_t=self.lambda_t)
        require_at_least(1, max_steps=self.max_steps, batch_size=self.batch_size, prior_tokens=self.prior_tokens)
        require_at_least(1, patience=self.patience, dev_masks=self.dev_masks)

    @classmethod
    def read(cls, path: Path) -> "MGBertSettings":
        return cls(**{name: value for name, value in json.loads(path.read_text()).items() if name != "format"})

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self) | {"format": FORMAT}, indent=2))

    @property
    def lambdas(self) -> dict[str, float]:
        every = {"K": self.lambda_k, "P": self.lambda_p, "T": self.lambda_t}
        return {letter: value for letter, value in every.items() if letter in self.graphs.upper()}

    @property
    def has_prior(self) -> bool:
        return self.preset != "paper"

    @property
    def has_graph_layer(self) -> bool:
        return self.preset == "paper" or bool(self.epochs or self.max_steps)

    def steps(self, per_epoch: int) -> int:
        """How long fine-tuning runs: to the nearer of the limits that are given."""
        if self.epochs is None:
            return self.max_steps or PAPER_EPOCHS * per_epoch
        if self.max_steps is None:
            return self.epochs * per_epoch
        return min(self.epochs * per_epoch, self.max_steps)
