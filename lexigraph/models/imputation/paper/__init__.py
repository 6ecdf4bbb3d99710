"""KG2Vec as in Yang, Zhu, Sachidananda and Darve, "Embedding Imputation with Grounded Language Information" (2019).

graph.py     the nodes, and the edges s_vu between words whose definitions overlap
features.py  a node's feature f_v, the mean vector of its definitions' words
gcn.py       the graph convolutions
training.py  the schedules, and the loop that fits the convolutions
model.py     all of these on a workspace's graph
"""
