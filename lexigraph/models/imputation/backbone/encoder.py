"""A sentence encoder's reading of "word: definition": an optional input, and a rival baseline."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc
import torch

from lexigraph.core.progress import track
from lexigraph.core.ragged import rank_within
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.device import within_memory
from lexigraph.models.imputation.backbone.method import Guesses, Request
from lexigraph.text.hub import from_pretrained
from lexigraph.vectors.table import unit

# Time grows with length, and a definition says what a thing is in its first words.
MOST_TOKENS = 40

# Saves tokenising text that would be cut off: hardly any text averages eight characters a token.
MOST_CHARACTERS = 8 * MOST_TOKENS

TEXTS_AT_ONCE = 64


class SentenceEncoder:
    """As a `Method`, it answers in the encoder's own space."""

    def __init__(self, name: str, lexicon: Lexicon, device: torch.device) -> None:
        self._tokenizer = from_pretrained("AutoTokenizer", name)
        self._device = device
        with within_memory(device):
            self._model = from_pretrained("AutoModel", name).to(device)
        self._lexicon = lexicon
        self.width: int = self._model.config.hidden_size

    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        texts = self._texts(requests)
        shortest_first = np.argsort([len(text) for text in texts])
        vectors = np.zeros((len(texts), self.width), np.float32)
        for start in track(range(0, len(texts), TEXTS_AT_ONCE), "Encoding definitions"):
            batch = shortest_first[start : start + TEXTS_AT_ONCE]
            vectors[batch] = self._sum_of_tokens([texts[at] for at in batch])
        return Guesses(unit(vectors), found=np.ones(len(texts), bool))

    def _texts(self, requests: Sequence[Request]) -> list[str]:
        """Each request as "word: first definition; second definition"."""
        definitions = self._lexicon.definitions(requests)
        places = rank_within(definitions.request, -definitions.rank)
        texts = [request.word.replace("_", " ") for request in requests]
        for place, separator in enumerate((": ", "; ")):
            chosen = np.flatnonzero(places == place)
            glosses = pc.utf8_slice_codeunits(definitions.text.take(chosen), 0, MOST_CHARACTERS)
            for request, gloss in zip(definitions.request[chosen], glosses.to_pylist(), strict=True):
                texts[request] += separator + gloss
        return texts

    @torch.no_grad()
    def _sum_of_tokens(self, texts: list[str]) -> np.ndarray:
        batch = self._tokenizer(texts, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt")
        batch = {name: tensor.to(self._device) for name, tensor in batch.items()}
        with within_memory(self._device):
            states = self._model(**batch)[0]  # text × token × width
        is_padding = batch["attention_mask"][..., None] == 0
        return states.masked_fill(is_padding, 0).sum(1).cpu().numpy()
