"""Downloading a large file over a connection that may break: trying again, and going on from where it stopped."""

import logging
from collections.abc import Callable
from pathlib import Path

import httpx
import tenacity

from lexigraph.core.progress import stage

log = logging.getLogger(__name__)

# Attempts in a row that get no further. The waits double from one second, so six take half a minute.
ATTEMPTS = 6
LONGEST_WAIT = 120  # In seconds, whatever the server asks for.
_MAY_PASS = (408, 429, 500, 502, 503, 504)


class _WrongRange(httpx.TransportError):
    """The server's file does not go on where ours ends."""


class Download:
    """The bytes so far are kept in `part`, so that a later run goes on from there too.

    Without a checksum, only the server's name for its version shows that two pieces belong to one file.
    """

    def __init__(self, url: str, part: Path, *, has_checksum: bool) -> None:
        self.part = part
        self._url = url
        self._version = part.with_name(part.name + "-version")
        self._has_checksum = has_checksum
        self._furthest = self._size()
        self._failures = 0

    def finish(self, description: str, target: Path) -> None:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass), stop=self._is_stuck, wait=self._wait, reraise=True
        )
        retrying(self._attempt, description)
        self.part.replace(target)
        self._version.unlink(missing_ok=True)

    def _size(self) -> int:
        return self.part.stat().st_size if self.part.exists() else 0

    def _attempt(self, description: str) -> None:
        version = self._version.read_text() if self._version.exists() else ""
        start = self._size() if version or self._has_checksum else 0
        headers = {"Accept-Encoding": "identity"}  # A range counts the bytes of the file as it is stored.
        if start:
            headers["Range"] = f"bytes={start}-"
        if start and version:
            headers["If-Range"] = version
        with httpx.stream("GET", self._url, headers=headers, follow_redirects=True, timeout=30) as reply:
            goes_on = reply.status_code == 206
            is_misplaced = goes_on and not reply.headers.get("Content-Range", "").startswith(f"bytes {start}-")
            is_another_file = goes_on and version and _version_of(reply) not in (version, "")
            if reply.status_code == 416 or is_misplaced or is_another_file:
                self.part.unlink(missing_ok=True)
                raise _WrongRange("the server cannot go on from the part that is here")
            reply.raise_for_status()
            if not goes_on:  # The server ignores ranges, or its file has changed.
                start = 0
                self.part.write_bytes(b"")
                self._version.write_text(_version_of(reply))
            left = int(reply.headers.get("Content-Length", 0))
            with stage(description, start + left if left else None) as advance:
                advance(start)
                self._append(reply, advance)
            total = reply.headers.get("Content-Range", "").rpartition("/")[2]
            if total.isdecimal() and self._size() < int(total):
                raise httpx.ReadError("the server sent only a part")

    def _append(self, reply: httpx.Response, advance: Callable[[int], None]) -> None:
        with self.part.open("ab") as file:
            for chunk in reply.iter_raw():
                advance(file.write(chunk))

    def _count_failure(self) -> None:
        self._failures = 1 if self._size() > self._furthest else self._failures + 1
        self._furthest = max(self._furthest, self._size())

    def _wait(self, state: tenacity.RetryCallState) -> float:
        """tenacity asks this after each failure, before it asks whether to stop."""
        self._count_failure()
        error = state.outcome.exception() if state.outcome else None
        asked = error.response.headers.get("Retry-After", "") if isinstance(error, httpx.HTTPStatusError) else ""
        seconds = min(int(asked), LONGEST_WAIT) if asked.isdecimal() else 2 ** (self._failures - 1)
        if error and not self._is_stuck(state):
            log.warning("The download stopped (%s). Trying again in %d s.", reason(error), seconds)
        return seconds

    def _is_stuck(self, _: tenacity.RetryCallState) -> bool:
        return self._failures >= ATTEMPTS


def reason(error: BaseException) -> str:
    if isinstance(error, httpx.HTTPStatusError):
        return f"HTTP {error.response.status_code}"
    return str(error).partition("\n")[0] or type(error).__name__


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in _MAY_PASS
    return isinstance(error, httpx.TransportError)


def _version_of(reply: httpx.Response) -> str:
    """What `If-Range` may carry: a strong ETag, else the date."""
    tag = reply.headers.get("ETag", "")
    return tag if tag.startswith('"') else reply.headers.get("Last-Modified", "")
