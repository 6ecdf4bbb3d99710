"""Two small pretrained networks. One judges how well a passage fits a question, and one marks the answer in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from scipy.special import softmax

from lexigraph.core.errors import ModelError
from lexigraph.models.device import to_int8, within_memory
from lexigraph.text.hub import from_pretrained

DEFAULT_READER = "deepset/tinyroberta-squad2"
JUDGE = "cross-encoder/ms-marco-MiniLM-L6-v2"

MOST_TOKENS = 256
MOST_PADDING = 1.3  # A batch ends where its longest passage would be this many times its shortest.


@dataclass(frozen=True)
class Marks:
    """For each token of a passage: its characters, and the probabilities that the answer starts and ends there.

    What those lack of 1 is the probability that the passage has no answer.
    """

    offsets: np.ndarray
    start: np.ndarray
    end: np.ndarray

    def of_span(self, start: int, end: int) -> float:
        """The probability that the answer lies within some characters."""
        inside = (self.offsets[:, 1] > start) & (self.offsets[:, 0] < end)
        return float(self.start[inside].sum() * self.end[inside].sum())


class Network:
    """On a CPU it computes in int8, unless it `is_exact`."""

    def __init__(self, auto_class: str, name: str, device: torch.device, is_exact: bool) -> None:
        self._device = device
        self._tokenizer = from_pretrained("AutoTokenizer", name)
        model, about = from_pretrained(auto_class, name, output_loading_info=True)
        if about["missing_keys"]:
            raise ModelError(f"`{name}` was not trained to answer questions. Name a model such as `{DEFAULT_READER}`.")
        with within_memory(device):
            self._model = model.to(device)
        if device.type == "cpu" and not is_exact:
            to_int8(self._model.base_model, by_channel=True)

    def _outputs(self, question: str, passages: Sequence[str]) -> Iterator[tuple[list[int], Any, Any]]:
        """Batches of positions in `passages`, each with its tokens and the network's output."""
        order = sorted(range(len(passages)), key=lambda at: len(passages[at]))
        while order:
            longest = MOST_PADDING * (len(question) + len(passages[order[0]]))
            batch = [at for at in order if len(question) + len(passages[at]) <= longest]
            order = order[len(batch) :]
            tokens = self._tokenizer(
                [_encodable(question)] * len(batch),
                [_encodable(passages[at]) for at in batch],
                padding="longest",
                truncation=True,
                max_length=MOST_TOKENS,
                split_special_tokens=True,
                return_tensors="pt",
            )
            with torch.inference_mode(), within_memory(self._device):
                yield batch, tokens, self._model(**tokens.to(self._device))


class Judge(Network):
    def relevance(self, question: str, passages: Sequence[str]) -> np.ndarray:
        """The log-odds that each passage is what a search for the question was meant to find."""
        found = np.zeros(len(passages))
        for batch, _, output in self._outputs(question, passages):
            found[batch] = output.logits[:, 0].cpu().numpy()
        return found


class Marker(Network):
    def marks(self, question: str, passages: Sequence[str]) -> list[Marks]:
        found = {}
        for batch, tokens, output in self._outputs(question, passages):
            for row, at in enumerate(batch):
                inside = np.flatnonzero([side == 1 for side in tokens.sequence_ids(row)])
                with_no_answer = np.append(inside, 0)
                start, end = (
                    softmax(logits[row].cpu().numpy()[with_no_answer])[:-1]
                    for logits in (output.start_logits, output.end_logits)
                )
                found[at] = Marks(np.array(tokens.encodings[row].offsets)[inside], start, end)
        return [found[at] for at in range(len(passages))]


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


@lru_cache(maxsize=2)
def shared_judge(device: torch.device, is_exact: bool) -> Judge:
    """All models of a process share their networks."""
    return Judge("AutoModelForSequenceClassification", JUDGE, device, is_exact)


@lru_cache(maxsize=2)
def shared_marker(name: str, device: torch.device, is_exact: bool) -> Marker:
    return Marker("AutoModelForQuestionAnswering", name, device, is_exact)
