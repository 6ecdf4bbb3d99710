"""Paths that users give: reading them, and keeping outputs off the files that must not be lost."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from lexigraph.core.disk import replacing
from lexigraph.core.errors import InputError

SETTINGS_FILE = "lexigraph.json"
CATALOG_FILE = "catalog.sqlite"
WORKSPACE_FOLDERS = ("graph", "source-files", "vectors", "runs", "cache", "checkpoints")
_WORKSPACE_ENTRIES = (
    *WORKSPACE_FOLDERS,
    f"{SETTINGS_FILE}*",
    f"{CATALOG_FILE}*",
    "reserve",
    "write.lock",
    "write.holder",
    *(f"{job}.{suffix}" for job in ("training", "ingest", "look-up") for suffix in ("json", "lock")),
)
"""What a workspace keeps in its folder. Anything else there is the user's."""


def user_path(path: str | Path) -> Path:
    """`~` is the home folder. Unlike `Path.expanduser`, this leaves a name such as `~$report.docx` as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def require_free(output: str | Path, protected: Iterable[tuple[str | Path, str]] = ()) -> None:
    """Refuse to write onto any workspace's own files, or onto a file that is `protected`.

    Each of those is a file, a folder or a glob, with the words that say what such a file is.
    """
    target = user_path(output).resolve()
    for entry in (target, *target.parents):
        is_in_workspace = (entry.parent / SETTINGS_FILE).exists() or (entry.parent / CATALOG_FILE).exists()
        if is_in_workspace and any(fnmatch(entry.name.lower(), pattern) for pattern in _WORKSPACE_ENTRIES):
            raise InputError(f"`{output}` belongs to the workspace `{entry.parent}`. Write to another path.")
    if not target.is_file():
        return
    for path, what in protected:
        for match in [str(user_path(path)), *glob.glob(str(user_path(path)), recursive=True)]:  # noqa: PTH207
            if Path(match).exists() and any(entry.samefile(match) for entry in (target, *target.parents)):
                raise InputError(f"`{output}` is {what}, and would be lost. Write to another path.")


@contextmanager
def writing_output(output: str | Path, protected: Iterable[tuple[str | Path, str]] = ()) -> Iterator[Path]:
    """A draft of a file or folder that the user asked for. It takes its place only if the block ends well."""
    require_free(output, protected)
    with replacing(user_path(output)) as draft:
        yield draft
