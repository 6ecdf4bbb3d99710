"""Writes the gate's weights, lexigraph/models/masked_words/facts/gate.safetensors.

Run `python -m scripts.fact_gate CORPUS...` in the repository's root. The corpora give running text, in which the gate
learns that a random gap asks for no fact. The committed weights used the train splits of CoLA and NCBI's abstracts.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch.nn import functional

from lexigraph.core.ragged import expand, offsets_of
from lexigraph.ingest.corpus.reader import read_corpus
from lexigraph.models.masked_words.facts.gate import FITTED, Gate
from lexigraph.models.masked_words.facts.meanings import Meanings
from scripts.fact_gate.exercises import Exercise, Exercises

SEED = 0
STEPS = 1_000
BATCH = 128
LEARNING_RATE = 1e-2
WEIGHT_DECAY = 0.5


def fit(exercises: list[Exercise], tables: list[np.ndarray]) -> Gate:
    features = np.concatenate(tables)
    option = np.concatenate([exercise.asked.options.option for exercise in exercises])
    lengths = np.array([len(table) for table in tables])
    starts = offsets_of(lengths)[:-1]
    right = torch.tensor([exercise.right + 1 for exercise in exercises])  # The first column is for no fact.
    width = int(option.max()) + 1

    torch.manual_seed(SEED)
    gate = Gate()
    optimizer = torch.optim.AdamW(gate.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for batch in np.random.default_rng(SEED).integers(len(exercises), size=(STEPS, BATCH)):
        owner, rows = expand(starts[batch], lengths[batch])
        scores = gate.scores(features[rows], owner * width + option[rows], BATCH * width).view(BATCH, width)
        optimizer.zero_grad()
        functional.cross_entropy(functional.pad(scores, (1, 0)), right[batch]).backward()
        optimizer.step()
        schedule.step()
    return gate


def main() -> None:
    documents = [document for path in sys.argv[1:] for document in read_corpus([Path(path)])["train"]]
    meanings = Meanings()
    maker = Exercises(meanings, SEED)
    exercises = list(maker.all([sentence for document in documents for sentence in document]))
    vectors = meanings.of_phrases([exercise.asked.pattern.phrase for exercise in exercises])
    tables = [
        maker.wordings.compare(exercise.asked, vector, exercise.withheld)
        for exercise, vector in zip(exercises, vectors, strict=True)
    ]
    save_file(fit(exercises, tables).state_dict(), FITTED)


if __name__ == "__main__":
    main()
