"""What was released keeps working: programs, command lines and stored workspaces."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from lexigraph import InputError, MaskFiller, Workspace
from lexigraph.store.export import tensors
from lexigraph.store.records import FORMAT_VERSION
from tests import public_interface, samples
from tests.samples import KILLER, files_with, write
from tests.workspaces.make import answers

HERE = Path(__file__).parent
RELEASED_FORMATS = sorted(int(re.sub(r"\D", "", path.name)) for path in HERE.glob("workspaces/format-*.tar.xz"))


def test_the_public_interface_is_the_pinned_one():
    assert list(public_interface.lines()) == (HERE / "public_interface.txt").read_text().splitlines()


def test_every_format_has_its_fixture():
    assert set(range(1, FORMAT_VERSION + 1)) == set(RELEASED_FORMATS)


def as_json(value):
    return json.loads(json.dumps(value))


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: pytest.approx(float(text), abs=1e-3))


def unpacked(version, folder):
    """Unpacks the fixture of a format, and returns the answers that its release gave."""
    shutil.unpack_archive(HERE / f"workspaces/format-{version}.tar.xz", folder, filter="data")
    return rounded(json.loads((folder / "answers.json").read_text()))


def assert_whole(found, expected, version):
    """All that was stored is there. The upgrade adds the glossaries' concepts, and for format 1 documents and terms."""
    if version == FORMAT_VERSION:
        for key in ("filled", "filled terms"):  # Their probabilities vary a little between processors.
            assert found[key][0][0] == expected[key][0][0]
        assert all(found[key] == expected[key] for key in expected if not key.startswith("filled"))
        return
    for name, rows in expected["graph"].items():
        added = [row for row in found["graph"][name] if str(row.get("id") or row.get("end")).startswith("entry:")]
        assert len(added) == (len(expected["graph"]["DEFINED_AS"]) if name in ("Concept", "NAMES") else 0)
        own = [{key: row[key] for key in rows[0]} for row in found["graph"][name] if row not in added]
        assert own == rows or (version == 1 and name == "Word" and all(row in own for row in rows))
    assert all(found["graph"][name] for name in ("Document", "MENTIONS", "CO_OCCURS"))
    for source, (name, kind, counts) in zip(found["sources"], expected["sources"], strict=True):
        assert source[:2] == [name, kind] and source[2].items() >= counts.items()
    for key in {"runs", "sentences", "fetched", "abbreviations", "documents"} & expected.keys():
        assert found[key] == expected[key]
    for term, old in zip(found.get("terms", ()), expected.get("terms", ()), strict=True):
        term.pop("suggestions")
        assert term | {"concepts": [id for id in term["concepts"] if not id.startswith("entry:")]} == old
    for mention, old in zip(found.get("mentions", ()), expected.get("mentions", ()), strict=True):
        assert mention.items() >= old.items()

    # The runs answer through today's code, which also reads the dev split and the glossaries' concepts.
    for key in {"filled", "filled terms"} & expected.keys():
        assert found[key][0][0] == expected[key][0][0]
    known, imputed = found["vectors"]
    assert known == expected["vectors"][0]
    old = np.array([value.expected for value in expected["vectors"][1]])
    assert np.dot(imputed, old) > 0.99 * np.linalg.norm(imputed) * np.linalg.norm(old)


@pytest.mark.parametrize("version", RELEASED_FORMATS)
def test_a_stored_workspace_and_its_dump_open_whole(version, ws, tmp_path):
    expected = unpacked(version, tmp_path / "stored")
    ws.restore(tmp_path / "stored/dump")
    with Workspace(tmp_path / "stored/workspace") as stored:
        for workspace in (stored, ws) if ws.status().engine == "embedded" else (ws,):
            assert_whole(as_json(answers(workspace, version)), expected, version)
            assert workspace.check().ok and "finds" not in workspace.status().stale
            assert len(workspace.mentions("trumpets")) == 8 and workspace.terms()
            assert workspace.concepts("trumpet") == [] and any(concept.gloss for concept in workspace.concepts("puppy"))
            with pytest.raises(InputError, match="no record of files" if version < 3 else "is missing"):
                workspace.sync("finds")
            workspace.remove("zoo")
            assert workspace.status().edges["RELATED"] == 0
            workspace.remove("finds")
            assert not files_with(workspace.path, "found a trumpet")


@pytest.mark.parametrize("version", RELEASED_FORMATS)
def test_an_edge_on_an_upgraded_document_stays_with_it(version, tmp_path):
    expected = unpacked(version, tmp_path)
    with Workspace(tmp_path / "workspace") as stored:
        [found] = stored.mentions(["judge", "cellar"])
        edge = "(d:Document {id: $id}), (w:Word {text: 'dog'}) CREATE (d)-[:MENTIONS {source: 'me'}]->(w)"
        stored.cypher(f"MATCH {edge}", id=found.document_id, write=True)
        lines = ["A new first line.", *expected["sentences"][1], *expected["sentences"][0]]
        stored.ingest_corpus(write(tmp_path / "finds.txt", "\n".join(lines)), "finds", base=samples.TINY_BERT)
        [row] = stored.cypher("MATCH (d:Document)-[{source: 'me'}]->() RETURN d.id AS id")
        assert stored.sentences_of(*stored.documents(row["id"])) == [found.sentence]


@pytest.mark.parametrize("version", RELEASED_FORMATS)
def test_a_saved_model_of_a_released_format_answers_alone(version, tmp_path):
    """Before format 3, `save` copied a run's folder. Now it adds the graph and the text that the run answers from."""
    expected = unpacked(version, tmp_path)
    saved = tmp_path / "saved"
    if version < 3:
        shutil.move(tmp_path / "dump/runs/1", saved)
    else:
        with Workspace(tmp_path / "workspace") as stored:
            stored.mgbert().save(saved)
    MaskFiller(saved)
    model = MaskFiller(shutil.move(saved, tmp_path / "moved"))
    [piece] = model.fill("The pilot found a [MASK].", 1, pieces=True).predictions
    assert piece.word == expected["filled"][0][0]
    answers = model.fill("The baker found a [MASK] in the cellar.", 50).predictions
    assert any("found a" in (reason.sentence or "") for answer in answers for reason in answer.evidence)
    if version == 2:
        [term] = model.fill("A [MASK] serves the forest.", 1, read=False).predictions  # That release did not read.
        assert term.word == expected["filled terms"][0][0]
        model.save(tmp_path / "again")
        assert MaskFiller(tmp_path / "again").fill("A [MASK] serves.") == model.fill("A [MASK] serves.")


@pytest.mark.parametrize(
    ("version", "point", "call"),
    [
        (1, "store.embedded.building.create_tables", 1),
        (1, "store.catalog.Catalog.finish", 1),
        (2, "store.catalog.Catalog.commit", 2),
        (2, "store.catalog.Catalog.finish", 2),
        (1, "store.settings.Settings.write", 1),
    ],
)
def test_a_killed_upgrade_loses_nothing(version, point, call, tmp_path):
    expected = unpacked(version, tmp_path)
    command = [sys.executable, "-c", KILLER, f"lexigraph.{point}", str(call), "-w", tmp_path / "workspace", "status"]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    with Workspace(tmp_path / "workspace") as stored:
        assert_whole(as_json(answers(stored, version)), expected, version)
        assert stored.check().ok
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
