"""MG-BERT, KG2Vec and their baselines: exported graphs in, answers out. Nothing here knows a database."""
