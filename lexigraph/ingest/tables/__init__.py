"""Rows and records as people save them, for every kind of source."""
