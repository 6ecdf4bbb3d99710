"""Teaching an encoder a field's concepts: two names of one, a name and its definition, and a name and its parent's.

The loss is contrastive within a batch. A batch has pairs of one kind, with siblings as hard negatives.
"""

import json
import random
from itertools import pairwise
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from lexigraph.core.progress import track
from lexigraph.index.field import FieldConcepts
from lexigraph.models.device import find_device, has_bf16, within_memory
from lexigraph.models.field import evaluation, hidden
from lexigraph.models.field.concepts import ConceptSpace
from lexigraph.models.field.encoder import Encoder, KeptVectors
from lexigraph.models.field.matching import words_of
from lexigraph.models.field.settings import EncoderSettings
from lexigraph.models.report import Report
from lexigraph.text.hub import from_pretrained, quietly

PAIRS_A_BATCH = 64
SIBLINGS_TOGETHER = 8
SYNONYMS_A_CONCEPT = 3
DEFINITIONS_AN_EPOCH = 5_000  # Each costs four times what a name does.
LONGEST_NAME = 16  # In tokens.
LONGEST_DEFINITION = 32
LEARNING_RATE = 1e-4
WARM_UP = 0.05
SHARPNESS = 20
MOST_SCORED_CONCEPTS = 6_000
UNTOUCHED, TUNED = "untouched encoder", "tuned encoder"


class Pair(NamedTuple):
    """`family` is its concept's parent, and `target` the concept that `second` stands for."""

    family: int
    target: int
    first: str
    second: str


def tune(concepts: FieldConcepts, settings: EncoderSettings, folder: Path) -> Report:
    """Writes a folder that sentence-transformers loads. The report's detail `used` says whether it won."""
    device = find_device(settings.device)
    scored = concepts.only(_to_score(concepts))

    def hits_of(encoder: Encoder) -> evaluation.Hits:
        return evaluation.by_cosine(ConceptSpace(scored, KeptVectors(encoder)))

    encoder = Encoder(settings.base, device)
    untouched = hits_of(encoder)
    chance = random.Random(settings.seed)
    batches = [batch for _ in range(settings.epochs) for batch in _batches(concepts, chance)]
    with within_memory(device):
        model = from_pretrained("AutoModel", settings.base).to(device)
        losses = _train(model, encoder, batches, settings.seconds)
    _save(model, encoder, folder)

    report = evaluation.compared({UNTOUCHED: untouched, TUNED: hits_of(Encoder(str(folder), device))})
    wins = report.metrics[UNTOUCHED]["gain_interval"][0] > 0
    report.details |= {"concepts": len(scored), "steps": len(losses), "used": bool(wins)}
    report.losses = losses
    report.notes.append(
        "It beats the untouched encoder on held-out concepts, so the field's space now uses it."
        if wins
        else "It does not clearly beat the untouched encoder on held-out concepts, so it is not used."
    )
    return report


def _to_score(concepts: FieldConcepts) -> np.ndarray:
    """The held-out concepts, their parents, and others to choose among."""
    held = np.flatnonzero(hidden.tenth_of(concepts) == hidden.SCORING)[
        :: 1 + len(concepts) // (5 * MOST_SCORED_CONCEPTS)
    ]
    needed = np.union1d(held, concepts.parent[np.isin(concepts.child, held)])
    others = np.random.default_rng(0).permutation(np.flatnonzero(hidden.tenth_of(concepts) != hidden.SCORING))
    return np.union1d(needed, others[: max(MOST_SCORED_CONCEPTS - len(needed), 0)])


