"""Data, Models and the background jobs, without a browser."""

import logging
import os
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

import lexigraph
from lexigraph import Action, Ingesting, Job, Message, Setting, Training
from lexigraph.jobs import record
from lexigraph.jobs.watcher import Watcher
from lexigraph.ui import nouns, runs, wording
from tests.pages import app_on as app_on
from tests.samples import SENTENCES, TINY_BERT, TRIPLES, topic_world, write, write_glossary, write_vectors
from tests.test_wording import literal_names

GENES = "gene_id\tsymbol\thpo_id\thpo_name\tfrequency\n472\tATM\tHP:0001251\tAtaxia\t1/2\n"
GENES += "672\tBRCA1\tHP:0003002\tBreast carcinoma\t-\n"


def names(workspace):
    return [source.name for source in workspace.status().sources]


ADD = "Add to the workspace"


def test_a_wide_table_is_mapped_in_the_preview_and_ingested_in_the_background(app_on, embedded, tmp_path):
    app = app_on(embedded).open("data").upload(write(tmp_path / "genes.txt", GENES)).enter("Taken for", "triples")
    assert app.table()[0]["symbol"] == "ATM", "changing the kind keeps the file"
    assert "`genes.txt` is not a table of triples" in app.warnings and "“Column of heads”" in app.warnings
    app.enter("Column of heads", "symbol").enter("Column of tails", "hpo_id").enter("Names of the tails", "hpo_name")
    app.enter("One relation for all rows", "causes").enter("Other columns to keep", ["frequency"])
    assert "2 relations" in app.text and not app.warnings

    app.field("Name").set_value("phenotypes")  # The name arrives with the click.
    assert "Adding `phenotypes`" in app.press(ADD).text
    assert "Adding `phenotypes`" in app_on(embedded).open("data").text, "another session sees it too"
    assert "Added phenotypes as an ontology" in app.wait_for(Ingesting(embedded)).text
    assert app.linked_pages == ["Ask a question", "Review the terms"]
    assert [link.word for link in embedded.neighbors("ATM", "causes")] == ["Ataxia"]
    assert embedded.status().sources[0].origin == "genes.txt"
    assert not Path(Ingesting(embedded).job().folder).exists()
    assert not app.test.file_uploader[0].value


def test_one_drop_takes_any_mix_and_the_preview_counts_as_the_ingest_does(app_on, embedded, tmp_path):
    pages = [write(tmp_path / f"docs/{at % 2}/{at // 2}.md", f"Hen {at} laid an egg.") for at in range(30)]
    ontologies = [write(tmp_path / f"{name}.obo", f"[Term]\nid: X:{name}\nname: {name}\n") for name in ("hen", "egg")]
    kgx = sorted(Path(__file__).parent.glob("reported/kgx/*"))
    others = [write_glossary(tmp_path / "words.jsonl"), write(tmp_path / "logo.png", b"\x89PNG\r\n\x1a\n" + bytes(40))]
    app = app_on(embedded).open("data").upload(*ontologies, *kgx, *others).upload(*pages, folder=tmp_path / "docs")
    assert "**docs** looks like a folder of documents" in app.text and "`logo.png`" in app.warnings
    assert [field.value for field in app.fields("Taken for")] == [*["triples"] * 3, "definitions", "corpus"]
    assert "30 documents" in app.text
    app.enter("Base model", TINY_BERT).press(ADD).wait_for(Ingesting(embedded))
    assert re.search("Added docs as documents: .*30 documents", app.text)
    assert set(names(embedded)) == {"hen", "egg", "edges", "words", "docs", "overlaps"} and not embedded.status().stale
    assert embedded.documents("1/3.md") and embedded.show("hen").count == 30


def test_an_upload_replaces_only_a_chosen_source_of_its_own_kind(app_on, embedded, tmp_path):
    embedded.ingest_triples(write(tmp_path / "zoo.tsv", TRIPLES), "trees")
    embedded.ingest_definitions(write_glossary(tmp_path / "words.jsonl"))
    app = app_on(embedded).open("data").upload(write(tmp_path / "trees.tsv", "oak\tis_a\ttree\n"))
    app.enter("Taken for", "triples")
    assert app.field("Name").placeholder == "trees-2"
    assert "`words` is taken" in app.enter("Name", "words").press(ADD).warnings
    assert Ingesting(embedded).job() is None
    assert app.field("Where it goes").options == ["A new source", "Replace trees"]
    app.enter("Where it goes", "Replace trees").press(ADD).wait_for(Ingesting(embedded))
    assert embedded.suggest("oak") == ["oak"] and "tail" not in embedded.suggest("tail")
    app.upload(write(tmp_path / "overlaps.csv", "term,definition\npup,a young dog\n"))
    assert app.field("Name").placeholder == "overlaps-2"
    assert "`overlaps` is taken" in app.enter("Name", "overlaps").warnings


