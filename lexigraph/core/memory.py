"""Handing freed memory back."""

import pyarrow as pa


def release_memory() -> None:
    """Arrow and numpy each keep what they free, and no other allocator can use it, so their peaks would add up."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
