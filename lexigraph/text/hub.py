"""Loading from the Hugging Face Hub or a local folder."""

import json
import logging
import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from lexigraph.core.errors import ModelError
from lexigraph.core.progress import stage

DEFAULT_BASE = "bert-base-uncased"
REVISIONS_FILE = "revisions.json"
WEIGHTS_FILE = "model.safetensors"

_END_OF_A_SENTENCE = re.compile(r"\. (?=[A-Z])")
# Without this, `transformers` asks a service on the Hub to convert a model that has no safetensors weights.
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"
# The settings below are global, so two threads could restore each other's.
_changing_settings = threading.RLock()


def from_pretrained(auto_class: str, name: str, **options: Any) -> Any:
    """Load with a `transformers` auto class: quietly, and never through pickle or a model's own code.

    `name` is a folder or a Hub model, which may end in `@revision`. The Hub is asked only if the cache lacks it.
    """
    if auto_class.startswith("AutoModel"):
        _refuse_pickled_weights(Path(name))
        options |= {"use_safetensors": True, "dtype": "float32"}
    if Path(name).exists():
        return _load(auto_class, name, **options)
    if folder := _cached_folder(name):
        with suppress(ModelError):  # The cache may have only some of a model's files.
            loaded = _load(auto_class, str(folder), **options)
            if auto_class != "AutoTokenizer" or len(loaded) > len(loaded.all_special_ids):
                return loaded
    repository, _, revision = name.partition("@")
    with stage(f"Downloading {repository}"):
        _require_an_answer(repository)
        return _load(auto_class, repository, revision=folder.name if folder else revision or None, **options)


def _require_an_answer(repository: str) -> None:
    """The Hub client's first request has no time limit, so it would wait for ever for a Hub that hangs."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    seconds = constants.HF_HUB_ETAG_TIMEOUT
    try:
        get_hf_file_metadata(hf_hub_url(repository, "config.json"), timeout=seconds)
    except Exception as error:  # Loading reports any other failure better.
        if "Timeout" in type(error).__name__:
            raise _cannot_load(repository, f"the Hub did not answer within {seconds} s") from error


def _cannot_load(name: str, cause: str) -> ModelError:
    return ModelError(
        f"Cannot load the model `{name}` ({cause}). Give a Hugging Face model name or a local model folder."
    )


def local_folder(name: str) -> Path | None:
    """The folder that `name` is, or the cache's for that Hub model."""
    return Path(name) if Path(name).is_dir() else _cached_folder(name)


def folder_with_weights(auto_class: str, name: str) -> Path | None:
    """As `local_folder`, once a Hub model's weights have been downloaded."""
    folder = local_folder(name)
    if not Path(name).exists() and not (folder and any(folder.glob("*.safetensors"))):
        from_pretrained(auto_class, name)
    return local_folder(name)


def record_revisions(folder: Path, names: Iterable[str]) -> None:
    """Note in a run's folder which revision of each Hub model has been loaded for it."""
    cached = {name: _cached_folder(name) for name in names if not Path(name).exists()}
    revisions = {name: snapshot.name for name, snapshot in cached.items() if snapshot}
    (folder / REVISIONS_FILE).write_text(json.dumps(revisions))


def as_recorded(folder: Path, name: str) -> str:
    """A model's name, at the revision that a run's folder has for it."""
    path = folder / REVISIONS_FILE
    revision = json.loads(path.read_text()).get(name) if path.exists() else None
    return f"{name.partition('@')[0]}@{revision}" if revision else name


def _cached_folder(name: str) -> Path | None:
    """The cache's folder for a Hub model. It is named after the revision."""
    from huggingface_hub import try_to_load_from_cache

    repository, _, revision = name.partition("@")
    with suppress(ValueError):  # It cannot be a Hub model's name.
        found = try_to_load_from_cache(repository, "config.json", revision=revision or None)
        return Path(found).parent if isinstance(found, str) else None
    return None


def _load(auto_class: str, name: str, **options: Any) -> Any:
    import transformers

    try:
        with quietly(), _without_conversion():
            return getattr(transformers, auto_class).from_pretrained(name, trust_remote_code=False, **options)
    except Exception as error:  # The Hub client, the file formats and the network each raise their own kinds.
        raise _cannot_load(name, _END_OF_A_SENTENCE.split(" ".join(str(error).split()))[0].rstrip(".")) from error


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the Hugging Face libraries inside the block, and leave the host program's settings as they were."""
    import transformers
    from huggingface_hub.utils import disable_progress_bars

    with _changing_settings, disable_progress_bars(), ExitStack() as restore:
        for library in ("transformers", "huggingface_hub"):
            logger = logging.getLogger(library)
            restore.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        previous_hook = transformers.logging.set_tqdm_hook(_hidden_bar)
        restore.callback(transformers.logging.set_tqdm_hook, previous_hook)
        yield


def _hidden_bar(new_bar: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return new_bar(*arguments, **options | {"disable": True})


@contextmanager
def _without_conversion() -> Iterator[None]:
    before = os.environ.get(_NO_CONVERSION)
    os.environ[_NO_CONVERSION] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ[_NO_CONVERSION]
        else:
            os.environ[_NO_CONVERSION] = before


def _refuse_pickled_weights(folder: Path) -> None:
    if any(folder.glob("pytorch_model*.bin")) and not any(folder.glob("model*.safetensors")):
        raise ModelError(
            f"`{folder}` has its weights only as pytorch_model.bin. That is a pickle, which can run code, so Lexigraph "
            "reads only safetensors. If you trust the file, convert it once with `transformers`: "
            f"AutoModelForMaskedLM.from_pretrained({str(folder)!r}).save_pretrained({str(folder)!r})"
        )
