"""Both models on a device that is not the CPU. No GPU is run: see other_device.py."""

import numpy as np
import pytest
import torch
from scipy import sparse

from lexigraph import InputError, KG2VecSettings, MGBertSettings, ModelError
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.models import device as device_module
from lexigraph.models.device import choose_int8_engine, find_device, within_memory
from lexigraph.models.imputation.imputer import Imputer
from lexigraph.models.imputation.paper.training import BRIEF
from lexigraph.models.imputation.train import train
from lexigraph.models.masked_words.backbone import masks
from lexigraph.models.masked_words.backbone.finetune import FineTuner, new_accelerator
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.paper.model import MGBert
from lexigraph.vectors.table import VectorTable
from tests.other_device import META, other_device
from tests.samples import SENTENCES, TINY_BERT, index_of, topic_world

pytestmark = pytest.mark.filterwarnings("ignore:.*copying from a non-meta parameter")  # The stand-in does copy.


def test_the_stand_in_refuses_what_a_gpu_refuses():
    with other_device():
        there = torch.tensor([1.0, 2.0], device=find_device("auto"))
        assert (there * 2).cpu().tolist() == [2, 4] and there.device == META
        with pytest.raises(RuntimeError, match="two devices"):
            there + torch.ones(2)
        with pytest.raises((RuntimeError, TypeError)):
            there.numpy()


@pytest.mark.parametrize("options", [{"preset": "paper"}, {"encoder": TINY_BERT}], ids=["paper", "default"])
def test_imputation_trains_and_answers_on_another_device_as_on_the_cpu(tmp_path, monkeypatch, options):
    monkeypatch.setattr("lexigraph.models.imputation.train.BRIEF", BRIEF._replace(epochs=1))
    monkeypatch.setattr("lexigraph.models.imputation.paper.training.FEWEST_STEPS", 1)
    words, matrix, definitions, _ = topic_world(topics=4, words_a_topic=40)
    knowledge = Knowledge("test")
    for word, definition in definitions.items():
        knowledge.define(word, definition)
    lexicon = Lexicon(index := index_of(knowledge.graph()))
    table = VectorTable(words[:-5], matrix[:-5])
    with other_device() as operators:
        report = train(lexicon, table, KG2VecSettings(epochs=1, batch_size=64, **options), tmp_path)
        in_training = operators.calls
        model = Imputer(tmp_path, index.read, table)
        there = model.impute_all(words[-5:])
        assert report.details["device"] == "meta" and 0 < in_training < operators.calls
    here = model.on("cpu").vectors(words[-5:]).vectors
    assert np.array([answer.vector for answer in there]) == pytest.approx(here, abs=1e-3)


def test_mgbert_trains_and_reads_on_another_device(pieces):
    settings = MGBertSettings(graphs="P", max_steps=2, precision="fp32", learning_rate=1e-3)
    edges = {"P": sparse.random_array((len(pieces),) * 2, density=1e-5, rng=0, format="csr")}
    network = MGBert.untrained(MaskedLM.load(TINY_BERT), edges, settings)
    sentences = masks.encode(SENTENCES, pieces)
    asked = masks.sample_masks(sentences, pieces, 20, np.random.default_rng(0))
    before = Reader(network, pieces, "fp32").loss(asked)
    with other_device():
        FineTuner(network, pieces, settings, new_accelerator()).run(sentences, asked, "Fine-tuning", None)
        network.fold()
        assert {weight.device for weight in network.parameters()} == {META}
        assert Reader(network, pieces).loss(asked) < before


def test_the_output_head_is_fp32_under_bf16(pieces):
    network = MaskedLM.load(TINY_BERT)
    network.narrow("bf16")
    ((_, scores),) = Reader(network, pieces, "bf16").read([masks.parse("The [MASK] barked.", pieces)])
    assert len(scores.unique()) > 0.95 * len(pieces)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("--device", "gpu"), "`--device` must be auto, cpu"),
        (("--device", "cuda:99"), "`cuda:99` is not here"),
    ],
)
def test_a_wrong_device_is_refused_before_any_work(cli, arguments, expected):
    result = cli("train", "kg2vec", *arguments)
    assert result.code == 1 and expected in result.err


def test_running_out_of_memory_names_the_setting_to_lower(pieces, monkeypatch):
    def allocate_too_much(*_):
        return torch.empty(2**60, dtype=torch.uint8)

    tuner = FineTuner(MaskedLM.load(TINY_BERT), pieces, MGBertSettings(max_steps=1, device="cpu"), new_accelerator())
    monkeypatch.setattr(MaskedLM, "embed", allocate_too_much)
    with pytest.raises(ModelError, match=r"`cpu` ran out of memory\. Lower `batch_size`"):
        tuner.run(masks.encode(SENTENCES, pieces), [], "Fine-tuning", None)
    with pytest.raises(ModelError, match="device='cpu'"), within_memory(torch.device("cuda")):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
    with pytest.raises(InputError, match="another fault"), within_memory(torch.device("cuda")):
        raise InputError("another fault")


def test_int8_takes_the_engine_of_the_platform(monkeypatch):
    monkeypatch.setattr(torch.backends.quantized, "engine", torch.backends.quantized.engine)
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    choose_int8_engine()
    assert torch.backends.quantized.engine == "qnnpack"


@pytest.mark.parametrize("fault", ["no kernel image is available for execution", "The NVIDIA driver is too old"])
def test_a_gpu_that_torch_lists_but_cannot_use(monkeypatch, caplog, fault):
    def failing(*_, **__):
        raise RuntimeError(f"CUDA error: {fault}\nMore advice.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", failing)
    monkeypatch.setattr(device_module, "_why_unusable", device_module._why_unusable.__wrapped__)
    assert device_module.find_device("auto").type == "cpu" and fault in caplog.text
    with pytest.raises(InputError, match=f"{fault}.*device='cpu'"):
        device_module.find_device("cuda")
