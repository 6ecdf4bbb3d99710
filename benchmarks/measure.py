"""Timing, and the inputs that the benchmarks share."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# A child inherits its parent's peak memory, so a small process stands between the benchmark and the command.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def process(*arguments: object) -> tuple[float, float]:
    """The seconds and peak GB of a new Python process."""
    command = [sys.executable, "-c", _WATCHER, sys.executable, *map(str, arguments)]
    elapsed, peak = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
    return float(elapsed), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e9


def command(*arguments: object) -> tuple[float, float]:
    return process("-m", "lexigraph", *arguments)


@dataclass(frozen=True)
class Inputs:
    data: Path
    glove: Path
    scratch: Path

    @property
    def leads(self) -> Path:
        return self.data / "definitions/wikipedia.jsonl.gz"

    def brown(self) -> Path:
        """A workspace with Brown. Making it also compiles the counting kernels, which are then cached."""
        if not (self.scratch / "brown").exists():
            command("ingest", "corpus", "brown", "--workspace", self.scratch / "brown")
        return self.scratch / "brown"
