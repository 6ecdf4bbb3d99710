"""What every way of imputing shares.

method.py      the question (`Request`), the answer (`Guesses`), and `Method`, which joins them
completion.py  a vector for any word: its own, a method's, or a blend
space.py       the table's mean, scale and common directions, for damping and cleaning
held_out.py    hiding known words, and looking for their true vectors
ngrams.py      words as sets of character n-grams
encoder.py     a sentence encoder's reading of a word and its definitions
"""
