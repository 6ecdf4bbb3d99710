"""Kills writes at random moments, or fills the workspace's disk, and checks what is left. It is too slow for CI.

    python -m scripts.faults kills --count 200
    unshare -rm sh -c 'mount -t tmpfs -o size=40m none /mnt && python -m scripts.faults full-disk /mnt'

Each victim is forked from this process, which has run every write once, so that no time goes to starting Python.
"""

import argparse
import logging
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any
from unittest import mock

from lexigraph import Workspace
from lexigraph.store.catalog import Catalog

FORMAT_1 = Path(__file__).parents[1] / "tests/workspaces/format-1.tar.xz"
PHASES = {"reading": 0.1, "staging": 0.45, "committing": 0.45}
"""The share of the kills that each phase of a write gets. The last is short, and has the most to go wrong."""

Change = Callable[[Workspace], object]


def prepare(folder: Path) -> tuple[Path, Path]:
    """The released fixture of format 1, and the same upgraded, with terms, a cached export and something to link."""
    shutil.unpack_archive(FORMAT_1, folder, filter="data")
    with Workspace(shutil.copytree(folder / "workspace", folder / "current")) as workspace:
        workspace.ingest_corpus(written(folder / "first.txt", "A yak found a bell."), append=True)
        workspace.link()
        workspace.define("trumpet", "a young dog of brass")
    return folder / "workspace", workspace.path


def written(path: Path, text: str) -> Path:
    path.write_text(text)
    return path


def changes(folder: Path) -> dict[str, Change]:
    glossary = written(folder / "extra.tsv", "whelp\ta young dog\ncub\ta young bear\ndog\ta pet\n")
    ontology = written(folder / "zoo.obo", '[Term]\nid: sea_lion\nname: Otariid\ndef: "A seal." []\nis_a: animal\n')
    more = written(folder / "more.txt", "The pilot found a gnu in the cellar.\nA guide dog (GD) found a lemon.\n")
    return {
        "upgrade": Workspace.status,
        "define": lambda workspace: workspace.define("yak", "an ox"),
        "ingest": lambda workspace: workspace.ingest_definitions(glossary),
        "replace": lambda workspace: workspace.ingest_triples(ontology),
        "append": lambda workspace: workspace.ingest_corpus(more, append=True),
        "link": Workspace.link,
        "remove": lambda workspace: workspace.remove("my-definitions"),
    }


def state_of(path: Path) -> dict[str, Any]:
    """Everything that the next command can see. It must also find every file whole, and leave nothing lying about."""
    with Workspace(path) as workspace:
        status = workspace.status()
        graph = workspace.subgraph()
        tables = graph.nodes | {name: graph.keyed(name) for name in graph.edges}
        state: dict[str, Any] = {name: sorted(map(str, table.to_pylist())) for name, table in tables.items()}
        state["sources"] = [(source.name, source.counts) for source in status.sources]
        state["runs"] = [run.name for run in status.runs]
        state["stale"] = status.stale
        state["sentences"] = workspace.examples("found", top=1_000)
        damaged = workspace.check().damaged
        assert not damaged, [str(damage.message) for damage in damaged]
    state["folders"] = {kind: len(list(path.glob(f"{kind}/*"))) for kind in ("graph", "source-files", "runs")}
    assert not list(Path(tempfile.gettempdir()).glob("lexigraph-*/*")), "temporary files were left"
    return state


def apply(change: Change, path: Path) -> None:
    with Workspace(path) as workspace:
        change(workspace)


def run_victim(change: Change, path: Path, phase: int, delay: float) -> tuple[bool, list[float]]:
    """Kill a child `delay` seconds into a phase, or with a phase past the last, let it finish.

    Returns whether it was killed, and the seconds that each phase took.
    """
    listening, telling = os.pipe()
    moments = [time.monotonic()]
    child = os.fork()
    if not child:
        begin = Catalog.begin
        commit = Catalog.commit
        try:
            with (
                mock.patch.object(Catalog, "begin", lambda *given: (os.write(telling, b"."), begin(*given))),
                mock.patch.object(Catalog, "commit", lambda *given: (os.write(telling, b"."), commit(*given))),
            ):
                apply(change, path)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(telling)
    for _ in range(min(phase, len(PHASES) - 1)):
        os.read(listening, 1)
        moments.append(time.monotonic())
    if phase < len(PHASES):
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os.close(listening)
    assert code in (0, -signal.SIGKILL), f"the write ended with {code}"
    return code != 0, [end - start for start, end in pairwise([*moments, time.monotonic()])]


