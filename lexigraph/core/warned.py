"""Keeping the warnings of a piece of work, to show them later."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from lexigraph.core.advice import Message

_collected: ContextVar[list[Message] | None] = ContextVar("warnings", default=None)


def message_of(record: logging.LogRecord) -> Message:
    return record.msg if isinstance(record.msg, Message) else Message(record.getMessage())


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.found: list[Message] = []

    def emit(self, record: logging.LogRecord) -> None:
        if _collected.get() is self.found:
            self.found.append(message_of(record))


@contextmanager
def collecting_warnings() -> Iterator[list[Message]]:
    """Yields a list that gets this thread's warnings. They are still logged."""
    log = logging.getLogger("lexigraph")
    collector = _Collector()
    handlers: list[logging.Handler] = [collector]
    if logging.lastResort and not log.hasHandlers():  # Python prints a warning only while there is no handler.
        handlers.append(logging.lastResort)
    with ExitStack() as undo:
        undo.callback(_collected.reset, _collected.set(collector.found))
        for handler in handlers:
            log.addHandler(handler)
            undo.callback(log.removeHandler, handler)
        yield collector.found


def warnings_so_far() -> list[Message]:
    return list(_collected.get() or ())
