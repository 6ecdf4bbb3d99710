"""The known words around a word's mentions, in a corpus, in example sentences and in other words' definitions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lexigraph.core.graph import among
from lexigraph.index.search import Hits, TextSearch
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Sense
from lexigraph.vectors.known import Known

# A mean over this many mentions hardly moves with more. Definitions mention a word in all its senses, and get fewer.
MOST_MENTIONS = 200
MOST_MENTIONS_IN_DEFINITIONS = 30

# Tokens on each side of a mention: most of a sentence.
WINDOW = 12

# Bounds the tokens that are held at once, to about five million.
_WORDS_AT_ONCE = 1_024

CORPUS = "corpus"
EXAMPLES = "examples"
DEFINITIONS = "definitions"


class Contexts(NamedTuple):
    """Mentions in one `source` of text, and the known words around them.

    `text` has an entry for each mention: its number among the lexicon's sentences or definitions, or among its word's
    examples. `mention`, `row`, `distance` and `frequency` have one for each known word nearby.
    """

    source: str
    searched: TextSearch
    mentions: Hits
    text: np.ndarray
    mention: np.ndarray
    row: np.ndarray
    distance: np.ndarray
    frequency: np.ndarray

    @property
    def word(self) -> np.ndarray:
        return self.mentions.word[self.mention]


def find_contexts(lexicon: Lexicon, known: Known, senses: Sequence[Sense], corpus: bool = True) -> Iterator[Contexts]:
    """The contexts of some words, in parts. All of one word's contexts from one source are in the same part."""
    found = [_in_examples(lexicon, senses)]
    if corpus and len(lexicon.text):
        index = lexicon.search
        mentions = index.find([sense.mentions for sense in senses], MOST_MENTIONS)
        found.append((CORPUS, index, mentions, mentions.text))
    phrases = [sense.mentions if sense.in_definitions else () for sense in senses]
    if any(phrases):
        index, numbers = lexicon.definitions_with({phrase for group in phrases for phrase in group})
        mentions = index.find(phrases, MOST_MENTIONS_IN_DEFINITIONS)
        found.append((DEFINITIONS, index, mentions, numbers[mentions.text]))

    own_families = known.families_of([sense.hidden for sense in senses])
    for source, index, mentions, texts in found:
        parts = mentions.word // _WORDS_AT_ONCE
        for part in np.unique(parts):
            chosen = np.flatnonzero(parts == part)
            yield _read(known, own_families, source, index, mentions.take(chosen), texts[chosen])


def _in_examples(lexicon: Lexicon, senses: Sequence[Sense]) -> tuple[str, TextSearch, Hits, np.ndarray]:
    """One mention in each example. An example that the corpus has is read there, where it can be cited."""
    owners = np.array([at for at, sense in enumerate(senses) for _ in sense.examples], np.int64)
    numbers = np.array([number for sense in senses for number in range(len(sense.examples))], np.int64)
    examples = pa.array([example for sense in senses for example in sense.examples], pa.string())
    index = TextSearch.of(examples)
    middles = (index.starts[:-1] + index.starts[1:]) // 2  # For an example that does not spell its word.
    mentions = Hits(owners, np.arange(len(owners)), middles, middles.copy())
    if not len(owners):
        return EXAMPLES, index, mentions, numbers
    spelled = index.find([(sense.word, *sense.mentions) if sense.examples else () for sense in senses])
    spelled = spelled.take(spelled.word == owners[spelled.text])
    mentions.first[spelled.text] = spelled.first
    mentions.end[spelled.text] = spelled.end
    searches_corpus = np.array([bool(sense.mentions) for sense in senses])[owners]
    is_new = ~(among(examples, lexicon.text.sentences["text"]) & searches_corpus)
    return EXAMPLES, index, mentions.take(is_new), numbers[is_new]


def _read(
    known: Known, own_families: np.ndarray, source: str, index: TextSearch, mentions: Hits, texts: np.ndarray
) -> Contexts:
    mention, form, distance = index.around(mentions, WINDOW)
    used, form_of_token = np.unique(form, return_inverse=True)
    words = [index.words[number] for number in used.tolist()]
    is_word = np.array([word[0].isalnum() for word in words], bool)
    rows = np.where(is_word, known.rows_as_written(words), -1)[form_of_token]
    keep = (rows >= 0) & (known.table.index.families[rows] != own_families[mentions.word[mention]])
    rows = rows[keep]
    # In a field's corpus, "gene" may be as common as "of". Other text is taken to follow Zipf's law.
    frequency = 0.1 / (rows + 3.0)
    if source == CORPUS:
        frequency = np.array([index.counts[word] for word in words])[form_of_token[keep]] / len(index.tokens)
    return Contexts(source, index, mentions, texts, mention[keep], rows, distance[keep], frequency)
