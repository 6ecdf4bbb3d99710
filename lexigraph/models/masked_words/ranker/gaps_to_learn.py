"""The gaps that the ranker is fitted on: in text that it has not counted, in glosses, and in general English."""

from collections.abc import Iterator
from importlib import resources
from itertools import cycle
from typing import NamedTuple

import numpy as np

from lexigraph.index.terms.term_index import TermIndex
from lexigraph.index.text import Text
from lexigraph.models.masked_words.backbone.gaps import Gap
from lexigraph.models.masked_words.prior.fit import general_english
from lexigraph.models.masked_words.ranker.spans import Kind, Span, spans_of

CHANCE = {Kind.STOP_WORD: 0.25, Kind.WORD: 1.0, Kind.TERM: 3.0, Kind.FIELD_NAME: 12.0}
"""How likely each kind of span is to be hidden. People ask for their field's terms."""

SPACING = 7  # Tokens between two spans that are hidden together, so that one pass of the base model serves both.
TRIED_TOGETHER = 4
BESIDE_A_MASK = 0.15  # The share of sentences with two gaps close together, which leave less to go by.
SENTENCES_AROUND = 10
LONGEST_SENTENCE = 100  # In words. The base model would not read all of a longer one.
GLOSS_WORDS = 14
REMARKS = ("{} is", "{} is a", "{} was", "{} are", "the {} is", "the {} was a", "the {} were", "my {} is")
DROPPED_FROM_GLOSS = 0.15  # Nobody asks in a gloss's exact words.


class MaskedSentence(NamedTuple):
    """Spans of one sentence, in order, that are hidden together. `before` and `after` are the rest of its document.

    Each is asked about as if it were the only gap, unless they `are_a_pair`. Then the first has the second still open.
    """

    sentence: str
    spans: list[Span]
    before: str = ""
    after: str = ""
    are_a_pair: bool = False

    def gap(self, span: Span, in_document: bool) -> Gap:
        around = (self.before, self.after) if in_document else ()
        gap = Gap.at(self.sentence, span.start, span.end, *around)
        if not self.are_a_pair or span != self.spans[0]:
            return gap
        second = Gap.at(self.sentence, self.spans[1].start, self.spans[1].end, *around)
        return Gap(gap.before, f"{second.before[len(gap.before) + span.end - span.start :]}[MASK]{second.after}")


def in_text(
    text: Text, sources: TermIndex, rng: np.random.Generator, least: Kind = Kind.STOP_WORD
) -> Iterator[MaskedSentence]:
    """Every sentence in turn, each time with other spans of at least one kind, until none is left."""
    waiting: dict[int, list[Span]] = {}
    order = rng.permutation(len(text)).tolist()
    while order:
        for number in order:
            if number not in waiting:
                in_order = _in_order_of_asking(text.texts[number], sources, rng)
                waiting[number] = [span for span in in_order if span.kind >= least]
            pair = _take_a_pair(waiting[number]) if rng.random() < BESIDE_A_MASK else []
            if spans := pair or _take_apart(waiting[number]):
                yield MaskedSentence(text.texts[number], spans, *_around(text, number), are_a_pair=bool(pair))
        order = [number for number in order if waiting[number]]


def in_glosses(sources: TermIndex, rng: np.random.Generator) -> Iterator[MaskedSentence]:
    """`NAME is GLOSS`, with the name hidden or a term of the gloss."""
    knowledge = sources.knowledge
    concepts = np.flatnonzero(knowledge.glosses.length > 0)
    for turn, concept in enumerate(rng.permutation(concepts).tolist()):
        words = knowledge.gloss_texts[concept].partition(";")[0].rstrip(".").split()
        hides_name = turn % 2 == 0
        if not hides_name and len(words) > GLOSS_WORDS:
            start = rng.integers(len(words) - GLOSS_WORDS + 1)
            words = words[start:]
        words = [word for word in words[:GLOSS_WORDS] if rng.random() > DROPPED_FROM_GLOSS]
        name = knowledge.label_texts[concept]
        opening = "A " if name.islower() and rng.random() < 0.5 else ""
        sentence = f"{opening}{name} is {' '.join(words)}."
        name_end = len(opening) + len(name)
        if hides_name:
            spans = [Span(len(opening), name_end, 0, 0, Kind.TERM)]
        else:
            in_order = _in_order_of_asking(sentence, sources, rng)
            spans = [span for span in in_order if span.start > name_end and not span.is_common][:1]
        if spans and len(words) > 2:
            yield MaskedSentence(sentence, spans)


def in_ordinary_sentences(sources: TermIndex, rng: np.random.Generator) -> Iterator[MaskedSentence]:
    """Gaps in general English, by turns: any word of a sentence, a short one's last word, and a remark on some noun."""
    short = resources.files(__package__).joinpath("ordinary.txt").read_text().splitlines()
    any_word = in_text(Text.of_sentences(general_english() + short), sources, rng)
    lexicon = sources.lexicon
    words = lexicon.form_of_piece[lexicon.form_of_piece > 0]
    terms = lexicon.forms.term[words]
    everyday = words[lexicon.is_common[terms] & lexicon.is_content[terms]]
    last_words = cycle(rng.permutation(short).tolist())
    for masked in any_word:
        yield masked
        sentence = next(last_words)
        yield MaskedSentence(sentence, [max(spans_of(sentence, sources))])
        for form in rng.choice(everyday, min(len(everyday), 1)):
            opening = rng.choice(REMARKS).format(lexicon.forms.spelling[form].lower()).capitalize()
            yield MaskedSentence(f"{opening} so.", [Span(len(opening) + 1, len(opening) + 3, 0, 0, Kind.WORD)])


def _in_order_of_asking(sentence: str, sources: TermIndex, rng: np.random.Generator) -> list[Span]:
    """A sentence's spans in a random order that favours the likely ones."""
    if sentence.count(" ") > LONGEST_SENTENCE:
        return []
    return sorted(spans_of(sentence, sources), key=lambda span: rng.exponential() / CHANCE[span.kind])


def _take_apart(waiting: list[Span]) -> list[Span]:
    """Remove the first span, and those of the next few that stand apart from it."""
    taken: list[Span] = []
    for span in waiting[:TRIED_TOGETHER]:
        if all(span.first > other.last + SPACING or span.last < other.first - SPACING for other in taken):
            taken.append(span)
            waiting.remove(span)
    return sorted(taken)


def _take_a_pair(waiting: list[Span]) -> list[Span]:
    """Remove the first span and the next one that stands near it, if there is one."""
    for span in waiting[1:]:
        pair = sorted([waiting[0], span])
        if pair[0].last < pair[1].first <= pair[0].last + SPACING:
            waiting.remove(span)
            del waiting[0]
            return pair
    return []


def _around(text: Text, number: int) -> tuple[str, str]:
    nearby = range(max(number - SENTENCES_AROUND, 0), min(number + SENTENCES_AROUND + 1, len(text)))
    own = [at for at in nearby if text.document[at] == text.document[number]]
    before = "".join(text.texts[at] + " " for at in own if at < number)
    after = "".join(" " + text.texts[at] for at in own if at > number)
    return before, after
