"""What was released keeps working: programs, command lines and stored workspaces."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from lexigraph import Workspace
from lexigraph.store.records import FORMAT_VERSION
from tests import public_interface
from tests.workspaces.make import answers

HERE = Path(__file__).parent


def test_the_public_interface_is_the_pinned_one():
    assert list(public_interface.lines()) == (HERE / "public_interface.txt").read_text().splitlines()


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: pytest.approx(float(text), abs=1e-3))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_workspace_and_its_dump_open_whole(version, tmp_path):
    shutil.unpack_archive(HERE / f"workspaces/format-{version}.tar.xz", tmp_path, filter="data")
    expected = rounded(json.loads((tmp_path / "answers.json").read_text()))
    with Workspace(tmp_path / "workspace") as stored, Workspace(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "dump")
        for workspace in (stored, restored):
            assert answers(workspace) == expected
            workspace.remove("zoo")
            assert workspace.status().edges["RELATED"] == 0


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
