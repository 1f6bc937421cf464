"""Starting worker processes, and keeping them for as long as a run or a command lasts."""

import atexit
import gc
import os
import signal
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from multiprocessing import resource_tracker
from threading import Thread

import loky
import psutil

_IDLE_SECONDS = 60
"""How long an idle worker stays, for the next piece of work."""
_PARENT_POLL_SECONDS = 0.5
_ONE_BLAS_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


class Pools:
    """Pools by their number of workers. loky itself would reuse one only on the thread that started it."""

    def __init__(self) -> None:
        self.started: dict[int, loky.ProcessPoolExecutor] = {}

    def get(self, workers: int) -> loky.ProcessPoolExecutor:
        """Call this on a thread of its own, which afterwards no longer hears Ctrl-C."""
        # Ctrl-C reaches every process of the terminal, and a worker that is still starting would print a traceback.
        # loky has no setting for that, but workers inherit the blocked signals of the thread that starts them.
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # loky would do this later, and it lifts the block
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        if workers not in self.started:
            self.started[workers] = loky.ProcessPoolExecutor(
                workers,
                timeout=_IDLE_SECONDS,
                initializer=_prepare_worker,
                initargs=(os.getpid(),),
                env=_ONE_BLAS_THREAD,
            )
        return self.started[workers]

    def stop(self) -> None:
        while self.started:
            _, pool = self.started.popitem()
            pool.shutdown(kill_workers=True)


_kept: ContextVar[Pools] = ContextVar("pools")


@contextmanager
def kept() -> Iterator[Pools]:
    """The workers serve all the work in this block, and in any such block around it.

    They end with the outermost one. By the next run, the user may have changed folder, or rewritten a module.
    """
    if pools := _kept.get(None):
        yield pools
        return
    pools = Pools()
    token = _kept.set(pools)
    try:
        yield pools
    finally:
        _kept.reset(token)
        pools.stop()


@contextmanager
def head_start(workers: int, modules: Sequence[str]) -> Iterator[None]:
    """For a command that will need workers. They import these modules while this process imports its own."""

    def start(pools: Pools) -> None:
        for _ in range(workers):
            pools.get(workers).submit(import_for_good, modules)

    with kept() as pools:
        with ThreadPoolExecutor(max_workers=1) as thread:
            thread.submit(start, pools)  # if this fails, the run will find that it must do without workers
        yield


def import_for_good(modules: Sequence[str]) -> None:
    """Libraries hold no garbage, and searching them for some takes a sixth of the time of importing them."""
    gc.disable()
    try:
        for module in modules:
            import_module(module)
        gc.freeze()
    finally:
        gc.enable()


def _prepare_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    atexit.register(os._exit, 0)  # or the parent would wait while the worker unloads its libraries
    Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()


def _exit_with_parent(parent: int) -> None:
    """A parent that was killed cannot stop its workers, and loky would let them go on."""
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(parent).status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_POLL_SECONDS)
    os._exit(1)
