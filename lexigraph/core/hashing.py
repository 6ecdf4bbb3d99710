"""64-bit hashes, in bulk. Two different texts among millions practically never share one."""

import hashlib
from collections.abc import Iterable

import numpy as np


def hashes(texts: Iterable[str]) -> np.ndarray:
    digests = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def scrambled(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser. Without it, different changes could cancel in a sum."""
    values = (values ^ (values >> 30)) * 0xBF58476D1CE4E5B9
    values = (values ^ (values >> 27)) * 0x94D049BB133111EB
    return values ^ (values >> 31)


def followed_by(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The hash of each pair, in that order."""
    return scrambled(first) + second
