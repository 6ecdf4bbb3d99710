"""What was released keeps working: programs, command lines and stored workspaces."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from lexigraph import Workspace
from lexigraph.core.schema import SINCE_FORMAT_2
from lexigraph.store.export import tensors
from lexigraph.store.records import FORMAT_VERSION
from tests import public_interface
from tests.samples import KILLER, contents
from tests.workspaces.make import answers

HERE = Path(__file__).parent
RELEASED_FORMATS = sorted(int(re.sub(r"\D", "", path.name)) for path in HERE.glob("workspaces/format-*.tar.xz"))


def test_the_public_interface_is_the_pinned_one():
    assert list(public_interface.lines()) == (HERE / "public_interface.txt").read_text().splitlines()


def test_every_earlier_format_has_its_fixture():
    assert set(range(1, FORMAT_VERSION)) <= set(RELEASED_FORMATS)


def as_json(value):
    return json.loads(json.dumps(value))


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: pytest.approx(float(text), abs=1e-3))


def unpacked(version, folder):
    """Unpacks the fixture of a format, and returns the answers that its release gave."""
    shutil.unpack_archive(HERE / f"workspaces/format-{version}.tar.xz", folder, filter="data")
    return rounded(json.loads((folder / "answers.json").read_text()))


def in_terms_of(version, found):
    """Today's answers without what later formats added, which must be empty until the user links."""
    if version == 1:
        assert found["stale"].pop("finds") == "its terms have not been found yet"
        for name in SINCE_FORMAT_2:
            assert found["graph"].pop(name) == []
        for triple in found["graph"]["RELATED"]:
            assert (triple.pop("weight"), triple.pop("properties")) == (None, None)
    return found


@pytest.mark.parametrize("version", RELEASED_FORMATS)
def test_a_stored_workspace_and_its_dump_open_whole(version, ws, tmp_path):
    expected = unpacked(version, tmp_path / "stored")
    ws.restore(tmp_path / "stored/dump")
    with Workspace(tmp_path / "stored/workspace") as stored:
        for workspace in (stored, ws) if ws.status().engine == "embedded" else (ws,):
            assert in_terms_of(version, as_json(answers(workspace, version))) == expected
            workspace.link()
            assert "finds" not in workspace.status().stale
            assert len(workspace.mentions("trumpets")) == 8 and workspace.terms()
            assert workspace.sentences("finds") == expected["sentences"][0]
            workspace.remove("zoo")
            assert workspace.status().edges["RELATED"] == 0


@pytest.mark.parametrize(
    "point", ["embedded.building.create_tables", "catalog.Catalog.finish", "settings.Settings.write"]
)
def test_a_killed_upgrade_loses_nothing(point, tmp_path):
    expected = unpacked(1, tmp_path)
    command = [sys.executable, "-c", KILLER, f"lexigraph.store.{point}", "1", "-w", tmp_path / "workspace", "status"]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    with Workspace(tmp_path / "workspace") as stored:
        assert all(
            contents(stored.subgraph())[name] == expected["graph"][name] for name in ("Word", "DEFINED_AS", "NEXT")
        )
        assert [run.name for run in stored.status().runs] == [run[0] for run in expected["runs"]]
        assert stored.cypher("MATCH (d:Document) RETURN count(d) AS n") == [{"n": 0}]
    assert json.loads((tmp_path / "workspace/lexigraph.json").read_text())["format"] == FORMAT_VERSION


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("streamlit_cytoscape", ["ui"], "ui"),
        ("distributed", ["ingest", "corpus", __file__, "--scheduler", "x"], "cluster"),
    ],
)
def test_a_missing_extra_names_its_install_command(cli, monkeypatch, module, arguments, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install 'lexigraph[{extra}]'" in cli(*arguments).err


def test_the_dgl_extra_says_which_python_it_needs(cli, monkeypatch, tmp_path):
    cli("define", "yak", "an ox")
    monkeypatch.setattr(tensors, "sys", SimpleNamespace(version_info=(3, 13)))
    monkeypatch.setattr(tensors, "find_spec", lambda name: None)
    said = cli("export", tmp_path / "graph.dgl", "--format", "dgl").err
    assert "Python 3.13, so the `dgl` extra installs nothing" in said and "`--format pyg`" in said
