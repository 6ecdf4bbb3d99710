"""The field's space: vectors for a workspace's own terms and concepts with no table and no training.

encoder     the network, and the vectors that are kept on disk
describing  the texts that stand for a term
space       terms' vectors, joined with an evidence network's, and their neighbours
concepts    the vectors of every concept's names and definition
matching    how well a concept fits a text, as the same thing or as its parent
linking     those as chances, calibrated on the field's own hidden names
tuning      teaching the encoder the graph's synonyms, definitions and parents
"""
