"""A job's state, as its process and its watchers share it."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lexigraph.core.advice import Message
from lexigraph.store.integrity.checksums import Fault
from lexigraph.store.integrity.damage import Damaged, dispensable


@dataclass
class Job:
    """`action` is `train`, `update`, `demo`, `add` or `fetch`, and `kind` the kind of model, if it trains one.

    `state` is `running`, `done`, `failed` or `cancelled`. `run` names a trained model, `result` is what another action
    returned, as JSON, and `message` says why the job failed. `message_parts` is that message as `Message.to_json` gives
    it, for an interface with a wording of its own. `folder` holds the job's own files, and goes when the job ends.
    """

    kind: str
    settings: dict[str, Any]
    pid: int
    started: float
    state: str = "running"
    stage: str = "Starting"
    progress: float | None = None
    losses: list[float] = field(default_factory=list)
    run: str = ""
    message: str = ""
    message_parts: list[Any] = field(default_factory=list)
    action: str = "train"
    result: Any = None
    warning_parts: list[list[Any]] = field(default_factory=list)
    folder: str | None = None

    @property
    def failure(self) -> Message:
        """Why the job failed. A record without parts has only the text."""
        return Message.from_json(self.message_parts or [self.message])

    @property
    def warnings(self) -> list[Message]:
        """What the work has warned of so far."""
        return [Message.from_json(parts) for parts in self.warning_parts]


def load(file: Path) -> Job:
    try:
        return Job(**json.loads(file.read_text()))
    except ValueError as error:
        fault = Fault(file, f"cannot be read ({error})")
        raise Damaged(dispensable(fault, "the record of a background job")) from error


def save(job: Job, file: Path) -> None:
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(asdict(job)))
    draft.replace(file)
