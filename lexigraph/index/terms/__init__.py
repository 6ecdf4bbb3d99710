"""A graph and a text by term. `build.py` makes the `TermIndex`, whose parts are in the other files."""
