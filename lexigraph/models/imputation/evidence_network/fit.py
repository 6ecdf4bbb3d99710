"""Fitting the evidence network to known words, and calibrating its confidence on held-out ones."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lexigraph.core.errors import InputError
from lexigraph.core.progress import add_loss, stage
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Sense
from lexigraph.models.device import has_bf16
from lexigraph.models.imputation.backbone.held_out import mentioned_rows, recover
from lexigraph.models.imputation.backbone.method import Guesses, Request
from lexigraph.models.imputation.backbone.space import Space
from lexigraph.models.imputation.evidence_network.calibration import fit_curves
from lexigraph.models.imputation.evidence_network.examples import MOST_OTHER_NAMES, other_names, training_words
from lexigraph.models.imputation.evidence_network.features import KINDS, TRAITS, slots_of
from lexigraph.models.imputation.evidence_network.finder import is_enough
from lexigraph.models.imputation.evidence_network.model import About, EvidenceModel
from lexigraph.models.imputation.evidence_network.slots import Slots
from lexigraph.models.imputation.settings import KG2VecSettings
from lexigraph.vectors.known import Known

# These keep training to minutes on two cores, however large the table is.
MOST_ENCODED = 25_000
EXAMPLES_TO_SHOW = 600_000

# A corpus's known words are few, and the most like its terms. So an epoch repeats them, up to this share of it.
MOST_REPEATS = 3
CORPUS_SHARE = 0.25

# A small table would otherwise be learned by heart.
MOST_EPOCHS = 12

# With fewer words than this, there is no training.
FEWEST_TO_TRAIN = 100

# A small table gets smaller batches, so that an epoch still has this many steps.
STEPS_AN_EPOCH = 50
SMALLEST_BATCH = 16
LARGEST_BATCH = 256

LEARNING_RATE = 2e-3
WARM_UP_SHARE = 0.1
WEIGHT_DECAY = 0.05

# The contrastive loss tells a word from its batch and from this many more, at the temperature usual for cosines.
NEGATIVES = 1_024
TEMPERATURE = 0.05

# The cosine loss is below 1 and the contrastive loss is several times that, so this gives them a similar say.
COSINE_WEIGHT = 4.0

# The chances with which a known word is made to look like a new one. It loses each kind of evidence; or it loses all
# its edges, like a word that a user has just defined; or it takes another word's spelling, like a brand name.
DROP_KIND = 0.08
NEW_WORD = 0.1
MISLEADING_SPELLING = 0.05

# A word that a corpus has is also made to look like a term that nobody has defined, and then like a bare symbol.
UNDEFINED_TERM = 0.4
BARE_SYMBOL = 0.5

# Converting the table a part at a time avoids two more copies of it.
_ROWS_AT_ONCE = 20_000


class Examples(NamedTuple):
    """Known words to learn from: each one's row, its evidence, and the encoder's reading of it."""

    rows: np.ndarray
    slots: Slots
    encoded: np.ndarray


def fit(
    lexicon: Lexicon, known: Known, settings: KG2VecSettings, device: torch.device
) -> tuple[EvidenceModel, list[float]]:
    """The model and each epoch's loss. With too few words to learn from, it stays the weighted centroid."""
    if known.not_offered.all():
        raise InputError("Every word of the table is excluded. Exclude fewer.")
    torch.manual_seed(settings.seed)
    rng = np.random.default_rng(settings.seed)
    model = EvidenceModel(lexicon, known, About(lexicon.concepts.relations, settings.encoder), Space.of(known), device)

    senses, rows = training_words(lexicon, known, model.senses, rng)
    slots = model.evidence(senses)
    usable = np.flatnonzero(is_enough(slots))
    rows = rows[usable]
    slots.keep(usable)
    model.about.kinds = [kind for kind in KINDS if slots.has(kind).any()]
    if len(rows) < FEWEST_TO_TRAIN:
        return model, []

    encoded = np.zeros((len(rows), model.encoder_width), np.float32)
    if model.encoder:
        some = rng.permutation(len(rows))[:MOST_ENCODED]
        encoded[some] = model.encode([senses[at] for at in usable[some]])
    return model, optimise(model, Examples(rows, slots, encoded), settings, rng)


