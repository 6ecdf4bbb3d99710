"""Keeping a job's record up to date with its progress and warnings."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lexigraph.core.warned import message_of
from lexigraph.jobs.record import Job, save

_SECONDS_BETWEEN_SAVES = 0.5
_MOST_WARNINGS = 50
"""A folder of damaged files warns of each. The latest are kept."""


@dataclass
class _Stage:
    description: str
    total: int | None
    done: int = 0


class Watcher(logging.Handler):
    """Stages nest: each step of "Fine-tuning" is also "Predicting". The job shows the outermost, which lasts."""

    def __init__(self, job: Job, file: Path) -> None:
        super().__init__(logging.WARNING)
        self._job = job
        self._file = file
        self._open: list[_Stage] = []
        self._saved_at = 0.0

    @contextmanager
    def stage(self, description: str, total: int | None) -> Iterator[Callable[[int], None]]:
        stage = _Stage(description, total)

        def advance(steps: int) -> None:
            stage.done += steps
            if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
                self._save()

        self._open.append(stage)
        if len(self._open) == 1:
            self._save()
        try:
            yield advance
        finally:
            self._open = [other for other in self._open if other is not stage]

    def set_losses(self, losses: list[float]) -> None:
        self._job.losses = losses

    def emit(self, record: logging.LogRecord) -> None:
        self._job.warning_parts = [*self._job.warning_parts, message_of(record).to_json()][-_MOST_WARNINGS:]
        self._save()

    def _save(self) -> None:
        if self._open:
            outermost = self._open[0]
            self._job.stage = outermost.description
            self._job.progress = min(outermost.done / outermost.total, 1) if outermost.total else None
        self._saved_at = time.monotonic()
        save(self._job, self._file)
