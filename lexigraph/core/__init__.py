"""What every part shares: the schema, in-memory graphs and vectors, text handling, errors and progress."""
