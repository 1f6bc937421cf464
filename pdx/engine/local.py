"""Running calls on this machine's cores.

This process starts on the calls at once. If they last, one thread starts a loky pool and passes calls to each worker
that is ready. So a short run never waits for a worker to start, and a long one has every core. The command line starts
the pool even earlier, with `workers.head_start`.
"""

import faulthandler
import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from pickle import PicklingError
from threading import Event, Lock
from typing import Any

import loky

from pdx.core import machine
from pdx.engine.workers import Pools, kept

Call = tuple[Any, ...]
"""The arguments of one call."""
Done = Callable[[int, Any], None]
"""Takes a call's position and its result."""

SECONDS_ALONE = 0.6
"""How long this process works before it starts any worker. It is about what starting one takes."""
_BYTES_PER_JOB = 400 * 2**20
"""Twice what a process takes for its libraries, since the other half of the memory is for the fits."""
_THREADS_PER_JOB = 16
_OPEN_FILES_PER_JOB = 16
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Hung:
    """The result of a call that was stopped at its time limit."""

    seconds: float


def cores() -> int:
    """How many processes to use: one for each core, within the limits of a container, a cluster job or `ulimit`."""
    # loky knows which cores this process may run on, but reads only the topmost control group's quota.
    usable_cores = math.ceil(min(loky.cpu_count(), machine.cores()))
    by_memory = machine.shared_bytes() / _BYTES_PER_JOB
    by_threads = min(machine.threads(), machine.ulimit("RLIMIT_NPROC")) / _THREADS_PER_JOB
    by_open_files = machine.ulimit("RLIMIT_NOFILE") / _OPEN_FILES_PER_JOB
    return max(1, int(min(usable_cores, by_memory, by_threads, by_open_files)))


def run_all(function: Callable[..., Any], calls: Sequence[Call], done: Done, jobs: int) -> None:
    """Call `function(*call)` for every call, in any order. An error in any process is raised here.

    Args:
        function: What to call.
        calls: The arguments of each call.
        done: Is given each result as it arrives, one at a time, but not always on the caller's thread.
        jobs: The most processes to use, counting this one.
    """
    with kept() as pools:
        queue = _CallQueue(function, calls, done, pools)
        if jobs > 1 and len(calls) > 1:
            with _on_a_thread(_work_in_pool, queue, workers=jobs - 1):
                queue.work_here()
    queue.finish_the_rest()


def run_isolated(
    function: Callable[..., Any], calls: Sequence[Call], done: Done, jobs: int, *, seconds: float | None = None
) -> None:
    """As `run_all`, for a function that may crash or hang in compiled code. This process only waits for `jobs` workers.

    A call that kills its worker, and again when it runs alone, has the result None. One that lasts over `seconds`, and
    again when it runs alone, has a `Hung`. Where no worker can be started, the calls run here, without a limit.
    """
    with kept() as pools:
        queue = _CallQueue(function, calls, done, pools, seconds)
        with _on_a_thread(_work_through_crashes, queue, workers=min(jobs, len(calls))):
            pass
    queue.finish_the_rest()


class _CallQueue:
    """The calls, by position. This process and the pool both take those that are waiting."""

    def __init__(
        self,
        function: Callable[..., Any],
        calls: Sequence[Call],
        done: Done,
        pools: Pools,
        seconds: float | None = None,
    ) -> None:
        self.function = function
        self.calls = calls
        self.seconds = seconds
        self.waiting = deque(range(len(calls)))
        self.unfinished = set(self.waiting)
        self.pools = pools
        self.cancelled = False
        self.drained = Event()  # set once no call is waiting
        self._done = done
        self._one_result_at_a_time = Lock()

    def take(self) -> int | None:
        """The position of the next call, or None if there is none."""
        try:
            return self.waiting.popleft()
        except IndexError:
            self.drained.set()
            return None

    def send(self, position: int, pool: Executor) -> Future[Any]:
        if self.seconds is None:
            return pool.submit(self.function, *self.calls[position])
        return pool.submit(_call_or_exit, self.function, self.calls[position], self.seconds)

    def finish(self, position: int, result: Any) -> None:
        with self._one_result_at_a_time:
            self._done(position, result)
            self.unfinished.remove(position)

    def cancel(self) -> None:
        self.cancelled = True
        self.waiting.clear()
        self.drained.set()

    def work_here(self) -> None:
        for position in iter(self.take, None):
            self.finish(position, self.function(*self.calls[position]))

    def finish_the_rest(self) -> None:
        """All the calls if there was no pool, and otherwise those that a killed worker left undone."""
        for position in sorted(self.unfinished):
            self.finish(position, self.function(*self.calls[position]))


