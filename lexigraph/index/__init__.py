"""What every answer reads: a graph and a text, arranged for look-up. Start at `index.py`.

text.py         the sentences of every corpus, and where each stands
search.py       the one search of sentences
phrases.py      finding many phrases at once
names.py        which names are terms, and which sources are general dictionaries
vocabulary.py   which of several overlapping matches is the mention
short_forms.py  what a short form stands for
tagger.py       marking terms in any text
library.py      what is searched and read: passage_index.py by stems.py, and thesaurus.py for names and facts
pieces.py       the text and the edges by word piece
terms/          by term: forms, counts, passages and facts, from which gaps are filled
words/          by spelling: definitions, senses and contexts, from which vectors are imputed
parts.py        building each of these once, and keeping it
"""
