"""Documents: `reader.py` reads them in any of the `formats`, and the rest splits and revises a corpus."""
