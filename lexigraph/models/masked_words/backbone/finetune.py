"""Fine-tuning on one random mask a sentence, with early stopping."""

import logging
import math
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from lexigraph.core.advice import Setting
from lexigraph.core.disk import replacing
from lexigraph.core.errors import ModelError
from lexigraph.core.progress import add_loss, stage
from lexigraph.models.device import find_device, within_memory
from lexigraph.models.masked_words.backbone.masks import Mask, Sentence, collate, sample_masks
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.backbone.precision import computing_in
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.text.pieces import Pieces

log = logging.getLogger(__name__)

WARM_UP_SHARE = 0.1  # As in BERT's fine-tuning, and in MG-BERT's authors' code.
GRADIENT_NORM = 1.0  # BERT's own clipping.
_BATCHES_A_BUCKET = 50  # Sorting this many by length leaves little padding, and the batches still differ each epoch.


def new_accelerator(device: str = "auto") -> Accelerator:
    """One process, or one of several under `accelerate launch`.

    accelerate keeps its first device for the life of a process, so it only joins processes, and places nothing.
    """
    is_one_of_several = int(os.environ.get("WORLD_SIZE", 1)) > 1
    shares_the_cpu = is_one_of_several and find_device(device).type == "cpu"
    return Accelerator(cpu=shares_the_cpu, device_placement=False)


def training_device(device: str, accelerator: Accelerator) -> torch.device:
    """Each of several processes has the GPU that `accelerate launch` gave it."""
    return accelerator.device if accelerator.num_processes > 1 else find_device(device)


def steps_an_epoch(train: Sequence[Sentence], settings: MGBertSettings) -> int:
    return math.ceil(len(train) / settings.batch_size)


def can_stop_early(train: Sequence[Sentence], settings: MGBertSettings) -> bool:
    """A run of one epoch or less has no epochs to choose between."""
    per_epoch = steps_an_epoch(train, settings)
    return settings.steps(per_epoch) > per_epoch


def epoch_batches(train: Sequence[Sentence], pieces: Pieces, settings: MGBertSettings, epoch: int) -> list[list[Mask]]:
    """An epoch's batches, each of similar lengths. They depend only on the seed, so every model sees the same."""
    rng = np.random.default_rng([settings.seed, epoch])
    masks = sample_masks(train, pieces, len(train), rng)
    size = settings.batch_size
    bucket_size = size * _BATCHES_A_BUCKET
    batches = []
    for start in range(0, len(masks), bucket_size):
        bucket = sorted(masks[start : start + bucket_size], key=lambda mask: len(mask.tokens))
        batches += [bucket[at : at + size] for at in range(0, len(bucket), size)]
    return [batches[at] for at in rng.permutation(len(batches))]


def rate_share(done: int, total: int) -> float:
    """The share of the learning rate after `done` steps: a straight rise, then a straight fall to zero."""
    warm_up = math.ceil(WARM_UP_SHARE * total)
    rising = (done + 1) / warm_up
    falling = (total - done) / max(total - warm_up, 1)
    return min(rising, falling)


