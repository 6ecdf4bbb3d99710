"""A network's log-probabilities at masks, a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lexigraph.core.progress import stage
from lexigraph.models.bert import Bert
from lexigraph.models.device import tokens_at_once, within_memory
from lexigraph.models.masked_words.backbone.masks import Mask, Sentence, by_length, collate
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.backbone.precision import computing_in
from lexigraph.text.pieces import Pieces


@dataclass(frozen=True)
class Reader:
    network: MaskedLM | Bert
    pieces: Pieces
    precision: str = "auto"

    def read(self, rows: Sequence[Sentence]) -> Iterator[tuple[list[int], Tensor]]:
        """Batches of positions in `rows`, each with the log-probabilities at all of its mask tokens, in order."""
        self.network.eval()
        device = self.network.device
        with stage("Predicting", len(rows)) as advance:
            for batch in by_length(rows, tokens_at_once(device)):
                inputs = collate([rows[at] for at in batch], self.pieces, device)
                with torch.no_grad(), within_memory(device), computing_in(self.precision, device):
                    logits = self.network(*inputs)
                logits = logits[:, : len(self.pieces)]  # Some models pad their table.
                yield batch, logits.float().log_softmax(-1).cpu()
                advance(len(batch))

    def read_masks(self, masks: Sequence[Mask]) -> Iterator[tuple[list[int], Tensor]]:
        """Batches of positions in `masks`, with one row for each. Other mask tokens in a sentence stay unknown."""
        mask_id = self.pieces.mask_id
        rows = [mask.hidden(self.pieces) for mask in masks]
        for batch, scores in self.read(rows):
            counts = np.array([rows[at].count(mask_id) for at in batch])
            first_of_sentence = np.cumsum(counts) - counts
            earlier_in_sentence = [masks[at].before.count(mask_id) for at in batch]
            yield batch, scores[first_of_sentence + earlier_in_sentence]

    def loss(self, masks: Sequence[Mask]) -> float:
        """The mean negative log-likelihood of the masks' answers."""
        log_probabilities = np.zeros(len(masks))
        for batch, scores in self.read_masks(masks):
            for at, row in zip(batch, scores, strict=True):
                log_probabilities[at] = row[masks[at].answer].item()
        return float(-log_probabilities.mean())
