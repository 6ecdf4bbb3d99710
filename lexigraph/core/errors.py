"""Errors that a user can act on. Each message gives the fact, the value and the next step."""

import importlib
from collections.abc import Collection
from types import ModuleType


class LexigraphError(Exception):
    """Base of every error that Lexigraph raises on purpose."""


class InputError(LexigraphError):
    """A file, name, option or query cannot be used."""


class UnknownWord(InputError):
    """The graph lacks a word."""


class StoreError(LexigraphError):
    """The workspace or its database cannot be read or written."""


class NetworkError(LexigraphError):
    """A download or a live look-up failed."""


class ModelError(LexigraphError):
    """A model cannot be loaded, trained or applied."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except (ImportError, OSError) as error:
        raise LexigraphError(f"`{module}` cannot be imported ({error}). Run {install_command(extra)}.") from error


def install_command(extra: str) -> str:
    """With Lexigraph installed, from wherever, pip adds only the extra's packages."""
    return f"`pip install 'lexigraph[{extra}]'`"


def require_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {what} `{value}`. Choose from: {', '.join(choices)}.")


def require_at_least(least: float, **values: float | None) -> None:
    for name, value in values.items():
        if value is not None and not value >= least:
            raise InputError(f"`{name.replace('_', '-')}` must be at least {least}, not {value}.")
