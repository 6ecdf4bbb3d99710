"""The ranker's answers for one gap, and the evidence for each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import log_softmax

from lexigraph.index.terms.facts import path_to
from lexigraph.index.terms.forms import KEPT_PIECES, same_answer
from lexigraph.index.terms.term_list import NO_FORM
from lexigraph.index.text import Citation
from lexigraph.models.masked_words.backbone.reasons import RIVALS, Reason
from lexigraph.models.masked_words.ranker.features import FREQUENCY, KINDS, OF_KIND
from lexigraph.models.masked_words.ranker.network import NO_SCORE, Scorer
from lexigraph.models.masked_words.ranker.pool import CandidatePool

UNSUPPORTED = "The base model's guess: nothing in the graph supports it."
ONLY_COMMON = "A guess: nothing in the graph links it to this text."
LEAST_SUPPORT = 0.4  # In nats, of the odds. A smaller rise is within what the ranker does to any word.
RULED_OUT = 7.0  # In nats: a thousandth of the base model's probability. Small rises do not support such an answer.
LEAST_CITED = 0.15  # Finding a sentence to cite takes time, which a smaller effect is not worth.


@dataclass(frozen=True)
class Explained:
    spelling: str
    reasons: list[Reason]
    note: str | None


class Ranking:
    """`scores` has each candidate's log-probability."""

    def __init__(self, pool: CandidatePool, scorer: Scorer) -> None:
        self.pool = pool
        self._scorer = scorer
        self.ranked = log_softmax(np.where(scorer.admits(pool.proposed), scorer.scores(pool.table), NO_SCORE))[:-1]
        self.scores = self.ranked.copy()
        self._reasons_for: dict[int, list[Reason]] = {}

    def best(self, count: int) -> list[int]:
        """The rows of the likeliest answers. Call it once: it adds up the spellings of each."""
        spellings = self.pool.candidates.forms.spelling
        first_rows: dict[str, int] = {}
        for at in np.argsort(-self.scores, kind="stable")[: 2 * count + 10].tolist():
            first = first_rows.setdefault(same_answer(spellings[at]), at)
            if first != at:
                self.scores[first] = np.logaddexp(self.scores[first], self.scores[at])
        rows = [at for at in first_rows.values() if self.scores[at] > NO_SCORE / 2]
        return sorted(rows, key=lambda at: -self.scores[at])[:count]

    def base_score(self, at: int, plain: np.ndarray) -> float:
        """The log-probability of all of an answer's pieces at the one mask."""
        forms = self.pool.candidates.forms
        return float(plain[forms.pieces[at, : min(forms.piece_count[at], KEPT_PIECES)]].sum())

    def graph_effect(self) -> np.ndarray:
        """What the evidence adds to each candidate's score, other than by its frequency, which favours short words."""
        table = self.pool.table[:-1]
        is_evidence = OF_KIND[[kind != FREQUENCY for kind in KINDS]].any(axis=0)
        return self._scorer.scores(table) - self._scorer.scores(table * ~is_evidence)

    def explain(self, at: int) -> Explained:
        plain = self.base_score(at, self.pool.context.plain)
        has_risen = _log_odds(self.ranked[at]) - _log_odds(plain) >= LEAST_SUPPORT
        is_on_subject = len(self.pool.context.subjects) > 0 and self.pool.is_linked_to_subject(at)
        is_ruled_out = plain - self.ranked[at] > RULED_OUT
        reasons = self._support(at) if has_risen or (is_on_subject and not is_ruled_out) else []
        is_supported = any(reason.relation != FREQUENCY for reason in reasons)
        if not is_supported and not has_risen:
            reasons = []
        if self.scores[at] - plain < -LEAST_CITED:
            reasons = [*reasons, self._fall(at, plain)]

        why_unsupported = ONLY_COMMON if has_risen else UNSUPPORTED
        note = self._doubt(at) if is_supported else why_unsupported
        is_quoted = any(reason.sentence for reason in reasons if reason.effect > 0)
        return Explained(self._spelling(at, is_quoted), reasons, note)

    def _support(self, at: int) -> list[Reason]:
        """One reason for each kind of evidence that raised an answer. Kinds that cite one sentence are given as one."""
        if at not in self._reasons_for:
            found: dict[object, Reason] = {}
            effects = self._effects[:, at]
            for kind in np.argsort(-effects)[: np.count_nonzero(effects >= LEAST_CITED)]:
                if support := self.pool.cite(KINDS[kind], at):
                    word, value, cited, path, relation = support
                    spelling = self.pool.candidates.forms.spelling[at]
                    if cited.sentence and same_answer(spelling) not in same_answer(cited.sentence):
                        cited = Citation()  # It has the answer only under another name.
                    path = path and path_to(spelling, path)
                    effect = float(effects[kind])
                    reason = Reason(relation or KINDS[kind], word, value, effect, path=path, **cited._asdict())
                    first = found.setdefault(cited.sentence or kind, reason)
                    if first is not reason:
                        kept = reason if first.relation == FREQUENCY else first
                        found[cited.sentence] = replace(kept, effect=first.effect + reason.effect)
            self._reasons_for[at] = list(found.values())
        return self._reasons_for[at]

    @cached_property
    def _effects(self) -> np.ndarray:
        """Kind × candidate: how far its log-odds fall when no candidate has that kind of evidence."""
        table = self.pool.table
        is_present = (table.any(axis=0) & OF_KIND).any(axis=1)
        without = log_softmax(self._scorer.scores(table * ~OF_KIND[is_present, None]), axis=1)[:, :-1]
        effects = np.zeros((len(KINDS), len(self.ranked)))
        effects[is_present] = _log_odds(self.ranked) - _log_odds(without)
        return effects

    def _fall(self, at: int, plain: float) -> Reason:
        """The whole fall, with the answer that gained the most probability and its strongest evidence."""
        effect = float(self.scores[at] - plain)
        forms = self.pool.candidates.forms
        before = np.where(forms.piece_count == 1, np.exp(self.pool.context.plain[forms.first_piece]), 0)
        gained = np.exp(self.ranked) - before
        gained[at] = -np.inf
        rival = int(gained.argmax())
        reason = Reason(RIVALS, forms.spelling[rival], float(np.exp(self.ranked[rival])), effect)
        for cited in self._support(rival)[:1]:
            return replace(cited, relation=RIVALS, word=reason.word, value=reason.value, effect=effect)
        return reason

    def _doubt(self, at: int) -> str | None:
        """A warning if the sentence names something of the field, and the answer has nothing to do with it."""
        context = self.pool.context
        if not len(context.subjects) or self.pool.is_linked_to_subject(at):
            return None
        return f"No source links it to `{context.spelling(context.subjects[0])}`."

    def _spelling(self, at: int, is_quoted: bool) -> str:
        """The sources' own, unless the text is outside their field: `fish` stays so, though the corpus has `FISH`."""
        pool = self.pool
        forms = pool.candidates.forms
        spelling = forms.spelling[at]
        if is_quoted or forms.piece_count[at] > 1 or pool.candidates.ids[at] == NO_FORM:
            return spelling
        return spelling if pool.is_in_field(at) else pool.pieces.names[forms.first_piece[at]]


def _log_odds(score: np.ndarray | float) -> np.ndarray:
    return score - np.log1p(-np.exp(score).clip(max=1 - 1e-6))
