"""What is found in one shard of a corpus. It runs in local threads, or on a cluster's workers."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from lexigraph.core.graph import among
from lexigraph.index.phrases import Matches, covering
from lexigraph.index.vocabulary import Vocabulary, choose
from lexigraph.text.code import without_addresses
from lexigraph.text.tokens import Tokens, tokenise


@dataclass(frozen=True)
class Found:
    """Only `by_document` includes the test split."""

    by_document: pa.Table  # term, document, count
    spellings: pa.Table  # term, spelling, opens_sentence, count
    sentences: sparse.csr_array  # Term × sentence, 1 where the sentence mentions the term.


def find_terms(batch: pa.RecordBatch, vocabulary: Vocabulary) -> Found:
    texts = batch["text"].to_numpy(zero_copy_only=False).tolist()
    tokens = tokenise(without_addresses(texts))
    matches = vocabulary.find(tokens)
    chosen = choose(matches, vocabulary.firm[matches.phrase], len(tokens))
    # `ataxia` is not counted in `ataxia-telangiectasia`.
    name = covering(matches, chosen & vocabulary.named[matches.phrase], len(tokens))
    is_own = chosen | (name[matches.first] < 0) | (name[matches.first] != name[matches.last])
    sentence = tokens.text[matches.first]
    may_learn = ~among(batch["split"], ["test"])[sentence]
    own = pa.table({"term": matches.phrase, "document": batch["document"].to_numpy()[sentence]}).filter(is_own)
    return Found(
        own.group_by(["term", "document"]).aggregate([([], "count_all")]).rename_columns({"count_all": "count"}),
        _spellings(matches[may_learn & is_own], texts, tokens),
        _incidence(matches.phrase[chosen & may_learn], sentence[chosen & may_learn], (len(vocabulary), len(texts))),
    )


def _spellings(matches: Matches, texts: list[str], tokens: Tokens) -> pa.Table:
    """A spelling has two rows: how often it stands inside a sentence, and how often it opens one."""
    examples, group = matches.alike(tokens)
    counts = np.bincount(2 * group + (tokens.start[matches.first] == 0))
    rows, opens_sentence = np.divmod(np.flatnonzero(counts), 2)
    spelled = pa.array(matches[examples].spellings(texts, tokens), pa.string()).take(rows)
    columns = [matches.phrase[examples[rows]], spelled, opens_sentence > 0, counts[counts > 0]]
    return pa.table(columns, ["term", "spelling", "opens_sentence", "count"])


def _incidence(terms: np.ndarray, sentences: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    matrix = sparse.csr_array((np.ones(len(terms)), (terms.astype(np.int32), sentences.astype(np.int32))), shape=shape)
    matrix.data[:] = 1
    return matrix


def shared_sentences(sentences: sparse.csr_array, first: int, last: int, upper: bool) -> sparse.csr_array:
    """How many sentences these terms share with each term."""
    return sparse.csr_array((sentences @ sentences[first:last].T).T)
