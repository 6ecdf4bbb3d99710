"""Finding and opening users' files: plain, compressed or in a zip, within limits, with errors that name the file."""

import glob
import hashlib
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, cast

import filetype
from smart_open.compression import compression_wrapper

from lexigraph.core.disk import is_upload
from lexigraph.core.errors import InputError
from lexigraph.core.paths import user_path

File = Path | zipfile.Path

COMPRESSED = (".gz", ".bz2", ".xz")
# A line is held whole, so a file with no line ends must not fill the memory.
LONGEST_LINE = 64 << 20
# Past FREELY_UNPACKED bytes, a file may be MOST_EXPANSION times its packed size. Real text is under 30 times.
FREELY_UNPACKED = 256 << 20
MOST_EXPANSION = 200
# A zip's whole listing is held in memory, and searched for each folder.
MOST_ZIP_MEMBERS = 200_000
_SIGNATURE_BYTES = 8192  # filetype looks this far into a file.
# Text has none of these in any 8-bit encoding, and a tenth of random bytes are. UTF-16 text is full of NUL.
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROL_SHARE = 0.02
_BINARY_TYPES = {"docx": "a Word document", "xlsx": "an Excel workbook", "zip": "a zip archive", "gz": "a gzip archive"}

_UNREADABLE = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, NotImplementedError)


def existing(path: str | Path) -> File:
    """A file or folder. A zip stands for the one file in it, else for its folder."""
    path = user_path(path)
    if not path.exists():
        raise InputError(f"`{path}` does not exist. Check the path.")
    if is_lock_file(path):
        raise InputError(f"`{path}` is the lock file of an open Office document. Give the document itself.")
    if suffix(path) in (".tar", ".tgz", ".7z", ".rar", ".zst"):
        raise InputError(f"`{path}` is an archive that Lexigraph does not open. Unpack it, and give the result.")
    if path.is_dir():
        return path
    if path.suffix.lower() != ".zip":
        return _probed(path)
    with _reading(path):
        found = zipfile.Path(checked_zip(path, path))
    while found.is_dir():
        inside = [item for item in found.iterdir() if not _is_hidden(item)]
        if len(inside) != 1:
            break
        found = inside[0]
    return found


def matching(pattern: str | Path) -> list[File]:
    """The path itself if it exists, else what it matches as a glob, where `**` is any depth of folders."""
    path = user_path(pattern)
    if path.exists():
        return [existing(path)]
    matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
    files = [existing(match) for match in matches if Path(match).is_file() and not is_lock_file(Path(match))]
    return files or [existing(path)]  # With no match, `existing` says that the path is missing.


def suffix(path: File) -> str:
    """The file's type, under any compression: `.jsonl` for `Words.JSONL.gz`."""
    name = PurePath(_name(path).lower())
    return PurePath(name.stem).suffix if name.suffix in COMPRESSED else name.suffix


def stem(path: File) -> str:
    """The name without its type or compression: `Words` for `Words.JSONL.gz`."""
    if path.is_dir():
        folder = path.resolve() if isinstance(path, Path) else path
        return folder.name.removesuffix(".zip")
    name = PurePath(_name(path))
    return PurePath(name.stem).stem if name.suffix.lower() in COMPRESSED else name.stem


def _name(path: File) -> str:
    """Sphinx publishes a page's source as `page.rst.txt`."""
    return path.name.removesuffix(".txt") if path.name.endswith((".rst.txt", ".md.txt")) else path.name


def name_in(folder: File, file: File) -> str:
    return str(file).removeprefix(str(folder)).lstrip("/")


def is_a_by_product(name: str) -> bool:
    """By its name in a folder. A site that Sphinx built repeats its text in sources and in data for scripts."""
    return not {"_sources", "_static"}.isdisjoint(PurePath(name).parts[:-1])


def files_in(folder: File, deep: bool = True) -> list[File]:
    """The files in a folder, and in those under it if `deep`, in a fixed order, without hidden ones."""
    if isinstance(folder, Path):
        with _reading(folder):
            names = [p.relative_to(folder) for p in folder.glob("**/*" if deep else "*") if p.is_file()]
    else:
        members = (name.removeprefix(folder.at) for name in folder.root.namelist() if name.startswith(folder.at))
        names = [Path(name) for name in members if name and not name.endswith("/") and (deep or "/" not in name)]
    return [folder / str(name) for name in sorted(names) if not any(_is_hidden(Path(part)) for part in name.parts)]


def lasting_path(path: File) -> str | None:
    """Where a file can be found again. An upload cannot."""
    return None if is_upload(str(path)) else str(Path(str(path)).parent.resolve() / Path(str(path)).name)


def digest_of(paths: Iterable[File], about: str = "") -> str:
    """It changes with `about`, with any byte of the files, and with the names of those in folders."""
    digest = hashlib.sha256(about.encode(errors="replace"))
    for path in paths:
        for file in files_in(path) if path.is_dir() else [path]:
            digest.update(os.fsencode(str(file).removeprefix(str(path))))
            with _reading(file), file.open("rb") as raw:
                while block := raw.read(1 << 20):
                    digest.update(block)
    return digest.hexdigest()[:16]


def folder_of(path: File) -> File:
    return cast("File", path.parent)


def is_about(path: File) -> bool:
    """Whether a file describes its folder's data, rather than being part of it."""
    return stem(path).lower() in ("readme", "license", "licence", "copying", "citation") or path.name == "cats.txt"


