"""A model's tokenizer. What `transformers` makes of its files is cached, since importing that takes seconds."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import tokenizers

from lexigraph.core.disk import replacing
from lexigraph.core.errors import LexigraphError, ModelError
from lexigraph.core.folders import cache_folder
from lexigraph.text.hub import from_pretrained, local_folder

_FILES = ("*token*", "vocab.*", "merges.txt", "*.model", "config.json")
_ROLES = ("mask", "cls", "sep", "pad", "unk")


@dataclass(frozen=True)
class Tokenizer:
    """`ids` has the special tokens by their role, such as `mask`. The `backend` neither pads nor truncates."""

    name: str
    backend: tokenizers.Tokenizer
    ids: dict[str, int]
    special_ids: list[int]

    @classmethod
    def load(cls, name: str) -> Self:
        made = _from_cache(name) or _made(name)
        backend = tokenizers.Tokenizer.from_str(made["backend"])
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True  # "[SEP]" in a user's text is text.
        return cls(name, backend, made["ids"], made["special_ids"])

    def __len__(self) -> int:
        return self.backend.get_vocab_size()

    def save(self, folder: Path) -> None:
        from_pretrained("AutoTokenizer", self.name).save_pretrained(folder)


def _cache_file(name: str) -> Path | None:
    """It is named after what the tokenizer is made from."""
    folder = local_folder(name)
    if folder is None:
        return None
    digest = hashlib.sha256(version("transformers").encode())
    for file in sorted({file for pattern in _FILES for file in folder.glob(pattern) if file.is_file()}):
        digest.update(file.name.encode() + file.read_bytes())
    return cache_folder() / "tokenizers" / f"{digest.hexdigest()[:32]}.json"


def _from_cache(name: str) -> dict[str, Any] | None:
    with suppress(OSError, ValueError):
        file = _cache_file(name)
        return json.loads(file.read_bytes()) if file else None
    return None


def _made(name: str) -> dict[str, Any]:
    theirs = from_pretrained("AutoTokenizer", name)
    if not hasattr(theirs, "backend_tokenizer"):
        raise ModelError(
            f"`{name}` splits text with `{type(theirs).__name__}`, which Lexigraph cannot use. "
            "Give a BERT, DistilBERT, RoBERTa, XLM-R or ModernBERT model."
        )
    if len(theirs) <= len(theirs.all_special_ids):
        raise ModelError(f"`{name}` has no tokenizer files. Give a model that has tokenizer.json or vocab.txt.")
    made = {
        "backend": theirs.backend_tokenizer.to_str(),
        "ids": {role: getattr(theirs, f"{role}_token_id") for role in _ROLES},
        "special_ids": theirs.all_special_ids,
    }
    with suppress(OSError, LexigraphError):
        if file := _cache_file(name):
            with replacing(file) as draft:
                draft.write_text(json.dumps(made))
    return made