class FineTuner:
    """AdamW with a linear warm-up and decay. The network ends with the weights of its epoch of least `dev_error`."""

    def __init__(
        self,
        network: MaskedLM,
        pieces: Pieces,
        settings: MGBertSettings,
        accelerator: Accelerator,
        dev_error: Callable[[Reader, Sequence[Mask]], float] = Reader.loss,
    ) -> None:
        self.device = training_device(settings.device, accelerator)
        with within_memory(self.device):
            self.network = network.to(self.device)
        self.pieces = pieces
        self.settings = settings
        self.accelerator = accelerator
        self._dev_error = dev_error
        optimizer = torch.optim.AdamW(network.parameters(), settings.learning_rate, weight_decay=0.0, fused=True)
        self.model, self.optimizer = accelerator.prepare(network, optimizer)
        self.losses: list[float] = []
        self.dev_errors: list[float] = []
        self.best: dict[str, Tensor] = {}

    def run(
        self, train: Sequence[Sentence], stopping: Sequence[Mask], description: str, checkpoint: Path | None
    ) -> None:
        """`stopping` chooses the best epoch, so a score on those masks would flatter the network.

        Batches and dropout depend only on the seed and the step, so a resumed run ends as an unbroken one does.
        """
        per_epoch = steps_an_epoch(train, self.settings)
        total = self.settings.steps(per_epoch)
        checks_epochs = bool(stopping) and can_stop_early(train, self.settings)
        last_saved = time.monotonic()
        if checkpoint and checkpoint.exists():
            self._resume(checkpoint)
            log.warning("%s: resuming after step %d of %d.", description, len(self.losses), total)
        with stage(description, total) as advance, within_memory(self.device, lower="batch_size"):
            advance(len(self.losses))
            while len(self.losses) < total and self._epochs_since_best() < self.settings.patience:
                epoch, done = divmod(len(self.losses), per_epoch)
                batches = epoch_batches(train, self.pieces, self.settings, epoch)
                for batch in batches[done : total - epoch * per_epoch]:
                    self.step(batch, total)
                    epoch_ended = len(self.losses) == total or len(self.losses) % per_epoch == 0
                    if checks_epochs and epoch_ended:
                        self._check_epoch(stopping)
                    if checkpoint and time.monotonic() - last_saved >= self.settings.checkpoint_seconds:
                        self._save(checkpoint)
                        last_saved = time.monotonic()
                    advance(1)
        if self.best:
            self.network.load_state_dict(self.best)
        self.network.eval()
        self.accelerator.free_memory()

    def step(self, batch: Sequence[Mask], total: int) -> None:
        done = len(self.losses)
        for group in self.optimizer.param_groups:
            group["lr"] = self.settings.learning_rate * rate_share(done, total)
        dropout_seed = np.random.SeedSequence([self.settings.seed, done, self.accelerator.process_index])
        torch.manual_seed(int(dropout_seed.generate_state(1)[0]))
        self.model.train()
        loss = self.backward(batch)
        add_loss(self.losses, loss)
        if not math.isfinite(loss):
            raise ModelError(f"The loss is not finite at step {done + 1}. Lower ", Setting("learning_rate"), ".")
        self.accelerator.clip_grad_norm_(self.model.parameters(), GRADIENT_NORM)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def backward(self, batch: Sequence[Mask]) -> float:
        """Accumulate the gradient of the batch's mean loss. Each process takes a share of the batch."""
        device = self.device
        processes = self.accelerator.num_processes
        own = batch[self.accelerator.process_index :: processes]
        weight = processes / len(batch)
        if not own:  # A process without a share must still join the reduction.
            own = batch[:1]
            weight = 0.0
        answers = torch.tensor([mask.answer for mask in own], device=device)
        inputs = collate([mask.hidden(self.pieces) for mask in own], self.pieces, device)
        with computing_in(self.settings.precision, device):
            logits = self.model(*inputs)
        loss = weight * nn.functional.cross_entropy(logits.float(), answers, reduction="sum")
        self.accelerator.backward(loss)
        return self.accelerator.reduce(loss.detach(), "mean").item()

    def _epochs_since_best(self) -> int:
        if not self.dev_errors:
            return 0
        return len(self.dev_errors) - 1 - int(np.argmin(self.dev_errors))

    def _check_epoch(self, stopping: Sequence[Mask]) -> None:
        own_error = self._dev_error(Reader(self.network, self.pieces, self.settings.precision), stopping)
        shared_error = self.accelerator.reduce(torch.tensor(own_error, device=self.device), "mean")
        self.dev_errors.append(shared_error.item())
        if self._epochs_since_best() == 0:
            self.best = {name: tensor.to("cpu", copy=True) for name, tensor in self.network.state_dict().items()}

    def _save(self, path: Path) -> None:
        """Safetensors, since accelerate's own checkpoints pickle the optimiser. A key is `group/name`."""
        if not self.accelerator.is_main_process:
            return
        tensors = {f"now/{name}": parameter.data for name, parameter in self.network.named_parameters()}
        tensors |= {f"best/{name}": tensor for name, tensor in self.best.items()}
        for number, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{name}": tensor for name, tensor in state.items()}
        tensors["losses/train"] = torch.tensor(self.losses, dtype=torch.float64)
        tensors["losses/dev"] = torch.tensor(self.dev_errors, dtype=torch.float64)
        with replacing(path) as draft:
            save_file(tensors, draft)

    def _resume(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            saved = load_file(path)
        except SafetensorError as error:
            raise ModelError(f"The checkpoint `{path}` is damaged. Delete it, and training starts again.") from error
        for key, tensor in saved.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor
        self.network.load_state_dict(groups.pop("now"), strict=False)  # A tied weight is saved once.
        self.best = groups.pop("best", {})
        losses = groups.pop("losses")
        self.losses = losses["train"].tolist()
        self.dev_errors = losses["dev"].tolist()
        state = {int(number): tensors for number, tensors in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
