"""Keeping the text that scores a model apart from the text that shaped it."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from lexigraph.models.masked_words.backbone.finetune import can_stop_early
from lexigraph.models.masked_words.backbone.masks import Mask, Sentence, cost, sample_masks
from lexigraph.models.masked_words.files import SEEN_FILE
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.text.pieces import Pieces

SCORED_BESIDE_PRIOR = 0.15  # Of dev. The prior learns from the rest, and needs most of it.
SCORED_BESIDE_STOPPING = 0.5  # Of dev. Choosing an epoch and scoring it need about as many masks.


def is_scored(tokens: Sentence, share: float = SCORED_BESIDE_PRIOR) -> bool:
    """Whether a dev sentence is kept for scoring. Only its own tokens decide, so every run agrees."""
    return zlib.crc32(repr(tokens).encode()) < share * 2**32


@dataclass(frozen=True)
class DevSplit:
    """`used` sentences fit the prior and give the `stopping` masks. The `scored` masks are from other sentences."""

    used: list[Sentence]
    stopping: list[Mask]
    scored: list[Mask]


def split_dev(
    dev: list[Sentence], train: list[Sentence], pieces: Pieces, settings: MGBertSettings, fits_prior: bool = True
) -> DevSplit:
    """Without `fits_prior`, a prior is fitted on other text and takes no share of `dev`."""
    stops_early = settings.has_graph_layer and can_stop_early(train, settings)
    if settings.has_prior and fits_prior:
        share = SCORED_BESIDE_PRIOR
    elif stops_early:
        share = SCORED_BESIDE_STOPPING
    else:
        share = 1.0
    kept = [tokens for tokens in dev if is_scored(tokens, share)]
    used = [tokens for tokens in dev if not is_scored(tokens, share)]

    rng = np.random.default_rng(settings.seed)
    scored = sample_masks(kept, pieces, settings.dev_masks, rng)
    if settings.has_prior:
        affordable = np.cumsum([cost(mask.tokens) for mask in scored]) <= SCORED_BESIDE_PRIOR * settings.prior_tokens
        scored = scored[: affordable.sum()]
    stopping = sample_masks(used, pieces, settings.dev_masks, rng) if stops_early else []
    return DevSplit(used, stopping, scored)


def record_seen(folder: Path, sentences: Sequence[Sentence]) -> None:
    """Store a hash of each sentence that a run was trained, fitted or stopped on. Its corpus may change later."""
    save_file({"sentences": np.unique(_hashes(sentences))}, folder / SEEN_FILE)


def was_seen(folder: Path, texts: Sequence[str], pieces: Pieces) -> np.ndarray:
    """Which texts the run in `folder` recorded, compared as its model sees them."""
    return np.isin(_hashes(_without_added_words(texts, pieces)), load_file(folder / SEEN_FILE)["sentences"])


def _without_added_words(texts: Sequence[str], pieces: Pieces) -> list[Sentence]:
    first_added = len(pieces.tokenizer)
    return [[token for token in tokens if token < first_added] for tokens in pieces.encode(texts)]


def _hashes(sentences: Sequence[Sentence]) -> np.ndarray:
    """With 64 bits, a new sentence practically never shares a hash with one of millions."""
    digests = (hashlib.blake2b(np.array(tokens, "<i4").tobytes(), digest_size=8).digest() for tokens in sentences)
    return np.frombuffer(b"".join(digests), "<i8")
