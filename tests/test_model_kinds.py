"""A kind of model is registered once, and every interface offers it and checks its settings."""

import json
import os
import subprocess
import sys
import time
from dataclasses import fields
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

import lexigraph
from lexigraph import MODEL_KINDS, InputError, Training
from lexigraph.ui import shared
from lexigraph.ui.server import WRITES
from lexigraph.ui.wording import worded
from tests.samples import TRIPLES, write
from tests.toy_model import PARROT

REGISTER = "import lexigraph, tests.toy_model as toy; lexigraph.MODEL_KINDS['parrot'] = toy.PARROT"


@pytest.fixture
def with_parrot(embedded, tmp_path, tokenizer_folder, monkeypatch):
    """A workspace with a corpus. The toy kind is registered here, and in each process that the test starts."""
    embedded.ingest_corpus(write(tmp_path / "pets.txt", "the old dog sleeps all day"), base=tokenizer_folder)
    monkeypatch.setitem(MODEL_KINDS, "parrot", PARROT)
    write(tmp_path / "sitecustomize.py", REGISTER)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(Path(__file__).parents[1])]))
    return embedded


def finished(training):
    while (job := training.job()).state == "running":
        time.sleep(0.1)
    return job


def models_page(workspace, monkeypatch):
    monkeypatch.setenv("LEXIGRAPH_WORKSPACE", str(workspace.path))
    monkeypatch.setenv(WRITES, "1")
    shared.workspace.clear()
    return AppTest.from_string("from lexigraph.ui import models; models.show()", default_timeout=60).run()


def test_a_new_kind_trains_in_python_and_stays_loaded(with_parrot, tmp_path):
    parrot = with_parrot.train("parrot", corpus="pets", most_words=2)
    assert (parrot.name, parrot.says) == ("parrot-1", "the old")
    with_parrot.ingest_triples(write(tmp_path / "zoo.tsv", TRIPLES))
    assert with_parrot.model("parrot") is parrot


def test_a_new_kind_has_its_command(with_parrot):
    command = [sys.executable, "-m", "lexigraph", "train", "parrot", "--most-words", "3", "--json"]
    done = subprocess.run([*command, "-w", with_parrot.path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["metrics"] == {"parrot": {"words": 3}}


def test_a_new_kind_trains_in_the_background_from_the_models_page(with_parrot, monkeypatch):
    page = models_page(with_parrot, monkeypatch)
    page.segmented_control[0].set_value("Repeating").run()
    (field,) = page.number_input
    assert field.label == "Words to learn"
    field.set_value(4)
    page.button[0].click().run()
    assert finished(Training(with_parrot)).run == "parrot-1"
    assert with_parrot.model("parrot").says == "the old dog sleeps"
    assert "**parrot-1**" in [line.value for line in page.run().markdown]


def test_the_app_words_a_failed_job_its_own_way(with_parrot, monkeypatch):
    training = Training(with_parrot)
    training.start("parrot", corpus="pest")
    assert finished(training).message.endswith("Give `corpus` one of: pets.")
    assert "Give “Corpus” one of" in models_page(with_parrot, monkeypatch).warning[0].value


def test_a_job_record_that_has_only_the_text_still_reads(embedded):
    record = {"kind": "kg2vec", "settings": {}, "pid": os.getpid(), "started": 1.0, "state": "failed"}
    record |= {"stage": "Starting", "progress": None, "losses": [], "run": "", "message": "It went wrong."}
    write(embedded.init().path / "training.json", json.dumps(record))
    assert worded(Training(embedded).job().failure) == "It went wrong."


@pytest.mark.parametrize(
    "train",
    [
        lambda ws, **settings: ws.train_mgbert(**settings),
        lambda ws, **settings: ws.train_kg2vec(**settings),
        lambda ws, **settings: Training(ws).start("mgbert", **settings),
        lambda ws, **settings: lexigraph.train_mgbert(None, ws.path, [], **settings),
        lambda ws, **settings: lexigraph.train_kg2vec(None, ws.path, **settings),
    ],
)
def test_a_mistyped_setting_gets_the_right_name_before_any_work(embedded, train):
    with pytest.raises(InputError, match=r"no setting `epoch`\. Did you mean `epochs`"):
        train(embedded, epoch=1)
    assert not embedded.path.exists()


def test_an_unknown_kind_gets_the_known_ones(embedded):
    with pytest.raises(InputError, match="Choose from: mgbert, kg2vec"):
        embedded.train("bert")


@pytest.mark.parametrize("kind", MODEL_KINDS.values(), ids=MODEL_KINDS)
def test_each_option_is_a_setting_with_the_same_default(kind):
    defaults = {setting.name: setting.default for setting in fields(kind.settings)}
    for option in kind.options:
        assert option.default in (None, defaults[option.name])
