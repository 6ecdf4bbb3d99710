"""Definitions: `reader.py` tells a file's format, and hands it to that format's reader."""
