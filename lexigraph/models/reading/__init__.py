"""Answering by reading the user's sources. Nothing here is trained on them. Start at `reader.py`.

question.py   a gap or a question, as the networks are asked it
finding.py    the passages that share most with a text, whichever names it uses
searching.py  those passages in the order that a network gives them, and `search`
networks.py   two small pretrained networks: one judges a passage, and one marks the answer in it
spans.py      the whole terms that a passage offers as answers
facts.py      a subject's facts as sentences, and the answers that each stands for
weights.py    how likely each offer is to be right
"""
