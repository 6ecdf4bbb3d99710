"""Where a long line is split. test_readers.py checks that no text is lost."""

import subprocess
import sys

import pytest

from lexigraph.ingest.corpus.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Gov. Lee met the U.S. Senate on Jan. 5 at 9 a.m. sharp.", "Nobody came, said Dr. Who."],
        ["It was given i.v. (ref. 4) as by Smith et al. in 1998.", "25 mice lacked vitamin C.", "The rest had MS."],
        ["Ruddy, D. A. found it (E. C. 3. 5. 1; P < 0. 05).", "p53 was known.[1] to bind it."],
        ["किसान खेत में काम करता है।", "किसान बाज़ार जाता है॥"],
        ["猫が好きです。", "「犬も好きですか？」"],
    ],
)
def test_sentence_ends(sentences):
    assert split_sentences(" ".join(sentences * 20)) == sentences * 20


def test_short_lines_do_not_import_nltk():
    program = "import sys, lexigraph.ingest.corpus.sentences as s; s.split_sentences('One. Two.'); "
    program += "print('nltk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
