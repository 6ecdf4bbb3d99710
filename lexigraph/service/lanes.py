"""Answering requests in batches. Each lane has one thread, so a slow model does not hold up a quick look-up."""

import asyncio
import json
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Lock

from pydantic import ValidationError

import lexigraph
from lexigraph import replies
from lexigraph.service import limits
from lexigraph.service.bodies import Body
from lexigraph.service.table import Operation


class Busy(lexigraph.LexigraphError):
    """Too many requests are waiting."""


class TooSlow(lexigraph.LexigraphError):
    """No answer came within the time limit."""


class ServiceWording(lexigraph.Wording):
    """A setting is a key of the body. An action is a command, since the service changes nothing."""

    def setting(self, setting: lexigraph.Setting) -> str:
        return "`parameters`" if setting.name == "parameters" else super().setting(setting)

    def action(self, action: lexigraph.Action) -> str:
        return f"`lexigraph {action.name}`"


def worded(error: lexigraph.LexigraphError) -> str:
    return error.message.worded(ServiceWording())


def body_of(operation: Operation, sent: bytes | str) -> Body:
    try:
        return operation.body.model_validate_json(sent)
    except ValidationError as error:
        problem = error.errors()[0]
        place = f"`{problem['loc'][0]}`" if problem["loc"] else "The body"
        if problem["type"] == "extra_forbidden":
            keys = ", ".join(operation.body.model_fields) or "nothing"
            raise lexigraph.InputError(f"There is no setting {place}. `{operation.name}` takes {keys}.") from error
        raise lexigraph.InputError(f"{place} cannot be used. {problem['msg']}.") from error


@dataclass(eq=False)
class _Asked:
    operation: Operation
    body: Body
    reply: Future[str] = field(default_factory=Future)

    def may_join(self, other: "_Asked") -> bool:
        if self.operation is not other.operation or not self.operation.subject:
            return self is other
        subject = set(self.operation.subject)
        return self.body.model_dump(exclude=subject) == other.body.model_dump(exclude=subject)


class _Lane:
    def __init__(self, workspace: lexigraph.Workspace) -> None:
        self._workspace = workspace
        self._thread = ThreadPoolExecutor(1)
        self._waiting: list[_Asked] = []
        self._changing = Lock()

    def submit(self, asked: _Asked) -> None:
        with self._changing:
            self._waiting = [one for one in self._waiting if not one.reply.cancelled()]
            if len(self._waiting) >= limits.MOST_WAITING:
                raise Busy(f"{limits.MOST_WAITING} requests are waiting already. Try again shortly.")
            self._waiting.append(asked)
        self._thread.submit(self._take_a_batch)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _take_a_batch(self) -> None:
        """The oldest request, with those that came meanwhile and may join it. None waits for company."""
        with self._changing:
            batch = [one for one in self._waiting if one.may_join(self._waiting[0])][: limits.LARGEST_BATCH]
            self._waiting = [one for one in self._waiting if one not in batch]
        if batch := [one for one in batch if one.reply.set_running_or_notify_cancel()]:
            self._answer(batch)

    def _answer(self, batch: list[_Asked]) -> None:
        try:
            values = batch[0].operation.answer(self._workspace, [one.body for one in batch])
            texts = [json.dumps(replies.plain(value, ServiceWording()), default=str) for value in values]
        except Exception as error:
            if len(batch) == 1:
                batch[0].reply.set_exception(error)
                return
            for one in batch:  # One bad request must not fail the others.
                self._answer([one])
        else:
            for one, text in zip(batch, texts, strict=True):
                one.reply.set_result(text)


class Lanes:
    def __init__(self, workspace: lexigraph.Workspace) -> None:
        self._lanes: dict[str, _Lane] = defaultdict(lambda: _Lane(workspace))

    async def answer(self, operation: Operation, sent: bytes | str) -> str:
        """Both the body and the reply are JSON."""
        asked = _Asked(operation, body_of(operation, sent))
        self._lanes[operation.lane].submit(asked)
        try:
            return await asyncio.wait_for(asyncio.wrap_future(asked.reply), limits.MOST_SECONDS)
        except TimeoutError as error:
            problem = f"There was no answer in {limits.MOST_SECONDS} s. A model or an index may still be loading."
            raise TooSlow(f"{problem} Try again.") from error

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.close()
