"""Requests to Wikimedia on its terms: one at a time, at a gentle rate, naming the operator, waiting when told to."""

import logging
import time
from importlib.metadata import version
from typing import Any

import httpx
import tenacity

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError, NetworkError

log = logging.getLogger(__name__)

# 180 a minute, to stay under Wikimedia's limit for a client that names its operator.
SECONDS_BETWEEN_REQUESTS = 60 / 180
# The waits double from one second, so six attempts take half a minute.
ATTEMPTS = 6
# In seconds. If the server asks for a longer wait, the user is told instead.
LONGEST_WAIT = 120
_NEXT_STEP = "What was fetched so far is kept, so the same command goes on from here."


class _Later(Exception):
    """A failure that may pass. `seconds` is how long the server asked us to wait."""

    def __init__(self, reason: str, seconds: str = "") -> None:
        super().__init__(reason)
        self.seconds = int(seconds) if seconds.isdecimal() else None


class Client:
    def __init__(self, contact: str | None) -> None:
        if not contact or not _is_address(contact):
            raise InputError(
                "Wikimedia asks who is calling. Give your e-mail or web address with ",
                Setting("contact"),
                ", or set LEXIGRAPH_CONTACT.",
            )
        agent = f"Lexigraph/{version('lexigraph')} ({contact.strip()}) httpx/{httpx.__version__}"
        self._http = httpx.Client(headers={"User-Agent": agent}, timeout=30)
        self._last = float("-inf")  # When the last request was sent.

    def close(self) -> None:
        self._http.close()

    def get(self, url: str, **parameters: Any) -> dict[str, Any] | None:
        """A JSON object, or None for 404."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_worth_waiting_for),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=_wait,
            reraise=True,
        )
        try:
            return retrying(self._get, url, parameters)
        except (_Later, httpx.HTTPError, httpx.InvalidURL) as error:
            raise NetworkError(f"`{url[:80]}` does not answer ({error}). Try again later. {_NEXT_STEP}") from error

    def _get(self, url: str, parameters: dict[str, Any]) -> dict[str, Any] | None:
        time.sleep(max(0, self._last + SECONDS_BETWEEN_REQUESTS - time.monotonic()))
        self._last = time.monotonic()
        try:
            reply = self._http.get(url, params=parameters or None, follow_redirects=True)
        except (httpx.TimeoutException, httpx.ReadError, httpx.RemoteProtocolError) as error:
            raise _Later(type(error).__name__) from error
        if reply.status_code == 404:
            return None
        if reply.status_code in (429, 500, 502, 503, 504):
            raise _Later(f"HTTP {reply.status_code}", reply.headers.get("Retry-After", ""))
        if not reply.is_success:
            raise NetworkError(f"`{url[:80]}` refused with HTTP {reply.status_code}. Check your contact. {_NEXT_STEP}")
        try:
            body = dict(reply.json())
            problem: Any = body.get("error") or next(iter(body.get("errors", [])), {})
            code = problem.get("code")
        except (ValueError, TypeError, AttributeError) as error:
            raise _Later("the reply is not a JSON object") from error
        if code in ("maxlag", "ratelimited", "readonly"):
            raise _Later(code, reply.headers.get("Retry-After", ""))
        if problem:
            raise NetworkError(
                f"`{url[:80]}` refused: {problem.get('info') or problem.get('text') or code} {_NEXT_STEP}"
            )
        return body


def _is_address(contact: str) -> bool:
    fits_in_a_header = contact.isascii() and contact.isprintable()
    return fits_in_a_header and ("@" in contact or "://" in contact)


def _is_worth_waiting_for(error: BaseException) -> bool:
    return isinstance(error, _Later) and (error.seconds or 0) <= LONGEST_WAIT


def _wait(state: tenacity.RetryCallState) -> float:
    error: Any = state.outcome and state.outcome.exception()
    seconds = 2 ** (state.attempt_number - 1) if error.seconds is None else error.seconds
    log.warning("Wikimedia is busy (%s). Waiting %d s.", error, seconds)
    return seconds
