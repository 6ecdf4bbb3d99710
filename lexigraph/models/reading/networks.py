"""Two small pretrained networks. One judges how well a passage fits a question, and one marks the answer in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from tokenizers import Encoding

from lexigraph.models.bert import Task
from lexigraph.models.device import within_memory
from lexigraph.models.pretrained import load_pretrained
from lexigraph.text.tokenizer import Tokenizer

DEFAULT_READER = "deepset/tinyroberta-squad2"
JUDGE = "cross-encoder/ms-marco-MiniLM-L6-v2"

MOST_TOKENS = 256
PASSAGES_AT_ONCE = 10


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
    """It computes in fp32. In int8, one first answer in ten would be another one."""

    task: Task

    def __init__(self, name: str, device: torch.device) -> None:
        self._device = device
        self._tokenizer = Tokenizer.load(name)
        self._tokenizer.backend.enable_truncation(MOST_TOKENS)
        self._tokenizer.backend.enable_padding(pad_id=self._tokenizer.ids["pad"])
        self._network = load_pretrained(name, self.task, device)

    def _outputs(self, question: str, passages: Sequence[str]) -> Iterator[tuple[Encoding, np.ndarray]]:
        """Each passage's tokens after the question's, and the network's output for each, or only for the first."""
        pairs = [(_encodable(question), _encodable(passage)) for passage in passages]
        for start in range(0, len(pairs), PASSAGES_AT_ONCE):
            batch = self._tokenizer.backend.encode_batch(pairs[start : start + PASSAGES_AT_ONCE])
            columns = [(one.ids, one.attention_mask, one.type_ids) for one in batch]
            ids, mask, sides = torch.tensor(columns, device=self._device).unbind(1)
            present = mask.bool()
            wanted = present if self.task == "marks" else present & (mask.cumsum(1) == 1)
            with torch.inference_mode(), within_memory(self._device):
                rows = self._network(ids, present, wanted, sides).cpu().numpy()
            yield from zip(batch, np.split(rows, np.cumsum(wanted.sum(1).tolist())[:-1]), strict=True)


class Judge(Network):
    task = "relevance"

    def relevance(self, question: str, passages: Sequence[str]) -> np.ndarray:
        """The log-odds that each passage is what a search for the question was meant to find."""
        return np.array([output.item() for _, output in self._outputs(question, passages)])


class Marker(Network):
    task = "marks"

    def marks(self, question: str, passages: Sequence[str]) -> list[Marks]:
        found = []
        for tokens, logits in self._outputs(question, passages):
            inside = np.flatnonzero([side == 1 for side in tokens.sequence_ids])
            with_no_answer = logits[np.append(inside, 0)]
            odds = np.exp(with_no_answer - with_no_answer.max(axis=0))
            start, end = (odds / odds.sum(axis=0))[:-1].T
            found.append(Marks(np.array(tokens.offsets)[inside], start, end))
        return found


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


@lru_cache(maxsize=2)
def shared_judge(device: torch.device) -> Judge:
    """All models of a process share their networks."""
    return Judge(JUDGE, device)


@lru_cache(maxsize=2)
def shared_marker(name: str, device: torch.device) -> Marker:
    return Marker(name, device)
