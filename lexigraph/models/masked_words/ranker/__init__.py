"""The ranker: from one pass of the base model to whole words and phrases.

Each of the `extractors` proposes answers from one kind of evidence, describes every candidate by a few `features`, and
can cite what it saw. A small network weighs those features.
"""
