"""Settings for a process that is Lexigraph's own: a command, the app's server or a job. A library call makes none."""

import atexit
import gc

NOT_ON_WINDOWS = "Lexigraph does not run on Windows. Use it under WSL 2, or with Docker."


def collect_less_often() -> None:
    """Searching the imported modules' objects for cycles takes a third of a short command, or of loading torch."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
