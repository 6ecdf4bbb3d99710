"""What a user means by a source's location: a path, a glob, a named set, an NLTK corpus or a Hub model."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError
from lexigraph.core.paths import user_path
from lexigraph.ingest.files import File, existing, is_lock_file, lasting_path, matching, stem
from lexigraph.ingest.graphs.wordnet import is_wordnet, require_wordnet
from lexigraph.ingest.published import datasets
from lexigraph.ingest.published.nltk_data import find_nltk_corpus

Location = str | Path
NAMED_CORPORA = ("cola", "sst2", "brown", "wordnet")
LONGEST_NAME = 200  # A source's name is stored on each of its edges.
_ORIGINS_SHOWN = 3


def resolve(location: Location, *names: str) -> tuple[File, str]:
    """The path to read, and the source's default name. `names` are the sets that may be meant. A file wins over one."""
    name = _bare_name(location)
    if name in names:
        return _named_set(name), name
    return existing(location), default_name(location)


def resolve_corpus(locations: Sequence[Location]) -> tuple[list[File], str]:
    if not locations:
        raise InputError("No corpus was given. Give a file, a folder, or one of cola, sst2, brown and wordnet.")
    wanted = [location for location in locations if not is_lock_file(Path(location))]  # A shell's `*.docx` has them.
    found = [_corpus_at(location) for location in wanted or locations]
    each_once = {str(file): file for files, _ in found for file in files}
    first_files, first_name = found[0]
    name = "wordnet-examples" if is_wordnet(first_files[0]) else first_name
    return list(each_once.values()), name


def is_model(location: Location) -> bool:
    path = user_path(location)
    if path.exists() or isinstance(location, Path):
        return (path / "config.json").exists()
    is_file_name = re.search(r"\.(txt|vec|bin|gz|bz2|xz|zip|w2v|tsv|csv)$", location, re.IGNORECASE)
    is_hub_name = re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", location)
    return bool(is_hub_name) and not is_file_name and location.lower() not in datasets.DATASETS


def source_name(given: str | None, default: str) -> str:
    name = default if given is None else given.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(
            f"{name[:40]!r} cannot name a source. Give ", Setting("name"), f" 1 to {LONGEST_NAME} printable characters."
        )
    return name


def origin(*locations: Location) -> str:
    shown = ", ".join(map(str, locations[:_ORIGINS_SHOWN]))
    others = len(locations) - _ORIGINS_SHOWN
    return f"{shown} and {others} more" if others > 0 else shown


def paths_of(*locations: Location) -> list[str]:
    """What tells locations apart from any folder: a path or a glob in full, and the name of a set or a model."""
    found = []
    for location in locations:
        path = user_path(location)
        is_path = path.exists() or glob.has_magic(str(path))
        found.append(str(path.resolve()) if is_path else str(location).lower())
    return found


def lasting_location(location: Location) -> str | None:
    """A path or a glob in full, by which `sync` finds it again. A named set or an upload has none.

    A folder's ends with a slash.
    """
    path = user_path(location)
    if path.is_dir():
        return lasting_path(path) and f"{path.resolve()}/"
    return lasting_path(path) if path.exists() or glob.has_magic(str(path)) else None


def _corpus_at(location: Location) -> tuple[list[File], str]:
    """An installed NLTK corpus wins over a download. WordNet has its own order of places to look in."""
    name = _bare_name(location)
    may_be_in_nltk = name != "wordnet" and re.fullmatch(r"\w+", name)
    if may_be_in_nltk and (installed := find_nltk_corpus(name)):
        return [installed], name
    if name in NAMED_CORPORA:
        return [_named_set(name)], name
    return matching(location), default_name(location)


def _named_set(name: str) -> File:
    return require_wordnet() if name == "wordnet" else datasets.download(name)


def _bare_name(location: Location) -> str:
    """The location as the name of a set, or nothing if it is a path."""
    if isinstance(location, str) and not user_path(location).exists():
        return location.lower()
    return ""


def default_name(location: Location) -> str:
    """A glob, or a file called `train`, is named after its folder."""
    path = user_path(location)
    while not path.exists() or (path.is_file() and stem(path).lower() in ("train", "train2id")):
        path = path.absolute().parent
    return stem(path)
