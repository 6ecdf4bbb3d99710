"""The kinds of model. `Workspace.train`, the `train` commands, background jobs and the Models page all read this table.

To add a kind, write its module and give it an entry in `MODEL_KINDS`. The module has two functions:

    train(storage, source, settings) -> str     trains, records a run with `runs.record`, and returns its name
    load(storage, now, name) -> model           a run as an object that has `name` and `report`, and
                                                `on(device)` if the kind has that setting

The module is imported when it is first needed, so that reading the table does not load torch.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from lexigraph.core.errors import require_choice, require_known_settings
from lexigraph.core.schema import FILL_EDGES, IMPUTE_EDGES
from lexigraph.models.field.settings import EncoderSettings
from lexigraph.models.imputation.settings import KG2VecSettings
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.store.records import Run


@dataclass(frozen=True)
class ModelOption:
    """A setting that the command line offers. A `default` of None leaves the value to the model.

    One with a `label` also has a field in the app, and `choices` gives the label of each value that it can take.
    """

    name: str
    type: Any
    help: str
    default: Any = None
    label: str | None = None
    choices: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ModelKind:
    """`name` is its command's, and begins the names of its runs. `title` names it in a sentence, and `task` on a tab.

    `trains_on` is a kind of source, and also the setting that chooses one. With None it reads the whole graph.
    `settings` is a dataclass of the others.
    A model with `live_edges` answers from today's edges of those types.
    Of its `counted_settings` a run records only the length. Its module's `saved_settings(folder)` gives them in full.
    One that `takes_several` sources has a list of their names for that setting, if it was given more than one.
    `purpose` tells a newcomer what training it gains, and about how long that takes.
    """

    name: str
    title: str
    task: str
    help: str
    trains_on: str | None
    module: str
    settings: type
    live_edges: tuple[str, ...]
    options: tuple[ModelOption, ...]
    counted_settings: tuple[str, ...] = ()
    takes_several: bool = False
    purpose: str = ""


_SEED = ModelOption("seed", int, "The seed of every random choice.", default=0)
_DEVICE = ModelOption("device", str, "auto, cpu, cuda or mps. auto is CUDA if there is one.", default="auto")

_MASKED_WORDS = ModelKind(
    name="mgbert",
    title="masked-word model",
    task="Masked words",
    help="Train a model that predicts masked words: the graph prior, or the published MG-BERT.",
    trains_on="corpus",
    module="lexigraph.operations.masked_words",
    settings=MGBertSettings,
    live_edges=FILL_EDGES,
    takes_several=True,
    purpose="Questions need no training. This model fills gaps that no source states, with the terms that your "
    "documents use in such places. It takes 5 to 10 minutes on two cores.",
    options=(
        ModelOption(
            "preset",
            str,
            "Our graph prior (default), or the published MG-BERT (paper).",
            default="default",
            label="Preset",
            choices={"default": "Graph prior (ours)", "paper": "MG-BERT (published)"},
        ),
        ModelOption("base", str, "A Hub model or a folder. Default: the corpus's."),
        ModelOption("prior_tokens", int, "Dev tokens read for the prior. Default: 90000."),
        ModelOption(
            "epochs",
            int,
            "Also fine-tune the base model, with MG-BERT's graph layer. That is slow without a GPU.",
            label="Epochs",
        ),
        ModelOption("max_steps", int, "Stop fine-tuning after this many steps."),
        ModelOption("graphs", str, "Letters from K (knowledge), P (PMI), T (TF-IDF)."),
        ModelOption("dynamic", float, "Sentence attention's share. 0 is the paper's base variant."),
        ModelOption("lambda_k", float, "The weight of the knowledge graph in MG-BERT's graph layer."),
        ModelOption("lambda_p", float, "The weight of the PMI graph in MG-BERT's graph layer."),
        ModelOption("lambda_t", float, "The weight of the TF-IDF graph in MG-BERT's graph layer."),
        ModelOption("batch_size", int, "Sentences in a step of fine-tuning."),
        ModelOption("learning_rate", float, "The learning rate of fine-tuning."),
        ModelOption("precision", str, "auto, fp32 or bf16."),
        ModelOption("checkpoint_seconds", float, "Time between checkpoints. Default: 300."),
        ModelOption("compare", bool, "Also fine-tune the plain base model for the same steps.", default=True),
        _SEED,
        _DEVICE,
    ),
)

_IMPUTATION = ModelKind(
    name="kg2vec",
    title="imputation model",
    task="Imputation",
    help="Train a model that imputes vectors: the evidence network, or the published KG2Vec.",
    trains_on="vectors",
    module="lexigraph.operations.imputation",
    settings=KG2VecSettings,
    live_edges=IMPUTE_EDGES,
    counted_settings=("exclude",),
    purpose="This model gives new terms vectors that fit a vector table of yours, so that a program which uses the "
    "table can use them. For a large table it takes 5 to 10 minutes on two cores.",
    options=(
        ModelOption(
            "preset",
            str,
            "Our evidence network (default), or the published KG2Vec (paper).",
            default="default",
            label="Preset",
            choices={"default": "Evidence network (ours)", "paper": "KG2Vec (published)"},
        ),
        ModelOption("exclude", Path, "Words, one a line, whose vectors are never read."),
        ModelOption("epochs", int, "Passes over the known words.", label="Epochs"),
        ModelOption("batch_size", int, "Words in a step of training. Default: at most 256."),
        ModelOption("held_out", int, "Known words to hold out for scoring. Default: 6000."),
        ModelOption("encoder", str, "A sentence encoder that reads the definitions too."),
        ModelOption("refine", bool, "Make refining the default when this run imputes.", default=False),
        _SEED,
        _DEVICE,
    ),
)

_ENCODER = ModelKind(
    name="encoder",
    title="encoder",
    task="Encoder",
    help="Tune the sentence encoder of the field's space on the graph's synonyms, definitions and parents.",
    trains_on=None,
    module="lexigraph.operations.field",
    settings=EncoderSettings,
    live_edges=("NAMES", "RELATED", "DEFINED_AS"),
    purpose="This improves similar terms, and suggested synonyms and parents, if you have a large glossary or an "
    "ontology. It takes up to 10 minutes on two cores.",
    options=(
        ModelOption("base", str, "A sentence encoder, from the Hub or a folder. Default: all-MiniLM-L6-v2."),
        ModelOption("epochs", int, "Passes over the graph's pairs. Default: 2.", label="Epochs"),
        ModelOption("seconds", int, "The most time for those passes. Default: 300."),
        _SEED,
        _DEVICE,
    ),
)

MODEL_KINDS = {kind.name: kind for kind in (_MASKED_WORDS, _IMPUTATION, _ENCODER)}


def find_kind(name: str) -> ModelKind:
    require_choice("model", name, MODEL_KINDS)
    return MODEL_KINDS[name]


def trained_on(run: Run) -> list[str]:
    """The sources that its settings chose."""
    source = run.settings.get(MODEL_KINDS[run.kind].trains_on or "", [])
    return [source] if isinstance(source, str) else source


def require_settings_of(kind: ModelKind, given: Collection[str]) -> None:
    """Each name must be one of the kind's settings, or the one that chooses its source."""
    require_known_settings(given, [*filter(None, [kind.trains_on]), *setting_names(kind.settings)])


def setting_names(settings: type) -> list[str]:
    return [setting.name for setting in fields(settings)]
