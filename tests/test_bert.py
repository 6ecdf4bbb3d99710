"""Our own reading of BERT and RoBERTa gives the numbers of `transformers`, without importing it."""

import subprocess
import sys

import pytest
import torch
import transformers

from lexigraph.models.bert import Bert
from lexigraph.models.pretrained import _AUTO_CLASSES, OtherFamily, load_pretrained
from lexigraph.text.tokenizer import Tokenizer
from tests.samples import TINY_BERT

CPU = torch.device("cpu")
SIZES = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 24}
IDS = torch.tensor([[3, 4, 5, 6, 7, 8], [9, 10, 11, 12, 1, 1]])
PRESENT = IDS != 1


def random_model(folder, family, task, **more):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        family, **SIZES, pad_token_id=1, num_labels=1 + (task == "marks"), **more
    )
    model = getattr(transformers, _AUTO_CLASSES[task]).from_config(config).eval()
    for weight in model.parameters():
        weight.data += 0.2 * torch.randn_like(weight)
    model.save_pretrained(folder)
    return model


@pytest.mark.parametrize("task", _AUTO_CLASSES)
@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_each_task_gives_the_same_numbers(tmp_path, family, task):
    theirs = OtherFamily(random_model(tmp_path, family, task), task)
    ours = load_pretrained(str(tmp_path), task, CPU)
    assert isinstance(ours, Bert) == ((family, task) != ("roberta", "relevance"))
    wanted = PRESENT & ((torch.arange(6) == 0) if task == "relevance" else IDS % 3 > 0)
    sides = (torch.arange(6) > 2).long().expand(2, 6)
    with torch.no_grad():
        for rows in (slice(2), slice(1)):
            inputs = [own[rows] for own in (IDS, PRESENT, wanted, sides)]
            torch.testing.assert_close(ours(*inputs), theirs(*inputs), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(("family", "more"), [("electra", {}), ("bert", {"hidden_act": "relu"})])
def test_any_other_model_is_read_by_transformers(tmp_path, family, more):
    model = random_model(tmp_path, family, "marks", **more)
    found = load_pretrained(str(tmp_path), "marks", CPU)(IDS, PRESENT, PRESENT)
    torch.testing.assert_close(found[:, 1], model(IDS, attention_mask=PRESENT.long()).end_logits[PRESENT])


def test_in_int8_a_text_does_not_depend_on_its_batch():
    exact, narrow = (load_pretrained(TINY_BERT, "states", CPU) for _ in range(2))
    narrow.narrow("int8")
    ids = torch.tensor([[101, 1996, 3899, 17554, 102], [101, 1029, 1029, 8112, 102]])
    present = ids > 0
    together, alone = narrow(ids, present, present), narrow(ids[:1], present[:1], present[:1])
    torch.testing.assert_close(alone, together[:5], rtol=0, atol=1e-4)
    assert 0.99 < torch.cosine_similarity(together, exact(ids, present, present)).min() < 1


def test_a_changed_or_damaged_tokenizer_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXIGRAPH_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "model"
    Tokenizer.load(TINY_BERT).save(folder)
    size = len(Tokenizer.load(str(folder)))
    theirs = transformers.AutoTokenizer.from_pretrained(folder)
    theirs.add_tokens(["quorzel"])
    theirs.save_pretrained(folder)
    assert len(Tokenizer.load(str(folder))) == size + 1
    for file in (tmp_path / "cache" / "tokenizers").iterdir():
        file.write_text("{")
    assert len(Tokenizer.load(str(folder))) == size + 1


def test_an_answer_needs_no_import_of_transformers(embedded, tmp_path):
    (tmp_path / "notes.txt").write_text("The default limit of quorzel_depth is 300 rows.")
    embedded.add(tmp_path / "notes.txt", base=TINY_BERT)
    question = "What is the default limit of quorzel_depth?"
    expected = embedded.fill(question).predictions[0].word
    script = "import lexigraph, sys; print(lexigraph.Workspace(sys.argv[1]).fill(sys.argv[2]).predictions[0].word)"
    script += "; assert 'transformers' not in sys.modules"
    printed = subprocess.check_output([sys.executable, "-c", script, embedded.path, question], text=True)
    assert printed.strip() == expected and "300" in expected
