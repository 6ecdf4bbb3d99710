"""A sentence encoder's reading of "word: definition": an optional input, and a rival baseline."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc
import torch

from lexigraph.core.ragged import rank_within
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.field.encoder import Encoder
from lexigraph.models.imputation.backbone.method import Guesses, Request

# Time grows with length, and a definition says what a thing is in its first words.
MOST_TOKENS = 40

# Saves tokenising text that would be cut off: hardly any text averages eight characters a token.
MOST_CHARACTERS = 8 * MOST_TOKENS


class SentenceEncoder:
    """As a `Method`, it answers in the encoder's own space."""

    def __init__(self, name: str, lexicon: Lexicon, device: torch.device) -> None:
        self._encoder = Encoder(name, device, is_exact=True)
        self._lexicon = lexicon
        self.width = self._encoder.width

    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        return Guesses(self.embed(self._texts(requests)), found=np.ones(len(requests), bool))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self._encoder.embed(texts, MOST_TOKENS)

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
