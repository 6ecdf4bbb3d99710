"""A base model's word pieces, and their names in the graph."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from lexigraph.core.ragged import offsets_of
from lexigraph.text.letters import is_alphanumeric
from lexigraph.text.tokenizer import Tokenizer

CONTINUATION = "##"
MASK = re.compile(r"\[mask\]|<mask>|_{3,}", re.IGNORECASE)
_ENCODE_BATCH = 10_000  # Bounds the Python lists that are alive at once.
_WORD_START_MARKS = "Ġ▁"  # Of byte-level BPE and of SentencePiece.
_UNKNOWN_CHARACTER = "\U0010fffd"  # For private use, so that no vocabulary joins it to other text.


def spaced(texts: Sequence[str]) -> list[str]:
    """The leading space gives a first word the same pieces as any other under byte-level BPE."""
    return [" " + text.strip() if text.strip() else "" for text in texts]


class Pieces:
    """A tokenizer. Whatever its own marks, the graph calls a word's first piece `word` and a later one `##ing`."""

    def __init__(self, name: str) -> None:
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        self.tokenizer = Tokenizer.load(self.name)
        self.special_ids = self.tokenizer.special_ids
        self.mask_id = self.tokenizer.ids["mask"]
        self._backend = self.tokenizer.backend
        self._algorithm = type(self._backend.model).__name__

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def names(self) -> list[str]:
        """The graph's name of each piece, by id."""
        tokens = [self._backend.id_to_token(number) or "" for number in range(len(self.tokenizer))]
        if self._algorithm == "WordPiece":
            return tokens
        names: dict[str, None] = {}
        for number, token in enumerate(tokens):
            text = self._backend.decode([number], skip_special_tokens=False).strip()
            name = text if token.startswith(tuple(_WORD_START_MARKS)) else CONTINUATION + text
            unreadable = not text or "\ufffd" in text or name in names or number in self.special_ids
            names[f"<{number}:{token}>" if unreadable else name] = None
        return list(names)

    @cached_property
    def ordinary(self) -> np.ndarray:
        """Which ids are text, rather than special or reserved tokens."""
        mask = np.array([not re.fullmatch(r"(##)?\[unused\d+\]", name) for name in self.names])
        mask[self.special_ids] = False
        return mask

    @cached_property
    def continues(self) -> np.ndarray:
        """Which ids continue a word."""
        return np.array([name.startswith(CONTINUATION) and is_alphanumeric(name[2:]) for name in self.names])

    @cached_property
    def opens_word(self) -> np.ndarray:
        """Which ids are a word, or its start."""
        return self.ordinary & np.array([is_alphanumeric(name) for name in self.names])

    @cached_property
    def keeps_case(self) -> bool:
        lower_case, capital = self.encode(["the", "The"])
        return lower_case != capital

    @cached_property
    def fingerprint(self) -> str:
        """Equal for models that share a vocabulary."""
        return hashlib.sha256(json.dumps(self.names).encode()).hexdigest()[:16]

    @property
    def json(self) -> str:
        """The tokenizer as the `tokenizers` library saves it."""
        return self._backend.to_str()

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """The pieces of each text, as the graph counts them."""
        return self.encode_as_written(spaced(texts))

    def encode_as_written(self, texts: Sequence[str]) -> list[list[int]]:
        """The tokenizer's own pieces, with no space added or removed."""
        return [encoding.ids for encoding in self._backend.encode_batch_fast(list(texts), add_special_tokens=False)]

    def encode_after_gap(self, text: str) -> list[int]:
        """The pieces that `text` would have after a word: in "[MASK]." the full stop has no space before it."""
        text = text.rstrip()
        if not text or text[0].isspace():
            return self.encode([text])[0]
        if self._algorithm != "Unigram":
            return self.encode_as_written([text])[0]
        # SentencePiece puts a space before any text, so something has to stand in for the word.
        stand_in, whole = self.encode_as_written([_UNKNOWN_CHARACTER, _UNKNOWN_CHARACTER + text])
        return whole[len(stand_in) :]

    def encode_answers(self, words: Sequence[str]) -> list[list[int]]:
        """The pieces that would fill a gap with each word."""
        return self.encode(words)

    def encode_flat(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The ids of all texts end to end, and the offset of each text."""
        ids = [np.empty(0, np.int32)]
        lengths = []
        for at in range(0, len(texts), _ENCODE_BATCH):
            batch = self.encode(texts[at : at + _ENCODE_BATCH])
            ids.append(np.fromiter(chain.from_iterable(batch), np.int32))
            lengths += [len(row) for row in batch]
        return np.concatenate(ids), offsets_of(np.array(lengths, np.int64))

    def spell(self, ids: Sequence[int]) -> str:
        """Pieces as text, with a space between words."""
        return re.sub(f"(?:^| ){CONTINUATION}(?=.)", "", " ".join(self.names[number] for number in ids))

    def decode(self, piece: int) -> str:
        """One piece as the tokenizer itself spells it."""
        return self._backend.decode([piece], skip_special_tokens=False).strip()

    def ids_of(self, names: pa.Array) -> np.ndarray:
        """The id of each graph word, or -1 where it is not one piece."""
        import pyarrow.compute as pc

        return pc.index_in(names, pa.array(self.names)).fill_null(-1).to_numpy()
