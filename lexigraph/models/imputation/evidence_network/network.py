"""The evidence network: attention over a word's evidence, then a correction from what each group says.

With eᵢ a slot's centred unit vector, and m_g the attention-weighted mean of group g:

    sᵢ = prior weight + MLP(group, relation, edge features, eᵢ, agreement of eᵢ with each group and with the whole)
    v  = Σᵢ softmax(s)ᵢ eᵢ + MLP(m_1 ... m_G, the groups' shares, the word's affixes, its encoded definition, c)
         + the contexts' share · A c

c holds the means of the word's contexts, so A is the matrix of à la carte embedding.
A and both MLPs start at zero, so the untrained network gives a weighted centroid.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from lexigraph.models import weights as saved
from lexigraph.models.imputation.evidence_network.features import (
    COLUMNS,
    GROUPS,
    PRIOR_COLUMN,
    SUMMARIES,
    TRAITS,
)
from lexigraph.models.imputation.evidence_network.spelling import AFFIX_BUCKETS

# The scorer runs once for every slot, so it is narrow. The correction runs once for a word, and can be wide.
SLOT_WIDTH = 32
GROUP_WIDTH = 256
AFFIX_WIDTH = 64
TEXT_WIDTH = 128
HIDDEN = 768
JUDGE_WIDTH = 64
DROPOUT = 0.1

# Cosines and the like are about a quarter in size. This brings them to the size of the other inputs.
COSINE_GAIN = 4

# Lets a learned score outweigh the prior early in a short training.
SCORE_GAIN = 3

# The score of an empty slot. Minus infinity would make the softmax of an empty group NaN.
_ABSENT = -1e4

# Keeps the log of an empty slot's weight finite.
_LEAST_WEIGHT = 1e-6

_CONTEXT = list(GROUPS).index("context")


class Inputs(NamedTuple):
    """Only the slots that some word of the batch fills."""

    group: Tensor  # slot: its group's number
    vectors: Tensor  # word × slot × width
    present: Tensor  # word × slot
    features: Tensor  # word × slot × COLUMNS
    relations: Tensor  # word × slot
    affixes: Tensor  # word × affix, -1 for none
    encoded: Tensor  # word × encoder width, which may be 0
    summaries: Tensor  # word × (SUMMARIES × width)
    traits: Tensor  # word × TRAITS


class Outputs(NamedTuple):
    direction: Tensor  # word × width, of unit length
    weights: Tensor  # word × slot
    expected_cosine: Tensor  # word


class _Summary(NamedTuple):
    """What attention makes of the evidence."""

    weights: Tensor  # word × slot
    mean: Tensor  # word × width
    group_means: Tensor  # word × group × width
    group_shares: Tensor  # word × group
    has_group: Tensor  # word × group, 0 or 1


class EvidenceNetwork(nn.Module):
    """The names of its layers are the keys of saved weights."""

    trust: Tensor  # group: the log of its trust

    def __init__(self, width: int, relations: int, encoder_width: int) -> None:
        super().__init__()
        groups = len(GROUPS)
        trust = torch.tensor([group.trust for group in GROUPS.values()])
        self.register_buffer("trust", trust.log(), persistent=False)

        # Scoring a slot, from its features, its agreement with each group and the whole, and which groups there are.
        described = COLUMNS + (groups + 1) + groups
        self.edge = nn.Parameter(torch.randn(groups, described, SLOT_WIDTH) / described**0.5)
        self.kind = nn.Parameter(torch.zeros(groups, SLOT_WIDTH))
        self.relation = nn.Embedding.from_pretrained(torch.zeros(relations + 1, SLOT_WIDTH), freeze=False)
        self.content = nn.Linear(width, SLOT_WIDTH, bias=False)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(SLOT_WIDTH, SLOT_WIDTH), nn.ReLU(), _zero(SLOT_WIDTH, 1))

        # Correcting the mean.
        self.affix = nn.Embedding.from_pretrained(torch.zeros(AFFIX_BUCKETS, AFFIX_WIDTH), freeze=False)
        self.own_view = nn.Parameter(torch.randn(groups, width, GROUP_WIDTH) / (groups * width) ** 0.5)
        self.read = nn.Linear(width + GROUP_WIDTH + 2 * groups + AFFIX_WIDTH + encoder_width, HIDDEN)
        self.think = nn.Sequential(nn.LayerNorm(HIDDEN), nn.Linear(HIDDEN, HIDDEN), nn.GELU(), nn.Dropout(DROPOUT))
        self.write = _zero(HIDDEN, width)

        summaries = len(SUMMARIES) * width
        self.a_la_carte = _zero(summaries, width)
        self.text = nn.Sequential(nn.Linear(summaries + len(TRAITS), TEXT_WIDTH), nn.Linear(TEXT_WIDTH, HIDDEN))

        # Estimating how good the answer is.
        judged = HIDDEN + 3 * groups + 2
        self.judge = nn.Sequential(nn.Linear(judged, JUDGE_WIDTH), nn.GELU(), nn.Linear(JUDGE_WIDTH, 1))

    def forward(self, inputs: Inputs) -> Outputs:
        summary = self._attend(inputs)
        scale = inputs.vectors.shape[-1] ** 0.5  # Times this, the numbers of a unit vector are about 1 in size.
        hidden = self._hidden_state(inputs, summary, scale)
        vector = summary.mean.float() + self.write(hidden) / scale
        vector = vector + summary.group_shares[:, _CONTEXT, None] * self.a_la_carte(inputs.summaries)
        direction = functional.normalize(vector, dim=-1)
        return Outputs(direction, summary.weights, self._expected_cosine(summary, hidden, vector, direction))

    def _attend(self, inputs: Inputs) -> _Summary:
        member = torch.arange(len(self.trust), device=self.trust.device)[:, None] == inputs.group  # group × slot
        in_group = member & inputs.present[:, None]  # word × group × slot
        has_group = in_group.any(-1).float()
        scores = self._scores(inputs, in_group, has_group)
        weights = _softmax_over(scores, inputs.present)
        within_groups = _softmax_over(scores[:, None], in_group)
        means = torch.cat([within_groups, weights[:, None]], 1) @ inputs.vectors  # Each group's, then the whole's.
        group_shares = weights @ member.T.float()
        group_means, mean = means.split([len(member), 1], dim=1)
        return _Summary(weights, mean[:, 0], group_means, group_shares, has_group)

    def _scores(self, inputs: Inputs, in_group: Tensor, has_group: Tensor) -> Tensor:
        """sᵢ, as word × slot."""
        within_groups = _softmax_over(inputs.features[:, None, :, PRIOR_COLUMN], in_group)
        prior = within_groups.sum(1).clamp_min(_LEAST_WEIGHT).log() + self.trust[inputs.group]
        overall = _softmax_over(prior, inputs.present)
        prior_means = torch.cat([within_groups, overall[:, None]], 1) @ inputs.vectors
        agreement = inputs.vectors @ functional.normalize(prior_means, dim=-1).mT  # word × slot × (group + 1)

        groups_there = has_group[:, None].expand(-1, len(inputs.group), -1)
        described = torch.cat([inputs.features, COSINE_GAIN * agreement, groups_there], -1)
        slots = torch.einsum("wsf,sfh->wsh", described, self.edge[inputs.group]) + self.kind[inputs.group]
        slots = slots + self.relation(inputs.relations) + COSINE_GAIN * self.content(inputs.vectors)
        return prior + SCORE_GAIN * self.score(slots)[..., 0]

    def _hidden_state(self, inputs: Inputs, summary: _Summary, scale: float) -> Tensor:
        views = summary.group_means.flatten(1) @ self.own_view.flatten(0, 1)
        each_affix = self.affix(inputs.affixes.clamp_min(0))
        affixes = each_affix.masked_fill(inputs.affixes[..., None] < 0, 0).sum(1)
        read = [scale * summary.mean, scale * views, summary.has_group, summary.group_shares, affixes, inputs.encoded]
        from_text = self.text(torch.cat([scale * inputs.summaries, inputs.traits], 1))
        hidden = functional.gelu(self.read(torch.cat(read, 1)) + from_text)
        return hidden + self.think(hidden)

    def _expected_cosine(self, summary: _Summary, hidden: Tensor, vector: Tensor, direction: Tensor) -> Tensor:
        """Evidence that agrees has a long mean. The inputs are detached, so that judging never changes the answer."""
        lengths = torch.stack([vector.norm(dim=-1), summary.mean.norm(dim=-1)], 1)
        support = (summary.group_means @ direction[..., None])[..., 0]
        signs = [hidden, summary.has_group, summary.group_shares, COSINE_GAIN * support, COSINE_GAIN * lengths]
        return self.judge(torch.cat(signs, 1).detach())[:, 0]


def input_names(width: int, encoder_width: int, groups: Sequence[str] = tuple(GROUPS)) -> saved.Inputs:
    """The inputs of the layers that read something of each group."""

    def numbered(name: str, count: int) -> list[str]:
        return [f"{name} {number}" for number in range(count)]

    def of_groups(*names: str) -> list[str]:
        return [f"{name} {group}" for name in names for group in groups]

    described = [*numbered("column", COLUMNS), *of_groups("agrees with"), "agrees with all", *of_groups("has")]
    read = [*numbered("mean", width + GROUP_WIDTH), *of_groups("has", "share of")]
    judged = [*numbered("hidden", HIDDEN), *of_groups("has", "share of", "support of"), *numbered("length", 2)]
    return {
        "edge": (groups, described, None),
        "kind": (groups, None),
        "own_view": (groups, None, None),
        "read.weight": (None, [*read, *numbered("spelling", AFFIX_WIDTH + encoder_width)]),
        "judge.0.weight": (None, judged),
    }


def _softmax_over(scores: Tensor, allowed: Tensor) -> Tensor:
    """A softmax over the allowed slots. It is all zeros where none is allowed."""
    weights = scores.masked_fill(~allowed, _ABSENT).softmax(-1)
    return weights.masked_fill(~allowed, 0)


def _zero(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
