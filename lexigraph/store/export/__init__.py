"""Pulling subgraphs from either engine, and the forms that they leave in."""