def is_lock_file(path: File) -> bool:
    return path.name.startswith("~$")


def _is_hidden(path: File) -> bool:
    return path.name.startswith((".", "__MACOSX")) or is_lock_file(path)


def checked_zip(file: Path | IO[bytes], path: File) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    if len(members) > MOST_ZIP_MEMBERS:
        raise InputError(f"`{path}` holds over {MOST_ZIP_MEMBERS:,} files. Unpack it, and give the folder.")
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"`{path}` needs a password. Unpack it, and give the result.")
    unpacked = sum(member.file_size for member in members)
    packed = sum(member.compress_size for member in members)
    _require_sane(path, unpacked, packed)
    return archive


def _require_sane(path: File, unpacked: int, packed: int) -> None:
    if unpacked > max(FREELY_UNPACKED, MOST_EXPANSION * packed):
        raise InputError(
            f"`{path}` unpacks to over {MOST_EXPANSION} times its size, which real data does not. "
            "If you trust it, unpack it yourself."
        )


def _probed(path: Path) -> Path:
    """Unpack the start of a compressed file without parsing it, so that a bomb is refused in seconds."""
    if path.suffix.lower() in COMPRESSED:
        with _reading(path), path.open("rb") as raw:
            unpacking = _Unpacking(path, raw)
            while raw.tell() <= FREELY_UNPACKED // MOST_EXPANSION and unpacking.read(1 << 20):
                pass
    return path


class _Unpacking(io.RawIOBase):
    def __init__(self, path: File, raw: IO[bytes]) -> None:
        self._path = path
        self._raw = raw
        self._given = 0
        self._file: Any = compression_wrapper(raw, "rb", PurePath(path.name).suffix.lower())

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._given

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto(buffer)
        self._given += count
        _require_sane(self._path, self._given, self._raw.tell())
        return count


@contextmanager
def _reading(path: File) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise not_text(path) from error
    except _UNREADABLE as error:
        raise InputError(f"Cannot read `{path}`: {getattr(error, 'strerror', None) or error}.") from error


@contextmanager
def opened(path: File) -> Iterator[IO[bytes]]:
    """A file's bytes, unpacked."""
    with _reading(path), path.open("rb") as raw:
        packed = PurePath(path.name).suffix.lower() in COMPRESSED
        yield io.BufferedReader(_Unpacking(path, raw), 1 << 18) if packed else raw


def head(path: File) -> str:
    """The start of a file's text, to tell its format by."""
    with opened(path) as file:
        return file.read(4096).decode("utf-8-sig", "replace").lstrip()


def numbered(path: File, file: IO[Any]) -> Iterator[tuple[int, Any]]:
    """Each line of an open file, text or bytes, with its number."""
    read_line = partial(file.readline, LONGEST_LINE)
    end_of_file = file.read(0)  # Empty text or empty bytes.
    for number, line in enumerate(iter(read_line, end_of_file), 1):
        if len(line) == LONGEST_LINE:
            raise InputError(f"`{path}`, line {number}, has over {LONGEST_LINE:,} characters. Break it into lines.")
        yield number, line


def lines(path: File) -> Iterator[tuple[int, str]]:
    """Each line's number and text, without its line end."""
    with opened(path) as file, io.TextIOWrapper(file, "utf-8-sig") as text:
        for number, line in numbered(path, text):
            if "\0" in line:
                raise not_text(path, f" (line {number} has a NUL byte)")
            yield number, line.rstrip("\n")


def read_lines(path: str | Path, *, as_they_are: bool = False) -> list[str]:
    """The lines of a text file that are not blank, trimmed. `as_they_are` keeps them all, and their spaces."""
    every_line = [line for _, line in lines(existing(path))]
    found = [line.strip() for line in every_line if line.strip()]
    if not found:
        raise empty(Path(path), "text")
    return every_line if as_they_are else found


def binary_type(start: bytes, file_type: str) -> str | None:
    """What a file that begins with these bytes is, such as "a PNG image". None for text in any encoding."""
    start = start[:_SIGNATURE_BYTES]
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return None
    is_binary = len(_CONTROL.findall(start)) > _MOST_CONTROL_SHARE * len(start) or start.startswith(b"%PDF-")
    # Signatures are as short as the "BM" of a bitmap, so they count only in a file that cannot be plain text.
    found = filetype.guess(start) if is_binary or b"\0" in start else None
    if found is None:
        return "a binary file" if is_binary else None
    # Every office document is a zip, and its first bytes do not always say more.
    named = _BINARY_TYPES.get(file_type.removeprefix(".")) if found.extension == "zip" else None
    noun = "image" if found.mime.startswith("image/") else "file"
    return named or _BINARY_TYPES.get(found.extension, f"a {found.extension.upper()} {noun}")


def not_text(path: File, evidence: str = "") -> InputError:
    """The error for a file that cannot be decoded: it is binary, or text in another encoding."""
    with opened(path) as file:
        what = binary_type(file.read(_SIGNATURE_BYTES), suffix(path))
    if what:
        return InputError(f"`{path}` is {what}, not text. Check that it is the right file, with the right extension.")
    return InputError(f"`{path}` is not UTF-8 text{evidence}. Save it as UTF-8.")


def malformed(path: File, line: int, problem: str) -> InputError:
    return InputError(f"`{path}`, line {line}: {problem}. Fix or remove that line.")


def empty(path: File, what: str) -> InputError:
    return InputError(f"`{path}` is empty: it holds no {what}. Check that it is the right file.")
