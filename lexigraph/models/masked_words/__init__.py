"""Masked-word prediction with a graph.

`train.py` trains a model and `filler.py` answers with one. Each folder uses only those below it:

    evaluation/   scoring a model beside its baselines
    filling/      from one distribution a mask to whole words and several masks
    paper/        MG-BERT as published, which feeds the graph to BERT's input
    ranker/       our own model's last step, from word pieces to whole terms
    prior/        its first step, which re-scores BERT's candidates
    facts/        its answers from a knowledge graph
    backbone/     what all share: masks, the base model, fine-tuning
"""
