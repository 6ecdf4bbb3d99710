"""Words stay whole in scripts that write their vowels as combining marks."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraph.ingest.tables.records import column_name
from lexigraph.models.imputation.evidence_network.search import _FORM_OF
from lexigraph.models.imputation.evidence_network.spelling import _TOKEN
from lexigraph.text.letters import is_alphabetic, is_alphanumeric, whole_words

WORDS = ["किसान", "விவசாயி", "কৃষক", "فَلَّاح"]


@pytest.mark.parametrize("word", WORDS)
def test_a_word_with_marks_is_one_word(word):
    assert is_alphabetic(word) and is_alphanumeric(f"{word}2") and not is_alphanumeric(f"{word}.")
    assert column_name(f"{word} ID") == f"{word}_id"
    assert _TOKEN.findall(f"{word} 2") == [word, "2"]
    assert _FORM_OF.match(f"Plural of {word}.")[1] == word
    assert whole_words([word]).findall(f"❤️{word}, {word}") == [word, word]
    parts = [part for at in range(1, len(word)) for part in (word[:at], word[at:])]
    assert not whole_words(parts).search(word)


@given(st.text("aAé²_-' 1.", max_size=12))
def test_text_without_marks_is_matched_as_re_matches_it(text):
    assert whole_words(["a"]).findall(text) == re.findall(r"(?i)(?<!\w)a(?!\w)", text)


def test_a_piece_that_is_a_vowel_sign_continues_its_word(pieces):
    assert pieces.continues[pieces.names.index("##ि")]


def test_examples_have_the_whole_word(embedded, tokenizer_folder, tmp_path):
    path = tmp_path / "hindi.txt"
    path.write_text("किसान खेत में काम करता है\n", encoding="utf-8")
    embedded.ingest_corpus(path, base=tokenizer_folder)
    assert len(embedded.examples("किसान")) == 1
    assert not embedded.examples("सान")
