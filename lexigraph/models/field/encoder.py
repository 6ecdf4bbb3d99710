"""A sentence encoder, and a store of its vectors, so that each text is read once."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from lexigraph.core.disk import replacing
from lexigraph.core.errors import LexigraphError
from lexigraph.core.hashing import hashes
from lexigraph.core.progress import track
from lexigraph.models.device import has_bf16, tokens_at_once, within_memory
from lexigraph.models.pretrained import load_pretrained
from lexigraph.text.tokenizer import Tokenizer
from lexigraph.vectors.table import unit

MOST_TOKENS = 48  # Time grows with length, and a definition says what a thing is in its first words.
CHARACTERS_A_TOKEN = 8  # Hardly any text has more, so the rest need not be tokenised.


class Encoder:
    """It computes in bf16 where the hardware has that, and else on a CPU in int8, unless it `is_exact`."""

    def __init__(self, name: str, device: torch.device, is_exact: bool = False) -> None:
        self.name = name
        self.device = device
        self.tokenizer = Tokenizer.load(name)
        self._network = load_pretrained(name, "states", device)
        self.width = self._network.width
        if not is_exact and has_bf16(device):
            self._network.narrow("bf16")
        elif not is_exact and device.type == "cpu":
            self._network.narrow("int8")

    def tokens(self, texts: Sequence[str], most: int = MOST_TOKENS) -> list[list[int]]:
        """A longer text loses its end, but keeps its last, special token."""
        cut = [text[: CHARACTERS_A_TOKEN * most].encode(errors="replace").decode() for text in texts]
        every = (encoding.ids for encoding in self.tokenizer.backend.encode_batch_fast(cut))
        return [ids if len(ids) <= most else [*ids[: most - 1], ids[-1]] for ids in every]

    def embed(self, texts: Sequence[str], most_tokens: int = MOST_TOKENS) -> np.ndarray:
        """Unit vectors. A batch has texts of one length, so nothing is spent on padding."""
        vectors = np.zeros((len(texts), self.width), np.float32)
        tokens = self.tokens(texts, most_tokens) if texts else []
        with torch.inference_mode(), within_memory(self.device):
            for batch in track(list(self._batches(tokens)), "Encoding"):
                ids = torch.tensor([tokens[at] for at in batch.tolist()], device=self.device)
                present = torch.ones_like(ids, dtype=torch.bool)
                vectors[batch] = self._network(ids, present, present).view(*ids.shape, -1).mean(1).cpu().numpy()
        return unit(vectors)

    def _batches(self, tokens: list[list[int]]) -> Iterator[np.ndarray]:
        lengths = np.array(list(map(len, tokens)), int)
        most = tokens_at_once(self.device)
        for length in np.unique(lengths).tolist():
            rows = np.flatnonzero(lengths == length)
            size = max(most // length, 1)
            yield from (rows[at : at + size] for at in range(0, len(rows), size))


@lru_cache(maxsize=2)
def shared_encoder(name: str, device: torch.device) -> Encoder:
    return Encoder(name, device)


class KeptVectors:
    """An encoder's vectors, by the hashes of their texts. `folder` has a file for each set that was kept.

    Failing to read or write one is no error.
    """

    def __init__(self, encoder: Encoder, folder: Path | None = None) -> None:
        self.encoder = encoder
        self.identity = f"{hashes([encoder.name])[0]:x}"
        self._folder = folder

    def embed(self, texts: Sequence[str], keep_as: str) -> np.ndarray:
        """These take the place of the set's earlier texts."""
        keys, first, own = np.unique(hashes(texts), return_index=True, return_inverse=True)
        vectors = np.zeros((len(keys), self.encoder.width), np.float16)
        is_known = np.zeros(len(keys), bool)
        is_as_kept = False
        for name, kept_keys, kept in self._sets():
            _, rows, kept_rows = np.intersect1d(keys, kept_keys, assume_unique=True, return_indices=True)
            vectors[rows] = kept[kept_rows]
            is_known[rows] = True
            is_as_kept |= name == keep_as and np.array_equal(keys, kept_keys)
        vectors[~is_known] = self.encoder.embed([texts[at] for at in first[~is_known].tolist()])
        if self._folder and not is_as_kept:
            with suppress(OSError, LexigraphError):
                self._keep(self._folder, keep_as, keys, vectors)
        return vectors.astype(np.float32)[own]

    def _sets(self) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        for file in sorted(self._folder.glob(f"{self.identity}.*.npz")) if self._folder else ():
            with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(file) as kept:
                yield file.suffixes[0][1:], kept["keys"], kept["vectors"]

    def _keep(self, folder: Path, name: str, keys: np.ndarray, vectors: np.ndarray) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for other in folder.glob(f"*.{name}.npz"):
            other.unlink()
        with replacing(folder / f"{self.identity}.{name}.npz") as draft, draft.open("wb") as file:
            np.savez(file, keys=keys, vectors=vectors)
