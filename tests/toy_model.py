"""A whole kind of model, which repeats the start of a corpus."""

from dataclasses import asdict, dataclass

from lexigraph import ModelKind, ModelOption, Report
from lexigraph.core.disk import scratch_folder
from lexigraph.operations import runs
from lexigraph.operations.terms.documents import sentences_in


@dataclass(frozen=True)
class ParrotSettings:
    most_words: int = 1


@dataclass(frozen=True)
class Parrot:
    name: str
    report: Report
    says: str


def train(storage, corpus, options):
    settings = ParrotSettings(**options)

    def export(now):
        name = runs.pick_source(now, "corpus", corpus).name
        return name, sentences_in(now, name, "train").texts, runs.Inputs.of(now, [name])

    name, sentences, inputs = storage.read(export)
    words = sentences[0].split()[: settings.most_words]
    with scratch_folder() as draft:
        (draft / "words.txt").write_text(" ".join(words))
        report = Report({"parrot": {"words": len(words)}})
        return runs.record(storage, "parrot", draft, asdict(settings) | {"corpus": name}, inputs, report)


def load(storage, now, name):
    report = runs.report_of(now.catalog.runs()[name])
    return Parrot(name, report, (now.folder("runs", name) / "words.txt").read_text())


PARROT = ModelKind(
    name="parrot",
    title="parrot",
    task="Repeating",
    help="Train a parrot.",
    trains_on="corpus",
    module=__name__,
    settings=ParrotSettings,
    live_edges=(),
    options=(ModelOption("most_words", int, "How much it remembers.", label="Words to learn"),),
)
