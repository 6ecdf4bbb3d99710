"""`add` ingests each path as what it is."""

import sys
from pathlib import Path

import pytest

from lexigraph import InputError
from lexigraph.cli import _SECTIONS, app
from tests import snippets
from tests.samples import TRIPLES, write
from tests.test_wrong_kind import GLOSSARY, PNG, UNMISTAKABLE

BARE = "weir\tA low dam across a river.\nford\tA shallow place in a river.\n"


@pytest.mark.parametrize("name", UNMISTAKABLE)
def test_a_file_is_taken_for_its_kind(embedded, tmp_path, name):
    kind, content = UNMISTAKABLE[name]
    assert [one.kind for one in embedded.add(write(tmp_path / name, content), dry_run=True)] == [kind]
    assert not embedded.path.exists()


def test_a_mixed_folder_becomes_linked_sources(cli, tmp_path, tokenizer_folder):
    files = {"a.md": "The weir held.", "b/c.txt": "A ford is wet.", "terms.csv": GLOSSARY + "dyke,A low dam.\n"}
    for name, content in (files | {"onto.obo": snippets.OBO, "logo.png": PNG}).items():
        write(tmp_path / "docs" / name, content)
    said = cli("add", tmp_path / "docs", write(tmp_path / "zoo.tsv", TRIPLES), "--base", tokenizer_folder).out
    assert all(f"for {what}." in said for what in ("a glossary", "an OBO ontology", "a folder of documents"))
    status = cli("status", "--json").json
    kinds = {source["name"]: source["kind"] for source in status["sources"]}
    assert kinds == {"onto": "triples", "zoo": "triples", "terms": "definitions", "docs": "corpus", "overlaps": "link"}
    assert status["nodes"]["Document"] == 2 and status["edges"]["OVERLAPS"] and not status["stale"]
    write(tmp_path / "docs/a.md", "The weir broke.")
    assert [one["action"] for one in cli("add", tmp_path / "docs", "--json").json] == ["sync"] * 3
    assert "broke" in cli("mentions", "weir").out


def test_an_ambiguous_file_is_asked_about_before_anything_is_stored(cli, tmp_path, monkeypatch):
    paths = [write(tmp_path / "zoo.tsv", TRIPLES), write(tmp_path / "bare.tsv", BARE)]
    refused = cli("add", *paths)
    assert refused.code == 1 and "may be a glossary" in refused.err and "`--kind`" in refused.err
    assert not (tmp_path / "workspace").exists()
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("lexigraph.cli.ingest.prompt", lambda question, likely, err: likely)
    assert [one["kind"] for one in cli("add", *paths, "--json").json] == ["triples", "definitions"]


def test_namesakes_are_both_kept_and_loose_documents_are_one_corpus(embedded, tmp_path, tokenizer_folder):
    paths = [write(tmp_path / f"{organ}/glossary.csv", GLOSSARY) for organ in ("heart", "brain")]
    paths += [write(tmp_path / f"notes/{name}", "The weir held in May.") for name in ("a.md", "b.txt")]
    assert [one.name for one in embedded.add(paths, base=tokenizer_folder)] == ["glossary", "brain-glossary", "notes"]


def test_a_file_that_cannot_be_read_does_not_stop_the_others(cli, embedded, tmp_path):
    done = cli("add", write(tmp_path / "bad.ttl", "@prefix a: <b"), write(tmp_path / "terms.csv", GLOSSARY))
    assert done.code == 1 and "bad.ttl` was not added" in done.err and "terms: " in done.out
    with pytest.raises(InputError, match="is a PNG image"):
        embedded.add(write(tmp_path / "logo.png", PNG))


def test_the_help_has_every_command_in_a_section(cli):
    from typer.main import get_command

    assert sorted(get_command(app).commands) == sorted(name for names in _SECTIONS.values() for name in names)
    assert "Bring data in:" in cli("--help").out


def test_a_table_of_nodes_goes_with_its_table_of_edges(embedded):
    folder = Path(__file__).parent / "reported/kgx"
    for paths in (folder, sorted(folder.iterdir())):
        [added] = embedded.add(paths, dry_run=True)
        assert added.source.counts == embedded.ingest_triples(folder, dry_run=True).counts


def test_a_built_sites_data_for_its_scripts_is_no_source(embedded, tmp_path):
    write(tmp_path / "site/index.html", "<p>Hens lay eggs.</p>")
    write(tmp_path / "site/_static/glossary.json", '{"hen": {"title": "hen", "body": "A bird."}}')
    assert [one.kind for one in embedded.plan(tmp_path / "site")] == ["corpus"]
