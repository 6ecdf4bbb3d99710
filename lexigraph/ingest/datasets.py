"""Public data sets that can be ingested by name: downloaded once, checked, and cached."""

from dataclasses import dataclass
from pathlib import Path

from lexigraph.core.errors import InputError
from lexigraph.core.folders import cache_folder
from lexigraph.core.progress import stage


@dataclass(frozen=True)
class Dataset:
    """`inside` is the path to read within an archive."""

    url: str
    file: str
    sha256: str | None
    inside: str | None = None


DATASETS = {
    "wn18": Dataset(
        "https://everest.hds.utc.fr/lib/exe/fetch.php?media=en:wordnet-mlj12.tar.gz",
        "wordnet-mlj12.tar.gz",
        "75e5abfa21db74f188ec6f2436b89a870ecd7b6af0c5e29195dc94c1dacc47f3",
        "wordnet-mlj12",
    ),
    "cola": Dataset(
        "https://dl.fbaipublicfiles.com/glue/data/CoLA.zip",
        "CoLA.zip",
        "f212fcd832b8f7b435fb991f101abf89f96b933ab400603bf198960dfc32cbff",
        "CoLA",
    ),
    "sst2": Dataset(
        "https://dl.fbaipublicfiles.com/glue/data/SST-2.zip",
        "SST-2.zip",
        "d67e16fb55739c1b32cdce9877596db1c127dc322d93c082281f64057c16deaa",
        "SST-2",
    ),
    "glove": Dataset(
        "https://nlp.stanford.edu/data/glove.840B.300d.zip",
        "glove.840B.300d.zip",
        "c06db255e65095393609f19a4cfca20bf3a71e20cc53e892aafa490347e3849f",
        "glove.840B.300d.txt",
    ),
    "numberbatch": Dataset(
        "https://conceptnet.s3.amazonaws.com/downloads/2019/numberbatch/numberbatch-en-19.08.txt.gz",
        "numberbatch-en-19.08.txt.gz",
        None,
    ),
}


def download(name: str) -> Path:
    """The local path of a named set."""
    import pooch

    dataset = DATASETS[name]
    folder = cache_folder() / "datasets"
    unpack = (pooch.Unzip if dataset.file.endswith(".zip") else pooch.Untar)(extract_dir=name)
    pooch.get_logger().setLevel("ERROR")
    try:
        with stage(f"Downloading {name}"):
            pooch.retrieve(dataset.url, dataset.sha256, dataset.file, folder, unpack if dataset.inside else None)
    except (OSError, ValueError) as error:
        problem = "its checksum is wrong" if isinstance(error, ValueError) else type(error).__name__
        raise InputError(
            f"Cannot download `{name}` ({problem}). Get {dataset.url} and save it as `{folder / dataset.file}`."
        ) from error
    return folder / name / dataset.inside if dataset.inside else folder / dataset.file
