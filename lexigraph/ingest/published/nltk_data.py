"""Corpora in NLTK's data folders, read without NLTK."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from lexigraph.ingest.files import File, existing, files_in, lines


def find_nltk_corpus(name: str) -> File | None:
    """A corpus under NLTK_DATA or ~/nltk_data, unpacked or zipped."""
    listed = os.environ.get("NLTK_DATA", "").split(os.pathsep)
    roots = [Path(root) for root in listed if root]
    for root in [*roots, Path.home() / "nltk_data"]:
        for path in (Path(root, "corpora", name), Path(root, "corpora", f"{name}.zip")):
            if path.exists():
                return existing(path)
    return None


def brown_files(folder: File) -> list[File]:
    """Brown's tagged texts, if this is its folder."""
    files = files_in(folder, deep=False) if (folder / "ca01").exists() else []
    return [file for file in files if re.fullmatch(r"c[a-z]\d\d", file.name)]


def untagged(path: File) -> Iterator[str]:
    """The sentences of one of Brown's texts. Brown doubles some marks, and writes quotes as `` and ''."""
    for _, line in lines(path):
        if sentence := " ".join(token.rpartition("/")[0] for token in line.split()):
            sentence = re.sub(r"``|''", '"', sentence)
            yield re.sub(r"([;?!]) \1", r"\1", sentence)
