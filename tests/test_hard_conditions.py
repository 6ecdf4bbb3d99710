"""A full disk, a cap on address space, an ASCII locale, and what a killed command leaves behind."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile

import pytest

from lexigraph import StoreError, Workspace
from lexigraph.core.disk import scratch_folder
from lexigraph.store import reserve
from tests.samples import KILLER, TRIPLES, graph_of, write


@pytest.fixture
def zoo(embedded, tmp_path):
    embedded.ingest_triples(write(tmp_path / "zoo.tsv", TRIPLES))
    embedded.define("yak", "an ox")
    embedded.close()
    return embedded


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def under_limit(name, size, program, workspace):
    limit = f"import resource; resource.setrlimit(resource.{name}, ({size}, {size}))"
    start = f"import lexigraph; ws = lexigraph.Workspace({str(workspace.path)!r})"
    done = subprocess.run([sys.executable, "-B", "-c", f"{limit}; {start}; {program}"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_reading_needs_no_room(zoo):
    program = "print(len(ws.status().sources), ws.neighbors('puppy')[0].word, ws.check().ok)"
    assert under_limit("RLIMIT_FSIZE", 0, program, zoo) == ["2", "dog", "True"]


def test_the_graph_is_read_and_written_under_a_cap_on_address_space(zoo):
    program = "ws.define('gnu', 'an antelope'); print(ws.cypher('MATCH (d:Definition) RETURN count(d) AS n')[0]['n'])"
    assert under_limit("RLIMIT_AS", 16 * 10**9, program, zoo) == ["2"]


@pytest.fixture
def no_room(zoo, monkeypatch):
    """The workspace's disk says that it has only the reserve left. scripts/faults.py fills a real one."""
    usage = shutil.disk_usage
    full = [zoo.path]

    def reported(path):
        return usage(path)._replace(free=reserve.BYTES) if any(map(path.is_relative_to, full)) else usage(path)

    monkeypatch.setattr(shutil, "disk_usage", reported)
    return full


def test_a_write_with_no_room_is_refused_and_says_how_much_it_needs(zoo, no_room, temporary):
    before = graph_of(zoo)
    for write_ in (lambda: zoo.remove("zoo"), lambda: zoo.define("gnu", "an antelope")):
        with pytest.raises(StoreError, match=r"needs \d+ MB more free space"):
            write_()
    assert graph_of(zoo) == before and not list(temporary.iterdir()) and zoo.check().ok


def test_a_graph_that_was_left_in_the_temporary_folder_comes_back_to_each_copy(zoo, temporary, tmp_path):
    before = graph_of(zoo)
    zoo.close()
    [graph] = zoo.path.glob("graph/*.lbug")
    far = temporary / f"lexigraph-graph-{graph.stem}-x" / graph.name
    far.parent.mkdir()
    graph.symlink_to(shutil.move(graph, far))
    assert under_limit("RLIMIT_FSIZE", 0, "print(ws.check().ok, ws.neighbors('puppy')[0].word)", zoo) == [
        "False",
        "dog",
    ]
    with Workspace(shutil.copytree(zoo.path, tmp_path / "copy", symlinks=True)) as copy:
        copy.define("gnu", "an antelope")
    assert zoo.check().ok
    zoo.close()
    shutil.rmtree(far.parent)
    assert graph_of(zoo) == before


def test_the_next_command_deletes_what_a_killed_one_left(zoo, temporary, tmp_path):
    users_own = write(temporary / "lexigraph-workspace/notes.txt", "mine").parent
    with scratch_folder() as in_use:
        command = ["-w", zoo.path, "ingest", "corpus", write(tmp_path / "notes.txt", "a dog")]
        killed = subprocess.run(
            [sys.executable, "-c", KILLER, "lexigraph.operations.corpus.changing.spool", "1", *command]
        )
        assert killed.returncode == -signal.SIGKILL and len(list(temporary.iterdir())) == 3
        zoo.status()
        assert set(temporary.iterdir()) == {users_own, in_use}


def test_accents_under_an_ascii_locale(zoo, tmp_path):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for command in (["dump", tmp_path / "été", "-w", zoo.path], ["restore", tmp_path / "été", "-w", tmp_path / "à"]):
        subprocess.run([sys.executable, "-m", "lexigraph", *command], env=environment, check=True, capture_output=True)
    with Workspace(tmp_path / "à") as restored:
        assert graph_of(restored) == graph_of(zoo)
        restored.dump(tmp_path / os.fsdecode(b"caf\xe9"))  # A name that is not UTF-8.
