"""Where Lexigraph keeps what belongs to no workspace."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("LEXIGRAPH_CACHE") or platformdirs.user_cache_dir("lexigraph")).absolute()


def data_folder() -> Path:
    return platformdirs.user_data_path("lexigraph")
