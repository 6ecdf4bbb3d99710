"""The three lines of background work. Each runs one job at a time, and they may run side by side."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lexigraph.core.disk import JOB_FOLDER, temporary_root, writing_to
from lexigraph.demo import is_finished
from lexigraph.jobs.control import Background
from lexigraph.jobs.record import Job
from lexigraph.operations.adding import Added
from lexigraph.operations.checking import INGEST_RECORD, LOOK_UP_RECORD, TRAINING_RECORD
from lexigraph.operations.kinds import find_kind, require_settings_of
from lexigraph.text.hub import DEFAULT_BASE


class Training(Background):
    """A workspace's background training."""

    record = TRAINING_RECORD

    def start(self, kind: str, **settings: Any) -> Job:
        """Start `Workspace.train` with these arguments."""
        require_settings_of(find_kind(kind), settings)
        return self._start("train", kind, settings)

    def update(self, *, link: bool = False) -> Job:
        """Start `Workspace.update`, after `Workspace.link` if asked. The result has the steps."""
        return self._start("update", "", {"link": link})

    def finish_demo(self, base: str = DEFAULT_BASE) -> Job | None:
        """Start what `build_demo` leaves out without `train`, unless that is done or a job is running."""
        last = self.job()
        if is_finished(self._workspace, base) or (last and last.state == "running"):
            return None
        return self._start("demo", "", {"base": base})


class Ingesting(Background):
    """A workspace's background ingest."""

    record = INGEST_RECORD

    def start(self, folder: str | Path, planned: Sequence[Added]) -> Job:
        """Start `Workspace.add` on a plan whose paths are relative to `folder`. The result is what that returns.

        The job reads its own copy of the folder, so it may be deleted as soon as this returns.
        """
        with writing_to(temporary_root()):
            copy = tempfile.mkdtemp(prefix=JOB_FOLDER)
        try:
            with writing_to(Path(copy)):
                shutil.copytree(folder, copy, dirs_exist_ok=True)
            return self._start("add", "", {"planned": list(map(asdict, planned))}, copy)
        except BaseException:
            shutil.rmtree(copy)
            raise


class LookingUp(Background):
    """Live look-up that can be watched and cancelled."""

    record = LOOK_UP_RECORD

    def start(self, word: str, contact: str | None = None) -> Job:
        """Start `Workspace.fetch`, without adding to the graph. The result has each site's answer."""
        environment = {"LEXIGRAPH_CONTACT": contact} if contact else {}  # An address is not for the job's record.
        return self._start("fetch", "", {"word": word}, environment=environment)
