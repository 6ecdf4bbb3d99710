import os
import subprocess
import sys

import pytest

from tests.samples import TRIPLES, write


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "lock" not in path.name}


MISTAKES = [
    *((["ingest", kind, "nowhere.txt"], "does not exist") for kind in ("triples", "corpus", "definitions", "vectors")),
    *((["ingest", kind, "empty.txt"], "is empty") for kind in ("triples", "corpus", "definitions", "vectors")),
    (["ingest", "vectors", "."], "Give the one file"),
    (["ingest", "corpus", "text.txt", "--dev", "nowhere.txt"], "does not exist"),
    (["ingest", "corpus", "text.txt", "--base", "./no/such/model"], "Cannot load the model"),
    (["ingest", "corpus", "text.txt", "--window", "1"], "at least 2"),
    (["link"], "no workspace|no definitions"),
    (["remove", "nothing"], "no workspace|no source or run"),
    (["fill", "a [MASK]", "--run", "mgbert-1"], "no workspace|train mgbert"),
    (["impute", "word", "--space", "table"], "no workspace|train kg2vec"),
    (["train", "kg2vec"], "no workspace|ingest vectors"),
    (["train", "mgbert"], "no workspace|ingest corpus"),
]


@pytest.mark.parametrize(("arguments", "causes"), MISTAKES)
def test_a_mistake_gets_one_message_and_changes_nothing(cli, tmp_path, monkeypatch, arguments, causes):
    monkeypatch.chdir(tmp_path)
    for name, text in (("empty.txt", "\n"), ("zoo.tsv", TRIPLES), ("text.txt", "a dog")):
        write(tmp_path / name, text)
    for _ in ("without a workspace", "with one"):
        before, result = files_of(tmp_path), cli(*arguments)
        assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
        assert any(cause in result.err for cause in causes.split("|")), result.err
        assert files_of(tmp_path) == before
        assert cli("ingest", "triples", "zoo.tsv").code == 0


def test_the_workspace_option_stands_before_or_after_the_command(cli, tmp_path):
    source = cli("--workspace", tmp_path / "a", "ingest", "triples", write(tmp_path / "zoo.tsv", TRIPLES), "--json")
    assert source.json["counts"]["RELATED"] == 5
    assert cli("status", "--workspace", tmp_path / "a", "--json").json["edges"]["RELATED"] == 5
    assert cli("status", "--workspace", tmp_path / "b", "--json").json["engine"] is None


def test_tables_show_markup_as_text(cli, tmp_path):
    cli("ingest", "triples", write(tmp_path / "odd.tsv", "a\tnear\t[red]b[/x]\x1b[2J\n"))
    assert "[red]b[/x]\\x1b[2J" in cli("neighbors", "a").out


def in_ascii_locale(*arguments):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "lexigraph", *arguments]
    return subprocess.run(command, capture_output=True, env=environment, check=True).stdout.decode()


def test_output_is_utf8_in_an_ascii_locale(tmp_path):
    triples = write(tmp_path / "odd.tsv", "café\tnear\t東京\n")
    shown = in_ascii_locale("ingest", "triples", triples, "--dry-run", "-w", tmp_path / "w")
    assert ["café", "near", "東京"] in map(str.split, shown.splitlines())


def test_a_path_that_the_locale_cannot_decode_is_printed_as_typed(cli, tmp_path):
    cli("ingest", "triples", write(tmp_path / "zoo.tsv", TRIPLES))
    assert "café.graphml" in in_ascii_locale("export", tmp_path / "café.graphml", "--format", "graphml")


def test_importing_loads_nothing_heavy():
    code = "import sys, lexigraph.cli; from lexigraph import Workspace; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "transformers", "streamlit", "neo4j", "ladybug", "numba", "scipy"} & set(loaded)
