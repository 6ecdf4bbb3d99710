"""Readers of documents and of literature exports, one file a format. `detection` says which a file needs."""
