"""Writing files so that a failure leaves the old ones whole."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lexigraph.core.errors import InputError, StoreError

_SCRATCH = "lexigraph-scratch-"
JOB_FOLDER = "lexigraph-job-"
_DRAFT = ".lexigraph-draft-"


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Cannot write to `{path}` ({error.strerror or error}). Check the path, its permissions and the free space."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft path, to be made as a file or a folder. It becomes `path` only if the block ends well."""
    if path.is_dir() and any(path.iterdir()):
        raise InputError(f"`{path}` is a folder that is not empty. Choose a new path.")
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with _temporary_folder(path.parent, _DRAFT) as folder:
            draft = folder / path.absolute().name
            yield draft
            share_like_new_files(draft)
            sync(draft)
            draft.replace(path)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """For work outside the workspace, so that other writers are not held up."""
    parent = temporary_root()
    with writing_to(parent), _temporary_folder(parent, _SCRATCH) as folder:
        yield folder


def temporary_root() -> Path:
    try:
        return Path(tempfile.gettempdir())
    except OSError as error:
        raise StoreError("No temporary folder has room. Free some, or set TMPDIR to a folder that has.") from error


def sweep_scratch() -> None:
    """Delete the scratch folders that killed commands left."""
    with suppress(StoreError):
        _sweep(temporary_root(), _SCRATCH)


@contextmanager
def _temporary_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """A folder that is locked while it is in use. The lock ends with its process, and then anyone may delete it."""
    import fcntl  # Windows lacks it, and must get as far as being told that it is not supported.

    _sweep(parent, prefix)
    while True:
        folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        with suppress(FileNotFoundError):
            descriptor = os.open(folder, os.O_RDONLY)
            with suppress(OSError):  # On a file system without locks, a sweep cannot lock it either.
                fcntl.flock(descriptor, fcntl.LOCK_SH)
            if folder.exists():  # Another process's sweep may have come just before the lock.
                break
            os.close(descriptor)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(descriptor)


def _sweep(parent: Path, prefix: str) -> None:
    import fcntl

    for folder in parent.glob(f"{prefix}*"):
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(descriptor).st_uid == os.getuid():
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
            finally:
                os.close(descriptor)


def is_upload(path: str | Path) -> bool:
    """Whether a file is a background job's own copy, which is deleted when the job ends."""
    return any(part.startswith(JOB_FOLDER) for part in Path(path).absolute().parts)


def share_like_new_files(path: Path) -> None:
    """Give a file, or a folder's files, the permissions of any new file. safetensors lets only the owner read."""
    folder = path if path.is_dir() else path.parent
    probe = folder / f".probe-{secrets.token_hex(4)}"  # Reading the umask would change it for other threads.
    probe.touch()
    mode = probe.stat().st_mode
    probe.unlink()
    for item in path.rglob("*") if path.is_dir() else [path]:
        if item.is_file() and item.stat().st_mode != mode:
            item.chmod(mode)


def sync(path: Path) -> None:
    """Flush a file, or a folder's files, and the folder that lists it: a commit must not outlive what it names."""
    for item in [*(path.rglob("*") if path.is_dir() else []), path, path.parent]:
        descriptor = os.open(item, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
