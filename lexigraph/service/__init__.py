"""A read-only service for other programs. `table.py` lists its operations, and `http.py` and `tools.py` offer them."""
