"""A job's process. Its argument is the job's record, which lies in the workspace."""

import logging
import os
import signal
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lexigraph.core.errors import LexigraphError
from lexigraph.core.progress import report_losses, report_progress
from lexigraph.demo import finish_demo
from lexigraph.jobs.control import clear_folder
from lexigraph.jobs.record import Job, load, save
from lexigraph.jobs.watcher import Watcher
from lexigraph.operations.adding import Added
from lexigraph.operations.updating import Step
from lexigraph.process import collect_less_often
from lexigraph.workspace import Workspace


def _work(file: Path) -> None:
    job = load(file)
    watcher = Watcher(job, file)
    logging.getLogger("lexigraph").addHandler(watcher)
    try:
        with Workspace(file.parent) as workspace, report_progress(watcher.stage), report_losses(watcher.set_losses):
            _do(workspace, job)
        job.state = "done"
    except LexigraphError as error:
        job.state = "failed"
        job.message = str(error)
        job.message_parts = error.message.to_json()
    finally:
        clear_folder(job)
    save(job, file)


def _do(workspace: Workspace, job: Job) -> None:
    match job.action:
        case "train":
            job.run = workspace.train(job.kind, **job.settings).name
        case "update":
            job.result = _update(workspace, **job.settings)
        case "demo":
            finish_demo(workspace, **job.settings)
        case "add":
            job.result = _add(workspace, Path(str(job.folder)), **job.settings)
        case "fetch":
            job.result = [asdict(entry) for entry in workspace.fetch(job.settings["word"], add=False)]


def _update(workspace: Workspace, link: bool) -> list[dict[str, Any]]:
    if link:
        workspace.link()
    return list(map(_as_json, workspace.update()))


def _add(workspace: Workspace, folder: Path, planned: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """It works inside the folder, so that a source's origin and each message name a file as its owner does."""
    for options in (one["options"] for one in planned):
        if "base" in options and Path(options["base"]).exists():
            options["base"] = str(Path(options["base"]).absolute())
    os.chdir(folder)
    return list(map(_as_json, workspace.add([Added(**one) for one in planned])))


def _as_json(done: Step | Added) -> dict[str, Any]:
    return asdict(replace(done, failure=None)) | {"failure": done.failure.to_json() if done.failure else None}


if __name__ == "__main__":
    collect_less_often()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    sys.stdin.read()
    _work(Path(sys.argv[1]))
