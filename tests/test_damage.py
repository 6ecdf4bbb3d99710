"""A damaged file is named by `check`, and by each command that needs it. None gives a traceback or a wrong answer."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from lexigraph import InputError, StoreError, Training, Workspace
from lexigraph.operations.concepts import CLAIMS_FILE
from lexigraph.store.corpus_files import FROM_THE_TEXT
from tests.samples import write

HERE = Path(__file__).parent
READS = {
    "status": Workspace.status,
    "neighbors": lambda ws: ws.neighbors("dog"),
    "sentences": lambda ws: ws.sentences("finds"),
    "mentions": lambda ws: ws.mentions("trumpets"),
    "impute": lambda ws: ws.kg2vec().impute("puppy").vector.round(4).tolist(),
}


def unpack(folder):
    shutil.unpack_archive(HERE / "workspaces/format-1.tar.xz", folder, filter="data")
    return folder / "workspace"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Every kind of file: those of format 1, which have no checksums, or the same written anew."""
    folder = tmp_path_factory.mktemp("whole")
    with Workspace(unpack(folder)) as upgraded, Workspace(folder / "restored") as restored:
        restored.restore(folder / "dump")
        for workspace in (upgraded, restored):
            workspace.ingest_triples(write(folder / "seals.tsv", "seal\tis_a\tanimal\n"))
            workspace.link()
    return {"upgraded": upgraded.path, "restored": restored.path}


@pytest.fixture
def whole(built, tmp_path):
    return shutil.copytree(built["restored"], tmp_path / "workspace")


@contextmanager
def cut(path, size):
    content = path.read_bytes()
    os.truncate(path, size)
    yield
    path.write_bytes(content)


def outcomes(folder):
    """What `check` names, and each read's answer or error."""
    with Workspace(folder) as workspace:
        found = {"check": [damage.path for damage in workspace.check().damaged]}
        for name, read in READS.items():
            try:
                found[name] = read(workspace)
            except StoreError as error:
                found[name] = error
    return found


@pytest.mark.parametrize("origin", ["restored", "upgraded"])
def test_any_file_that_is_cut_off(built, tmp_path, origin):
    """A cut of one byte is not tried, since a JSON file that loses only its last line break is still whole."""
    folder = shutil.copytree(built[origin], tmp_path / "workspace")
    expected = outcomes(folder)
    assert expected.pop("check") == [] and not any(isinstance(found, StoreError) for found in expected.values())
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    files = [path for path in files if path.suffix or path.name in ("Word", "PMI", "reserve")]  # Tables are alike.
    files = [path for path in files if path.stat().st_size]
    assert {"graph", "runs", "vectors", "source-files", "cache"} <= {
        path.relative_to(folder).parts[0] for path in files
    }
    for number, path in enumerate(files):
        size = path.stat().st_size
        with cut(path, (0, size // 2, size - 2)[number % 3]):
            found = outcomes(folder)
        assert found.pop("check") == [str(path)]
        for name, answer in found.items():
            assert str(path) in str(answer) if isinstance(answer, StoreError) else answer == expected[name], path


@pytest.mark.parametrize("pattern", ["catalog.sqlite", "graph/*.lbug"])
@pytest.mark.parametrize("is_format_1", [False, True])
def test_a_cut_graph_or_catalog_points_to_a_backup(cli, built, tmp_path, pattern, is_format_1):
    folder = unpack(tmp_path) if is_format_1 else shutil.copytree(built["restored"], tmp_path / "workspace")
    [path] = folder.glob(pattern)
    for size in (0, 8_192, path.stat().st_size // 2, path.stat().st_size - 1):
        with cut(path, size):
            for said in (cli("check").out, cli("status").err, cli("define", "yak", "an ox").err):
                assert f"damaged: `{path}`" in said and "`lexigraph restore`" in said
    assert cli("check").code == 0


def test_a_masked_word_run_is_checked_before_it_answers(cli, whole):
    [folder] = {path.parent for path in whole.glob("runs/*/mgbert.json")}
    path = next(folder.glob("*.safetensors"))
    with cut(path, 100):
        said = cli("fill", "The [MASK] slept.").err
    assert "The run `mgbert-1` is damaged" in said and "`lexigraph train mgbert`" in said


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("pattern", ["graph/*.lbug", "runs/*/*.safetensors", "vectors/*/vectors.npy"])
def test_a_changed_bit_fails_check_and_dump(cli, whole, tmp_path, pattern):
    path = next(whole.glob(pattern))
    flip_a_bit(path)
    checked = cli("check", "--json")
    assert checked.code == 1 and '"ok": false' in checked.out and "has changed since" in checked.out
    dumped = cli("dump", tmp_path / "dump")
    assert dumped.code == 1 and str(path) in dumped.err and not (tmp_path / "dump").exists()


def test_a_changed_bit_in_a_dump_fails_restore(whole, tmp_path):
    with Workspace(whole) as workspace:
        workspace.dump(tmp_path / "dump")
    flip_a_bit(next(tmp_path.glob("dump/runs/*/*.safetensors")))
    with pytest.raises(InputError, match=r"safetensors has changed"):
        Workspace(tmp_path / "new").restore(tmp_path / "dump")


def test_each_repair_that_check_names_works(whole, tmp_path):
    with Workspace(whole) as workspace:
        before = workspace.mentions("trumpets")
        write(whole / "training.json", '{"kind": "mg')
        with pytest.raises(StoreError, match=r"training\.json.*Workspace\.repair"):
            Training(workspace).job()
        made_again = [f"source-files/*/{name}" for name in (*FROM_THE_TEXT, "search.parquet", CLAIMS_FILE)]
        for pattern in (*made_again, "cache/*/*/Word", "runs/*/kg2vec.json", "reserve"):
            for path in whole.glob(pattern):
                os.truncate(path, 10)
        workspace.link()
        workspace.ingest_triples(write(tmp_path / "seals.tsv", "seal\tis_a\tanimal\n"), "seals")
        workspace.ingest_triples(write(tmp_path / "zoo.tsv", "x\ty\tz\n"), "zoo")
        workspace.remove("kg2vec-1")
        assert workspace.repair()
        assert workspace.check().damaged == [] and workspace.mentions("trumpets") == before
