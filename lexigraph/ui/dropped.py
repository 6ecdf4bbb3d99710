"""The files that were dropped on the Data page, in a folder of their own."""

import os
import tempfile
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

import streamlit as st

import lexigraph

_HELD_OUT = ".held-out"


@dataclass(frozen=True)
class Dropped:
    """The folder goes when the session lets go of it. `names` has each upload's path in it, by the upload's id."""

    folder: tempfile.TemporaryDirectory
    names: dict[str, str]

    @property
    def root(self) -> Path:
        return Path(self.folder.name)

    @property
    def entries(self) -> list[Path]:
        """The files and folders at the top."""
        return [self.root / top for top in dict.fromkeys(PurePosixPath(name).parts[0] for name in self.names.values())]

    def relative(self, path: str | Path) -> str:
        return Path(path).relative_to(self.root).as_posix()

    def ids_outside(self, paths: list[str]) -> list[str]:
        return [key for key, name in self.names.items() if not any(map(PurePosixPath(name).is_relative_to, paths))]

    def held_out(self, upload: Any) -> str:
        name = f"{_HELD_OUT}/{upload.file_id}/{Path(upload.name).name}"
        if not (self.root / name).exists():
            _write(self.root / name, upload)
        return name


def take(last_job: lexigraph.Job | None) -> Dropped | None:
    """Show the two fields, and return what waits in them. A file that failed stays, to be put right."""
    state = st.session_state
    started, sent = state.get("ingest started", (None, None))
    if last_job and last_job.state == "done" and started == last_job.started:
        del state["ingest started"]
        failed = [path for one in last_job.result if one["failure"] for path in one["paths"]]
        state.ingested_files = {*state.get("ingested_files", ()), *sent.ids_outside(failed)}
    chosen = [upload for field in ("files", "folder") for upload in state.get(_key(field)) or ()]
    if chosen and not _waiting(chosen):  # A new key empties a field. A file that came meanwhile keeps it as it is.
        state.uploads = state.get("uploads", 0) + 1
    files, folder = st.columns(2)
    chosen = files.file_uploader("Files", accept_multiple_files=True, key=_key("files"))
    chosen = chosen + folder.file_uploader("Or a whole folder", accept_multiple_files="directory", key=_key("folder"))
    waiting = _waiting(chosen)
    if not waiting:
        state.pop("dropped", None)
    elif "dropped" not in state or list(state.dropped.names) != [upload.file_id for upload in waiting]:
        state.dropped = _saved(waiting)
    return state.get("dropped")


def _key(field: str) -> str:
    return f"upload {field} {st.session_state.get('uploads', 0)}"


def _waiting(uploads: list[Any]) -> list[Any]:
    return [upload for upload in uploads if upload.file_id not in st.session_state.get("ingested_files", ())]


def _saved(uploads: list[Any]) -> Dropped:
    """A second file of one name, such as another folder's index.html, gets a number."""
    dropped = Dropped(tempfile.TemporaryDirectory(prefix="lexigraph-upload-"), {})
    for upload in uploads:
        path = Path(dropped.root, *([part for part in upload.name.split("/") if part.strip(".")] or ["file"]))
        stem, dot, suffixes = path.name.partition(".")
        numbers = count(2)
        while os.path.lexists(path):
            path = path.with_name(f"{stem}-{next(numbers)}{dot}{suffixes}")
        _write(path, upload)
        dropped.names[upload.file_id] = dropped.relative(path)
    return dropped


def _write(path: Path, upload: Any) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(upload.getbuffer())
    except OSError as error:
        raise lexigraph.InputError(f"`{upload.name}` cannot be saved for reading ({error.strerror}).") from error
