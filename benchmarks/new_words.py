"""Does an imputed vector help BERT with a rare word, against its plain word pieces?

The words are WordNet nouns that BERT splits, so it has no vector for them and imputation never trained on them.
Proposing: rank a word among ten such words for the gap in its example sentence, which the graph has not counted.
Reading: rank its hypernym among all tokens for "A <word> is a [MASK].". Neither side uses the prior.

Usage: python -m benchmarks.new_words WORKSPACE        (the demo's)
"""

import re
import sys

import numpy as np

from lexigraph import Workspace
from lexigraph.ingest.graphs.wordnet import read_synsets, require_wordnet
from lexigraph.models.intervals import mean_interval

WORDS, CHOICES = 100, 10

with Workspace(sys.argv[1]) as workspace:
    plain, seen = workspace.mgbert(), set(workspace.sentences("wordnet-examples"))
    synsets, items = {synset.id: synset for synset in read_synsets(require_wordnet())}, {}
    for synset in synsets.values():
        word, kinds = synset.names[0][0], [synsets[key] for name, key in synset.pointers if name == "hypernym"]
        examples = [text for text in synset.examples if text not in seen and re.search(rf"\b{re.escape(word)}\b", text)]
        if (
            synset.id.endswith("n")
            and word.isalpha()
            and examples
            and kinds
            and len(plain.pieces.encode([word])[0]) > 1
        ):
            items[word] = (re.sub(rf"\b{word}\b", "[MASK]", examples[0], count=1) + ".", [n for n, _ in kinds[0].names])
    words = np.random.default_rng(0).permutation(sorted(items))[:WORDS].tolist()
    extended = workspace.add_words(plain, dict.fromkeys(words))

ranks = []
for model in (plain, extended):
    ranks.append([])
    for at, word in enumerate(words):
        choices = [words[(at + n) % len(words)] for n in range(CHOICES)]
        order = [p.word for p in model.fill(items[word][0], candidates=choices, baseline=True).predictions]
        ranks[-1].append(100 / (1 + order.index(word)))
before, after = np.array(ranks)
low, high = mean_interval(after - before)
print(f"proposing, MRR: pieces {before.mean():.1f}, imputed {after.mean():.1f}, gain [{low:.1f}, {high:.1f}]")

probes = [(f"A {word} is a [MASK].", items[word][1], []) for word in words]
for name, model in (("pieces", plain), ("imputed beside pieces", extended)):
    report = model.evaluate_probes(probes)
    print(f"reading {report.details['probes']} words, {name}: {report.metrics['base']}")