def _batches(concepts: FieldConcepts, chance: random.Random) -> list[list[Pair]]:
    """One epoch."""
    synonyms, definitions, parents = [], [], []
    is_held = np.isin(hidden.tenth_of(concepts), (hidden.SCORING, hidden.CALIBRATING))
    held_names = {name.lower() for name, owner in zip(concepts.names, concepts.owner, strict=True) if is_held[owner]}
    for concept in np.flatnonzero(~is_held).tolist():
        distinct = {
            frozenset(words_of(name)): name for name in concepts.names_of(concept) if name.lower() not in held_names
        }
        names = chance.sample(list(distinct.values()), len(distinct))
        above = concepts.parents_of(concept)
        family = chance.choice(above or [-1])
        synonyms += [Pair(family, concept, *pair) for pair in list(pairwise(names))[:SYNONYMS_A_CONCEPT]]
        if names and concepts.glosses[concept]:
            definitions.append(Pair(family, concept, names[0], concepts.glosses[concept]))
        if names and above:
            grandparent = chance.choice(concepts.parents_of(family) or [-1])
            parents.append(Pair(grandparent, family, names[-1], concepts.labels[family]))
    definitions = chance.sample(definitions, min(len(definitions), DEFINITIONS_AN_EPOCH))

    batches = []
    for pairs in (synonyms, definitions, parents):
        pairs = sorted(chance.sample(pairs, len(pairs)), key=lambda pair: pair.family)
        groups = [pairs[at : at + SIBLINGS_TOGETHER] for at in range(0, len(pairs), SIBLINGS_TOGETHER)]
        pairs = [pair for group in chance.sample(groups, len(groups)) for pair in group]
        batches += [pairs[at : at + PAIRS_A_BATCH] for at in range(0, len(pairs), PAIRS_A_BATCH)]
    return chance.sample(batches, len(batches))


def _train(model: Any, encoder: Encoder, batches: list[list[Pair]], seconds: float) -> list[float]:
    """The rate falls with the share of the steps or of the time that is gone, whichever is larger."""
    model.get_input_embeddings().requires_grad_(False)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, LEARNING_RATE, fused=encoder.device.type in ("cpu", "cuda"))
    started = monotonic()
    losses = []
    for step, batch in enumerate(track(batches, "Tuning the encoder")):
        done = max((step + 0.5) / len(batches), (monotonic() - started) / seconds)
        if done >= 1:
            break
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(done / WARM_UP, 1 - done)
        with torch.autocast(encoder.device.type, torch.bfloat16, enabled=has_bf16(encoder.device)):
            first = _vectors(model, encoder.tokens([pair.first for pair in batch], LONGEST_NAME))
            second = _vectors(model, encoder.tokens([pair.second for pair in batch], _longest(batch)))
        loss = _loss(first, second, torch.tensor([pair.target for pair in batch], device=encoder.device))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def _vectors(model: Any, tokens: list[list[int]]) -> torch.Tensor:
    """Unit vectors with their gradients."""
    padded = pad_sequence(list(map(torch.tensor, tokens)), batch_first=True, padding_value=-1).to(model.device)
    present = padded >= 0
    states = model(input_ids=padded.clamp(min=0), attention_mask=present.long())[0]
    return functional.normalize((states.float() * present[..., None]).sum(1))


def _longest(batch: list[Pair]) -> int:
    are_definitions = np.mean([len(pair.second.split()) for pair in batch]) > LONGEST_NAME / 2
    return LONGEST_DEFINITION if are_definitions else LONGEST_NAME


def _loss(first: torch.Tensor, second: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Another pair of the same concept is no negative."""
    own = torch.arange(len(targets), device=targets.device)
    scores = (SHARPNESS * first @ second.T).masked_fill((targets[:, None] == targets) & (own[:, None] != own), -1e4)
    return (functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own)) / 2


def _save(model: Any, encoder: Encoder, folder: Path) -> None:
    with quietly():
        model.save_pretrained(folder)
        encoder.tokenizer.save(folder)
    steps = {"": "Transformer", "1_Pooling": "Pooling", "2_Normalize": "Normalize"}
    files = {
        "modules.json": [
            {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for at, (path, kind) in enumerate(steps.items())
        ],
        "sentence_bert_config.json": {"max_seq_length": 256},
        "1_Pooling/config.json": {"word_embedding_dimension": encoder.width, "pooling_mode_mean_tokens": True},
    }
    (folder / "1_Pooling").mkdir()
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
