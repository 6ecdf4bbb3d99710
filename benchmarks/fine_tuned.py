"""Plain fine-tuning of the base model on a run's corpus, scored beside the run on the same masks of the test split.

Usage: python -m benchmarks.fine_tuned WORKSPACE EPOCHS
"""

import sys
from dataclasses import replace

import numpy as np

from lexigraph import Workspace
from lexigraph.models.masked_words.backbone import masks
from lexigraph.models.masked_words.backbone.finetune import FineTuner, new_accelerator
from lexigraph.models.masked_words.evaluation import cloze
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.paper.model import load_network

MASKS = 4_000

with Workspace(sys.argv[1]) as workspace:
    model = workspace.mgbert()
    corpus = next(run.settings["corpus"] for run in workspace.status().runs if run.name == model.name)
    train, test = (masks.encode(workspace.sentences(corpus, split), model.pieces) for split in ("train", "test"))
asked = masks.sample_masks(masks.unseen(test, train), model.pieces, MASKS, np.random.default_rng(0))

network = load_network(model.settings.base)
settings = replace(model.settings, epochs=int(sys.argv[2]))
FineTuner(network, model.pieces, settings, new_accelerator()).run(train, [], "Fine-tuning", None)
rows = {cloze.FINE_TUNED_BASE: cloze.outcomes(Predictor(network, model.pieces), asked).plain}
text = model._learning()
rows |= model._outcomes(asked, model._evidence_in(text.counted, text.terms))
for name, metrics in cloze.compare(rows, asked)[0].items():
    print(name, metrics)
