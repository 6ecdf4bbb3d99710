"""Settings for a process that is Lexigraph's own: a command, the app's server or a job. A library call makes none."""

import atexit
import gc
import os
import threading
import time

NOT_ON_WINDOWS = "Lexigraph does not run on Windows. Use it under WSL 2, or with Docker."
_KERNELS_KEPT = 32
_SECONDS_BETWEEN_COLLECTIONS = 10
_FEW_OBJECTS = 10_000


def collect_less_often() -> None:
    """Searching the imported modules' objects for cycles takes a third of a short command, or of loading torch."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def keep_memory_level() -> None:
    """For a server, before its first answer. Otherwise it grows with each length of text, and with each write.

    torch compiles kernels for each shape of input, and keeps a thousand of them for each thread. The index that a
    write outdates is large, but has too few objects to set off a collection.
    """
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, str(_KERNELS_KEPT))
    threading.Thread(target=_collect_after_work, daemon=True).start()


def _collect_after_work() -> None:
    while True:
        time.sleep(_SECONDS_BETWEEN_COLLECTIONS)
        new_objects, *partial_collections = gc.get_count()
        if new_objects > _FEW_OBJECTS or any(partial_collections):
            gc.collect()
