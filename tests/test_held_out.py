"""A masked-word model is never scored on text that shaped it."""

import random
import shutil

import pytest

from lexigraph import InputError, Workspace
from lexigraph.models.masked_words.backbone.finetune import FineTuner
from lexigraph.models.masked_words.evaluation import cloze
from tests.samples import TINY_BERT, write
from tests.test_masked_words import FIELD

TRAIN = FIELD[::5]
DEV = FIELD[1::5] + FIELD[2::5] + FIELD[3::5]  # Large enough for the prior to be fitted on it.
NEW = FIELD[4::5]


def ingest(workspace, folder, train, dev):
    dev_file = write(folder / "dev.txt", "\n".join(dev))
    workspace.ingest_corpus(write(folder / "notes.txt", "\n".join(train)), "notes", base=TINY_BERT, dev=dev_file)


def scored(workspace, folder, sentences):
    return workspace.evaluate_cloze(write(folder / "asked.txt", "\n".join(sentences)), masks=10)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    with Workspace(folder / "workspace") as workspace:
        ingest(workspace, folder, TRAIN, DEV)
        workspace.train_mgbert(prior_tokens=1_000)
    return folder / "workspace"


@pytest.fixture
def workspace(trained, tmp_path):
    with Workspace(shutil.copytree(trained, tmp_path / "copy")) as workspace:
        yield workspace


def test_the_runs_own_text_is_left_out_whatever_becomes_of_its_corpus(workspace, tmp_path):
    kept_for_scoring = len(DEV) - len(workspace.mgbert().fitted_on(DEV))
    assert 0 < kept_for_scoring < len(DEV) / 2
    ingest(workspace, tmp_path, NEW[:20], TRAIN)
    with pytest.raises(InputError, match="no sentences to score"):
        workspace.evaluate_cloze()
    assert scored(workspace, tmp_path, FIELD).details["sentences"] == len(NEW[20:]) + kept_for_scoring
    workspace.remove("notes")
    assert scored(workspace, tmp_path, FIELD).details["sentences"] == len(NEW) + kept_for_scoring


def test_text_that_answers_read_is_hidden_when_it_is_scored(workspace, tmp_path):
    """No model can guess these words, unless it reads the very sentences that it is scored on. Chance is a third."""
    rng = random.Random(0)
    words = ["lemon", "trumpet", "ladder", "candle", "pencil", "saddle", "anchor", "helmet", "basket", "mirror"]
    secret = [f"{' '.join(rng.sample(words, 7))}." for _ in range(30)]
    ingest(workspace, tmp_path, TRAIN, DEV + secret)
    model = workspace.mgbert()
    start = secret[0].rpartition(" ")[0]
    assert any(
        reason.sentence == secret[0] for p in model.fill(f"{start} [MASK].").predictions for reason in p.evidence
    )
    metrics = scored(workspace, tmp_path, secret).metrics
    assert metrics["look-up alone"]["hits@5"] == 0 and metrics["mgbert"]["hits@1"] < 50


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_fine_tuning_stops_on_other_sentences_than_it_reports(workspace, monkeypatch, preset):
    stopped_on = set()
    reported = set()
    run, compare = FineTuner.run, cloze.compare

    def watched_run(self, train, stopping, *more):
        stopped_on.update(tuple(mask.tokens) for mask in stopping)
        return run(self, train, stopping, *more)

    def watched_compare(rows, masks):
        reported.update(tuple(mask.tokens) for mask in masks)
        return compare(rows, masks)

    monkeypatch.setattr(FineTuner, "run", watched_run)
    monkeypatch.setattr(cloze, "compare", watched_compare)
    workspace.train_mgbert(preset=preset, epochs=2, compare=False, prior_tokens=1_000, dev_masks=30)
    assert stopped_on and reported and not stopped_on & reported
    workspace.evaluate_cloze(split="dev", masks=len(DEV))
    assert not stopped_on & reported