def test_appending_and_then_one_button_updates_what_is_stale(
    app_on, embedded, tmp_path, tokenizer_folder, linking_waits
):
    embedded.ingest_definitions(write_glossary(tmp_path / "words.jsonl"))
    embedded.ingest_corpus(write(tmp_path / "pets.txt", "\n".join(SENTENCES)), base=tokenizer_folder)
    app = app_on(embedded).open("data")
    app.upload(write(tmp_path / "more.txt", f"{SENTENCES[0]}\nthe kitten slept\nthe kitten ate"))
    assert "2 new documents" in app.enter("Where it goes", "Add to pets").text
    assert "Added 2 documents to pets." in app.press(ADD).wait_for(Ingesting(embedded)).text
    assert len(embedded.documents()) == len(SENTENCES) + 2
    assert "overlaps" in names(embedded) and "Update" not in app.buttons
    app.press("Remove words")
    assert "Stale" in app.text and "Link `pets` again" in app.text
    app.press("Update").wait_for(Training(embedded))
    assert embedded.status().stale == {} and "Stale" not in app.text and "Update" not in app.buttons


def test_a_failed_file_is_named_and_stays_and_its_message_can_be_dismissed(app_on, embedded, tmp_path):
    app = app_on(embedded).open("data")
    app.upload(write_glossary(tmp_path / "good.jsonl"), write(tmp_path / "bad.csv", "term,owner,updated\na,b,c\n"))
    app.fields("Taken for")[1].set_value("definitions")
    app.run().press(ADD).wait_for(Ingesting(embedded))
    assert (
        "Added good" in app.text and "`bad.csv` was not added. `bad.csv` has no column of definitions" in app.warnings
    )
    assert "Name it with “Column of text”." in app.warnings and tempfile.gettempdir() not in app.warnings
    assert "was not added" not in app.press("Dismiss").warnings
    assert "1 definition" in app.enter("Column of text", "owner").text


def test_a_bad_base_model_gets_a_whole_message(app_on, embedded, tmp_path):
    model = write(tmp_path / "model/config.json", "{}").parent
    app = app_on(embedded).open("data").upload(write(tmp_path / "pets.txt", "\n".join(SENTENCES)))
    app.enter("Base model", str(model)).press(ADD).wait_for(Ingesting(embedded))
    assert re.search(r"[\w`)]\)\. Give a Hugging Face model name or a local model folder\.$", app.warnings)


def test_a_cancelled_ingest_leaves_nothing(embedded, tmp_path):
    ingesting = Ingesting(embedded)
    folder = write(tmp_path / "files/zoo.tsv", TRIPLES).parent
    planned = [lexigraph.Added(["zoo.tsv"], "triples", "a table", "zoo")]
    job = ingesting.start(folder, planned)
    with pytest.raises(lexigraph.InputError, match="An ingest is running already"):
        ingesting.start(folder, planned)
    ingesting.cancel()
    assert ingesting.job().state == "cancelled" and not names(embedded) and not Path(job.folder).exists()


def test_a_job_shows_its_outermost_stage(tmp_path):
    file = tmp_path / "job.json"
    watcher = Watcher(Job("mgbert", {}, os.getpid(), 0), file)
    with watcher.stage("Fine-tuning", 4) as advance:
        advance(1)
        with watcher.stage("Predicting", 100):
            watcher.handle(logging.makeLogRecord({"msg": "Slow."}))
            job = record.load(file)
    assert (job.stage, job.progress, [str(warning) for warning in job.warnings]) == ("Fine-tuning", 0.25, ["Slow."])


