"""Readers of knowledge graphs. Each fills a `Knowledge`."""
