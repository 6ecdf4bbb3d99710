"""Corpora in NLTK's data folders, read without NLTK."""

import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from lexigraph.core.errors import InputError


def find_nltk_corpus(name: str) -> Path | zipfile.Path | None:
    """A corpus under NLTK_DATA or ~/nltk_data, unpacked or zipped."""
    for root in [*filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)), str(Path.home() / "nltk_data")]:
        folder = Path(root, "corpora", name)
        if folder.is_dir():
            return folder
        if zipfile.is_zipfile(folder.with_suffix(".zip")):
            return zipfile.Path(folder.with_suffix(".zip"), f"{name}/")
    return None


def brown_documents() -> Iterator[list[str]]:
    """The sentences of each of Brown's texts, without their tags."""
    folder = find_nltk_corpus("brown")
    if folder is None:
        raise InputError(
            "The Brown corpus is not installed. Run `python -m nltk.downloader brown`, "
            "or set NLTK_DATA to a folder that has corpora/brown.zip."
        )
    for name in sorted(file.name for file in folder.iterdir() if re.fullmatch(r"c[a-z]\d\d", file.name)):
        tagged = (line.split() for line in (folder / name).read_text(encoding="utf-8").splitlines())
        sentences = (" ".join(token.rpartition("/")[0] for token in tokens) for tokens in tagged if tokens)
        # Brown doubles these marks, and writes quotes as two backticks and two apostrophes.
        yield [re.sub(r"([;?!]) \1", r"\1", re.sub(r"``|''", '"', sentence)) for sentence in sentences]
