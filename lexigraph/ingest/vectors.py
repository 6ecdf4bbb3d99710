"""Vector tables: GloVe and word2vec files, and a Hub model's input embeddings."""

import re
import statistics
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError
from lexigraph.core.progress import stage
from lexigraph.ingest.detect import check_kind
from lexigraph.ingest.files import LONGEST_LINE, File, empty, files_in, is_about, malformed, numbered, opened
from lexigraph.ingest.tally import Tally
from lexigraph.text.hub import from_pretrained
from lexigraph.text.pieces import Pieces
from lexigraph.vectors.table import VectorTable

# Wider than any model's embeddings, so a header that says more is not a header.
WIDEST = 20_000
_BATCH_ROWS = 5_000
# A file without a header has the width of most of its first rows, since a word may end in a number.
_ROWS_FOR_WIDTH = 20
_HEADER = re.compile(rb"\s*(\d{1,15})\s+([1-9]\d{0,15})\s*")
_NUMBER = re.compile(rb"[-+]?(\d++\.?\d*+|\.\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)

Batch = tuple[list[bytes], np.ndarray]


def read_vectors(path: File, limit: int | None = None, language: str = "en") -> tuple[VectorTable, Tally]:
    """Read the first `limit` usable rows of a text or binary vector file."""
    if path.is_dir():
        files = [file for file in files_in(path) if not is_about(file)]
        if len(files) != 1:
            found = ", ".join(file.name for file in files[:6]) or "none"
            raise InputError(f"`{path}` holds {len(files)} files ({found}). Give the one file of vectors, unpacked.")
        path = files[0]
    check_kind(path, "vectors")
    words: dict[str, None] = {}
    data = bytearray()
    read = 0
    tally = Tally()
    with opened(path) as file:
        promised, batches = _batches(path, file, min(limit or _BATCH_ROWS, _BATCH_ROWS), tally)
        with stage("Reading vectors", limit or promised) as advance:
            for names, block in batches:
                keep = []
                usable = np.logical_and(np.isfinite(block).all(axis=1), block.any(axis=1))
                for row, name in enumerate(names):
                    if len(words) == limit:
                        break
                    word, problem = _word(name, language)
                    if problem:
                        tally.skip(problem)
                    elif word in words:
                        tally.skip("repeated word")
                    elif not usable[row]:
                        tally.skip("zero or NaN row")
                    else:
                        tally.keep()
                        words[word] = None
                        keep.append(row)
                data += block[keep].tobytes()
                read += len(names)
                advance(len(names))
                if len(words) == limit:
                    break
    if promised is not None and read < promised and len(words) != limit:
        raise InputError(
            f"`{path}` looks cut off: its header promises {promised} rows, and it has {read}. "
            "Download it again, or read what is there with ",
            Setting("limit", len(words)),
            ".",
        )
    if not words:
        raise tally.nothing(path, "vectors")
    return VectorTable(list(words), np.frombuffer(data, np.float32).reshape(len(words), -1)), tally


def read_model_vectors(name: str, limit: int | None = None) -> VectorTable:
    """A model's input embeddings. Whole words come first, so that the order follows frequency as in a vector file."""
    pieces = Pieces(name)
    embeddings = from_pretrained("AutoModel", name).get_input_embeddings()
    matrix = embeddings.weight.detach().numpy()
    late = [len(word) == 1 or word.startswith("##") for word in pieces.names]
    rows = sorted(np.flatnonzero(pieces.ordinary), key=late.__getitem__)[:limit]
    return VectorTable([pieces.names[row] for row in rows], matrix[rows])


def _word(name: bytes, language: str) -> tuple[str, str]:
    """The word of a row, and why it cannot be used, if so."""
    try:
        word = name.decode()
    except UnicodeDecodeError:
        return "", "word is not UTF-8"
    if concept := re.fullmatch(r"/c/([^/]+)/(.+)", word):
        its_language, word = concept.groups()
        if its_language != language:
            return word, "in another language"
    if not word:
        return word, "without a word"
    return word, ""


def _batches(path: File, file: IO[bytes], size: int, tally: Tally) -> tuple[int | None, Iterator[Batch]]:
    """The number of rows that the header promises, if there is one, and the rows."""
    rows = ((number, line) for number, line in numbered(path, file) if not line.isspace())
    number, first = next(rows, (0, b""))
    first = first.removeprefix(b"\xef\xbb\xbf")
    if not first.strip():
        raise empty(path, "vectors")
    if header := _HEADER.fullmatch(first):
        promised, width = map(int, header.groups())
        _require_width(path, width)
        second = list(islice(rows, 1))
        if second and _trailing_numbers(second[0][1]) < min(width, 2):
            tally.reading("word2vec binary")
            return promised, _binary_batches(path, file, second[0][1], width, size)
        tally.reading("word2vec text")
        return promised, _text_batches(path, chain(second, rows), width, size)
    tally.reading("GloVe text")
    head = [(number, first), *islice(rows, _ROWS_FOR_WIDTH)]
    width = statistics.mode(_trailing_numbers(line) for _, line in head)
    if width == 0:
        raise InputError(f"`{path}` is not a vector file: line {number} is not a word followed by numbers.")
    _require_width(path, width)
    return None, _text_batches(path, chain(head, rows), width, size)


def _require_width(path: File, width: int) -> None:
    if width > WIDEST:
        raise InputError(f"`{path}` has vectors of over {WIDEST:,} numbers. Check that it is the right file.")


def _trailing_numbers(line: bytes) -> int:
    """How many numbers a line ends in. Its first field is the word, even if it looks like a number."""
    fields = line.rsplit(None, WIDEST + 1)[1:]
    fields.reverse()
    return next((at for at, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields))


def _ends_in_fraction(name: bytes) -> bool:
    """`cat 0.25` is a row with one number too many, where `windows 95` is a word."""
    return re.search(rb"\s-?\d+\.\d+(e-?\d+)?$", name) is not None


def _text_batches(path: File, rows: Iterator[tuple[int, bytes]], width: int, size: int) -> Iterator[Batch]:
    """The last `width` fields of a line are the vector, so a word may hold spaces."""
    while batch := list(islice(rows, size)):
        names = []
        values = []
        for number, line in batch:
            line = line.rstrip().replace(b"\t", b" ")
            if line.count(b" ") == width:
                name, _, rest = line.partition(b" ")
            else:
                name, *fields = line.rsplit(None, width)
                if len(fields) != width or _ends_in_fraction(name):
                    raise malformed(path, number, f"expected a word and {width} numbers")
                name = name.strip()
                rest = b" ".join(fields)
            names.append(name)
            values.append(rest)
        try:
            fields = pc.list_flatten(pc.split_pattern(pa.array(values, pa.large_binary()), " "))
            yield names, fields.cast(pa.float32()).to_numpy().reshape(len(names), width)
        except pa.ArrowInvalid as error:
            number = next((n for n, line in batch if _trailing_numbers(line) < width), batch[0][0])
            raise malformed(path, number, f"expected a word and {width} numbers") from error


def _binary_batches(path: File, file: IO[bytes], buffer: bytes, width: int, size: int) -> Iterator[Batch]:
    """A row is a word, a space and `width` 32-bit floats."""
    vector_bytes = 4 * width
    while True:
        more = file.read(min(size * vector_bytes, 1 << 24))
        buffer += more
        names = []
        rows = []
        at = 0
        while (space := buffer.find(b" ", at)) >= 0:
            row_end = space + 1 + vector_bytes
            if row_end > len(buffer):
                break
            names.append(buffer[at:space].lstrip(b"\n"))
            rows.append(buffer[space + 1 : row_end])
            at = row_end
        buffer = buffer[at:]
        if len(buffer) > LONGEST_LINE:
            raise InputError(f"`{path}` is not a word2vec file: a word never ends. Check that it is the right file.")
        if names:
            yield names, np.frombuffer(b"".join(rows), "<f4").reshape(len(names), width)
        if not more:
            return
