"""A graph and a text by spelling: what a word means here, and the known words around it."""
