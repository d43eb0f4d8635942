"""`await` across the wire.

The student's coroutines run as tasks of an event loop in their own process. The test's loop turns that one
a little each time that it comes round, so coroutines that wait for each other still make progress.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Generator
from functools import cache
from typing import Any

TURN_SECONDS = 0.002


def wait_for(ask: Callable[..., Any], awaitable: Any) -> Generator[None, None, Any]:
    """What `__await__` returns for a handle."""
    task = ask("start_task", awaitable)
    if type(task) is tuple:  # the worker runs its own coroutines to their end at once
        return task[0]
    while not (done := ask("turn_loop", task)):
        try:
            yield
        except asyncio.CancelledError:
            task.cancel()
    return done[0]


@cache
def _loop() -> asyncio.AbstractEventLoop:
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    return loop


def start_task(awaitable: Any) -> asyncio.Task[Any]:
    async def run() -> Any:
        return await awaitable

    return _loop().create_task(run())


def turn_loop(task: asyncio.Task[Any]) -> tuple[Any, ...]:
    """The task's result in a tuple of one, once it has one."""
    _loop().run_until_complete(asyncio.wait([task], timeout=TURN_SECONDS))
    return (task.result(),) if task.done() else ()
