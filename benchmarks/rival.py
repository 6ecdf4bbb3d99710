"""What a user would write instead: MiniLM finds five passages, and the same reader marks the best span in them."""

import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoModelForQuestionAnswering, AutoTokenizer

from lexigraph import MASK, Workspace
from lexigraph.index.library import Library
from lexigraph.index.passage_index import Passage

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
READER = "deepset/tinyroberta-squad2"
PASSAGES = 5
LONGEST_ANSWER = 15


class Rival:
    def __init__(self) -> None:
        self._encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
        self._reader = AutoTokenizer.from_pretrained(READER), AutoModelForQuestionAnswering.from_pretrained(READER)

    @torch.inference_mode()
    def embed(self, texts: list[str]) -> np.ndarray:
        """As sentence-transformers does it, in batches of alike lengths."""
        tokenizer, model = self._encoder
        order = np.argsort([len(text) for text in texts])
        vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
        for rows in np.array_split(order, -(-len(texts) // 32)):
            chosen = [texts[at] for at in rows]
            batch = tokenizer(chosen, padding=True, truncation=True, max_length=256, return_tensors="pt")
            sums = (model(**batch)[0] * batch["attention_mask"][..., None]).sum(1)
            vectors[rows] = torch.nn.functional.normalize(sums).numpy()
        return vectors

    def search(self, question: str, texts: list[str], vectors: np.ndarray) -> list[str]:
        cosines = vectors @ self.embed([MASK.sub("what", question)])[0]
        return [texts[at] for at in np.argsort(-cosines)[:PASSAGES]]

    @torch.inference_mode()
    def read(self, question: str, passages: list[str]) -> str:
        tokenizer, model = self._reader
        questions = [MASK.sub("what", question)] * len(passages)
        batch = tokenizer(questions, passages, padding=True, truncation=True, max_length=384, return_tensors="pt")
        output = model(**batch)
        found = []
        for at, passage in enumerate(passages):
            inside = torch.tensor([side == 1 for side in batch.sequence_ids(at)])
            start, end = (logits[at].softmax(0) * inside for logits in (output.start_logits, output.end_logits))
            spans = torch.outer(start, end).triu().tril(LONGEST_ANSWER)
            first, last = divmod(int(spans.argmax()), len(spans))
            offsets = batch.encodings[at].offsets
            found.append((float(spans.max()), passage[offsets[first][0] : offsets[last][1]]))
        return max(found)[1]


def passages_of(workspace: Workspace) -> list[Passage]:
    """The rival gets our passages, with their headings."""
    documents = workspace._storage.read_index(Library.of).documents
    return [documents[number] for number in range(len(documents))]


if __name__ == "__main__":
    with Workspace(sys.argv[1]) as opened:
        np.save(Path(sys.argv[2]), Rival().embed([passage.text for passage in passages_of(opened)]))
