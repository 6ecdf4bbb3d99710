"""Indexing a graph and a text by term."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from lexigraph.core.schema import FILL_EDGES
from lexigraph.index.arrays import Rows
from lexigraph.index.index import Index
from lexigraph.index.names import can_be_term, is_common
from lexigraph.index.pieces import PieceText
from lexigraph.index.short_forms import commonest_first
from lexigraph.index.terms.counts import Abbreviations, TermCorpus
from lexigraph.index.terms.facts import Knowledge
from lexigraph.index.terms.forms import Forms
from lexigraph.index.terms.graph_names import GraphNames
from lexigraph.index.terms.numbers import UNKNOWN, Terms
from lexigraph.index.terms.occurrences import find_occurrences
from lexigraph.index.terms.passages import Passages, Postings
from lexigraph.index.terms.spellings import Spellings
from lexigraph.index.terms.term_index import TermIndex
from lexigraph.index.terms.term_list import NO_FORM, TermList
from lexigraph.text.abbreviations import find_abbreviations
from lexigraph.text.pieces import Pieces
from lexigraph.text.tokens import phrase_keys, tokenise
from lexigraph.text.words import STOP_WORDS

# The corpus decides how a form is spelled. Only where it lacks the form does a name, then a gloss, then the base model.
NAME_WEIGHT = 1e-4
GLOSS_WEIGHT = 1e-9
LEAST_PHRASE_COUNT = 2  # A phrase that the counted text has once was mined with the help of other text.


def term_index(index: Index, pieces: Pieces) -> TermIndex:
    return index.kept(f"terms-{pieces.fingerprint}", TermIndex, lambda: Indexer(index, pieces).counting())


class Indexer:
    """Reads everything once. `counting` then counts the text, or only a part of it."""

    def __init__(self, index: Index, pieces: Pieces) -> None:
        graph = index.graph(FILL_EDGES)
        self._text = index.text
        self._long_forms = commonest_first(graph.keyed("ABBREVIATES"))
        names = GraphNames(graph)
        gloss_texts = graph.nodes["Concept"]["gloss"].fill_null("").to_pylist()
        sentences = index.search.tokens
        glosses = tokenise(gloss_texts)
        word_pieces = np.flatnonzero(pieces.opens_word)
        piece_words = [pieces.names[piece] for piece in word_pieces.tolist()]
        piece_keys = phrase_keys(piece_words)
        corpus_terms = graph.keys("Word").take(np.unique(np.concatenate(graph.ends("CO_OCCURS")))).to_pylist()
        mined_keys = phrase_keys([*corpus_terms, *(form for pair in self._long_forms for form in pair[:2])])
        terms = Terms.of([*sentences.keys, *glosses.keys, *names.keys, *mined_keys, *piece_keys])

        spellings = Spellings()
        deleted = PieceText.of(index, pieces).is_deleted(graph, pieces)
        is_deleted = np.array([bool(ids) and deleted[ids[0]] for ids in pieces.encode(sentences.forms)], bool)
        in_corpus, self._is_word = find_occurrences(self._text.texts, sentences, terms, spellings, 1.0, is_deleted)
        none = np.zeros(len(glosses.forms), bool)
        in_glosses, _ = find_occurrences(gloss_texts, glosses, terms, spellings, GLOSS_WEIGHT, none)
        name_terms = terms.of_keys(names.keys)
        name_numbers = spellings.add(names.spellings, name_terms)
        spellings.vote(name_numbers, NAME_WEIGHT)
        spellings.vote(spellings.add(piece_words, terms.of_keys(piece_keys)), 0.0)
        form_spellings, form_terms, form_of_number = spellings.merged(pieces.keeps_case)
        forms = Forms.of(form_spellings, form_terms, pieces)
        self._found = in_corpus._replace(form=form_of_number[in_corpus.form])
        in_glosses = in_glosses._replace(form=form_of_number[in_glosses.form])

        size = len(terms)
        is_content = _marked(terms.numbers[[can_be_term(key) for key in terms.keys]], size)
        # A phrase that was mined from text that is left out here must not show that it is a term.
        is_content &= _marked(np.concatenate([in_corpus.term, name_terms]), size) | ~_marked(terms.term_of_phrase, size)
        is_everyday = _marked(terms.numbers[[key in STOP_WORDS or is_common(key) for key in terms.keys]], size)
        is_answer = form_terms != UNKNOWN
        self._lexicon = TermList(
            terms,
            forms,
            Rows.grouped(form_terms[is_answer], np.flatnonzero(is_answer), size),
            self._form_of_piece(forms, is_everyday | _marked(name_terms, size), pieces),
            is_content,
            is_everyday,
            is_mined=_marked(terms.of_keys(mined_keys), size),
            is_named=_marked(name_terms[~names.is_general], size),
            is_in_dictionary=_marked(name_terms[names.is_general], size),
        )

        concepts = len(gloss_texts)
        in_glosses = in_glosses.where(is_content[in_glosses.term])
        self._knowledge = Knowledge(
            **vars(names.facts(name_terms, form_of_number[name_numbers], size)),
            glosses=Passages.of(in_glosses, Postings.of(in_glosses.passage, in_glosses.term, concepts, size)),
            gloss_texts=gloss_texts,
        )

    def counting(self, counted: np.ndarray | None = None, held_out: Sequence[str] = ()) -> TermIndex:
        """`counted` marks the sentences to count. `held_out` is other text that the graph has read, such as dev."""
        if counted is None:
            counted = np.ones(len(self._text), bool)
        lexicon = self._lexicon
        abbreviations = self._abbreviations([*held_out, *compress(self._text.texts, ~counted)])
        found = self._found
        is_counted = counted[found.passage]
        times = np.bincount(found.term[is_counted], minlength=len(lexicon.is_mined))
        every_term = np.arange(len(times))
        has_other_form = abbreviations.long_forms.lengths(every_term) + abbreviations.short_forms.lengths(every_term)
        is_mined = lexicon.is_mined & ((times >= LEAST_PHRASE_COUNT) | (has_other_form > 0))
        is_term = is_mined | lexicon.is_named | lexicon.is_in_dictionary
        is_kept = is_counted & (self._is_word | is_term[found.term])

        lexicon = replace(lexicon, is_mined=is_mined)
        corpus = TermCorpus.of(
            found.where(is_kept), self._is_word[is_kept], self._text.document, abbreviations, lexicon
        )
        return TermIndex(lexicon, self._knowledge, corpus)

    def _abbreviations(self, held_out: Sequence[str]) -> Abbreviations:
        """The graph's, less the times that `held_out` defines them."""
        taken_off = [(*pair, -1) for sentence in held_out for pair in find_abbreviations(sentence)]
        pairs = [*self._long_forms, *taken_off]
        terms = self._lexicon.terms
        shorts = terms.of_phrases([short for short, _, _ in pairs]).tolist()
        longs = terms.of_phrases([long for _, long, _ in pairs]).tolist()
        counts: Counter[tuple[int, int]] = Counter()
        for short, long, (_, _, count) in zip(shorts, longs, pairs, strict=True):
            counts[short, long] += count
        kept = [(*pair, count) for pair, count in counts.items() if count > 0 and UNKNOWN not in pair]
        short_terms, long_terms, times = np.array(kept, np.int64).reshape(-1, 3).T
        return Abbreviations.of(short_terms, long_terms, times, len(terms))

    def _form_of_piece(self, forms: Forms, is_known_word: np.ndarray, pieces: Pieces) -> np.ndarray:
        """A piece is a fragment if the corpus has it only at the start of longer words, and no other source has it."""
        in_corpus = _marked(self._found.form[self._is_word], len(forms))
        begins_word = _marked(forms.first_piece[in_corpus], len(pieces))
        is_whole = in_corpus | is_known_word[forms.term] | ~begins_word[forms.first_piece]
        single = np.flatnonzero((forms.piece_count == 1) & pieces.opens_word[forms.first_piece] & is_whole)
        form_of_piece = np.full(len(pieces), NO_FORM, np.int32)
        form_of_piece[forms.first_piece[single[::-1]]] = single[::-1]  # The weightiest is assigned last, and stays.
        return form_of_piece


def _marked(rows: np.ndarray, size: int) -> np.ndarray:
    marks = np.zeros(size, bool)
    marks[rows] = True
    return marks