def _in_corpus(slots: Slots) -> np.ndarray:
    return slots.traits[:, TRAITS.index("mentions")] > 0


def _an_epoch(slots: Slots) -> np.ndarray:
    """The examples that an epoch shows."""
    in_corpus = np.flatnonzero(_in_corpus(slots))
    repeats = int(np.clip(CORPUS_SHARE * len(slots.rows) // max(len(in_corpus), 1), 1, MOST_REPEATS))
    return np.concatenate([np.arange(len(slots.rows)), np.tile(in_corpus, repeats - 1)])


def optimise(
    model: EvidenceModel, examples: Examples, settings: KG2VecSettings, rng: np.random.Generator
) -> list[float]:
    shown = _an_epoch(examples.slots)
    count = len(shown)
    epochs = settings.epochs or int(np.clip(EXAMPLES_TO_SHOW // count, 1, MOST_EPOCHS))
    batch_size = settings.batch_size or int(np.clip(count // STEPS_AN_EPOCH, SMALLEST_BATCH, LARGEST_BATCH))
    batches = math.ceil(count / batch_size)
    steps = epochs * batches
    directions = _table_directions(model)
    optimizer = torch.optim.AdamW(model.network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    warm_up = WARM_UP_SHARE if WARM_UP_SHARE * steps != 1 else 0.0  # A warm-up of one step divides by zero.
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, steps, pct_start=warm_up, anneal_strategy="linear", cycle_momentum=False
    )
    losses: list[float] = []
    model.network.train()
    with stage("Training the evidence network", steps) as advance:
        for _ in range(epochs):
            total = 0.0
            for batch in np.array_split(rng.permutation(shown), batches):
                loss, judging_loss = _losses(model, examples, batch, directions, rng)
                optimizer.zero_grad()
                (loss + judging_loss).backward()
                optimizer.step()
                schedule.step()
                total += loss.item()
                advance(1)
            add_loss(losses, total / batches)
    model.network.eval()
    return losses


def _table_directions(model: EvidenceModel) -> Tensor:
    """Every row as a centred unit vector. Hidden rows are zeros, and so is one more row, for empty slots.

    They are in bf16 where the device has that, and training then computes in it. Answers are always in fp32.
    """
    table = model.known.table
    directions = torch.zeros(len(table) + 1, table.width, dtype=torch.bfloat16 if has_bf16(model.device) else None)
    readable = np.flatnonzero(~model.known.hidden)
    for start in range(0, len(readable), _ROWS_AT_ONCE):
        rows = readable[start : start + _ROWS_AT_ONCE]
        directions[rows] = torch.as_tensor(model.space.directions(table.matrix[rows])).to(directions.dtype)
    return directions.to(model.device)


def _losses(
    model: EvidenceModel, examples: Examples, batch: np.ndarray, directions: Tensor, rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """The loss of the answers, and that of the network's estimate of them.

    A contrastive loss tells a word from others, and a cosine loss keeps it near its own vector.
    """
    keeps_encoding = rng.random((len(batch), 1)) > DROP_KIND
    encoded = np.where(keeps_encoding, examples.encoded[batch], 0)
    slots = examples.slots[batch]
    was_defined = slots.has("definition")
    _swap_some_spellings(slots, rng)
    _drop_some_evidence(slots, rng)
    encoded[was_defined & ~slots.has("definition")] = 0
    inputs, _ = model.inputs(slots, encoded, directions, np.where(slots.filled, slots.rows, len(directions) - 1))
    is_bf16 = directions.dtype == torch.bfloat16
    with torch.autocast(model.device.type, torch.bfloat16) if is_bf16 else nullcontext():
        output = model.network(inputs)

    targets = examples.rows[batch]
    negatives = np.setdiff1d(rng.choice(examples.rows, NEGATIVES), targets)
    cosines = output.direction.float() @ directions[np.concatenate([targets, negatives])].float().T
    with_target = cosines.diagonal()
    contrastive_loss = functional.cross_entropy(cosines / TEMPERATURE, torch.arange(len(batch), device=model.device))
    cosine_loss = (1 - with_target).mean()
    judging_loss = functional.mse_loss(output.expected_cosine.float(), with_target.detach())
    return contrastive_loss + COSINE_WEIGHT * cosine_loss, judging_loss


def _swap_some_spellings(slots: Slots, rng: np.random.Generator) -> None:
    """Give some defined or mentioned words the spelling evidence of the word before them in the batch."""
    is_chosen = rng.random(len(slots.rows)) < MISLEADING_SPELLING
    misled = np.flatnonzero(slots.has("definition", "context") & is_chosen)
    donors = misled - 1
    from_letters = slots_of("spelling", "part")
    for array in (slots.rows, slots.features):
        array[np.ix_(misled, from_letters)] = array[np.ix_(donors, from_letters)]
    slots.affixes[misled] = slots.affixes[donors]


def _drop_some_evidence(slots: Slots, rng: np.random.Generator) -> None:
    """Take some kinds of evidence away, but never all that a word has."""
    count = len(slots.rows)
    loses = {kind: rng.random(count) < DROP_KIND for kind in KINDS}
    is_undefined = _in_corpus(slots) & (rng.random(count) < UNDEFINED_TERM)
    is_bare = is_undefined & (rng.random(count) < BARE_SYMBOL)
    is_new = ~is_undefined & (rng.random(count) < NEW_WORD)
    for kinds, words in (
        (("overlap", "concept", "corpus", "context"), is_new),
        (("definition", "overlap", "concept"), is_undefined),
        (("spelling", "part"), is_bare),
    ):
        for kind in kinds:
            loses[kind] |= words
    has_some_left = np.any([slots.has(kind) & ~loses[kind] for kind in KINDS], axis=0)
    for kind in KINDS:
        slots.drop(kind, loses[kind] & has_some_left)


def calibrate(model: EvidenceModel, words: Sequence[str], undefined: Sequence[str], excluded: np.ndarray) -> None:
    """Measure the confidence on hidden words, each asked for in the ways that users ask.

    `words` are defined or in a corpus. They are also asked for without their definitions, by a typed definition, and
    by their synonyms that are phrases or short forms.
    """
    lexicon = model.lexicon
    table = model.known.table
    own = [model.senses.of(Request(word)) for word in words]
    typed = lexicon.definitions([Request(word) for word in words[::2]])
    first_definitions = dict(zip(typed.request[::-1].tolist(), typed.text.to_pylist()[::-1], strict=True))
    targets = set(table.index.find_all(words).tolist())
    others = other_names(lexicon, model.known, model.senses, targets, np.random.default_rng(0), MOST_OTHER_NAMES).senses
    in_corpus = set(mentioned_rows(lexicon, Known(table)).tolist())
    senses = [
        *own,
        *others,
        *(model.senses.of(Request(word)) for word in undefined),
        *(model.senses.of(Request(words[2 * at], text)) for at, text in first_definitions.items()),
        *(_undefined(sense) for sense in own if sense.names and table.index.find(sense.word) in in_corpus),
        *(Sense(sense.word, letters=sense.letters, synonym=sense.synonym) for sense in [*own[::4], *others]),
    ]
    done = model.estimate(senses)
    guesses = Guesses(model.space.vectors(done.directions), done.found)
    hits = recover(table, [sense.hidden for sense in senses], guesses, excluded).hits
    kinds = [kind for kind, found in zip(done.kinds, done.found, strict=True) if found]
    model.about.curves = fit_curves(kinds, done.expected_cosines[done.found], hits[done.found])


def _undefined(sense: Sense) -> Sense:
    return replace(sense, names=(), definitions=())