def test_the_training_form_keeps_its_values_and_a_run_can_be_updated_and_removed(app_on, embedded, tmp_path):
    words, matrix, definitions, _ = topic_world(topics=4)
    embedded.ingest_definitions(write_glossary(tmp_path / "words.jsonl", definitions))
    embedded.ingest_vectors(write_vectors(tmp_path / "table.txt", words, matrix))
    app = app_on(embedded).open("models").enter("Task", "Imputation").enter("Epochs", 1).enter("Seed", 5)
    assert "minutes" in app.text and "Cancel" in app.press("Start training").buttons
    assert app.wait_for(Training(embedded)).linked_pages[0] == "Impute a vector"
    assert "known words were held out" in app.press("Dismiss").warnings, "the card has the training's warnings"
    assert "Gain" not in app.table()[0] and re.search(r"This model is [\d.]+ points (ahead of|behind) ", app.text)
    assert [app.field(label).value for label in ("Task", "Epochs", "Seed")] == ["Imputation", 1, 5]
    [run] = embedded.status().runs
    assert (run.settings["epochs"], run.settings["seed"]) == (1, 5)
    assert "this model" in [row["Model"] for row in app.table()] and "ours" not in re.findall(r"`(\w+)", app.text)

    embedded.ingest_vectors(write_vectors(tmp_path / "table.txt", words, 2 * matrix))
    assert "Train `kg2vec-1` again: `table` changed." in app.run().text
    assert "trained `kg2vec-1` again as `kg2vec-2`" in app.press("Update").wait_for(Training(embedded)).text
    assert "Superseded" in app.text and "Stale" not in app.text
    app.press("Remove kg2vec-1")
    assert [run.name for run in embedded.status().runs] == ["kg2vec-2"]

    named = replace(run, metrics={"ours, no concept or overlap": {}})
    said = runs.plain_note("It adds nothing over `ours, no concept or overlap` on `words`.", named)
    assert said == "It adds nothing over “this model without the ontology and similar definitions” on `words`."


def test_counts_are_in_everyday_words():
    counts = {"documents": 1, "Document": 1, "Definition": 7, "DEFINED_AS": 7, "PMI": 1_000, "NEXT": 2, "XREF": 0}
    assert nouns.counts(counts) == "1 document, 7 definitions, 1,002 counted links"
    everything = nouns.counts(dict.fromkeys([*lexigraph.NODES, *lexigraph.EDGES], 2))
    assert everything == everything.lower() and "_" not in everything


def test_every_setting_that_a_page_can_meet_has_a_field():
    only_in_a_terminal = {
        "replace",
        "prefer",
        "word",
        "max_rows",
        "workspace",
        "neo4j",
        "database",
        "port",
        "format",
        "min_overlap",
        "max_edges",
        "words",
        "document",
    }
    worded_by_the_cypher_page = {"write", "parameters"}
    without = set(literal_names("Setting")) - wording.LABELS.keys()
    assert without <= only_in_a_terminal | worded_by_the_cypher_page


def test_a_message_names_the_field_and_links_the_page():
    message = Message("Use ", Setting("limit", 5), ", ", Setting("dev"), " or ", Action("train kg2vec"), ".")
    assert wording.worded(message) == (
        "Use “Most rows” set to `5` under Options, “Held-out text” under Options or "
        "“Start training” on the Models page."
    )
    assert wording.pages_in(message) == ["models"]


def test_no_page_names_a_flag_or_a_command():
    for path in Path(wording.__file__).parent.glob("*.py"):
        if path.name not in ("server.py", "wording.py"):
            assert not re.search(r"[ `]--[a-z]|`lexigraph ", path.read_text(encoding="utf-8")), path.name


def test_every_uploaded_table_is_read_and_a_file_that_comes_during_the_ingest_stays(app_on, embedded, tmp_path):
    tables = [write(tmp_path / "train.tsv", TRIPLES), write(tmp_path / "trees.tsv", "oak\tis_a\ttree\n")]
    app = app_on(embedded).open("data").upload(*tables)
    for field in app.fields("Taken for"):
        field.set_value("triples")
    for field in app.run().fields("Name"):
        field.set_value("life")
    app.press(ADD).test.file_uploader[0].upload("fish.obo", b"[Term]\nid: F:1\nname: trout\n")
    app.run().wait_for(Ingesting(embedded))
    assert embedded.concepts("puppy") and embedded.concepts("oak") and names(embedded) == ["life"]
    app.press(ADD).wait_for(Ingesting(embedded))
    assert embedded.concepts("trout") and not app.test.file_uploader[0].value
