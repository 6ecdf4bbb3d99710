"""Starting a job's process, watching it and stopping it."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from lexigraph.core.disk import JOB_FOLDER, writing_to
from lexigraph.core.errors import InputError
from lexigraph.jobs.record import Job, load, save
from lexigraph.workspace import Workspace

_SECONDS_TO_STOP = 3
_START_TIME_TOLERANCE = 2
"""Seconds. The start time tells a job's process from a later one with its pid, and it drifts with the clock."""


class Background:
    """One line of a workspace's background work, which runs one job at a time. `record` is its file's name."""

    record: str

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._file = workspace.path / self.record

    def _start(
        self,
        action: str,
        kind: str,
        settings: dict[str, Any],
        folder: str | None = None,
        environment: dict[str, str] | None = None,
    ) -> Job:
        self._workspace.init()
        with writing_to(self._file), FileLock(self._file.with_suffix(".lock")):
            if last := self.job():
                if last.state == "running":
                    raise InputError(f"{_under_way(last)} already. Wait for it, or cancel it.")
                clear_folder(last)  # A process that was killed could not.
            command = [sys.executable, "-P", "-m", "lexigraph.jobs", str(self._file)]
            variables = os.environ | (environment or {})
            process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, env=variables)
            assert process.stdin
            with process.stdin:  # The process waits for this to close, so it finds its record.
                started = psutil.Process(process.pid).create_time()
                job = Job(kind, settings, process.pid, started, action=action, folder=folder)
                save(job, self._file)
        return job

    def job(self) -> Job | None:
        """The running job, or the last one."""
        if not self._file.exists():
            return None
        alive = _process(load(self._file))
        job = load(self._file)  # Read again, since the job may have finished while we looked for its process.
        if job.state == "running" and not alive:
            job.state = "failed"
            job.message = "The process ended early, perhaps for lack of memory. Start it again."
        return job

    def dismiss(self) -> None:
        """Forget the last job, unless it is running."""
        with writing_to(self._file), FileLock(self._file.with_suffix(".lock")):
            if (job := self.job()) and job.state != "running":
                clear_folder(job)
                self._file.unlink()

    def cancel(self) -> None:
        """Stop the running job. A write that it has not finished leaves no trace."""
        job = self.job()
        if job and job.state == "running" and (process := _process(job)):
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                _, still_alive = psutil.wait_procs([process], _SECONDS_TO_STOP)
                if still_alive:
                    process.kill()
            clear_folder(job)
            if (job := load(self._file)).state == "running":
                job.state = "cancelled"
                save(job, self._file)


def clear_folder(job: Job) -> None:
    """A workspace may come from someone else, so its record can only ever point at a folder that a job made."""
    if job.folder and Path(job.folder).name.startswith(JOB_FOLDER):
        shutil.rmtree(job.folder, ignore_errors=True)


def _under_way(job: Job) -> str:
    others = {"update": "An update is running", "add": "An ingest is running", "fetch": "A look-up is running"}
    others["demo"] = "The demo's models are training"
    return others.get(job.action, f"A {job.kind} model is training")


def _process(job: Job) -> psutil.Process | None:
    with suppress(psutil.Error):
        process = psutil.Process(job.pid)
        is_same = abs(process.create_time() - job.started) < _START_TIME_TOLERANCE
        if is_same and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None
