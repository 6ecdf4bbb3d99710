"""Which base models are accepted, how they are loaded, and that `baseline` is each one's own answer."""

import json
import logging
import os

import pytest
import torch
import transformers
from huggingface_hub.utils import are_progress_bars_disabled
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer, pipeline

from lexigraph import MaskFiller, ModelError
from lexigraph.core.graph import Graph
from lexigraph.index.index import FixedIndex
from lexigraph.index.text import Text
from lexigraph.models.masked_words.backbone import masks
from lexigraph.models.masked_words.backbone.families import HEADS, head_of, require_fit
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.saving import save_index
from lexigraph.text.hub import from_pretrained
from tests.samples import SENTENCES, TINY_BERT, write

TOKENIZERS = [
    TINY_BERT,
    "distilbert/distilbert-base-uncased",
    "albert/albert-base-v2",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "answerdotai/ModernBERT-base",
]
TEXTS = ["The pilot ate a [MASK].", "[MASK] is big", "A cat ([MASK]'s", "Two [MASK]s", " An un-[MASK]  thing "]


def shrunk(base, folder):
    """A family's real tokenizer and architecture, with tiny random weights."""
    config = AutoConfig.from_pretrained(base)
    config.update({"hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 24, "num_attention_heads": 2})
    config.initializer_range = 0.3  # Large enough that every token of the context changes the answer.
    if hasattr(config, "layer_types"):
        config.layer_types = config.layer_types[:1]
    torch.manual_seed(0)
    AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(base).save_pretrained(folder)
    return folder


def untrained(folder):
    """Enough of a saved model to answer with its base."""
    write(folder / "mgbert.json", json.dumps({"base": str(folder), "format": 3}))
    for name in ("seen", "prior", "ranker"):
        write(folder / f"{name}.safetensors", "")
    save_index(FixedIndex(Graph.from_keys({}), Text.of([])), folder)
    return MaskFiller(folder)


@pytest.fixture(scope="module", params=TOKENIZERS)
def filler(request, tmp_path_factory):
    return untrained(shrunk(request.param, tmp_path_factory.mktemp("base")))


def test_the_baseline_is_the_pipeline(filler):
    theirs = pipeline("fill-mask", str(filler.folder))
    for text in TEXTS:
        expected = theirs(text.replace("[MASK]", theirs.tokenizer.mask_token))
        for pieces in (False, True):
            (found,) = filler.fill_all([text], baseline=True, pieces=pieces, precision="fp32")
            assert [p.word for p in found.predictions] == [row["token_str"].strip() for row in expected]
            scores = [row["score"] for row in expected]
            assert [p.probability for p in found.predictions] == pytest.approx(scores, rel=1e-3)


def test_a_prompt_has_the_pieces_of_the_same_sentence_in_a_corpus(filler):
    pieces = filler.pieces
    ((cat,),) = pieces.encode(["cat"])
    for text in ("The pilot ate a [MASK].", "[MASK] is big", "A [MASK], a [MASK] [MASK]'s tail (a [MASK])"):
        filled = [cat if token == pieces.mask_id else token for token in masks.parse(text, pieces)]
        assert [filled] == pieces.encode([text.replace("[MASK]", "cat")])


@pytest.mark.parametrize("family", HEADS)
def test_each_accepted_family_gives_its_own_logits(family):
    sizes = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "pad_token_id": 1}
    sizes |= {"intermediate_size": 16, "embedding_size": 8 if family == "mobilebert" else 16}
    sizes["max_position_embeddings"] = 514  # Longformer pads to 512.
    model = AutoModelForMaskedLM.from_config(AutoConfig.for_model(family, **sizes)).eval()
    ids = torch.tensor([[3, 4, 5, 6, 7, 8], [9, 10, 11, 12, 1, 1]])
    present = ids != 1
    expected = model(input_ids=ids, attention_mask=present.long()).logits[present]
    torch.testing.assert_close(MaskedLM(model)(ids, present, present), expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("family", ["bart", "esm", "gpt2", "t5"])
def test_an_unfit_model_is_refused_by_name(embedded, tokenizer_folder, tmp_path, family):
    AutoConfig.for_model(family, vocab_size=33).save_pretrained(tmp_path / "unfit")
    embedded.ingest_corpus(write(tmp_path / "pets.txt", "\n".join(SENTENCES)), base=tokenizer_folder)
    with pytest.raises(ModelError, match=f"`{family}` family"):
        embedded.train_mgbert(base=str(tmp_path / "unfit"))


def test_an_encoder_of_another_family_is_accepted_with_a_warning(tmp_path, caplog):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "intermediate_size": 16, "vocab_size": 33}
    model = transformers.AutoModelForMaskedLM.from_config(AutoConfig.for_model("fnet", **sizes))
    model.save_pretrained(tmp_path)
    require_fit(str(tmp_path))
    assert head_of(model) == ("cls",) and "`fnet` family" in caplog.text


def test_loading_is_quiet_and_leaves_the_hosts_settings_alone(caplog, capfd, monkeypatch):
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    libraries = ("transformers", "huggingface_hub")
    for library in libraries:
        caplog.set_level(logging.INFO, library)
    transformers.logging.enable_progress_bar()
    from_pretrained("AutoModel", TINY_BERT)
    assert [logging.getLogger(library).level for library in libraries] == [logging.INFO, logging.INFO]
    assert transformers.logging.is_progress_bar_enabled() and not are_progress_bars_disabled()
    assert "DISABLE_SAFETENSORS_CONVERSION" not in os.environ and not capfd.readouterr().err


def test_the_hub_is_never_asked_to_convert_a_model(monkeypatch):
    """The real loader, on a Hub model whose safetensors files seem to be missing."""
    loader = transformers.modeling_utils
    find = loader.cached_file
    conversions = []
    monkeypatch.setattr("lexigraph.text.hub._cached_folder", lambda name: None)
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr(loader, "auto_conversion", lambda name, **_: conversions.append(name))
    monkeypatch.setattr(
        loader, "cached_file", lambda name, file, **more: None if "safetensors" in file else find(name, file, **more)
    )
    with pytest.raises(ModelError) as refusal:
        from_pretrained("AutoModelForMaskedLM", TINY_BERT)
    assert not conversions and "safetensors" in str(refusal.value)


def test_a_folder_of_pickled_weights_gets_a_hint(tmp_path):
    AutoConfig.from_pretrained(TINY_BERT).save_pretrained(tmp_path)
    write(tmp_path / "pytorch_model.bin", "never read")
    with pytest.raises(ModelError, match=r"only as pytorch_model\.bin.*save_pretrained"):
        from_pretrained("AutoModelForMaskedLM", str(tmp_path))
