"""The three lines of background work. Each runs one job at a time, and they may run side by side."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lexigraph.core.disk import JOB_FOLDER, temporary_root, writing_to
from lexigraph.core.errors import InputError, require_choice
from lexigraph.demo import is_finished
from lexigraph.jobs.control import Background
from lexigraph.jobs.record import Job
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

    def start(self, kind: str, files: Sequence[str | Path], name: str, **settings: Any) -> Job:
        """Start an ingest of `corpus`, `definitions`, `triples` or `vectors`. The result is the source.

        The job reads its own copy of the files, and of a `dev` file, so they may be deleted as soon as this returns.
        Several files of definitions are read as one folder.
        """
        require_choice("kind of source", kind, ("corpus", "definitions", "triples", "vectors"))
        names = [Path(file).name for file in files]
        if not names or len(set(names)) < len(names):
            raise InputError("Give one or more files, each with a name of its own.")
        with writing_to(temporary_root()):
            folder = tempfile.mkdtemp(prefix=JOB_FOLDER)
        try:
            with writing_to(Path(folder)):
                for file in files:
                    shutil.copy(file, folder)
                if dev := settings.get("dev"):
                    settings["dev"] = str(shutil.copy(dev, tempfile.mkdtemp(dir=folder)))
            return self._start("ingest", kind, settings | {"files": names, "name": name}, folder)
        except BaseException:
            shutil.rmtree(folder)
            raise


class LookingUp(Background):
    """Live look-up that can be watched and cancelled."""

    record = LOOK_UP_RECORD

    def start(self, word: str, contact: str | None = None) -> Job:
        """Start `Workspace.fetch`, without adding to the graph. The result has each site's answer."""
        environment = {"LEXIGRAPH_CONTACT": contact} if contact else {}  # An address is not for the job's record.
        return self._start("fetch", "", {"word": word}, environment=environment)
