"""`sync`, `--append` and `remove --document`: documents are whole, keep their ids, and are never lost by accident."""

import json
import shutil

import pytest

from lexigraph import Block, InputError
from tests.samples import write, write_glossary

PAGES = {"a.md": "# Doses\n\nGive 5 mg of the drug.", "b.md": "Store it cold.", "sub/c.txt": "Shake well.\nThen wait."}


@pytest.fixture
def docs(tmp_path):
    for name, text in PAGES.items():
        write(tmp_path / "docs" / name, text)
    return tmp_path / "docs"


@pytest.fixture
def ingest(tokenizer_folder):
    return lambda workspace, *arguments, **more: workspace.ingest_corpus(*arguments, base=tokenizer_folder, **more)


def texts(workspace):
    return sorted(" ".join(workspace.sentences_of(document)) for document in workspace.documents())


def test_sync_follows_added_edited_and_deleted_files(cli, docs, tokenizer_folder):
    cli("ingest", "corpus", docs, "--base", tokenizer_folder)
    write(docs / "a.md", "# Doses\n\nGive 10 mg of the drug.")
    write(docs / "new.md", "Wash your hands.")
    (docs / "b.md").unlink()
    assert "docs: added new.md; edited a.md; deleted b.md." in cli("sync", "--dry-run").out
    assert cli("mentions", "cold", "--json").json
    assert cli("sync", "docs", "--json").json == [
        {"name": "docs", "changed": True, "added": ["new.md"], "edited": ["a.md"], "deleted": ["b.md"], "failure": None}
    ]
    assert not cli("mentions", "cold", "--json").json and "10 mg" in cli("mentions", "drug").out
    assert "up to date" in cli("sync").out


@pytest.mark.parametrize("state", ["missing", "empty", "only empty files"])
def test_a_missing_or_empty_folder_is_refused_and_the_rest_is_synced(cli, docs, tmp_path, tokenizer_folder, state):
    glossary = write_glossary(tmp_path / "terms.jsonl", {"drug": "a medicine"})
    cli("add", docs, glossary, "--base", tokenizer_folder)
    shutil.rmtree(docs)
    if state != "missing":
        docs.mkdir()
    if state == "only empty files":
        write(docs / "a.md", "")
    write_glossary(glossary, {"drug": "a remedy"})
    done = cli("sync")
    assert done.code == 1 and "`docs` was left as it is" in done.err and "terms: read again" in done.out
    shown = cli("show", "drug").out
    assert "5 mg" in shown and "a remedy" in shown and "a medicine" not in shown


def test_a_users_edits_by_cypher_stay_with_their_documents(ws, docs, ingest):
    ingest(ws, docs)
    mine = "MATCH (d:Document)-[:MENTIONS {source: 'me'}]->() RETURN d.name AS name, d.title AS title"
    edge = "MATCH (d:Document {name: 'b.md'}), (w:Word {text: 'drug'}) CREATE (d)-[:MENTIONS {source: 'me'}]->(w)"
    ws.cypher(f"{edge} SET d.title = 'Storage'", write=True)
    ws.cypher("MATCH (:Word {text: 'the'})-[e:NEXT]->(:Word {text: 'drug'}) DELETE e", write=True)
    write(docs / "0-first.md", "A new first page.")
    ws.sync()
    assert ws.cypher(mine) == [{"name": "b.md", "title": "Storage"}]
    assert not ws.cypher("MATCH (:Word {text: 'the'})-[e:NEXT]->(:Word {text: 'drug'}) RETURN e.count")
    write(docs / "1-second.md", "Another page.")
    ingest(ws, docs)
    assert [row["name"] for row in ws.cypher(mine)] == ["b.md"]


def test_a_document_keeps_its_headings_items_and_rows(embedded, tmp_path, ingest):
    text = "# Doses\n\nRead this. Then act.\n\n- Shake it\n\n| Age | Dose |\n|---|---|\n| 12 | 5 mg |\n"
    ingest(embedded, write(tmp_path / "a.md", text))
    blocks = embedded.blocks_of(*embedded.documents())
    assert blocks[:2] == [Block("heading", ["Doses"], 1), Block("paragraph", ["Read this.", "Then act."])]
    assert [block.kind for block in blocks[2:]] == ["item", "row", "row"] and blocks[-1].sentences == ["12 | 5 mg"]


def test_appending_one_edited_file_of_a_folder_replaces_its_document(embedded, docs, ingest):
    ingest(embedded, docs)
    ids = [document.id for document in embedded.documents()]
    ingest(embedded, write(docs / "sub/c.txt", "Never shake it.\nStir."), append=True)
    assert [document.id for document in embedded.documents()] == ids and "Never shake it. Stir." in texts(embedded)
    assert not embedded.sync()[0].changed


def lines(*numbers):
    return "\n".join(f"Line {number} is here." for number in numbers)


@pytest.mark.parametrize(
    ("again", "kept"),
    [((1, 9, 3, 4), (1, 3, 4, 9)), ((3, 4, 5, 6), (1, 2, 3, 4, 5, 6)), ((5, 6, 7, 8), (1, 2, 3, 4, 5, 6, 7, 8))],
    ids=["an edited line", "a rolling log", "another batch"],
)
def test_appending_a_file_of_lines_again_loses_only_what_was_edited(embedded, tmp_path, ingest, again, kept):
    ingest(embedded, write(tmp_path / "log.txt", lines(1, 2, 3, 4)))
    ingest(embedded, write(tmp_path / "log.txt", lines(*again)), append=True)
    embedded.sync()
    assert texts(embedded) == lines(*kept).splitlines()


def test_a_record_is_replaced_by_its_edited_version_in_another_file(embedded, tmp_path, ingest):
    def records(name, **texts):
        return write(tmp_path / name, "\n".join(json.dumps({"id": key, "text": text}) for key, text in texts.items()))

    ingest(embedded, records("first.jsonl", a="The dose is 5 mg a day.", b="Store it cold."))
    ingest(embedded, records("fix.jsonl", a="The dose is 10 mg a day.", b="Whales sing in winter."), append=True)
    expected = ["Store it cold.", "The dose is 10 mg a day.", "Whales sing in winter."]
    assert texts(embedded) == expected
    records("first.jsonl", a="The dose is 5 mg a day.", b="Store it cold.", c="Wash.")
    (tmp_path / "fix.jsonl").unlink()
    embedded.sync()
    assert texts(embedded) == sorted([*expected, "Wash."])


def test_alike_files_of_one_name_in_two_folders_are_both_kept(embedded, tmp_path, ingest):
    for week in (1, 2):
        ingest(embedded, write(tmp_path / f"{week}/report.md", f"The report of week {week}."), "reports", append=True)
    with pytest.raises(InputError, match=r"reports:report\.md, reports:report\.md#2"):
        embedded.remove("reports", document="report.md")
    embedded.remove("reports", document="reports:report.md")
    assert texts(embedded) == ["The report of week 2."]


def test_a_removed_document_comes_back_only_when_it_is_asked_for(cli, docs, tokenizer_folder):
    cli("add", docs, "--base", tokenizer_folder)
    assert "has no document `x.md`" in cli("remove", "docs", "--document", "x.md").err
    assert cli("remove", "docs", "--document", "b.md", "--document", docs / "a.md").code == 0
    for again in (["sync"], ["add", docs], ["ingest", "corpus", docs, "--append"]):
        assert cli(*again).code == 0 and not cli("mentions", "cold", "--json").json
    cli("add", docs / "b.md")
    assert cli("mentions", "cold", "--json").json and not cli("mentions", "drug", "--json").json
