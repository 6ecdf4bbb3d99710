"""Fine-tuning on one random mask a sentence, with early stopping on dev."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn

from lexigraph.core.errors import ModelError
from lexigraph.core.pieces import Pieces
from lexigraph.core.progress import stage
from lexigraph.models.mgbert.cloze import outcomes
from lexigraph.models.mgbert.masks import Mask, Sentence, collate, sample_masks
from lexigraph.models.mgbert.network import MaskedLM
from lexigraph.models.mgbert.settings import MGBertSettings

WARM_UP = 0.06
_BATCHES_A_BUCKET = 50


def epoch_batches(train: Sequence[Sentence], pieces: Pieces, settings: MGBertSettings, epoch: int) -> list[list[Mask]]:
    """An epoch's batches, each of similar lengths. They depend only on the seed, so every model sees the same."""
    rng, size = np.random.default_rng([settings.seed, epoch]), settings.batch_size
    masks = sample_masks(train, pieces, len(train), rng)
    batches = []
    for start in range(0, len(masks), size * _BATCHES_A_BUCKET):
        bucket = sorted(masks[start : start + size * _BATCHES_A_BUCKET], key=lambda mask: len(mask.tokens))
        batches += [bucket[at : at + size] for at in range(0, len(bucket), size)]
    return [batches[at] for at in rng.permutation(len(batches))]


class FineTuner:
    """AdamW with a linear warm-up and decay. The network ends with the weights of its best epoch on dev."""

    def __init__(self, network: MaskedLM, pieces: Pieces, settings: MGBertSettings, accelerator: Accelerator) -> None:
        self.network, self.pieces, self.settings, self.accelerator = network, pieces, settings, accelerator
        network.to(accelerator.device)
        self.optimizer = torch.optim.AdamW(network.parameters(), settings.learning_rate, weight_decay=0.0, fused=True)
        self.model, self.optimizer = accelerator.prepare(network, self.optimizer)
        self.losses: list[float] = []
        self.dev_losses: list[float] = []
        self.best: dict[str, Tensor] = {}

    def backward(self, batch: Sequence[Mask]) -> float:
        """Accumulate the gradient of the batch's mean loss. Each process takes a share of the batch."""
        processes = self.accelerator.num_processes
        own = batch[self.accelerator.process_index :: processes]
        weight = processes / len(batch) if own else 0.0  # A process without a share still joins the reduction.
        own = own or batch[:1]
        answers = torch.tensor([mask.answer for mask in own], device=self.accelerator.device)
        logits = self.model(*collate(own, self.pieces, self.accelerator.device))
        loss = weight * nn.functional.cross_entropy(logits.float(), answers, reduction="sum")
        self.accelerator.backward(loss)
        return self.accelerator.reduce(loss.detach(), "mean").item()

    def step(self, batch: Sequence[Mask], total: int) -> None:
        done, warm = len(self.losses), math.ceil(WARM_UP * total)
        for group in self.optimizer.param_groups:
            group["lr"] = self.settings.learning_rate * min((done + 1) / warm, (total - done) / max(total - warm, 1))
        seed = [self.settings.seed, done, self.accelerator.process_index]
        torch.manual_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))
        self.model.train()
        self.losses.append(self.backward(batch))
        if not math.isfinite(self.losses[-1]):
            raise ModelError(f"The loss is not finite at step {done + 1}. Lower `--learning-rate`.")
        self.accelerator.clip_grad_norm_(self.model.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def run(self, train: Sequence[Sentence], dev: Sequence[Mask], description: str) -> None:
        per_epoch = math.ceil(len(train) / self.settings.batch_size)
        total = per_epoch * self.settings.fine_tuning_epochs
        total = min(total, self.settings.max_steps or total)
        with stage(description, total) as advance:
            for epoch in range(math.ceil(total / per_epoch)):
                for batch in epoch_batches(train, self.pieces, self.settings, epoch)[: total - len(self.losses)]:
                    self.step(batch, total)
                    advance(1)
                if dev and total > per_epoch and self._out_of_patience(dev):
                    break
        if self.best:
            self.network.load_state_dict(self.best)
        self.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False).eval()
        self.accelerator.free_memory()

    def _out_of_patience(self, dev: Sequence[Mask]) -> bool:
        loss = torch.tensor(outcomes(self.network, self.pieces, dev).loss, device=self.accelerator.device)
        self.dev_losses.append(self.accelerator.reduce(loss, "mean").item())
        since_best = len(self.dev_losses) - 1 - int(np.argmin(self.dev_losses))
        if since_best == 0:
            self.best = {name: tensor.to("cpu", copy=True) for name, tensor in self.network.state_dict().items()}
        return since_best >= self.settings.patience
