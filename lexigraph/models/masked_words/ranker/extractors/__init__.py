"""One feature extractor for each kind of evidence. `extractor.py` says what they have in common."""
