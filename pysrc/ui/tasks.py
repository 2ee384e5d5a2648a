"""Work that takes too long for a click. The page shows its progress, and a Stop button."""

import json
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from itertools import count
from typing import Any

from .course import live
from .course.running import Failure

_serials = count(1)


class Task:
    """Runs in the lab's own Python, in time slices. `steps` yields its progress, from 0 to 1."""

    def __init__(self, label: str, steps: Iterator[float]) -> None:
        self.label, self.steps = label, steps
        self.progress = 0.0


class Sweep:
    """Calls `function(job)` for each job, on a pool of workers.

    The function stands at the top level of its module. Jobs and results are sent as JSON.
    `on_result(index, result)` receives each result, and `on_done()` follows the last.
    """

    def __init__(
        self,
        label: str,
        function: Callable[[Any], Any],
        jobs: Sequence[Any],
        on_result: Callable[[int, Any], None],
        on_done: Callable[[], None] = lambda: None,
    ) -> None:
        self.label, self.on_result, self.on_done = label, on_result, on_done
        self.serial = next(_serials)
        self.calls = [
            json.dumps([function.__module__, function.__name__, job, live.active_edits])
            for job in jobs
        ]
        self.result_count = 0

    @property
    def progress(self) -> float:
        return self.result_count / len(self.calls)


def run_call(call: str) -> str:
    """What a worker of the pool does with one of a sweep's calls: [result, any failure]."""
    module, function, job, edits = json.loads(call)
    try:
        if (edits := [live.Edit(*edit) for edit in edits]) != live.active_edits:
            live.apply_edits(edits)
        return json.dumps([getattr(import_module(module), function)(job), None])
    except BaseException as error:
        if not edits:
            raise
        return json.dumps([None, Failure.from_error(error)])
