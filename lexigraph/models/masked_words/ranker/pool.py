"""Calling every extractor for one gap: their candidates together, and a table of features."""

from collections.abc import Sequence

import numpy as np

from lexigraph.index.terms.forms import Forms, same_answer
from lexigraph.index.terms.term_list import NO_FORM
from lexigraph.models.masked_words.ranker.context import Candidates, GapContext
from lexigraph.models.masked_words.ranker.extractors.base_model import SCORE_SCALE, BaseModel, UnseenNames
from lexigraph.models.masked_words.ranker.extractors.company import Company
from lexigraph.models.masked_words.ranker.extractors.extractor import Extractor, Support
from lexigraph.models.masked_words.ranker.extractors.glosses import Glosses
from lexigraph.models.masked_words.ranker.extractors.neighbours import Neighbours
from lexigraph.models.masked_words.ranker.extractors.paths import Paths
from lexigraph.models.masked_words.ranker.extractors.same_text import SameText
from lexigraph.models.masked_words.ranker.extractors.short_forms import ShortForms
from lexigraph.models.masked_words.ranker.extractors.similar import SimilarSentences
from lexigraph.models.masked_words.ranker.features import ALWAYS, COLUMN, FEATURES, SOURCES
from lexigraph.text.pieces import Pieces

LEAST_REST = 1e-3
_FROM_WORDING = [
    column for name, column in COLUMN.items() if name in ("lift", "head_lift") or name.startswith("similar_")
]
_LINKS_TO_SUBJECT = [
    COLUMN[name]
    for name in (
        "subject_linked",
        "same_concept",
        "one_link",
        "two_links",
        "in_gloss",
        "in_text",
        "in_sentence",
        "alias_near",
        "has_initials",
    )
]


class CandidatePool:
    """`table` has a row for each candidate, and a last one for the rest: every answer that is not a candidate.

    `proposed` is that row × `SOURCES`: which sources brought it. `place` has the row of each of the user's `words`.
    """

    def __init__(
        self,
        context: GapContext,
        pieces: Pieces,
        wanted: int = 0,
        words: Sequence[str] = (),
    ) -> None:
        self.context = context
        self.pieces = pieces
        self._base = BaseModel(context, wanted, pieces.names[len(context.sources.lexicon.form_of_piece) :])
        self._company = Company(context)
        self._extractors: list[Extractor] = [
            self._base,
            UnseenNames(context, self._base),
            self._company,
            Neighbours(context),
            SimilarSentences(context),
            SameText(context),
            ShortForms(context),
            Paths(context),
            Glosses(context),
        ]
        self._gather(words)
        self.table = self._describe()

    def cite(self, kind: str, at: int) -> Support | None:
        extractor = next(extractor for extractor in self._extractors if kind in extractor.kinds)
        return extractor.cite(kind, self.candidates, at)

    def is_in_field(self, at: int) -> bool:
        """Whether the corpus has a candidate in the company of the text's rarer terms."""
        return self._company.is_with_rare_term(int(self.candidates.forms.term[at]))

    def is_linked_to_subject(self, at: int) -> bool:
        return bool(self.table[at, _LINKS_TO_SUBJECT].any())

    def _gather(self, words: Sequence[str]) -> None:
        lexicon = self.context.sources.lexicon
        proposals = [(extractor.source, extractor.forms()) for extractor in self._extractors]

        spellings = [*(spelling for extractor in self._extractors for spelling in extractor.spellings()), *words]
        terms = lexicon.terms.of_phrases(spellings).tolist() if spellings else []
        known = [self._form_of(spelling, term) for spelling, term in zip(spellings, terms, strict=True)]
        new: dict[str, tuple[str, int]] = {}
        for spelling, term, form in zip(spellings, terms, known, strict=True):
            if form == NO_FORM:
                new.setdefault(same_answer(spelling) or spelling, (spelling, term))
        proposals.append((ALWAYS, np.array(known, np.int64)))

        ids = np.unique(np.concatenate([forms for _, forms in proposals]))
        ids = ids[ids != NO_FORM]
        forms = lexicon.forms.take(ids)
        if new:
            new_spellings, new_terms = zip(*new.values(), strict=True)
            forms = forms.plus(Forms.of(list(new_spellings), np.array(new_terms), self.pieces))
        self.candidates = Candidates(np.append(ids, np.full(len(new), NO_FORM)), forms)

        self.proposed = np.zeros((len(forms) + 1, len(SOURCES)), bool)
        self.proposed[len(ids) :, SOURCES.index(ALWAYS)] = True
        for source, its_forms in proposals:
            self.proposed[np.searchsorted(ids, its_forms[its_forms != NO_FORM]), SOURCES.index(source)] = True
        new_rows = {key: row for row, key in enumerate(new, len(ids))}
        self.place = [
            new_rows[same_answer(word) or word] if form == NO_FORM else int(np.searchsorted(ids, form))
            for word, form in zip(words, known[len(known) - len(words) :], strict=True)
        ]

    def _form_of(self, spelling: str, term: int) -> int:
        """A word that only the base model has, such as `dna`, stands for the corpus's own form of it."""
        sources = self.context.sources
        if spelling.lower() in map(str.lower, self._base.spellings()):
            return NO_FORM
        form = sources.lexicon.form_of(spelling, term)
        is_unused = sources.corpus.count[form] == 0 and not len(sources.knowledge.names.by_term[term])
        if form != NO_FORM and is_unused and sources.lexicon.forms.piece_count[form] == 1:
            return int(sources.lexicon.form_of_piece[sources.lexicon.forms.first_piece[form]] or form)
        return form

    def _describe(self) -> np.ndarray:
        table = np.zeros((len(self.candidates) + 1, len(FEATURES)), np.float32)
        for extractor in self._extractors:
            for name, values in extractor.columns(self.candidates).items():
                rows = slice(-1) if isinstance(values, np.ndarray) else slice(None)
                table[rows, COLUMN[name]] = values
        self._doubt_wording(table[:-1])
        is_piece = self.candidates.forms.piece_count == 1
        taken = np.exp(SCORE_SCALE * table[:-1, COLUMN["start"]][is_piece]).sum()
        table[-1, COLUMN["is_rest"]] = 1
        table[-1, COLUMN["start"]] = np.log(max(1 - taken, LEAST_REST)) / SCORE_SCALE
        return table

    def _doubt_wording(self, table: np.ndarray) -> None:
        """A sentence that is worded like this one, but about another subject, is no evidence for its own rare terms."""
        if len(self.context.subjects):
            is_rare = ~self.context.sources.lexicon.is_common[self.candidates.forms.term]
            cells = np.ix_(is_rare & ~table[:, _LINKS_TO_SUBJECT].any(axis=1), _FROM_WORDING)
            table[cells] = np.minimum(table[cells], 0)