@contextmanager
def _on_a_thread(work: Callable[[_CallQueue, int], None], queue: _CallQueue, workers: int) -> Iterator[None]:
    """Do the work beside the block, and then wait for it. An error in either cancels the calls."""
    with ThreadPoolExecutor(max_workers=1) as thread:
        try:
            future = thread.submit(work, queue, workers)
            yield
            while not future.done():  # on Windows, Ctrl-C cannot interrupt a wait without a timeout
                wait([future], timeout=_POLL_SECONDS)
            future.result()
        except BaseException:
            queue.cancel()
            raise


def _work_in_pool(queue: _CallQueue, workers: int) -> None:
    if not queue.pools.started:
        queue.drained.wait(SECONDS_ALONE)
    if queue.waiting:
        _work_until_broken(queue, workers)


def _work_through_crashes(queue: _CallQueue, workers: int) -> None:
    while queue.waiting:
        _work_until_broken(queue, workers)
        suspects = queue.unfinished.difference(queue.waiting)
        if not suspects:
            return
        # A crash ends every call in the pool, so only running each alone shows which was at fault.
        for position in sorted(suspects):
            if queue.cancelled:
                return
            _work_alone(queue, position)


def _work_alone(queue: _CallQueue, position: int) -> None:
    pool = queue.pools.get(1)
    began = math.inf
    try:
        pool.submit(_receive, queue.function, queue.calls[position]).result()  # the worker's start is not timed
        began = time.perf_counter()
        future = queue.send(position, pool)
        while not future.done():
            if queue.cancelled:
                queue.pools.stop()
                return
            wait([future], _POLL_SECONDS)
        result = future.result()
    except loky.BrokenProcessPool:
        lasted = time.perf_counter() - began
        result = Hung(queue.seconds) if queue.seconds and lasted >= queue.seconds else None
        queue.pools.stop()
    queue.finish(position, result)


def _work_until_broken(queue: _CallQueue, workers: int) -> None:
    was_started = workers in queue.pools.started
    _work_in_one_pool(queue, workers)
    if was_started and workers not in queue.pools.started and queue.waiting:  # a worker may have died while idle
        _work_in_one_pool(queue, workers)


def _work_in_one_pool(queue: _CallQueue, workers: int) -> None:
    try:
        pool = queue.pools.get(workers)
        starting = {pool.submit(_receive, queue.function, queue.calls[0]) for _ in range(workers)}
    except Exception:  # where no process can be started, this one does all the work
        queue.pools.stop()
        return

    try:
        _dispatch(queue, pool, starting)
    except (loky.BrokenProcessPool, PicklingError):
        # A worker was killed, perhaps for lack of memory, or a call cannot be sent. The caller sees to the rest.
        queue.pools.stop()
    except BaseException:
        queue.cancel()
        raise
    finally:
        if queue.cancelled:
            queue.pools.stop()


def _dispatch(queue: _CallQueue, pool: Executor, starting: set[Future[Any]]) -> None:
    """Keep the workers busy, and collect their results. `starting` has a future for each that is not yet ready."""
    workers = len(starting)
    running: dict[Future[Any], int] = {}
    while (queue.waiting or running) and not queue.cancelled:
        # With a second call at hand, a worker need not wait for this busy process. Near the end, that would hold
        # back calls that another process is free to do.
        near_the_end = len(queue.waiting) <= 2 * (workers + 1)
        calls_per_worker = 1 if near_the_end else 2
        ready_workers = workers - len(starting)
        while len(running) < calls_per_worker * ready_workers:
            position = queue.take()
            if position is None:
                break
            running[queue.send(position, pool)] = position

        finished, _ = wait([*starting, *running], _POLL_SECONDS, FIRST_COMPLETED)
        for future in finished:
            result = future.result()
            if future in starting:
                starting.remove(future)
            else:
                queue.finish(running.pop(future), result)


def _receive(function: Callable[..., Any], call: Call) -> None:
    """Does nothing, but receiving the arguments makes a worker import the modules that the calls need."""


def _call_or_exit(function: Callable[..., Any], call: Call, seconds: float) -> Any:
    """Compiled code that hangs may hold the interpreter's lock. faulthandler's timer ends the worker without it."""
    with Path(os.devnull).open("wb") as nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            return function(*call)
        finally:
            faulthandler.cancel_dump_traceback_later()