def kills(folder: Path, count: int, seed: int) -> None:
    every_change = changes(folder)
    trial = folder / "trial"

    def fresh_copy(name: str) -> Path:
        shutil.rmtree(trial, ignore_errors=True)
        return shutil.copytree(format_1 if name == "upgrade" else current, trial)

    # Dask keeps a pool of threads for each thread that calls it, and a forked child must not inherit one.
    with ThreadPoolExecutor(1) as helper:
        format_1, current = helper.submit(prepare, folder).result()
    old = state_of(fresh_copy("define"))
    new = {}
    seconds = {}
    for name, change in every_change.items():
        _, seconds[name] = run_victim(change, fresh_copy(name), len(PHASES), 0)
        new[name] = state_of(trial)
        assert new[name] != old

    rng = random.Random(seed)
    outcomes: Counter[tuple[str, str]] = Counter()
    while outcomes.total() < count:
        name = list(every_change)[outcomes.total() % len(every_change)]
        [phase] = rng.choices(range(len(PHASES)), list(PHASES.values()))
        delay = rng.uniform(0, seconds[name][phase])
        killed, _ = run_victim(every_change[name], fresh_copy(name), phase, delay)
        if not killed:
            seconds[name][phase] *= 0.9  # It was timed while the machine was busier.
            continue
        was_upgraded = '"format": 1' not in (trial / "lexigraph.json").read_text()
        found = state_of(trial)
        assert found == new[name] or (found == old and name != "upgrade"), f"{name}, {delay:.3f} s into {phase}"
        outcomes[name, "new" if found == new[name] and was_upgraded else "old"] += 1
        if outcomes.total() % len(every_change) == 0:
            print(f"{outcomes.total()} kills so far", file=sys.stderr, flush=True)
    for name in every_change:
        print(f"{name:20} {outcomes[name, 'old']:4} old {outcomes[name, 'new']:4} new")
    print(f"Each of {outcomes.total()} kills left the old state or the new one, whole.")


def full_disk(folder: Path, disk: Path) -> None:
    """`disk` is an empty folder on a small file system of its own, which is filled before each command."""
    if shutil.disk_usage(disk).total > 10**9:
        sys.exit(f"{disk} is on a file system of over 1 GB. Give one that is small enough to fill.")
    _, current = prepare(folder)
    path = shutil.copytree(current, disk / "workspace")

    def on_a_full_disk(*arguments: object, works: bool = True) -> None:
        with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
            while filler.write(bytes(4_096)):
                pass
        assert shutil.disk_usage(disk).free == 0
        command = [sys.executable, "-m", "lexigraph", "--workspace", str(path), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True)
        print(*arguments, "->", done.returncode, done.stderr.strip())
        assert done.returncode == (0 if works else 1) and "Traceback" not in done.stderr

    for command in (["status"], ["neighbors", "dog"], ["check"], ["dump", folder / "backup"]):
        on_a_full_disk(*command)
    on_a_full_disk("define", "yak", "an ox", works=False)
    for name in ("my-definitions", "mgbert-1", "finds", "zoo", "table"):
        on_a_full_disk("remove", name)
    assert [name for name, _ in state_of(path)["sources"]] == ["terms", "overlaps"]
    print("Each command did what it should on a full disk.")


def main() -> None:
    parser = argparse.ArgumentParser("python -m scripts.faults", description=__doc__.partition("\n")[0])
    commands = parser.add_subparsers(dest="command", required=True)
    killing = commands.add_parser("kills")
    killing.add_argument("--count", type=int, default=200)
    killing.add_argument("--seed", type=int, default=0)
    commands.add_parser("full-disk").add_argument("disk", type=Path)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # Its threads do not survive a fork.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "temporary").mkdir()
        os.environ["TMPDIR"] = tempfile.tempdir = str(folder / "temporary")
        if arguments.command == "kills":
            kills(folder, arguments.count, arguments.seed)
        else:
            full_disk(folder, arguments.disk)


if __name__ == "__main__":
    main()
