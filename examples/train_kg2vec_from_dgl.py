"""Export a DGL graph with word vectors, then train KG2Vec on that file alone.

Usage: python examples/train_kg2vec_from_dgl.py WORKSPACE VECTORS NEW_FOLDER
"""

import sys
from pathlib import Path

import lexigraph

workspace, vectors, folder = sys.argv[1:]
out = Path(folder)

with lexigraph.Workspace(workspace) as ws:
    ws.subgraph(relations=["DEFINED_AS", "OVERLAPS"], vectors=vectors).save(out / "graph.dgl", "dgl")

graph = lexigraph.load_dgl(out / "graph.dgl")
imputer = lexigraph.train_kg2vec(graph, out / "model", preset="paper", epochs=10, held_out=200)
answer = imputer.impute("snorfle", definition="a small dog or puppy")
print("snorfle:", *(neighbor.word for neighbor in answer.neighbors))
