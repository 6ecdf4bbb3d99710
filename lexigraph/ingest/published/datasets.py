"""Public data sets that can be ingested by name: downloaded once, checked, and cached."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from lexigraph.core.errors import NetworkError
from lexigraph.core.folders import cache_folder
from lexigraph.ingest.files import File, existing

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dataset:
    """`sha256` is None for a file that its makers keep changing, or have published no checksum for."""

    url: str
    file: str
    sha256: str | None


_NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"
DATASETS = {
    "wn18": Dataset(
        "https://everest.hds.utc.fr/lib/exe/fetch.php?media=en:wordnet-mlj12.tar.gz",
        "wordnet-mlj12.tar.gz",
        "75e5abfa21db74f188ec6f2436b89a870ecd7b6af0c5e29195dc94c1dacc47f3",
    ),
    "cola": Dataset(
        "https://dl.fbaipublicfiles.com/glue/data/CoLA.zip",
        "CoLA.zip",
        "f212fcd832b8f7b435fb991f101abf89f96b933ab400603bf198960dfc32cbff",
    ),
    "sst2": Dataset(
        "https://dl.fbaipublicfiles.com/glue/data/SST-2.zip",
        "SST-2.zip",
        "d67e16fb55739c1b32cdce9877596db1c127dc322d93c082281f64057c16deaa",
    ),
    "glove": Dataset(
        "https://nlp.stanford.edu/data/glove.840B.300d.zip",
        "glove.840B.300d.zip",
        "c06db255e65095393609f19a4cfca20bf3a71e20cc53e892aafa490347e3849f",
    ),
    "numberbatch": Dataset(
        "https://conceptnet.s3.amazonaws.com/downloads/2019/numberbatch/numberbatch-en-19.08.txt.gz",
        "numberbatch-en-19.08.txt.gz",
        None,
    ),
    "wiktionary": Dataset(
        "https://kaikki.org/dictionary/raw-wiktextract-data.jsonl.gz", "raw-wiktextract-data.jsonl.gz", None
    ),
    "brown": Dataset(
        f"{_NLTK}/brown.zip", "brown.zip", "9b275f9b3b95d7bd66ccfb7cd259f445a13bbe5d1f4107aba09fd3e8364bafa6"
    ),
    "wordnet": Dataset(f"{_NLTK}/wordnet.zip", "wordnet.zip", None),
}
# kaikki has deprecated this file, but a cache that has it spares its owner a download of 3 GB.
_ENGLISH_WIKTIONARY = "kaikki.org-dictionary-English.jsonl.gz"


def download(name: str) -> File:
    """A named set, from the cache if it is there."""
    import httpx
    import pooch
    from filelock import FileLock

    from lexigraph.ingest.published.downloads import Download, reason

    dataset = DATASETS[name]
    folder = cache_folder() / "datasets"
    file = folder / dataset.file
    part = folder / f"{dataset.file}.part"
    english = folder / _ENGLISH_WIKTIONARY
    if name == "wiktionary" and english.exists() and not file.exists():
        log.warning("Reading `%s`, which has English only. Delete it to download every language afresh.", english)
        return existing(english)

    def fetch(url: str, target: str, _: object) -> None:
        with FileLock(f"{part}.lock"):  # Two commands must not write to one part.
            Download(url, part, has_checksum=bool(dataset.sha256)).finish(f"Downloading {name}", Path(target))

    unpack = pooch.Untar(extract_dir=name) if dataset.file.endswith(".tar.gz") else None
    pooch.get_logger().setLevel("ERROR")
    try:
        found = pooch.retrieve(dataset.url, dataset.sha256, dataset.file, folder, unpack, fetch)
    except (OSError, ValueError, httpx.HTTPError) as error:
        problem = "its checksum is wrong" if isinstance(error, ValueError) else reason(error)
        retry = "Try again to go on from where it stopped" if part.exists() else "Try again"
        raise NetworkError(
            f"Cannot download `{name}` ({problem}). {retry}, or get {dataset.url} and save it as `{file}`."
        ) from error
    return Path(os.path.commonpath(found)) if unpack else existing(found)
