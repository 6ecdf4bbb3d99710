"""`search`: ranked passages, definitions and facts."""

from lexigraph.core.errors import InputError, require_at_least
from lexigraph.index.library import Library
from lexigraph.models.device import find_device
from lexigraph.models.reading import searching
from lexigraph.store.storage import Storage


def search(storage: Storage, text: str, top: int, device: str) -> list[searching.SearchResult]:
    require_at_least(1, top=top)
    if not text.strip():
        raise InputError("The text to search for is blank. Give some words or a question.")
    return searching.search(storage.read_index(Library.of), text, top, find_device(device))
