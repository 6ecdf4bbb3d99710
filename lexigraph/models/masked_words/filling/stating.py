"""Joining what the sources state with what a model predicts.

    p(answer) = s + (1 - S) q

s is the reader's probability of the answer, S that of all its answers, and q the model's. The trained predictor is just
as sure when it is wrong, so where it has raised an answer, q also loses what the reader gives to other answers.
"""

from dataclasses import dataclass, replace
from math import log

import numpy as np

from lexigraph.models.masked_words.backbone.expectation import Expected
from lexigraph.models.masked_words.backbone.reasons import Reason
from lexigraph.models.masked_words.filling.candidates import with_shares
from lexigraph.models.masked_words.predictions import GUESS, PREDICTED, STATED, Filled, Prediction
from lexigraph.models.reading.finding import Query
from lexigraph.models.reading.question import Question
from lexigraph.models.reading.reader import SourceReader, Statement

NO_ANSWER = "The sources do not answer this."
ONLY_SUGGESTED = "A source suggests it, but may not say so."
LEAST_OFFERED = 0.01  # An answer that the reader finds less likely than this is not worth a citation.
LIFT = 300  # Times a candidate's odds of being stated, for its share.
_LEAST = 1e-30


@dataclass(frozen=True)
class ReadAnswers:
    """What the sources say in answer to one text."""

    text: str
    reader: SourceReader
    query: Query
    expected: Expected
    statements: dict[str, Statement]
    predicted: dict[str, Prediction]

    @classmethod
    def of(cls, text: str, reader: SourceReader, expected: Expected, predictions: list[Prediction]) -> "ReadAnswers":
        """`predictions` are a model's own. One that is a name of the question's subject is left out."""
        question = Question.of(text)
        query = Query(question.text, reader.library)
        meanings = reader.meanings(one.word for one in predictions)
        subjects = reader.subjects(question, query)
        predicted: dict[str, Prediction] = {}
        for one in (one for one in predictions if meanings[one.word] not in subjects):
            first = predicted.setdefault(meanings[one.word], replace(one, probability=0))
            predicted[meanings[one.word]] = replace(first, probability=first.probability + one.probability)
        raised = {meaning: one.probability for meaning, one in predicted.items() if one.basis != GUESS}
        return cls(text, reader, query, expected, reader.statements(question, query, expected, raised), predicted)

    def likeliest(self, top: int) -> Filled:
        """Stated answers come first."""
        predicted = self.predicted
        offered = [meaning for meaning, own in self.statements.items() if own.firmness >= LEAST_OFFERED]
        offered = offered if offered or predicted else list(self.statements)
        joined = [self._joined(meaning, predicted.get(meaning)) for meaning in dict.fromkeys([*predicted, *offered])]
        return self._filled(sorted(joined, key=lambda one: (one.basis != STATED, -one.probability))[:top])

    def with_candidates(self, compared: list[Prediction]) -> Filled:
        meanings = self.reader.meanings(one.word for one in compared)
        joined = []
        scores = []
        for one in compared:
            joined.append(replace(self._joined(meanings[one.word], one, one.word), word=one.word, words=one.words))
            statement = self.statements.get(meanings[one.word])
            firmness = min(statement.firmness, 0.999) if statement else 0
            scores.append(log(max(one.share or 0, _LEAST)) + log(1 + LIFT * (firmness / (1 - firmness)) ** 2))
        return self._filled(with_shares(joined, np.array(scores)))

    def _joined(self, meaning: str, predicted: Prediction | None, spelling: str = "") -> Prediction:
        statement = self.statements.get(meaning)
        own = statement.probability if statement else 0
        left = max(1 - sum(other.probability for other in self.statements.values()), 0)
        probability = own
        if predicted:
            probability += left * predicted.probability * (1 if predicted.basis == GUESS else left + own)
        if statement is None or (predicted and not statement.is_stated and own < probability / 2):
            assert predicted
            return replace(predicted, probability=probability)

        word = spelling or statement.spelling
        base_probability = self.expected.probability(word)
        lift = log(max(probability, _LEAST) / max(base_probability, _LEAST))
        total = sum(answer.share for answer in statement.support) or 1
        evidence = [
            Reason(
                one.kind,
                one.subject or one.spelling,
                one.share,
                max(lift, 0) * one.share / total,
                path=one.path,
                **one.cited._asdict(),
            )
            for one in statement.support
        ]
        note, basis = (None, STATED) if statement.is_stated else (ONLY_SUGGESTED, PREDICTED)
        return Prediction(word, probability, base_probability, evidence, [word], note=note, basis=basis)

    def _filled(self, predictions: list[Prediction]) -> Filled:
        if any(one.basis == STATED for one in predictions):
            return Filled(self.text, predictions, unknown=self.query.unknown)
        names = " or ".join(f"`{name}`" for name in self.query.unknown)
        note = f"{NO_ANSWER} They never mention {names}." if names else NO_ANSWER
        return Filled(self.text, predictions, note, self.query.unknown)
