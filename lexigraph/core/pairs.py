"""Weighted pairs of rows, computed a block of rows at a time so that memory follows the edges that are kept."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import sparse

from lexigraph.core.progress import stage

MOST_UNCAPPED_PAIRS = 5_000_000
BLOCK_ROWS = 128

Block = tuple[np.ndarray, np.ndarray, np.ndarray]
Kernel = Callable[[int, int, int], Block]
"""`kernel(first, last, keep)` gives (row, column, value): each row's `keep` strongest, or for 0 the upper triangle."""


@dataclass(frozen=True)
class Pairs:
    """Symmetric pairs, each once with `start < end`. `cap` is the edges kept a row, or None if all were kept."""

    start: np.ndarray
    end: np.ndarray
    value: np.ndarray
    cap: int | None

    def matrix(self, size: int) -> sparse.csr_array:
        upper = sparse.csr_array((self.value.astype(np.float32), (self.start, self.end)), shape=(size, size))
        return upper + upper.T


def run_blocks(kernel: Kernel, rows: int, keep: int, description: str, block: int = BLOCK_ROWS) -> Iterator[Block]:
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        with stage(description, rows) as advance:
            for found in pool.map(lambda at: kernel(at, min(at + block, rows), keep), range(0, max(rows, 1), block)):
                yield found
                advance(block)
    finally:
        pool.shutdown(cancel_futures=True)


def join_blocks(blocks: list[Block]) -> Block:
    start, end, value = (np.concatenate(column) for column in zip(*blocks, strict=True))
    return start, end, value


def symmetric_pairs(kernel: Kernel, rows: int, description: str, cap: int | None, default_cap: int) -> Pairs:
    """Every pair, unless a cap is given or there are too many: then the pairs among either end's strongest."""
    if cap is None:
        blocks, total = [], 0
        for block in run_blocks(kernel, rows, 0, description):
            blocks.append(block)
            total += len(block[0])
            if total > MOST_UNCAPPED_PAIRS:
                break
        else:
            return Pairs(*join_blocks(blocks), None)
        blocks.clear()
        cap = default_cap
    return undirected(join_blocks(list(run_blocks(kernel, rows, cap, description))), rows, cap)


def undirected(block: Block, rows: int, cap: int) -> Pairs:
    start, end, value = block
    low, high = np.minimum(start, end), np.maximum(start, end)
    _, first = np.unique(low.astype(np.int64) * rows + high, return_index=True)
    return Pairs(low[first], high[first], value[first], cap)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ matrix)


def row_cosines(matrix: sparse.csr_array, description: str, cap: int | None, default_cap: int) -> Pairs:
    """The dot products of a matrix's rows, after each is scaled to unit length."""
    unit = unit_rows(matrix.astype(np.float64))
    rows, columns = compressed(unit), compressed(unit.T.tocsr())
    return symmetric_pairs(
        lambda first, last, keep: _products(rows, columns, first, last, keep),
        matrix.shape[0],
        description,
        cap,
        default_cap,
    )


def compressed(matrix: sparse.csr_array) -> Block:
    """A CSR matrix's arrays in the one set of types that the kernels are compiled for."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(np.float64)


@njit(cache=True, nogil=True)
def _products(rows: Block, columns: Block, first: int, last: int, keep: int) -> Block:
    pointers, indices, data = rows
    column_pointers, column_rows, column_data = columns
    size = len(pointers) - 1
    sums, touched = np.zeros(size), np.empty(size, np.int32)
    start, end, value = allocate((last - first) * (min(keep, size) if keep else size))
    n = 0
    for row in range(first, last):
        found = 0
        for at in range(pointers[row], pointers[row + 1]):
            for other_at in range(column_pointers[indices[at]], column_pointers[indices[at] + 1]):
                other = column_rows[other_at]
                if other > row or (keep and other < row):
                    if sums[other] == 0:
                        touched[found] = other
                        found += 1
                    sums[other] += data[at] * column_data[other_at]
        for other in strongest(touched[:found], sums, keep):
            start[n], end[n], value[n] = row, other, sums[other]
            n += 1
        for other in touched[:found]:
            sums[other] = 0
    return start[:n].copy(), end[:n].copy(), value[:n].copy()


@njit(cache=True, nogil=True)
def allocate(size: int) -> Block:
    return np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float64)


@njit(cache=True, nogil=True)
def strongest(items: np.ndarray, scores: np.ndarray, keep: int) -> np.ndarray:
    """The `keep` items (all, for 0) with the highest `scores[item]`, in no order. Ties go to the lower item."""
    if keep == 0 or len(items) <= keep:
        return items
    heap = items[:keep].copy()
    for at in range(keep // 2, -1, -1):
        _sift(heap, scores, at)
    for item in items[keep:]:
        if _weaker(heap[0], item, scores):
            heap[0] = item
            _sift(heap, scores, 0)
    return heap


@njit(inline="always")
def _weaker(a: int, b: int, scores: np.ndarray) -> bool:
    return scores[a] < scores[b] or (scores[a] == scores[b] and a > b)


@njit(cache=True, nogil=True)
def _sift(heap: np.ndarray, scores: np.ndarray, at: int) -> None:
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        if child + 1 < len(heap) and _weaker(heap[child + 1], heap[child], scores):
            child += 1
        if not _weaker(heap[child], heap[at], scores):
            return
        heap[at], heap[child] = heap[child], heap[at]
        at = child
